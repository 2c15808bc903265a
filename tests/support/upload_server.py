"""The Hub stand-in, with the endpoints that an upload uses: creating, LFS and commits."""

import base64
import hashlib
import json
from urllib.parse import unquote, urlsplit

from support.hub_server import COMMIT, HubHandler, HubServer

TOKEN = "hf_secretWriteToken"


class UploadHandler(HubHandler):
    def do_PUT(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.blobs[hashlib.sha256(data).hexdigest()] = data
        self.server.uploads += 1
        self.send(200)

    def do_POST(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        if "/paths-info/" in path:
            return self.serve()
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if (given := self.headers.get("Authorization")) != f"Bearer {TOKEN}":
            return self.send(
                403, json.dumps({"error": f"{given} may not write"}).encode(), {"Content-Type": "application/json"}
            )
        if path.endswith("/commit/main"):
            return self.commit("/".join(path.split("/")[3:5]), [json.loads(line) for line in body.splitlines()])
        request = json.loads(body)
        if path == "/api/repos/create":
            repo = f"{request['organization']}/{request['name']}"
            (hub.root / repo).mkdir(parents=True, exist_ok=True)
            return self.send_json({"url": f"{hub.url}/datasets/{repo}"})
        if path.endswith("/preupload/main"):
            modes = {
                file["path"]: "lfs" if file["path"].endswith(".parquet") else "regular" for file in request["files"]
            }
            return self.send_json(
                {"files": [{"path": p, "uploadMode": m, "shouldIgnore": False} for p, m in modes.items()]}
            )
        if path.endswith("/objects/batch"):
            upload = {"actions": {"upload": {"href": f"{hub.url}/lfs"}}}
            return self.send_json({"objects": [o if o["oid"] in hub.blobs else o | upload for o in request["objects"]]})
        return self.send_json({}) if path == "/api/validate-yaml" else self.refuse(404)

    def commit(self, repo, lines):
        hub, added, removed = self.server, [], []
        if status := hub.commit_failures.pop(0) if hub.commit_failures else None:
            return self.fail(status)
        for line in lines[1:]:
            value, file = line["value"], hub.root / repo / line["value"]["path"]
            if line["key"] == "deletedFile":
                file.unlink()
                removed.append(value["path"])
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(hub.blobs[value["oid"]] if "oid" in value else base64.b64decode(value["content"]))
                added.append(value["path"])
        hub.commits.append((added, removed))
        return self.send_json({"commitUrl": f"{hub.url}/datasets/{repo}/commit/{COMMIT}", "commitOid": COMMIT})

    def describe(self, name, file):
        entry = super().describe(name, file)
        if file and name.endswith(".parquet"):
            entry["lfs"] = {
                "oid": hashlib.sha256(file.read_bytes()).hexdigest(),
                "size": entry["size"],
                "pointerSize": 130,
            }
        return entry


class UploadServer(HubServer):
    handler = UploadHandler

    def __init__(self, root):
        super().__init__(root)
        self.blobs, self.uploads = {}, 0
        self.commits = []  # (paths added, paths removed)
        self.commit_failures = []  # statuses for the next commits; None lets one through
