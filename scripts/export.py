"""`bordsport export`, which writes a trained policy as an ONNX graph."""

from pathlib import Path
from typing import Annotated

import typer

from .output import print_line, stray_output_to_stderr


def export(
    names: Annotated[
        list[str],
        typer.Argument(metavar="[GAME] RUN", help="A run folder, an SB3 .zip, or a game and ppo.", show_default=False),
    ],
    onnx: Annotated[Path, typer.Option(metavar="FILE", help="A new .onnx file.", show_default=False)],
) -> None:
    """Write a trained policy as an ONNX graph, which is an agent here and runs anywhere."""
    if len(names) > 2:
        raise typer.BadParameter("export one run at a time")
    from ..agents.adapters import export as exporting

    *game, run = names
    with stray_output_to_stderr():
        inputs = exporting.export(run, onnx, *game)
    shapes = (f"{name} [{', '.join(map(str, shape))}]" for name, shape in inputs.items())
    print_line(f"Wrote {onnx}. It takes {', '.join(shapes)}, and gives logits.")
