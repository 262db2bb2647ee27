from pathlib import Path

import numpy as np
import pytest

from bordsport.envs import make_game
from bordsport.envs.core.layout import Field, Layout
from bordsport.envs.games import GAMES

LAYOUT = Layout(Field("turn", (), 0, 9, "Whose"), Field("grid", (2, 3), -1, 1, "Marks"))


def test_fields_lie_end_to_end():
    observations = np.arange(14).reshape(2, 7)
    assert LAYOUT.read(observations, "turn").tolist() == [0, 7]
    assert LAYOUT.read(observations[0], "grid").tolist() == [[1, 2, 3], [4, 5, 6]]
    assert np.shares_memory(LAYOUT.read(observations, "grid"), observations)
    assert (LAYOUT.low.tolist(), LAYOUT.high.tolist()) == ([0] + [-1] * 6, [9] + [1] * 6)


def markdown(layout):
    """The table that the manual shows."""
    lines = ["| Index | Name | Shape | Range | Meaning |", "|---|---|---|---|---|"]
    for name, field in layout.fields.items():
        first, last = layout.slices[name].start, layout.slices[name].stop - 1
        index = str(first) if first == last else f"{first}-{last}"
        shape = " × ".join(map(str, field.shape)) or "1"
        lines.append(f"| {index} | `{name}` | {shape} | {field.low} to {field.high} | {field.meaning} |")
    return "\n".join(lines)


@pytest.mark.parametrize("name", GAMES)
def test_the_manual_shows_the_observation_as_the_code_has_it(name):
    page = Path(__file__).parents[3] / "docs" / f"{name}.md"
    assert f"\n\n{markdown(make_game(name).layout)}\n\n" in page.read_text(encoding="utf-8") + "\n"
