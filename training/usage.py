"""What goes with an export: the small files beside the data, and the settings to give the trainer."""

import json
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .plan import VALIDATION
from .trainers import TrainerName

REWARD = "reward.py"


@dataclass(frozen=True, kw_only=True)
class Contents:
    """What a trainer's settings need to know of a finished export."""

    name: str
    out: Path
    paths: dict[str, list[str]]  # of each split's Parquet files, relative to `out`
    digest: str  # of those files
    has_images: bool
    largest_image: int  # in pixels
    longest_prompt: int  # in tokens, at most
    model: str  # the family whose image tokens that counts
    has_code: bool  # rewarding a reply means running it


def split_folder(split: str) -> str:
    """Return the folder that holds a split's files and nothing else, as three of the trainers read all it holds."""
    return VALIDATION if split == VALIDATION else "data"


def side_files(trainer: TrainerName, contents: Contents) -> dict[str, str]:
    """Return the files that the trainer needs beside the data, by name."""
    if trainer in ("trl", "trl-grpo"):
        return {"README.md": _card(contents)}
    if trainer == "llama-factory":
        return {"dataset_info.json": _dataset_info(contents)}
    if trainer in ("verl", "easyr1"):
        # They load a reward from a path. This one travels with the data, wherever PixelWorld is installed.
        return {REWARD: f"from pixelworld.training.rewards import {trainer}_reward as compute_score  # noqa: F401\n"}
    return {}


def _card(contents: Contents) -> str:
    files = json.dumps([{"split": split, "path": paths} for split, paths in contents.paths.items()])
    # `datasets` caches a folder by this YAML, so it must change whenever the rows do.
    config = f"- config_name: default\n  description: rows {contents.digest}\n  data_files: {files}"
    return f"---\nconfigs:\n{config}\n---\n# {contents.name}\n"


def _dataset_info(contents: Contents) -> str:
    roles = {f"{role}_tag": role for role in ("user", "assistant", "system")}
    entries = {
        _dataset_name(contents, split): {
            "file_name": split_folder(split),
            "formatting": "sharegpt",
            "columns": {"messages": "messages", **({"images": "images"} if contents.has_images else {})},
            "tags": {"role_tag": "role", "content_tag": "content", **roles},
        }
        for split in contents.paths
    }
    return json.dumps(entries, indent=2) + "\n"


def _dataset_name(contents: Contents, split: str) -> str:
    return f"{contents.name}_{split}" if split == VALIDATION else contents.name


def _quoted(path: Path | str) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def _files_key(contents: Contents, split: str) -> str:
    """Return verl's and EasyR1's name for a split. Test rows by themselves are there to validate on."""
    return "val_files" if split == VALIDATION or list(contents.paths) == ["test"] else "train_files"


def _trl(contents: Contents) -> list[str]:
    return [*_loading(contents), "Pass SFTConfig(max_length=None): the default length cuts image tokens."]


def _trl_grpo(contents: Contents) -> list[str]:
    reward = f"functools.partial(trl_reward, model=MODEL{', run_code=True' * contents.has_code})"
    return [
        *_loading(contents),
        f"Import trl_reward from pixelworld.training.rewards, and pass GRPOTrainer(MODEL, reward_funcs={reward}).",
    ]


def _loading(contents: Contents) -> list[str]:
    return [
        f"Load the {'eval' if split == VALIDATION else 'train'}_dataset with "
        f"datasets.load_dataset({str(contents.out)!r}, split={split!r})."
        for split in contents.paths
    ]


def _llama_factory(contents: Contents) -> list[str]:
    lines = ["In the training YAML:", f"  dataset_dir: {_quoted(contents.out)}", f"  dataset: {contents.name}"]
    if VALIDATION in contents.paths:
        lines += [f"  eval_dataset: {_dataset_name(contents, VALIDATION)}", "  eval_strategy: epoch"]
    lines.append("  cutoff_len: 1000000  # cut no row; a batch is padded only to its longest")
    if contents.has_images:
        lines.append(f"  image_max_pixels: {contents.largest_image}  # the largest page; less shrinks the text")
        lines.append("  crop_to_patches: true  # or InternVL squeezes a page into one tile")
    return lines


def _swift(contents: Contents) -> list[str]:
    command = ["swift", "sft", "--model", "MODEL"]
    for split in contents.paths:
        command += ["--val_dataset" if split == VALIDATION else "--dataset", str(contents.out / split_folder(split))]
    pixels = f"Keep --max_pixels unset, or at least {contents.largest_image}."
    return [f"Train with: {shlex.join(command)}", *[pixels] * contents.has_images]


def _verl(contents: Contents) -> list[str]:
    settings = [
        f"data.{_files_key(contents, split)}=[{','.join(_quoted(contents.out / path) for path in paths)}]"
        for split, paths in contents.paths.items()
    ]
    settings += [
        f"data.max_prompt_length={contents.longest_prompt}",
        f"reward.custom_reward_function.path={_quoted(contents.out / REWARD)}",
        "+reward.custom_reward_function.reward_kwargs.model=${actor_rollout_ref.model.path}",
        *["+reward.custom_reward_function.reward_kwargs.run_code=True"] * contents.has_code,
    ]
    quoted = (f"  {shlex.quote(one)}" for one in settings)
    return ["Give verl (an older one lacks the group `reward.`, so leave that out):", *quoted, _on_limits(contents)]


def _easyr1(contents: Contents) -> list[str]:
    files = [
        f"    {_files_key(contents, split)}: {_quoted(f'{contents.out / split_folder(split)}@{split}')}"
        for split in contents.paths
    ]
    pixels = [f"    max_pixels: {contents.largest_image}  # the largest page of any split", "    min_pixels: 1"]
    return [
        "In the training YAML:",
        "  data:",
        *files,
        "    prompt_key: problem",
        "    format_prompt: null  # the rows say how to answer",
        f"    max_prompt_length: {contents.longest_prompt}",
        *pixels * contents.has_images,
        "  worker:",
        "    reward:",
        f"      reward_function: {_quoted(f'{contents.out / REWARD}:compute_score')}",
        "      reward_function_kwargs:",
        "        model: ${worker.actor.model.model_path}",
        *["        run_code: true"] * contents.has_code,
        _on_limits(contents),
    ]


def _on_limits(contents: Contents) -> str:
    return (
        f"The length counts the image tokens of {contents.model}; --model names another family. Both splits share "
        "the limits, so with files from two exports, give the larger of each."
    )


INSTRUCTIONS: dict[TrainerName, Callable[[Contents], list[str]]] = {
    "trl": _trl,
    "llama-factory": _llama_factory,
    "ms-swift": _swift,
    "trl-grpo": _trl_grpo,
    "verl": _verl,
    "easyr1": _easyr1,
}
