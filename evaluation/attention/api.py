"""`pixelworld attention`: draw where a model looks on one row, as text and as pixels."""

import glob
import json

from ...commands import Count, Settings, UserPath, command, setting
from ...errors import UsageError, import_extra
from ...files import Outputs
from ...release.reader import Release
from ...tables import NOTHING, Table
from ..runs.settings import ProcessorOptions
from .analysis import AttentionMap, compare, load_row

FORMATS = ("png", "jpg", "pdf", "svg")


class AttentionSettings(Settings):
    release: UserPath = setting("a release", metavar="DIR", kw_only=False)
    config: str = setting("a config with drawn pages, such as superglue_boolq_peap", metavar="CONFIG", kw_only=False)
    id: str | None = setting("the row (default: the config's first)", default=None)
    model: str = setting("a Qwen2-VL, Qwen2.5-VL or SmolVLM model", metavar="NAME")
    layer: int = setting("counted from 0; -1 is the last", default=-1, metavar="N")
    out: UserPath = setting("the figure", default="attention.png", metavar="FILE")
    max_tokens: Count = setting("of each reply", default=32, metavar="N")
    device: str | None = setting("such as cpu or cuda:1 (default: a GPU if there is one)", default=None, metavar="NAME")
    processor: ProcessorOptions = setting(
        "an option of the image processor", default=None, metavar="KEY=VALUE", repeated=True
    )
    json: bool = setting("print the figures, and each word's attention, as JSON", default=False)

    def check(self) -> None:
        if self.out.suffix[1:].lower() not in FORMATS or self.out.is_dir():
            raise UsageError(f"--out must name a file that ends in .{', .'.join(FORMATS)}, not {self.out}")


@command(AttentionSettings)
def attention(settings: AttentionSettings) -> str:
    """Draw one layer's attention on a row as text, as pixels and as pruned pixels, and return the measures."""
    out = settings.out
    outputs = Outputs(out.parent, "attention", [glob.escape(out.name)])
    row = load_row(Release.open(settings.release), settings.config, settings.id)
    for module in ("torch", "transformers"):
        import_extra(module, "models", "`pixelworld attention`")
    from .capture import AttentionRecorder
    from .figure import draw

    options = {"device": settings.device, "processor_options": settings.processor}
    recorder = AttentionRecorder(settings.model, settings.layer, **options)
    maps = compare(recorder, row, settings.max_tokens)
    title = f"{settings.model}, layer {recorder.layer} of 0 to {recorder.layers - 1}, on {row.id}"
    with outputs.rewriting():
        outputs.write(out.name, draw(row, maps, title, out.suffix[1:].lower()))

    if not settings.json:
        header = ["", "tokens", "correlation", "at equal length", "blank tokens", "attention on them", "reply"]
        return f"{Table(header, [*map(_cells, maps)], title, words=(0, -1))}\nWrote {out}"
    found: dict[str, object] = {"id": row.id, "model": settings.model, "layer": recorder.layer, "figure": str(out)}
    found["words"] = [word.text for word in row.rendering.words]
    found |= {one.name: one.summary() | {"words": one.on_words.tolist()} for one in maps}
    return json.dumps(found, indent=2)


def _cells(one: AttentionMap) -> list[str]:
    correlations = [
        NOTHING if value is None else f"{value:.2f}" for value in (one.correlation, one.partial_correlation)
    ]
    shares = [NOTHING if value is None else f"{value:.1%}" for value in (one.blank_tokens, one.blank_attention)]
    return [one.name, str(one.prompt_tokens), *correlations, *shares, repr(one.reply)]
