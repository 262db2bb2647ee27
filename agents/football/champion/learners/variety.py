"""Other boards, squads and rule options, so that a value network learns the game and not only one set-up."""

from dataclasses import replace
from string import ascii_lowercase

import numpy as np

from .....envs.football.board import DEFAULT_BOARD, Board
from .....envs.football.game import Football
from .....envs.football.squad import MAX_RATING, RATINGS, Squad
from .....envs.games import make_game

_SIZES = ((7, 9), (7, 13), (9, 11), (9, 13), (9, 13), (9, 15), (11, 15), (11, 17))


def varied(game: Football, generator: np.random.Generator) -> Football:
    """Return the game with at least one of its board, squads and rule options changed at random."""
    board, squads, basic, row_tackles = (generator.random(4) < (0.35, 0.6, 0.2, 0.25)).tolist()
    changes = {"advanced": not basic, "row_tackles": row_tackles, "lineups": None, "squads": game.squads}
    if board:
        changes["board"] = stretched(*_SIZES[generator.integers(len(_SIZES))])
    if squads or not (board or basic or row_tackles):
        changes["squads"] = [_shaken(squad, generator) for squad in game.squads]
    changed = make_game(game, **changes)
    assert isinstance(changed, Football)
    return changed


def stretched(files: int, ranks: int) -> Board:
    """Return the default board at another size. The keeper's marks stay by the goal, and the lineup central."""

    def moved(name: str, forward: int = 0) -> str:
        rank, file = divmod(DEFAULT_BOARD.point(name), DEFAULT_BOARD.files)
        return f"{ascii_lowercase[file + (files - DEFAULT_BOARD.files) // 2]}{rank + forward + 1}"

    keeper, *outfield = DEFAULT_BOARD.start
    return Board(
        files=files,
        ranks=ranks,
        keeper_point=moved(keeper),
        penalty_spot=moved(DEFAULT_BOARD.penalty_spot),
        box=tuple(map(moved, DEFAULT_BOARD.box)),
        start=(moved(keeper), *(moved(name, (ranks - DEFAULT_BOARD.ranks) // 2) for name in outfield)),
    )


def _shaken(squad: Squad, generator: np.random.Generator) -> Squad:
    """Return the squad with each skill moved by about one for all its members, and as much again for each of them."""
    changes = generator.normal(0, 0.7, len(RATINGS)) + generator.normal(0, 0.9, (len(squad.members), len(RATINGS)))
    ratings = np.rint([member.ratings for member in squad.members] + changes).clip(0, MAX_RATING).astype(int).tolist()
    cards = zip(squad.members, ratings, strict=True)
    return Squad(tuple(replace(member, **dict(zip(RATINGS, row, strict=True))) for member, row in cards))
