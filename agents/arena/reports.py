"""Result files. Each appears whole or not at all, and users' text stays text in it."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..storage.display import escaped
from ..storage.files import replacing, write_json

FORMAT, VERSION = "bordsport-results", 1


def as_data(result: Any) -> dict[str, Any]:
    return asdict(result, dict_factory=_asked_for)


def _asked_for(items: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Adjusted figures are left out unless they were asked for."""
    return {key: value for key, value in items if value is not None or not key.startswith("adjusted_")}


def write_results(folder: Path, result: Any, plan: Mapping[str, Any]) -> None:
    write_json(folder / "results.json", {"format": FORMAT, "version": VERSION, **as_data(result), "plan": plan})


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """The keys are the headings. An interval, whose key ends in "ci95", takes two columns."""
    flat = [dict(column for item in _asked_for(row.items()).items() for column in _columns(*item)) for row in rows]
    with replacing(path, for_viewing=True) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        lines: list[Iterable[Any]] = [flat[0].keys(), *(row.values() for row in flat)]
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, line) for line in lines)


def _columns(heading: str, value: Any) -> Iterable[tuple[str, Any]]:
    if not heading.endswith("ci95"):
        return [(heading, value)]
    return zip((f"{heading}_low", f"{heading}_high"), value or (None, None), strict=True)


def _cell(value: Any) -> Any:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    text = escaped(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
