import pytest
from PIL import Image

from pixelworld import pages, render_text
from pixelworld.cli.main import main
from pixelworld.compression import drawing
from pixelworld.errors import PixelWorldError, UsageError
from pixelworld.vision.profiles.cost import image_tokens, page_scales

SOURCE = "".join(f"def step_{number}(value):\n    return value + {number}\n\n" for number in range(300))


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "steps.py").write_text(SOURCE)


def test_the_command_prints_the_cost_of_the_pages_that_it_writes(tmp_path, capsys):
    assert main(["pages", "steps.py", "--model", "gpt-4o"]) == 0
    printed, result = capsys.readouterr().out, pages("steps.py", model="gpt-4o", dry_run=True)
    files = sorted((tmp_path / "steps.py.pages").glob("*.png"))
    assert [Image.open(file).size for file in files] == result.sizes
    assert image_tokens(files, "gpt-4o") == result.image_tokens < result.text_tokens
    assert all(figure in printed for figure in (f"{result.text_tokens:,}", f"{result.ratio:.2f}", "estimated"))
    assert "► is four spaces" in (tmp_path / "steps.py.pages/legend.txt").read_text("utf-8")
    assert "cost more" not in printed


def test_it_says_when_pixels_cost_more(tmp_path):
    result = pages(text="A short note.", model="gemma-3", dry_run=True)
    assert result.saved < 0 and "Pixels cost more here: 260 tokens" in result.notes[0]
    assert [path.name for path in tmp_path.iterdir()] == ["steps.py"]


def test_a_second_model_is_refused_and_not_ignored():
    with pytest.raises(UsageError, match="Leave out --set model"):
        pages("steps.py", model="qwen2.5-vl", set="model=gpt-4o")


def test_a_file_saved_another_way_gives_the_same_pages(tmp_path):
    (tmp_path / "other.py").write_text(SOURCE, "utf-16", newline="\r\n")
    first, second = (pages(name, model="claude") for name in ("steps.py", "other.py"))
    assert [file.read_bytes() for file in first.files] == [file.read_bytes() for file in second.files]


def test_earlier_pages_are_replaced_only_by_a_whole_new_set(tmp_path):
    earlier = pages("steps.py", model="internvl3", out="out").files
    (tmp_path / "out/mine.txt").write_text("kept")
    with pytest.raises(PixelWorldError, match="Raise token_budget"):
        pages("steps.py", model="internvl3", out="out", set={"token_budget": 5})
    assert len(earlier) > 1 and all(file.exists() for file in earlier)
    pages(text="Short.", model="internvl3", out="out")
    assert {path.name for path in tmp_path.glob("out/[!.]*")} == {"page-00001.png", "legend.txt", "mine.txt"}
    (tmp_path / "out/page-00004.png").write_text("my scan")
    with pytest.raises(UsageError, match=r"page-00004\.png is in the way"):
        pages(text="Short.", model="internvl3", out="out")
    assert (tmp_path / "out/page-00004.png").read_text() == "my scan"


def test_each_exact_string_has_a_label_on_the_page_and_one_line_in_the_legend():
    sentence = "The build {} failed long after the build {} had passed, so we went back to {} and tried once more.\n"
    result = pages(text=sentence.format("a3f9c2e1", "a3f9c2e7", "a3f9c2e1"), model="qwen2.5-vl")
    assert result.legend.endswith("here:\n«1» a3f9c2e1\n«2» a3f9c2e7")
    labelled = pages(text=sentence.format("«1»", "«2»", "«1»"), model="qwen2.5-vl", draw_exact=True, out="labelled")
    assert result.files[0].read_bytes() == labelled.files[0].read_bytes()
    assert result.tokens_after == result.image_tokens + 2 + result.legend_tokens > labelled.tokens_after
    assert "a3f9c2e1" not in render_text(result.read_page(1), style="dense").legend


def test_a_text_that_is_mostly_exact_strings_stays_text(tmp_path):
    result = pages(text="\n".join(f"ok {7**number:x}" for number in range(20, 200)), model="qwen2.5-vl")
    assert not result.files and result.saved == 0 and "mostly hashes" in str(result)
    assert not (tmp_path / "text.pages").exists()


def test_a_log_keeps_its_carriage_returns_and_loses_its_colours(tmp_path):
    log = "\x1b[32m10%\r50%\rdone\x1b[0m\n"
    (tmp_path / "log").write_bytes(log.encode())
    result, plain = pages("log", model="claude"), pages(text="10%\r50%\rdone\n", model="claude")
    assert result.files[0].read_bytes() == plain.files[0].read_bytes() and "◄" in result.legend
    assert "2 ANSI codes for a terminal are left off the pages" in str(result) and result.read_page(1) == log


def test_json_lines_are_a_conversation_only_if_they_hold_messages():
    turn, entry = '{"role": "user", "content": "Hello."}\n', '{"level": "info"}\n'
    assert len(pages(text=turn * 3, model="claude", dry_run=True).messages) == 3
    assert pages(text=entry * 3 + '{"lev', model="claude", dry_run=True).sizes


@pytest.mark.parametrize("text", [SOURCE, "a word or two /x/12345 " * 520, "o" * 12_000])
def test_a_long_text_is_drawn_in_pieces_that_lose_nothing(text, monkeypatch):
    monkeypatch.setattr(drawing, "_DENSE_CHARACTERS", 5000)
    assert [unfinished for _, unfinished in drawing._pieces(text, dense=True)] == [" " not in text] * 2 + [False]
    result = pages(text=text, model="llava-onevision", draw_exact=" " not in text, dry_run=True)
    assert "".join(result.texts) == text and len(result.texts) == len(result.sizes) >= 3
    assert min(page_scales(result.sizes, "llava-onevision")) >= 1


def test_a_budget_holds_for_all_pieces_together(monkeypatch):
    monkeypatch.setattr(drawing, "_DENSE_CHARACTERS", 5000)
    result = pages("steps.py", model="qwen2.5-vl", set=["font_size=20", "token_budget=1000"], dry_run=True)
    assert 700 < result.image_tokens <= 1000 and 8 < result.font_size < 20
    with pytest.raises(PixelWorldError, match=r"into 90 vision tokens.*about \d{3}\."):
        pages("steps.py", model="qwen2.5-vl", set="token_budget=90")


@pytest.mark.parametrize(
    ("data", "flags", "remedy"),
    [
        (b"%PDF-1.7 text", [], "pdftotext"),
        (b"ELF\0\0\0\1\2 binary", [], "not a plain text file"),
        (b" \n", [], "is empty"),
        (b'[{"role": "user",\n"content": "cut o', [], "not valid JSON (Unterminated string starting at: line 2"),
        (None, [], "no file 'input'"),
        (b"text", ["--model", "mystery"], "qwen2.5-vl"),
        (b"text", ["--out", "steps.py"], "is a file"),
        (b"text", ["--tokenizer", "nobody/nothing"], "hf download"),
        (b"text", ["--encoding", "klingon"], "not a known encoding"),
    ],
)
def test_bad_input_names_its_remedy_and_writes_nothing(data, flags, remedy, tmp_path, capsys):
    if data:
        (tmp_path / "input").write_bytes(data)
    assert main(["pages", "input", "--model", "claude", *flags]) == 2
    assert remedy in capsys.readouterr().err
    assert {path.name for path in tmp_path.iterdir()} <= {"steps.py", "input"}
