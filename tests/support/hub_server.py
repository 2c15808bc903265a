"""A loopback stand-in for the Hub, for the real client. It serves a folder of <owner>/<name>/ repositories.

To add endpoints, subclass `HubHandler` (`do_POST`, or `api`) and name it in a subclass of `HubServer`.
"""

import hashlib
import json
import re
import socket
import threading
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import yaml

COMMIT = "c0ffee00" * 5
ROUTE = re.compile(r"/(api/)?datasets/([^/]+/[^/]+)(?:/([^/]+)(?:/([^/]+)(?:/(.*))?)?)?")


class HubHandler(BaseHTTPRequestHandler):
    def serve(self):
        hub, url = self.server, urlsplit(self.path)
        self.query = parse_qs(url.query)
        self.body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        hub.requests.append((self.command, unquote(url.path)))
        route = ROUTE.fullmatch(url.path)
        if failure := hub.fail(self.command, url.path) or (route and hub.failures and hub.failures.pop(0)):
            return self.fail(failure)
        if not route:
            return self.refuse(404)
        is_api, repo, action, revision, path = (unquote(group or "") for group in route.groups())
        if not (hub.root / repo).is_dir():
            return self.refuse(404, "RepoNotFound")
        commit = hub.commit(repo, revision or "main")
        if commit is None:
            return self.refuse(404, "RevisionNotFound")
        admitted = repo not in hub.gated or self.headers.get("Authorization") == f"Bearer {hub.gated[repo]}"
        if not admitted and action in ("resolve", "auth-check"):
            return self.refuse(401, "GatedRepo")
        return self.api(repo, action, commit, path) if is_api else self.resolve(repo, commit, path)

    do_GET = do_HEAD = do_POST = serve

    def api(self, repo, action, commit, path):
        files = self.server.files(repo)
        if action in ("", "revision", "auth-check"):
            card = (files["README.md"].read_text() if "README.md" in files else "").split("---\n")
            info = {"id": repo, "sha": commit, "private": False, "gated": repo in self.server.gated and "auto"}
            info["cardData"] = yaml.safe_load(card[1]) if len(card) > 2 else None
            info["siblings"] = [{"rfilename": name, "size": file.stat().st_size} for name, file in files.items()]
            del info["siblings"][self.server.page_size :]  # as the Hub may cut them short
            return self.send_json(info)
        if action == "commits":
            date = "2025-01-01T00:00:00.000Z"
            return self.send_json([{"id": commit, "authors": [], "date": date, "title": "Files", "message": ""}])
        folders = {parent.as_posix() for name in files for parent in Path(name).parents} - {"."}
        if action == "paths-info":
            is_json = self.body.startswith(b"{")
            names = (json.loads(self.body) if is_json else parse_qs(self.body.decode())).get("paths", [])
        elif action == "tree" and (not path or path in folders):
            deep = self.query.get("recursive", [""])[0].lower() == "true"
            prefix = f"{path}/" if path else ""
            names = [name for name in [*files, *folders] if name.startswith(prefix)]
            names = sorted(name for name in names if deep or "/" not in name[len(prefix) :])
        else:
            return self.refuse(404, "EntryNotFound")
        names, link = [name for name in names if name in files or name in folders], {}
        if action == "tree":
            start = int(self.query.get("cursor", [0])[0])
            if (stop := start + self.server.page_size) < len(names):
                following = f"{self.server.url}{urlsplit(self.path).path}?recursive={deep}&cursor={stop}"
                link = {"Link": f'<{following}>; rel="next"'}
            names = names[start:stop]
        return self.send_json([self.describe(name, files.get(name)) for name in names], link)

    def describe(self, name, file):
        if file is None:
            return {"type": "directory", "path": name, "oid": blob_id(name.encode()), "size": 0}
        return {"type": "file", "path": name, "oid": blob_id(file.read_bytes()), "size": file.stat().st_size}

    def resolve(self, repo, commit, path):
        file = self.server.files(repo).get(path)
        if file is None:
            return self.send(404, headers={"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        data = file.read_bytes()
        headers = {"X-Repo-Commit": commit, "ETag": f'"{blob_id(data)}"', "Accept-Ranges": "bytes"}
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            start, stop = int(wanted[1]), min(int(wanted[2] or len(data)) + 1, len(data))
            return self.send(
                206, data[start:stop], {**headers, "Content-Range": f"bytes {start}-{stop - 1}/{len(data)}"}
            )
        if self.command == "GET":
            self.server.downloads.append(f"{repo}/{path}")
        return self.send(200, data, headers)

    def refuse(self, status, code=None):
        self.send(status, b"{}", {"X-Error-Code": code} if code else {})

    def fail(self, failure):
        """A status, a status with headers, or "silence"."""
        if failure == "silence":
            self.server.closing.wait()
            with suppress(OSError):
                self.refuse(400)  # which ends a client that still waits
            return None
        status, headers = failure if isinstance(failure, tuple) else (failure, {})
        return self.send(status, b"{}", headers)

    def send_json(self, value, headers=None):
        self.send(200, json.dumps(value).encode(), {"Content-Type": "application/json", **(headers or {})})

    def send(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *args):
        pass


def blob_id(data):
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


def rate_limit(seconds, remaining=0):
    """A 429 as the Hub sends it."""
    return 429, {
        "RateLimit": f'"api";r={remaining};t={seconds}',
        "RateLimit-Policy": '"fixed window";"api";q=500;w=300',
    }


class HubServer(ThreadingHTTPServer):
    """`with HubServer(folder) as hub:`, then `hub.env(home)` for a child process or `hub.patch(...)` for this one."""

    handler = HubHandler

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), self.handler)
        self.root = Path(root)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # (method, path)
        self.downloads = []  # owner/name/path of each file sent whole
        self.gated = {}  # repo -> the token that opens it
        self.lost_revisions = set()
        self.failures = []  # for the next requests about a repository; see `HubHandler.fail`
        self.fail = lambda method, path: None  # likewise, for any request that it chooses
        self.page_size = 1000  # of a listing
        self.closing = threading.Event()

    def files(self, repo):
        folder = self.root / repo
        return {file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*")) if file.is_file()}

    def commit(self, repo, revision):
        """Every commit hash holds the folder's files, and so does `main`."""
        if revision in self.lost_revisions:
            return None
        return revision if re.fullmatch("[0-9a-f]{40}", revision) else {"main": COMMIT}.get(revision)

    def env(self, home):
        """Variables that point a child process here, with its caches under `home` and no token."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(Path(home, "hub")),
            "HF_DATASETS_CACHE": str(Path(home, "datasets")),
            "HF_TOKEN": "",
            "HF_TOKEN_PATH": str(Path(home, "token")),
            "HF_HUB_OFFLINE": "0",
            "HF_DATASETS_OFFLINE": "0",
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",  # `datasets` would report each load to a host of its own
            # Whatever is meant for another host, such as the data set viewer, ends here too.
            **dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"], self.url),
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
            "PIXELWORLD_CACHE": str(Path(home, "pixelworld")),
        }

    def patch(self, monkeypatch, home):
        """Point `huggingface_hub` here in this process. `datasets` keeps its own copy of the address: use `env`."""
        from huggingface_hub import constants, hf_hub_url

        env = self.env(home)
        for name, value in env.items():
            if value != self.url or name == "HF_ENDPOINT":  # the client would keep a proxy beyond this test
                monkeypatch.setenv(name, value)
        settings = {
            "ENDPOINT": self.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": self.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_XET": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
            **{name: env[name] for name in ("HF_HOME", "HF_HUB_CACHE", "HF_TOKEN_PATH")},
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        assert hf_hub_url("a/b", "c").startswith(self.url)
        look_up = socket.getaddrinfo

        def loopback_only(host, *args, **kwargs):
            assert host == "127.0.0.1", f"the client was about to ask {host}, and not the stand-in"
            return look_up(host, *args, **kwargs)

        monkeypatch.setattr(socket, "getaddrinfo", loopback_only)

    def skip_sleeps(self, monkeypatch):
        """The list of the seconds that would have passed in sleep. Threads that sleep side by side count once."""
        slept, by_thread, lock = [], defaultdict(list), threading.Lock()

        def sleep(seconds):
            thread = threading.current_thread()
            with lock:
                # A pool's threads run side by side. Any other is waited for, and so sleeps in the caller's time.
                by_thread[thread if thread.name.startswith("ThreadPoolExecutor") else None].append(seconds)
                pooled = [pauses for owner, pauses in by_thread.items() if owner]
                slept[:] = by_thread[None] + max(pooled, key=sum, default=[])

        monkeypatch.setattr("time.sleep", sleep)
        return slept

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()
