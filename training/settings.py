"""What goes with an export: the small files beside the data, and the settings to give the trainer."""

import json
import shlex
from dataclasses import dataclass

DATA = "data"  # the export's folder of Parquet files, with nothing else in it: three of the trainers read all it holds
REWARD = "reward.py"


@dataclass(frozen=True)
class Summary:
    """What a trainer's settings need to know of a finished export."""

    name: str
    split: str
    paths: list[str]
    has_images: bool
    largest_image: int  # in pixels
    has_code: bool  # rewarding a reply means running it


def card(summary: Summary) -> dict[str, str]:
    # `datasets` caches a folder by this YAML, so the names of the files carry a hash of what they hold.
    files = json.dumps([{"split": summary.split, "path": summary.paths}])
    return {"README.md": f"---\nconfigs:\n- config_name: default\n  data_files: {files}\n---\n# {summary.name}\n"}


def dataset_info(summary: Summary) -> dict[str, str]:
    roles = {f"{role}_tag": role for role in ("user", "assistant", "system")}
    entry = {
        "file_name": DATA,
        "formatting": "sharegpt",
        "columns": {"messages": "messages", **({"images": "images"} if summary.has_images else {})},
        "tags": {"role_tag": "role", "content_tag": "content", **roles},
    }
    return {"dataset_info.json": json.dumps({summary.name: entry}, indent=2) + "\n"}


def reward_file(function: str) -> dict[str, str]:
    """For trainers that load a reward from a path. This one travels with the data, wherever PixelWorld is installed."""
    return {REWARD: f"from pixelworld.training.rewards import {function} as compute_score  # noqa: F401\n"}


def trl(summary: Summary, out: str) -> str:
    return f"{_loading(summary, out)}\nPass SFTConfig(max_length=None): the default length cuts image tokens."


def llama_factory(summary: Summary, out: str) -> str:
    lines = ["In the training YAML:", f"  dataset_dir: {json.dumps(out)}", f"  dataset: {summary.name}"]
    if summary.has_images:
        lines.append(f"  image_max_pixels: {summary.largest_image}  # the largest image here; less shrinks the text")
    return "\n".join([*lines, "and a cutoff_len that holds the longest row, image tokens included."])


def swift(summary: Summary, out: str) -> str:
    pixels = f" Keep --max_pixels unset, or at least {summary.largest_image}." if summary.has_images else ""
    return f"Train with: swift sft --dataset {json.dumps(f'{out}/{DATA}')} --model MODEL\n{pixels.strip()}".strip()


def trl_grpo(summary: Summary, out: str) -> str:
    reward = "functools.partial(trl_reward, run_code=True)" if summary.has_code else "trl_reward"
    return (
        f"{_loading(summary, out)}\n"
        f"Import trl_reward from pixelworld.training.rewards, and pass GRPOTrainer(reward_funcs={reward})."
    )


def verl(summary: Summary, out: str) -> str:
    files = json.dumps([f"{out}/{path}" for path in summary.paths], ensure_ascii=False, separators=(",", ":"))
    settings = [
        f"data.{'train' if summary.split == 'train' else 'val'}_files={files}",
        f"reward.custom_reward_function.path={json.dumps(f'{out}/{REWARD}', ensure_ascii=False)}",
        *["+reward.custom_reward_function.reward_kwargs.run_code=True"] * summary.has_code,
    ]
    lines = ["Give verl (an older one lacks the group `reward.`, so leave that out):"]
    lines += [f"  {shlex.quote(setting)}" for setting in settings]
    return "\n".join([*lines, "and a data.max_prompt_length that holds the longest row: its 512 is less than a page."])


def easyr1(summary: Summary, out: str) -> str:
    lines = [
        "In the training YAML:",
        "  data:",
        f"    {'train' if summary.split == 'train' else 'val'}_files: {json.dumps(f'{out}/{DATA}@{summary.split}')}",
        "    prompt_key: problem",
        "    format_prompt: null  # the rows say how to answer",
        *[f"    max_pixels: {summary.largest_image}  # the largest image here", "    min_pixels: 1"]
        * summary.has_images,
        "  worker:",
        "    reward:",
        f"      reward_function: {json.dumps(f'{out}/{REWARD}:compute_score')}",
        *["      reward_function_kwargs: {run_code: true}"] * summary.has_code,
    ]
    return "\n".join([*lines, "and a max_prompt_length that holds the longest row: longer ones are dropped."])


def _loading(summary: Summary, out: str) -> str:
    return f"Load it with datasets.load_dataset({out!r}, split={summary.split!r})."
