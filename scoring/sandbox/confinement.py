"""The limits that a sandboxed process puts on itself. None needs privileges, and none can be lifted again."""

import contextlib
import ctypes
import mmap
import os
import resource
import signal
import struct
import sys
from functools import partial
from pathlib import Path
from typing import Any

# System call numbers on x86-64 and on 64-bit Arm, which lacks some.
_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_REFUSED = {
    "socket": (41, 198),
    "io_uring_setup": (425, 425),
    "fork": (57, None),
    "vfork": (58, None),
    "execve": (59, 221),
    "execveat": (322, 281),
    "kill": (62, 129),
    "tkill": (200, 130),
    "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "pidfd_send_signal": (424, 424),
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "pidfd_getfd": (438, 438),
    "process_vm_writev": (311, 271),
    "setrlimit": (160, 164),
}
_CLONE, _PRLIMIT, _CLONE3 = (56, 220), (302, 261), 435
_CLONE_THREAD, _X32_CALLS = 0x10000, 0x40000000
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_BITS, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_ALLOW, _EPERM, _ENOSYS = 0x7FFF0000, 0x50001, 0x50026
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_FILTER = 1, 22, 38, 2

_LANDLOCK_CREATE, _LANDLOCK_ADD, _LANDLOCK_RESTRICT = 444, 445, 446
_READ_FILE, _READ_FOLDER = 1 << 2, 1 << 3
_WRITE_FILE, _MAKE_AND_REMOVE, _MOVE, _TRUNCATE = 1 << 1, 0x1FF0, 1 << 13, 1 << 14
# Beside its own folder and the interpreter's, a program may read the libraries and data that Python itself loads.
_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store", "/etc/ld.so.cache")
_SYSTEM_DATA = ("/usr/share/fonts", "/usr/share/zoneinfo", "/dev/urandom", "/proc/self/statm")

_SLACK = 16 * 2**20  # for what Python itself allocates meanwhile

_REFUSED_EVENTS = frozenset(
    {"socket.connect", "socket.bind", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"}
    | {"subprocess.Popen", "os.system", "os.fork", "os.forkpty", "os.posix_spawn", "os.exec", "os.kill", "os.killpg"}
)


def confine(seconds: int, memory: int, file_size: int) -> list[str]:
    """Confine this process, and return the guards that the kernel enforces."""
    # The kernel's hard limit would end a program as a lack of memory does, so it lies beyond the runner's own timer.
    _limit(resource.RLIMIT_CPU, seconds, (seconds + 3) * (os.cpu_count() or 1))
    _limit(resource.RLIMIT_AS, memory, memory)
    _limit(resource.RLIMIT_FSIZE, file_size, file_size)
    _limit(resource.RLIMIT_CORE, 0, 0)
    guards, readable = [], _readable()
    if sys.platform == "linux" and _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0:
        _call("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        guards += ["reads", "writes"] if _keep_to_own_files(readable) else []
        guards += ["network", "processes"] if _filter_system_calls() else []
    if "processes" not in guards:
        _limit(resource.RLIMIT_NPROC, 0, 0)
    # This stops plain Python on every system, and gives a clearer error than the kernel does.
    sys.addaudithook(_refuse)
    if "reads" not in guards:
        sys.addaudithook(partial(_refuse_other_files, [Path.cwd(), Path(os.devnull), *readable]))
    return guards


def can_have(memory: int) -> bool:
    """Return whether the machine would let this process grow to its limit. The pages asked for are never touched."""
    try:
        room = memory - int(Path("/proc/self/statm").read_bytes().split()[0]) * mmap.PAGESIZE - _SLACK
    except (OSError, MemoryError):  # not Linux, or at the limit already
        return True
    try:
        if room > 0:
            mmap.mmap(-1, room, mmap.MAP_PRIVATE).close()
    except (OSError, MemoryError):
        return False
    return True


def _refuse(event: str, _: tuple[Any, ...]) -> None:
    if event in _REFUSED_EVENTS:
        raise PermissionError(f"{event} is not allowed in the sandbox")


def _refuse_other_files(allowed: list[Path], event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("open", "os.listdir", "os.scandir") and isinstance(arguments[0], str | bytes | os.PathLike):
        path = Path(os.fsdecode(arguments[0])).resolve()
        if not any(map(path.is_relative_to, allowed)):
            raise PermissionError(f"{path} is outside the sandbox")


def _readable() -> list[Path]:
    """Return the interpreter's folders. A project that is installed in place is the user's, and is left out."""
    libraries = [Path(prefix, name) for prefix in (sys.prefix, sys.base_prefix) for name in ("lib", "lib64")]
    packages = [path for path in sys.path if path.endswith("-packages")]
    places: tuple[Path | str, ...] = (*libraries, *packages, Path(os.__file__).parent, *_SYSTEM, *_SYSTEM_DATA)
    return [Path(place).resolve() for place in places if Path(place).exists()]


def _limit(kind: int, soft: int, hard: int) -> None:
    # Refused where a lower limit is in force already, and for memory on macOS.
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(kind, (soft, hard))


def _call(function: str, *arguments: int | bytes) -> int:
    passed = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    return int(getattr(ctypes.CDLL(None), function)(*passed))


def _keep_to_own_files(readable: list[Path]) -> bool:
    """Apply Landlock, from Linux 5.13 on. It also hides the memory and the environment of other processes."""
    version = _call("syscall", _LANDLOCK_CREATE, 0, 0, 1)
    writes = _WRITE_FILE | _MAKE_AND_REMOVE | (_MOVE if version >= 2 else 0) | (_TRUNCATE if version >= 3 else 0)
    everything = writes | _READ_FILE | _READ_FOLDER
    rules = _call("syscall", _LANDLOCK_CREATE, struct.pack("Q", everything), 8, 0) if version > 0 else -1
    if rules < 0:
        return False
    rights = {path: _READ_FILE | _READ_FOLDER * path.is_dir() for path in readable}
    rights |= {Path.cwd(): everything, Path(os.devnull): everything & (_READ_FILE | _WRITE_FILE | _TRUNCATE)}
    for path, allowed in rights.items():
        place = os.open(path, os.O_PATH)
        _call("syscall", _LANDLOCK_ADD, rules, 1, struct.pack("=Qi", allowed, place), 0)
        os.close(place)
    restricted = _call("syscall", _LANDLOCK_RESTRICT, rules, 0) == 0
    os.close(rules)
    return restricted


def _filter_system_calls() -> bool:
    """Apply seccomp: no sockets, no new processes, no signals to others, no higher limits. Threads are allowed."""
    if os.uname().machine not in _ARCHITECTURES or sys.maxsize < 2**32:
        return False
    column, architecture = _ARCHITECTURES[os.uname().machine]
    allow, refuse, unknown = ((_RETURN, 0, 0, verdict) for verdict in (_ALLOW, _EPERM, _ENOSYS))
    # An instruction is: operation, how many to skip if true, how many if false, operand.
    # The operands of _LOAD are offsets: 0 the call's number, 4 the architecture, 16 + 8n argument n.
    program = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, architecture), refuse]
    program += [(_LOAD, 0, 0, 0), (_IF_AT_LEAST, 0, 1, _X32_CALLS), refuse]
    for numbers in _REFUSED.values():
        if (number := numbers[column]) is not None:
            program += [(_IF_EQUAL, 0, 1, number), refuse]
    # A filter cannot read clone3's flags. Told that there is no such call, the C library uses clone.
    program += [(_IF_EQUAL, 0, 1, _CLONE3), unknown]
    program += [(_IF_EQUAL, 0, 4, _CLONE[column]), (_LOAD, 0, 0, 16), (_IF_BITS, 0, 1, _CLONE_THREAD), allow, refuse]
    # prlimit may read a limit, which it does if its third argument is null.
    program += [(_IF_EQUAL, 0, 5, _PRLIMIT[column]), (_LOAD, 0, 0, 32), (_IF_EQUAL, 0, 2, 0)]
    program += [(_LOAD, 0, 0, 36), (_IF_EQUAL, 1, 0, 0), refuse, allow]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *instruction) for instruction in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    return _call("prctl", _PR_SET_SECCOMP, _SECCOMP_FILTER, header, 0, 0) == 0
