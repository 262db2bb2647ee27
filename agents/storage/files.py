"""Stored files: written whole or not at all, and checked when they are read."""

import hashlib
import json
import os
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.core.arrays import Array
from ...envs.core.checks import InputError

MAX_JSON_BYTES = 2**20
ARRAYS_VERSION = "1"  # a safetensors header holds only text
SCRATCH = ".partial-"  # begins the name of a file that is still being written


def output_path(path: str | PathLike[str]) -> Path:
    """Return the absolute form of a path that the user names for results, as the working folder may change."""
    return Path(os.path.expanduser(path)).absolute()


@contextmanager
def replacing(path: Path, *, for_viewing: bool = False) -> Iterator[Path]:
    """Yield a scratch path to write to, which then takes the place of `path` in one step.

    Windows refuses that while a spreadsheet has the file open. For a file that is only `for_viewing`, work goes on.
    """
    scratch = path.with_name(f"{SCRATCH}{path.name}")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    except PermissionError:
        if not for_viewing:
            raise
        advice = "close it, and the next checkpoint or --resume writes it"
        warnings.warn(f"{path} is not up to date, as another program may hold it open: {advice}", stacklevel=3)
    except OSError as error:
        error.filename = error.filename or str(path)  # a full disk's error names no file
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_json(path: Path, data: Mapping[str, Any]) -> None:
    """Write a JSON file in one step."""
    with replacing(path) as scratch:
        text = json.dumps(data, indent=2, ensure_ascii=False) + "\n"
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace")  # a file's name need not be UTF-8


def read_json(path: Path, kind: str, version: int, keys: Collection[str]) -> dict[str, Any]:
    """Read a JSON object. Raise InputError unless it has "format": `kind`, a "version" up to `version`, and `keys`."""
    _require(path)
    if path.stat().st_size > MAX_JSON_BYTES:
        raise InputError(f"{path} is damaged: it is larger than {MAX_JSON_BYTES:,} bytes")
    try:
        data = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: it is not JSON ({error})") from None
    if not isinstance(data, dict) or data.get("format") != kind:
        raise InputError(f'{path} is damaged or foreign: it lacks "format": "{kind}"')
    if data.get("version") not in range(1, version + 1):
        raise InputError(f"{path} has format version {data.get('version')!r}; this bordsport reads up to {version}")
    for key in keys:
        if key not in data:
            raise InputError(f"{path} is damaged: it lacks the key {key!r}")
    return data


def write_arrays(path: Path, arrays: Mapping[str, Array], notes: Mapping[str, Any]) -> None:
    """Write a safetensors file in one step, with its version, JSON-ready `notes` and a checksum in the header."""
    from safetensors.numpy import save

    text = json.dumps(notes)
    header = {"version": ARRAYS_VERSION, "notes": text, "sha256": _checksum(arrays, text)}
    with replacing(path) as scratch:
        scratch.write_bytes(save(dict(arrays), header))


def read_arrays(path: Path) -> tuple[dict[str, Array], dict[str, Any]]:
    """Return the arrays and notes of `write_arrays`. Raise InputError if the file is missing, damaged or too new."""
    from safetensors import SafetensorError, safe_open  # An opponent without weights does not need this library.

    _require(path)
    try:
        with path.open("rb"), safe_open(path, "numpy") as file:  # Python's `open` tells why a file cannot be read
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            header = file.metadata() or {}
    except (SafetensorError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    if (version := header.get("version", "1")) != ARRAYS_VERSION:
        raise InputError(f"{path} has format version {version!r}; this bordsport reads up to {ARRAYS_VERSION}")
    if header.get("sha256") != _checksum(arrays, header.get("notes", "")):
        raise InputError(f"{path} is damaged: its contents do not match its checksum")
    return arrays, json.loads(header["notes"])


def _checksum(arrays: Mapping[str, Array], notes: str) -> str:
    digest = hashlib.sha256(notes.encode())
    for name in sorted(arrays):
        digest.update(name.encode() + np.ascontiguousarray(arrays[name]).tobytes())
    return digest.hexdigest()


def _require(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path.parent} is not whole: it has no {path.name}")
