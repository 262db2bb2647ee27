"""Result files. Each appears whole or not at all, and users' text stays text in it."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..storage import replacing, write_json
from ..text import escaped

FORMAT, VERSION = "bordsport-results", 1


def write_results(folder: Path, result: Any, plan: Mapping[str, Any]) -> None:
    write_json(folder / "results.json", {"format": FORMAT, "version": VERSION, **asdict(result), "plan": plan})


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """The keys are the headings. The interval under "ci95" takes two columns."""
    flat = [dict(column for item in row.items() for column in _columns(*item)) for row in rows]
    with replacing(path, for_viewing=True) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        lines: list[Iterable[Any]] = [flat[0].keys(), *(row.values() for row in flat)]
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, line) for line in lines)


def _columns(heading: str, value: Any) -> Iterable[tuple[str, Any]]:
    return (
        zip(("ci95_low", "ci95_high"), value or (None, None), strict=True) if heading == "ci95" else [(heading, value)]
    )


def _cell(value: Any) -> Any:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    text = escaped(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
