"""`pixelworld.render`, and building some subsets of a task."""

import re

import pytest

from pixelworld import Style
from pixelworld.build.api import render
from pixelworld.errors import SourceError, UsageError
from pixelworld.release.reader import Release
from pixelworld.release.verify import find_problems
from support import toy_task
from support.builds import Toy, tree


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


def build(toy, **flags):
    return render(toy_task.__file__, **{"source": toy.source, "out": toy.out, **flags})


def test_names_may_be_joined_by_commas_as_on_the_command_line(tmp_path):
    flags = {"source": "sample", "out": tmp_path, "dry_run": True}
    plan = render("glue, arc", subsets="sst2,easy", splits="test,train", **flags).plan
    assert (
        plan.options
        == render(["glue", "arc"], subsets=["sst2", "easy"], splits=["test", "train"], **flags).plan.options
    )
    assert [task.task.name for task in plan.tasks] == ["glue", "arc"]


def test_a_share_does_not_pass_for_a_finished_release(toy):
    assert "run the same command without --shard" in repr(build(toy, shard="1/2"))


def test_a_call_prints_nothing_and_writes_what_the_command_does(toy, cli, capsys, tmp_path):
    report = build(toy, out=str(tmp_path / "called"), style=Style(noises=()), set={"font_size": (12, 14)}, seed=3)
    assert tuple(capsys.readouterr()) == ("", "")
    assert report.check().config_names[0] == "toy_text" and re.search(r"toy_text +8 ", repr(report))
    assert cli(*toy.arguments("--set", "noises=none", "--set", "font_size=12-14", "--seed", 3)).returncode == 0
    assert tree(toy.out) == tree(Release.open(report).root)


def test_a_task_that_fails_is_on_the_result(toy):
    report = render([toy_task.TASK, toy_task.toy("lost")], source=toy.source, out=toy.out, limit=1)
    assert (list(report.missing), report.exit_status) == (["lost"], 3) and "Not built: lost" in repr(report)
    with pytest.raises(SourceError, match="no folder toys/lost"):
        report.check()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"tasks": []}, "at least one task"),
        ({"tasks": 3}, "a name, the path of a .py file, or a Task"),
        ({"tasks": "glue_sst"}, "Its subsets: .*sst2"),
        ({"tasks": "gsm8k_main2"}, "It has none"),
        ({"tasks": ["glue", "gsm8k"], "subsets": "sst2"}, "gsm8k has no subset 'sst2'"),
        ({"subsets": ["sst2", "sst3"]}, "has a subset 'sst3'"),
        ({"out": ""}, "Give a path"),
        ({"splits": [None]}, "Give one name"),
        ({"shard": (3, 2)}, "Give I/N"),
        ({"executor": "slurm"}, "local, ray"),
        ({"revision": {"vstar": "main"}}, "not one of --tasks"),
        ({"limit": "5"}, "whole number"),
    ],
)
def test_bad_values_are_refused(flags, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        render(**{"source": "sample", "out": tmp_path / "out", **flags})
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("flags", [{"tasks": "glue_sst2"}, {"subsets": "SST2"}, {"tasks": "glue", "subsets": ["sst2"]}])
def test_a_subset_has_several_names(flags, tmp_path):
    (planned,) = render(source="sample", out=tmp_path, dry_run=True, **flags).plan.tasks
    assert [(planned.task.name, part.subset) for part in planned.parts] == [("glue", "sst2")]


def test_a_part_of_a_task_never_passes_for_the_whole(toy):
    toy.file("blue-test").unlink()
    build(toy, subsets="red")
    release = toy.release
    assert release.config("toy_peap").absent_subsets() == ["blue"]
    assert release.config("toy_red_peap").absent_subsets() == []
    assert release.manifest.gaps() == ["toy was built without blue/test"]
    assert "built without blue/test" in (toy.out / "README.md").read_text()


def test_subsets_built_one_by_one_give_the_whole_release(toy, tmp_path):
    build(toy, subsets="blue")
    assert build(toy, subsets="red").kept_shards == 3
    build(toy, out=tmp_path / "whole")
    assert tree(toy.out) == tree(tmp_path / "whole")


def test_the_other_subsets_keep_their_limits_and_follow_the_seed(toy):
    build(toy, limit=1, splits=["test", "train"])
    build(toy, subsets="red", limit=3, seed=5)
    config = toy.release.config("toy_peap")
    assert [(s.subset, s.split, s.rows) for s in config.sections] == [
        *(("red", "test", 3), ("blue", "test", 1), ("red", "train", 1), ("blue", "train", 1))
    ]
    assert config.seed == 5 and not find_problems(toy.release)


def test_a_held_subset_is_not_dropped_when_its_source_goes(toy):
    build(toy)
    before = tree(toy.out)
    toy.file("blue-test").unlink()
    assert "toy/blue, which would be lost" in build(toy, subsets="red", seed=1).missing["toy"]
    assert tree(toy.out) == before


@pytest.mark.parametrize("first", ["paper", "clean"])
def test_a_style_with_fewer_subsets_has_its_own_text(toy, first):
    build(toy, style=first, splits=["test", "train"])
    for style in ({"paper": "clean", "clean": "paper"}[first], Style(name="third")):
        build(toy, style=style, subsets="red")
    release = toy.release
    for config in release.manifest.configs.values():
        assert release.manifest.text_config(config).subsets == config.subsets
    assert not find_problems(release)
