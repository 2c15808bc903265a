import json
import re
import shutil
import sys

import pytest

from pixelworld.build.api import render
from pixelworld.errors import SourceError
from pixelworld.release.reader import Release
from pixelworld.tasks.benchmarks import mvbench
from pixelworld.tasks.benchmarks.mvbench import FOLDERS
from pixelworld.tasks.reading import sample_order
from pixelworld.tasks.sources.fetching import open_source
from support.hub_server import HubServer
from support.picture_data import DIRECT, examples, pictures
from support.task_data import read_all, write
from support.videos import middles, number_of, write_frames, write_video

TASK = mvbench.TASK
PARTS = {part.subset: part for part in TASK.parts}
QUESTION = {"video": "a.mp4", "question": "What next?", "candidates": ["Sat.", "Ate.", "Ran."], "answer": "Ate."}


@pytest.fixture
def repo(tmp_path):
    return tmp_path / "hub/OpenGVLab/MVBench"


def shown(repo, subset):
    (example,) = examples(repo.parents[1], TASK, PARTS[subset]).values()
    return [number_of(frame) for frame in pictures(example, "semi")]


def test_the_answers_text_becomes_its_letter_and_frames_come_first():
    frames = [bytes([number]) for number in range(16)]
    example = mvbench.convert(QUESTION | {"frames": frames}, DIRECT)
    assert (example.answer, example.meta["video"], example.meta["frames"]) == ("B", True, 16)
    assert [block.data for block in example.view("peap").blocks[:16]] == frames
    assert "What next?\nA. Sat.\nB. Ate.\nC. Ran.\n" in example.view("semi").prompt
    twice = mvbench.convert(QUESTION | {"frames": frames, "candidates": ["Ate.", "Sat.", "Ate."]}, DIRECT)
    assert twice.answers == ["A", "C"]
    with pytest.raises(ValueError, match="none of the candidates"):
        mvbench.convert(QUESTION | {"frames": frames, "answer": "B"}, DIRECT)


def test_a_clip_that_is_already_cut_is_not_cut_again(repo):
    write(repo / "json/action_sequence.json", [QUESTION | {"start": 1.5, "end": 3.0}])
    write_video(repo / "star/Charades_segment/a.mp4", 48)
    assert shown(repo, "action_sequence") == middles(0, 48)


@pytest.mark.parametrize("folder", ["video/star/Charades_v1_480", "video/data0613/star/Charades_v1_480"])
def test_a_whole_video_of_the_main_branch_is_cut(repo, folder):
    write(repo / "json/action_sequence.json", [QUESTION | {"start": 1.5, "end": 3.0}])
    write_video(repo / folder / "a.mp4", 48)
    assert shown(repo, "action_sequence") == list(range(15, 31))


def test_a_frame_folder_of_the_main_branch_is_cut(repo):
    write(repo / "json/episodic_reasoning.json", [QUESTION | {"video": "scene", "start": 1, "end": 6}])
    write_frames(repo / "video/tvqa/frames_fps3_hq/scene", 24)
    assert shown(repo, "episodic_reasoning") == list(range(3, 19))


def test_videos_of_one_name_in_two_folders_stay_apart(repo):
    for subset, frames in (("moving_count", 16), ("state_change", 32)):
        write(repo / f"json/{subset}.json", [QUESTION])
        write_video(repo / FOLDERS[subset] / "a.mp4", frames)
    assert (shown(repo, "moving_count"), shown(repo, "state_change")) == (middles(0, 16), middles(0, 32))


def write_all_subsets(repo, tmp_path):
    clip = write_video(tmp_path / "a.mp4", 2)
    for subset, folder in FOLDERS.items():
        write(repo / f"json/{subset}.json", [QUESTION])
        (repo / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(clip, repo / folder)


def test_a_missing_or_broken_clip_costs_its_row_alone(repo, tmp_path, cli, monkeypatch):
    write_all_subsets(repo, tmp_path)
    write(repo / "json/moving_count.json", [QUESTION | {"video": f"{name}.mp4"} for name in ("gone", "a", "bad")])
    write(repo / "json/state_change.json", [QUESTION | {"video": "gone.mp4"}])
    (repo / FOLDERS["moving_count"] / "bad.mp4").write_bytes(b"nothing")
    out = tmp_path / "out"
    command = ["render", "--tasks", "mvbench", "--subsets", "moving_count,state_change", "--workers", 1, "--out", out]
    with HubServer(repo.parents[1]) as hub:
        hub.patch(monkeypatch, tmp_path / "home")
        done, strict = cli(*command), cli(*command, "--strict", "--dry-run")
    assert done.returncode == 0 and "3 rows left out for an absent or damaged" in done.stdout
    assert "clevrer/video_validation/gone.mp4" in done.stderr
    assert strict.returncode == 3 and "gone.mp4. Without --strict" in strict.stderr
    release = Release.open(out)
    assert [row["id"] for row in release.rows("mvbench_peap")] == ["mvbench/moving_count/test/1"]
    assert release.config("mvbench_moving_count_semi").damaged() == 2
    assert "state_change" in release.config("mvbench_semi").absent_subsets()
    assert "mvbench/moving_count/test lacks 2 rows" in (out / "README.md").read_text()
    assert cli("verify", out).returncode == 0
    replies = write(tmp_path / "replies.jsonl", [{"id": "mvbench/moving_count/test/1", "response": "B"}])
    assert re.search(r"left out.*damaged.*3", cli("score", out, "mvbench_semi", replies).stdout)


def test_a_clip_that_arrives_later_gets_its_row(repo, tmp_path):
    write(repo / "json/moving_count.json", [QUESTION, QUESTION | {"video": "b.mp4"}])
    clip = write_video(repo / FOLDERS["moving_count"] / "a.mp4", 2)
    flags = {"source": repo.parents[1], "out": tmp_path / "out", "workers": 1}
    (clip.parent / "b.mp4").write_bytes(b"nothing")
    assert render("mvbench_moving_count", **flags).configs[0].damaged() == 1
    assert "b.mp4 is broken" in render("mvbench_moving_count", **flags, strict=True).missing["mvbench"]
    shutil.copy(clip, clip.parent / "b.mp4")
    config = render("mvbench_moving_count", **flags).configs[0]
    assert (config.count(), config.damaged()) == (2, 0)


def test_a_video_name_cannot_leave_its_folder(repo):
    write(repo / "json/moving_count.json", [QUESTION | {"video": "../a.mp4"}])
    with pytest.raises(SourceError, match="leads out of its folder"):
        shown(repo, "moving_count")


def test_only_the_videos_within_the_limit_are_downloaded(repo, tmp_path, monkeypatch):
    write(repo / "json/moving_count.json", [QUESTION | {"video": f"{name}.mp4"} for name in "abc"])
    for name in "abcd":
        write_video(repo / FOLDERS["moving_count"] / f"{name}.mp4", 2)
    with HubServer(repo.parents[1]) as hub:
        hub.patch(monkeypatch, tmp_path / "home")
        files = open_source("hub").fetch(TASK, PARTS["moving_count"], 2, seed=0)
    sample = {f"{'abc'[index]}.mp4" for index in sample_order(TASK, PARTS["moving_count"], files, 0)[:2]}
    assert {path[-5:] for _, path in hub.requests if path.endswith(".mp4")} == sample != {"a.mp4", "b.mp4"}


def test_the_ntu_videos_are_built_only_when_named_and_the_gap_is_stated(repo, tmp_path, cli):
    write_all_subsets(repo, tmp_path)
    out = tmp_path / "out"
    done = cli("render", "--tasks", "mvbench", "--source", repo.parents[1], "--workers", 1, "--out", out)
    assert done.returncode == 0, done.stderr
    rows = list(Release.open(out).rows("mvbench_semi"))
    assert [len(row["images"]) for row in rows] == [16] * 19
    assert json.loads(rows[0]["meta"])["frames"] == 16
    replies = write(tmp_path / "replies.jsonl", [{"id": row["id"], "response": "B"} for row in rows])
    assert "fine_grained_pose" in cli("score", out, "mvbench_semi", replies).stdout
    assert "over their licence" in done.stderr
    for tasks in (["mvbench", "mvbench_fine_grained_pose"], ["mvbench"]):  # once built, it stays
        assert render(tasks, source=repo.parents[1], out=out, workers=1).configs[0].count() == 20


def test_the_sample_has_all_twenty_subsets_without_a_decoder(monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    source = open_source("sample")
    entries = [entry for part in TASK.parts for entry in read_all(source, TASK, part)]
    assert len({entry.subset for entry in entries}) == 20
    assert all(len(set(pictures(entry.example, "semi"))) > 1 for entry in entries)
