"""Short digests of weights and files. They go by contents, since saving the same weights twice gives other bytes."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import BadZipFile, ZipFile, is_zipfile

import numpy as np

from ...envs.core.arrays import Array

_LENGTH = 12
BUILT_IN, RUN, IMPORTED, OBJECT, MODEL = "built-in", "run folder", "imported", "object", "language model"
NETWORK = "network"  # This is the kind of the user's network class in a run, which is no agent by itself.


@dataclass(frozen=True, kw_only=True)
class Source:
    """The identity of an agent as results and runs store it, which is mostly digests."""

    kind: str  # BUILT_IN, RUN, IMPORTED, OBJECT or MODEL.
    entry: str  # A built-in agent's name, an imported one's attribute, or an object's or a model's own name.
    revision: int | None = None  # That of a built-in agent's code.
    weights: str | None = None  # A digest.
    files: dict[str, str | None] = field(default_factory=dict)  # Digests, by path from the agent's own file.
    decisions: str = ""  # The answers to a probe. They show a change that neither weights nor files do.
    prompt: str | None = None  # A digest of what a language model is told.


def weights_digest(weights: Mapping[str, Array]) -> str | None:
    """Return a digest of the arrays' names and contents, or None if there are none."""
    if not weights:
        return None
    return _digest((name, np.ascontiguousarray(array).tobytes()) for name, array in weights.items())


def bytes_digest(content: bytes) -> str:
    """Return the digest that `file_digest` gives of a plain file with this content."""
    return hashlib.sha256(content).hexdigest()[:_LENGTH]


def file_digest(path: Path) -> str | None:
    """Return a digest of a file's contents, or None if it cannot be read.

    Of an archive or a safetensors file only the entries count, and of a Stable-Baselines3 model only its policy.
    """
    from safetensors import SafetensorError, deserialize

    with suppress(OSError):
        with suppress(SafetensorError, BadZipFile):
            if path.suffix == ".safetensors":
                return _digest((name, tensor["data"]) for name, tensor in deserialize(path.read_bytes()))  # type: ignore[no-untyped-call]
            if is_zipfile(path):  # numpy's, torch's and SB3's files, which note when they were saved
                with ZipFile(path) as archive:
                    names = ["policy.pth"] if "policy.pth" in archive.namelist() else archive.namelist()
                    return _digest((name, archive.read(name)) for name in names)
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:_LENGTH]
    return None


def _digest(parts: Iterable[tuple[str, bytes]]) -> str:
    digests = sorted(hashlib.sha256(name.encode() + content).digest() for name, content in parts)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:_LENGTH]
