"""Modules that brcc has made, each with the state of every path that decided it."""

from __future__ import annotations

import contextlib
import hashlib
import os
import stat
import struct
import tempfile
from pathlib import Path
from typing import NamedTuple

_MOST_BYTES = 64 << 20
# An entry is a digest of the rest, the sizes of its parts, and the parts.
_DIGEST_LENGTH = 64
_SIZES = struct.Struct("<3Q")


class Entry(NamedTuple):
    inputs: bytes
    """What brcc --list-inputs wrote."""
    warnings: bytes
    module: bytes


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def stamp_of(path: str | bytes) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "absent"
    if stat.S_ISDIR(status.st_mode):
        return "folder"
    return f"stamp {status.st_size} {status.st_mtime_ns}"


def _is_unchanged(path: bytes, state: str) -> bool:
    if not state.startswith("sha256 "):
        return state == stamp_of(path)
    file = Path(os.fsdecode(path))
    return file.is_file() and state == "sha256 " + digest_of(file.read_bytes())


def _folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(os.environ.get("BRT_CACHE_DIR") or Path(caches, "brook"), "modules")


def find(key: str) -> Entry | None:
    """None if the entry is missing, damaged or out of date."""
    path = _folder() / key
    try:
        stored = path.read_bytes()
        body = stored[_DIGEST_LENGTH:]
        if stored[:_DIGEST_LENGTH] != digest_of(key.encode() + body).encode():
            return None
        parts = "{}s{}s{}s".format(*_SIZES.unpack_from(body))
        entry = Entry(*struct.unpack_from(parts, body, _SIZES.size))
        words = entry.inputs.split(b"\0")
        if not all(map(_is_unchanged, words[:-1:2], map(bytes.decode, words[1::2]))):
            return None
    except OSError:
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return entry


def keep(key: str, entry: Entry) -> None:
    """A cache that cannot be written only costs time."""
    folder = _folder()
    body = _SIZES.pack(*map(len, entry)) + b"".join(entry)
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            draft = Path(scratch, key)
            draft.write_bytes(digest_of(key.encode() + body).encode() + body)
            draft.replace(folder / key)
        _prune(folder, key)


def _prune(folder: Path, kept: str) -> None:
    entries = [(file.stat(), file) for file in os.scandir(folder) if file.is_file()]
    total = 0
    for status, file in sorted(entries, key=lambda each: -each[0].st_mtime_ns):
        total += status.st_size
        if total > _MOST_BYTES and file.name != kept:
            os.unlink(file)
