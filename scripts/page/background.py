"""Long work, which runs in a process beside the server so that the page stays quick and the work can be stopped."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

from ...agents.analysis.review import judge_for
from ...agents.core.luck import luck_by_move
from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.games import make_game
from .controls import controls_for

_COMMAND = sys.executable, "-P", "-m", __name__
_QUIET = subprocess.DEVNULL


@contextmanager
def warming_up(games: Sequence[str]) -> Iterator[None]:
    """Compile what these games will need while a person reads the start screen. Leaving the block stops that."""
    with subprocess.Popen([*_COMMAND, "warm-up", *games], stdin=_QUIET, stdout=_QUIET, stderr=_QUIET) as process:
        try:
            yield
        finally:
            process.kill()


class Suggestion:
    """A search for a player's best lineup. It begins at once.

    `latest` is the process's last word: the `share` of the work that is done, the result of the game's
    `suggest_lineup`, or a `fault`. The process writes each as a line of JSON, so it ends if the server is gone.
    """

    def __init__(self, game: Game[Any], player: int) -> None:
        self.latest: dict[str, Any] = {"share": 0}
        question = [game.version, game.options(), player, dict(controls_for(game).lineup_search)]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen([*_COMMAND, "suggest"], stdin=pipe, stdout=pipe, stderr=_QUIET, text=True)
        Thread(target=self._ask, args=[json.dumps(question)], daemon=True).start()

    def stop(self) -> None:
        """End the search, if it is still going on."""
        self._process.kill()

    def _ask(self, question: str) -> None:
        with self._process as process:
            assert process.stdin is not None
            assert process.stdout is not None
            with suppress(OSError, ValueError):  # The process has been stopped, perhaps in the middle of a line.
                with process.stdin:
                    process.stdin.write(question)
                for line in process.stdout:
                    self.latest = json.loads(line)
        if "share" in self.latest:
            self.latest = {"fault": "the search for a lineup ended early; bordsport advise lineup may tell why"}


def _warm_up(game: Game[Any]) -> None:
    opening = Matches(game.fastest(), as_seeds(0))
    judge_for(opening.game, deep=True).best_turns(opening.observe()[0], opening.mask[0], 2)
    judge_for(opening.game).preferences(opening.observe(), opening.mask)
    luck_by_move(opening.game, as_seeds(0), opening.mask.argmax(axis=1)[None])


def _suggest(version: str, options: dict[str, Any], player: int, search: dict[str, Any]) -> None:
    def tell(news: dict[str, Any]) -> None:
        print(json.dumps(news), flush=True)

    game = make_game(version, **options)
    try:
        tell(controls_for(game).suggest_lineup(game, player, lambda share: tell({"share": share}), **search))
    except InputError as error:
        tell({"fault": str(error)})


if __name__ == "__main__":
    if sys.argv[1] == "suggest":
        _suggest(*json.load(sys.stdin))
    for name in sys.argv[2:]:
        _warm_up(make_game(name))
