"""`pixelworld.pages`: a document, a log or a saved conversation becomes pages in a folder."""

import base64
import io
import json
import os
import re
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ..build.decoding import open_text
from ..commands import OptionalPath, command, setting
from ..errors import UsageError
from ..files import Outputs
from ..vision.profiles.cost import marker_tokens
from .conversation import Keeping, compress
from .drawing import LabelledText
from .exact_strings import is_mostly_exact
from .result import Pages

LEGEND, MESSAGES = "legend.txt", "messages.json"
MOST_CHARACTERS = 100_000_000

_PAGES = [f"page-{'[0-9]' * 5}.{suffix}" for suffix in ("png", "jpg")]
_OPENING = 1_000  # characters, within which a conversation shows its first message
_PROSE_SUFFIXES = ("", ".txt", ".md", ".markdown", ".rst", ".tex")
_BINARY_OPENINGS = (b"%PDF-", b"PK\3\4", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"\xd0\xcf\x11")


class PagesSettings(Keeping):
    file: OptionalPath = setting(
        "a document, a log or a source file as plain text, or a conversation as JSON",
        default=None,
        metavar="FILE",
        kw_only=False,
    )
    text: str | None = setting("the text itself, in place of a file", default=None, cli=False, secret=True)
    out: OptionalPath = setting("the folder (default: FILE's name and .pages)", default=None, metavar="DIR")
    code: str | None = setting("draw it as code (default: by the file's name)", default=None, metavar="LANGUAGE")
    encoding: str | None = setting("the file's encoding (default: detected)", default=None, metavar="NAME")
    dry_run: bool = setting("print the cost, and write nothing", default=False)

    def check(self) -> None:
        if not isinstance(self.text, str | None) or (self.file is None) == (self.text is None):
            raise UsageError("there is no one thing to draw. Name a file or, in Python, give a string as text=.")


@command(PagesSettings)
def pages(settings: PagesSettings) -> Pages:
    """Draw a file, or `text`, as pages for `model`, and return what they cost. A conversation is `compress`ed."""
    folder = settings.out or Path(f"{settings.file.name if settings.file else 'text'}.pages")
    outputs = None if settings.dry_run else Outputs(folder, "pages", [*_PAGES, LEGEND, MESSAGES])
    text, notes = read_document(settings.file, settings.encoding) if settings.file else (settings.text or "", [])
    if not text.strip():
        raise UsageError(f"{settings.file or 'the text'} is empty, so there is nothing to draw. Give one with text.")
    with outputs.rewriting() if outputs else nullcontext():
        request = None if settings.code else _saved_request(text)
        result = _conversation(request, settings, outputs) if request else _document(text, settings, outputs)
        if outputs and (result.sizes or result.messages):
            outputs.write(LEGEND, result.legend and f"{result.legend}\n")
            result.out = folder
    result.notes = [*notes, *result.notes]
    return result


def read_document(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    """Return a file's text, and notes on how it was read. A carriage return stays, unless it is Windows's line end."""
    if not os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` raises on a long text that is given as the file)
        raise UsageError(
            f"there is no file {str(path)[:200]!r}. Name one text file; in Python, a string goes in text=."
        )
    not_text = f"{path} is not a plain text file. Extract its text first, as pdftotext or pandoc does, and name that."
    too_long = f"{path} is over the limit of {MOST_CHARACTERS:,} bytes. Split it into several files."
    with path.open("rb") as opening:
        if opening.read(5).startswith(_BINARY_OPENINGS):
            raise UsageError(not_text)
    if path.stat().st_size > MOST_CHARACTERS:
        raise UsageError(too_long)
    with open_text(path, encoding) as (stream, notes):
        assert isinstance(stream, io.TextIOWrapper)
        stream.reconfigure(newline="")
        text = stream.read().replace("\r\n", "\n")
    if "\0" in text:
        raise UsageError(not_text)
    return text, notes


def _document(text: str, settings: PagesSettings, outputs: Outputs | None) -> Pages:
    counter, profile, style = settings.counter, settings.profile, settings.page_style
    result = Pages(model=profile.name, tokenizer=counter.tokenizer)
    spans = settings.exact_spans(text)
    if is_mostly_exact(text, spans):
        result.kept_tokens = counter.least(text)
        result.notes.append(
            "Nothing was drawn: the text is mostly hashes, paths, long numbers and the like, which must go as tokens. "
            "Send the text."
        )
        return result
    drawing = LabelledText(text, spans)
    for page in drawing.pages(style, settings.code or _language(settings.file)):
        result.texts.append(page.text)
        result.sizes.append(page.size)
        _write_pages([page.file], result, outputs)
    result.legend, result.exact_strings, result.font_size = drawing.legend, [*drawing.labels], min(drawing.font_sizes)
    result.text_tokens, result.legend_tokens = counter.least(text), drawing.legend_tokens(counter)
    result.image_tokens, result.marker_tokens = profile.tokens(result.sizes), marker_tokens(result.sizes, profile)
    if result.saved <= 0:
        result.notes.append(
            f"Pixels cost more here: {result.tokens_after:,} tokens, against {result.text_tokens:,} as text. "
            "Send the text."
        )
    result.add_drawing_notes(profile, drawing.escapes, drawing.terminal_codes, style)
    return result


def _saved_request(text: str) -> dict[str, Any] | list[Any] | None:
    """Return the messages, or the request that holds them, if the text is that as JSON or as JSON Lines."""
    if not re.match(r'\s*(?:\[\s*)?\{\s*"', text):
        return None
    as_list = "[" + re.sub(r"\}(\s*\n\s*)\{", r"},\1{", text) + "]"
    try:
        request: dict[str, Any] | list[Any] = json.loads(as_list if re.match(r"\s*\{.*\}\s*\n\s*\{", text) else text)
    except (ValueError, RecursionError) as error:
        if not all(re.search(rf'"{key}"\s*:', text[:_OPENING]) for key in ("role", "content")):
            return None
        raise UsageError(
            f"this looks like a conversation, but is not valid JSON ({error}). Mend it, or draw it as it is with "
            "--code json."
        ) from error
    messages = request.get("messages") if isinstance(request, dict) else request
    is_chat = isinstance(messages, list) and all(isinstance(one, dict) and "role" in one for one in messages)
    return request if is_chat and messages and any("content" in one for one in messages) else None


def _conversation(request: dict[str, Any] | list[Any], settings: PagesSettings, outputs: Outputs | None) -> Pages:
    result = compress(request["messages"] if isinstance(request, dict) else request, **settings.keywords(Keeping))
    if outputs:
        smaller = {**request, "messages": result.messages} if isinstance(request, dict) else result.messages
        outputs.write(MESSAGES, json.dumps(smaller, ensure_ascii=False, indent=1) + "\n")
        _write_pages((base64.b64decode(address.partition(",")[2]) for address in result.addresses), result, outputs)
        result.notes.append(f"The messages to send are in {outputs.folder / MESSAGES}.")
    return result


def _write_pages(files: Iterable[bytes], result: Pages, outputs: Outputs | None) -> None:
    for file in files:
        if outputs:
            suffix = "png" if file.startswith(b"\x89PNG") else "jpg"
            result.files.append(outputs.write(f"page-{len(result.files) + 1:05}.{suffix}", file))


def _language(path: Path | None) -> str | None:
    """Return the language of a source file, by its name."""
    from pygments.lexers import find_lexer_class_for_filename

    lexer = path and path.suffix.lower() not in _PROSE_SUFFIXES and find_lexer_class_for_filename(path.name)
    return lexer.aliases[0] if lexer and lexer.aliases else None
