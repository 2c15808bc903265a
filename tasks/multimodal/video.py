"""Evenly spaced frames of a video file or of a folder of frames. Only the chosen frames are ever kept."""

import io
import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from ...errors import import_extra
from ..base import DamagedError

Bounds = tuple[float, float]  # seconds from the start

FRAMES = 16
WHOLE: Bounds = (-math.inf, math.inf)
_FOLDER_FPS = 3
_JPEG_QUALITY = 90
_REMEDY = "Fetch or copy it again."


class _BrokenVideoError(Exception):
    """The file opens, but does not hold the frames that it should."""


def segment_middles(total: int) -> list[int]:
    """The middle frame of each of `FRAMES` equal segments. A shorter clip repeats frames."""
    return [(2 * segment + 1) * total // (2 * FRAMES) for segment in range(FRAMES)]


def read_frames(path: Path, bounds: Bounds = WHOLE) -> list[bytes]:
    """JPEG files at the video's own resolution, in the order of playing."""
    if not path.exists():
        raise DamagedError(f"The video {path} is missing. {_REMEDY}")
    av = None if path.is_dir() else import_extra("av", "video", "Decoding video")
    failures = (OSError, _BrokenVideoError, av.FFmpegError) if av else (OSError, _BrokenVideoError)
    try:
        return _from_file(av, path, bounds) if av else _from_folder(path, bounds)
    except MemoryError:  # the machine's fault, though the decoder's is an FFmpegError too
        raise
    except failures as error:
        cause = getattr(error, "strerror", None) or error
        raise DamagedError(f"The video {path} is broken: {cause}. {_REMEDY}") from error


def _choose(seconds: Sequence[float], bounds: Bounds) -> list[int]:
    """Which of the frames shown at these times to take."""
    first, last = bisect_left(seconds, bounds[0]), bisect_right(seconds, bounds[1])
    if first >= last:
        span = "" if bounds == WHOLE else f" between {bounds[0]} s and {bounds[1]} s"
        raise _BrokenVideoError(f"it has no frames{span}")
    return [first + index for index in segment_middles(last - first)]


def _from_folder(folder: Path, bounds: Bounds) -> list[bytes]:
    frames = {int(path.stem): path for path in folder.glob("*.jpg") if path.stem.isdecimal()}
    numbers = range(1, max(frames, default=0) + 1)
    if gap := next((number for number in numbers if number not in frames), None):
        raise _BrokenVideoError(f"its frame {gap:05}.jpg is missing")
    chosen = _choose([index / _FOLDER_FPS for index in range(len(numbers))], bounds)
    return [frames[numbers[index]].read_bytes() for index in chosen]


def _from_file(av: ModuleType, path: Path, bounds: Bounds) -> list[bytes]:
    with av.open(str(path), metadata_errors="ignore") as container:
        times, keyframes = _timeline(container, av.time_base)
        stream = _video_stream(container)
        tick, rate = stream.time_base, stream.guessed_rate or stream.average_rate
    in_order = sorted({time for time in times if time is not None})
    if len(in_order) == len(times):
        chosen = _choose([float((time - in_order[0]) * tick) for time in in_order], bounds)
        targets = [in_order[index] for index in chosen]
        with av.open(str(path), metadata_errors="ignore") as container:
            found = dict(_seek_frames(container, sorted(set(targets)), keyframes))
        if len(found) == len(set(targets)):
            return [found[target] for target in targets]
    # Timestamps that are absent, repeated or not those of the frames: count what the decoder gives instead.
    chosen = _choose([float(index / rate) for index, _ in enumerate(_every_frame(av, path))], bounds)
    found = {index: _jpeg(frame) for index, frame in enumerate(_every_frame(av, path)) if index in chosen}
    return [found[index] for index in chosen]


def _video_stream(container: Any) -> Any:
    if not container.streams.video:
        raise _BrokenVideoError("it has no video stream")
    stream = container.streams.video[0]
    stream.thread_count = 1  # shards are built in parallel, and threads would hide decoding errors
    return stream


def _timeline(container: Any, ticks_per_second: int) -> tuple[list[int | None], list[int]]:
    """When each frame and each keyframe is shown. Read from the packets: headers miscount, and decoding is slow."""
    stream = _video_stream(container)
    times: list[int | None] = []
    keyframes: list[int] = []
    end = 0.0
    for packet in container.demux():  # sound too, since it may be what sets the file's duration
        if not packet.size:
            continue
        time = packet.dts if packet.pts is None else packet.pts
        if time is not None:
            end = max(end, float((time + (packet.duration or 0)) * packet.time_base))
        if packet.stream.index != stream.index:
            continue
        if packet.is_corrupt:
            raise _BrokenVideoError(f"it is cut off or damaged after {len(times)} frames")
        if packet.is_keyframe and packet.pts is not None:
            keyframes.append(packet.pts)
        if not packet.is_discard:  # a clip cut without re-encoding starts with frames that are never shown
            times.append(packet.pts)
    promised = (container.duration or 0) / ticks_per_second
    if promised - end > max(1.0, 0.05 * promised):
        raise _BrokenVideoError(f"it ends after {end:.1f} s of {promised:.1f} s")
    return times, sorted(keyframes)


def _seek_frames(container: Any, targets: list[int], keyframes: list[int]) -> Iterator[tuple[int, bytes]]:
    """The frames shown at `targets`, skipping from keyframe to keyframe. Stops early where one is not found."""
    stream = _video_stream(container)
    frames = container.decode(stream)
    reached = 1  # how many keyframes lie behind the decoder
    for target in targets:
        needed = bisect_right(keyframes, target)
        if needed > reached:
            container.seek(keyframes[needed - 1], stream=stream)
            frames, reached = container.decode(stream), needed
        frame = next((frame for frame in frames if frame.pts is None or frame.pts >= target), None)
        if frame is None or frame.pts != target:
            return
        yield target, _jpeg(frame)


def _every_frame(av: ModuleType, path: Path) -> Iterator[Any]:
    with av.open(str(path), metadata_errors="ignore") as container:
        yield from container.decode(_video_stream(container))


def _jpeg(frame: Any) -> bytes:
    if frame.is_corrupt:
        raise _BrokenVideoError(f"the frame at {frame.time or 0:.1f} s is damaged")
    flags = import_extra("av.video.reformatter", "video", "Decoding video").Interpolation
    # Without these flags, the conversion to RGB rounds differently from one kind of processor to another.
    exact = flags.BILINEAR | flags.ACCURATE_RND | flags.BITEXACT
    picture = frame.to_image(interpolation=exact)
    if turn := frame.rotation:  # telephones store video sideways
        picture = picture.rotate(turn, expand=True)
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=_JPEG_QUALITY)
    return file.getvalue()
