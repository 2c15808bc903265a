import io
import sys
import wave

import pytest
from PIL import Image

from pixelworld.errors import SourceError, UsageError
from pixelworld.tasks.multimodal import video
from support.videos import middles, number_of, numbered, write_frames, write_video


def numbers(path, *bounds):
    return [number_of(frame) for frame in video.read_frames(path, *bounds)]


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("reordered.mp4", "libx264", {"bf": "3"}),
        ("open_groups.mp4", "libx264", {"x264-params": "open-gop=1:scenecut=0"}),
        ("one_keyframe.mp4", "libx264", {"g": "999", "sc_threshold": "0"}),
        ("no_frame_count.webm", "libvpx", {"deadline": "realtime"}),
        ("reordered.avi", "mpeg4", {"bf": "2"}),
        ("no_timestamps.h264", "libx264", {}),
        ("late_start.ts", "libx264", {"first_pts": 500}),
    ],
)
def test_the_middle_frame_of_each_segment(tmp_path, name, codec, options):
    assert numbers(write_video(tmp_path / name, 100, codec, **options)) == middles(0, 100)


def test_a_short_clip_repeats_frames(tmp_path):
    assert numbers(write_video(tmp_path / "a.mp4", 4)) == [0] * 4 + [1] * 4 + [2] * 4 + [3] * 4


def test_frames_that_an_edit_list_hides_are_not_counted(tmp_path):
    assert numbers(write_video(tmp_path / "a.mp4", 60, first_pts=-12)) == middles(12, 60)


@pytest.mark.parametrize("name", ["a.mp4", "a.avi"])
def test_bounds_are_seconds(tmp_path, name):
    path = write_video(tmp_path / name, 100)
    assert numbers(path, (2.0, 5.1)) == middles(20, 52)
    assert numbers(path, (8.0, 99.0)) == middles(80, 100)
    with pytest.raises(SourceError, match=r"no frames between 20\.0 s and 30\.0 s"):
        numbers(path, (20.0, 30.0))


def test_a_long_video_is_neither_decoded_whole_nor_kept(tmp_path, monkeypatch):
    path = write_video(tmp_path / "a.mp4", 1600, preset="ultrafast", g="10")
    decoded, seek_frames = [], video._seek_frames

    class Counting:
        def __init__(self, container):
            self.streams, self.seek, self._decode = container.streams, container.seek, container.decode

        def decode(self, stream):
            for frame in self._decode(stream):
                decoded.append(frame.pts)
                yield frame

    monkeypatch.setattr(video, "_seek_frames", lambda container, *rest: seek_frames(Counting(container), *rest))
    monkeypatch.delattr(video, "_every_frame")
    assert numbers(path) == middles(0, 1600)
    assert 16 <= len(decoded) <= 16 * 10


def test_a_sideways_video_is_turned_upright(tmp_path):
    frame = video.read_frames(write_video(tmp_path / "a.mp4", 2, rotation=90))[-1]
    upright = Image.open(io.BytesIO(frame)).convert("L")
    assert upright.size == numbered(0).size[::-1]
    assert upright.getpixel((8, upright.height - 8)) > 200  # the top left corner, after a turn to the left


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("index_last.mp4", {}),
        ("index_first.mp4", {"muxing": {"movflags": "faststart"}}),
        ("a.webm", {"codec": "libvpx", "deadline": "realtime"}),
    ],
)
def test_a_file_that_is_cut_off_is_named(tmp_path, name, options):
    path = write_video(tmp_path / name, 100, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(SourceError, match=f"{name} is broken"):
        video.read_frames(path)


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>"])
def test_a_file_that_is_no_video_is_named(tmp_path, content):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(SourceError, match=r"a\.mp4 is broken"):
        video.read_frames(tmp_path / "a.mp4")


def test_sound_alone_and_a_missing_file_are_named(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))
    with pytest.raises(SourceError, match=r"a\.wav is broken: it has no video stream"):
        video.read_frames(tmp_path / "a.wav")
    with pytest.raises(SourceError, match=r"b\.mp4 is missing"):
        video.read_frames(tmp_path / "b.mp4")


def test_only_files_need_the_extra(tmp_path, monkeypatch):
    file, folder = write_video(tmp_path / "a.mp4", 2), write_frames(tmp_path / "frames", 48)
    monkeypatch.setitem(sys.modules, "av", None)
    assert numbers(folder) == middles(0, 48)
    assert numbers(folder, (5.0, 10.0)) == middles(15, 31)
    with pytest.raises(UsageError, match=r"\[video\]"):
        video.read_frames(file)


def test_a_gap_in_a_folder_of_frames_is_named(tmp_path):
    (write_frames(tmp_path / "frames", 5) / "00003.jpg").unlink()
    with pytest.raises(SourceError, match=r"00003\.jpg is missing"):
        video.read_frames(tmp_path / "frames")
