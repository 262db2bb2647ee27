"""Result files. Each appears whole or not at all, and users' text stays text in it."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

VERSION = 1


def printable(text: str) -> str:
    """`text` on one line, with its control characters spelt out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which becomes `path` if all goes well."""
    draft = path.with_name(f".{path.name}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, result: Any, plan: dict[str, Any]) -> None:
    with replacing(path) as draft:
        data = {"version": VERSION, **asdict(result), "plan": plan}
        draft.write_text(json.dumps(data, indent=1, allow_nan=False) + "\n", encoding="utf-8")


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """The keys are the headings. The interval under "ci95" takes two columns."""
    flat = [dict(column for item in row.items() for column in _columns(*item)) for row in rows]
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        lines = (flat[0].keys(), *(row.values() for row in flat))
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, line) for line in lines)


def _columns(heading: str, value: Any) -> Iterable[tuple[str, Any]]:
    return (
        zip(("ci95_low", "ci95_high"), value or (None, None), strict=True) if heading == "ci95" else [(heading, value)]
    )


def _cell(value: Any) -> Any:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
