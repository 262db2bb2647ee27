"""Compiles what the page will need, in a process beside the server, while a person reads the start screen."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager


@contextmanager
def warming_up(games: Sequence[str]) -> Iterator[None]:
    """Compile the judge and the measure of luck for these games. The process is ended when the block is left."""
    quiet = subprocess.DEVNULL
    with subprocess.Popen([sys.executable, "-m", __name__, *games], stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            yield
        finally:
            process.kill()


if __name__ == "__main__":
    from ...agents.analysis.review import judge_for
    from ...agents.core.luck import luck_by_move
    from ...envs.core.chance import as_seeds
    from ...envs.core.matches import Matches
    from ...envs.games import make_game

    for name in sys.argv[1:]:
        opening = Matches(make_game(name).fastest(), as_seeds(0))
        judge_for(opening.game).preferences(opening.observe(), opening.mask, opening.keys())
        luck_by_move(opening.game, as_seeds(0), opening.mask.argmax(axis=1)[None])
