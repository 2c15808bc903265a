import argparse
import inspect
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Literal

import pytest

from pixelworld.cli.flags import parse_flags
from pixelworld.commands import Count, Names, Pairs, Settings, Share, UserPath, command, setting
from pixelworld.errors import UsageError


class Sampling(Settings):
    """Which rows to take."""

    limit: Count | None = setting("rows of each subset", default=None, metavar="N")
    split: Literal["test", "train"] = setting("the split", default="test")

    def check(self):
        if self.split == "train" and self.limit:
            raise UsageError("the train split is taken whole.")


class ToySettings(Sampling):
    release: UserPath = setting("a release", kw_only=False)
    tasks: Names = setting("the tasks", default="paper")
    share: Share = setting("100% is 1", default=0.0)
    prefill: bool | str = setting("the first words", default=False)
    no_quoting: bool = setting("quotes are characters", default=False)
    request: Pairs = setting("more fields", default=None, repeated=True, secret=True)


@command(ToySettings)
def toy(settings):
    """Return the settings."""
    return settings


def from_flags(*argv):
    return toy(**parse_flags(argparse.ArgumentParser(), ToySettings, argv))


def test_flags_and_keywords_give_the_same_settings():
    flags = from_flags("~/r", "--limit", "3", "--tasks", "a, b", "--share", "1", "--request", "k=v", "--no-quoting")
    assert flags == toy(Path.home() / "r", limit=3, tasks=["a", "b"], share=1, request={"k": "v"}, no_quoting=True)
    assert flags.tasks == ["a", "b"] and flags.request == {"k": "v"}
    assert replace(flags) == flags == pickle.loads(pickle.dumps(flags))


@pytest.mark.parametrize(("argv", "value"), [((), False), (("--prefill",), True), (("--prefill", "No"), "No")])
def test_a_flag_with_an_optional_text_keeps_the_text(argv, value):
    assert from_flags("r", *argv).prefill == value


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"limit": 0}, "--limit is 0. Give a whole number of 1 or more."),
        ({"limit": True}, "--limit is True. Give a whole number of 1 or more."),
        ({"share": float("nan")}, "--share is nan. Give a number from 0 to 1."),
        ({"split": "dev"}, "--split is 'dev'. Choose one of test, train."),
        ({"no_quoting": "no"}, "--no-quoting is 'no'. Input should be a valid boolean."),
        ({"request": "sk-123"}, "--request is not valid. Give KEY=VALUE, or in Python a dict."),
        ({"limt": 3}, "there is no setting limt. Did you mean limit?"),
        ({"split": "train", "limit": 2}, "the train split is taken whole."),
    ],
)
def test_a_refusal_names_the_cause_and_the_remedy(keywords, message):
    with pytest.raises(UsageError) as refusal:
        toy("r", **keywords)
    assert str(refusal.value) == message


def test_a_misspelt_flag_gets_the_nearest_and_its_value_is_not_shown():
    with pytest.raises(UsageError, match=r"^there is no setting --reqest. Did you mean --request\?$"):
        from_flags("r", "--reqest=key=sk-123")


def test_the_help_is_grouped_and_the_signature_flat(capsys):
    with pytest.raises(SystemExit):
        from_flags("--help")
    own, shared = capsys.readouterr().out.split("Which rows to take:")
    assert "100% is 1" in own and "the split (default: test)" in shared
    assert list(inspect.signature(toy).parameters)[:3] == ["release", "limit", "split"]
    assert "limit: rows of each subset" in toy.__doc__


def test_a_repeated_positional_setting_takes_the_arguments_that_are_left():
    class Several(Settings):
        runs: Names = setting("runs", kw_only=False, repeated=True)

    several = command(Several)(lambda settings: settings.runs)
    assert several("a", "b") == several(["a", "b"]) == ["a", "b"]


def test_declaring_settings_does_not_import_pydantic():
    code = "import sys, pixelworld.progress; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
