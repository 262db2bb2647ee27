"""The sides' names as the page shows them, and lines of commentary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from ...envs.core.svg import printable
from ...envs.records import Step
from .controls import Controls, sentence

MAX_NAME = 40
_LEAD_IN = 4  # characters that are kept before the place where two long names part


@dataclass(frozen=True)
class Line:
    move: int
    player: int
    text: str
    notable: bool
    goal: str  # the score after it, if it tells of one


def told_apart(names: Sequence[str]) -> tuple[str, str]:
    """As they were typed, if they fit and differ. Long ones keep the part in which they differ."""
    parting = next((at for at, (one, other) in enumerate(zip_longest(*names)) if one != other), 0)
    start = max(parting - _LEAD_IN, 0)
    first, second = (printable(_shortened(name, start if max(map(len, names)) > MAX_NAME else 0)) for name in names)
    return (first, second) if first != second else (f"{first[: MAX_NAME - 2]} 1", f"{second[: MAX_NAME - 2]} 2")


def _shortened(name: str, start: int) -> str:
    if len(name) <= MAX_NAME:
        return name
    rest = f"…{name[min(start, len(name) - MAX_NAME + 1) :]}" if start else name
    return rest if len(rest) <= MAX_NAME else f"{rest[: MAX_NAME - 1]}…"


def lines_of(step: Step, move: int, controls: type[Controls], names: tuple[str, str]) -> Iterator[Line]:
    for event in step.events:
        goal = "{}–{}".format(*event["score"]) if event["kind"] == "goal" else ""
        text = controls.comment(step.matches.game, event, names)
        yield Line(move, event["player"], text, event["kind"] in controls.notable, goal)
    if step.player is not None and step.action is None:
        yield Line(move, step.player, sentence(printable(step.words)), True, "")
