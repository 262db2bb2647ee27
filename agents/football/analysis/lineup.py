"""Advice on the lineup: which eleven of the squad should start, where, and what that gains.

`lineup_search.py` chooses the lineup. Its score is then measured in fresh games, since the games that chose it would
flatter it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any, cast

import numpy as np

from ....envs.core.arrays import Ints
from ....envs.core.chance import MAX_SEED
from ....envs.core.checks import InputError, whole_number
from ....envs.football.actions import SLOTS
from ....envs.football.board import Board
from ....envs.football.game import Football
from ....envs.football.squad import Squad
from ....envs.games import make_game
from ...arena.match import match
from ...arena.statistics import Interval, bounded, luck_pays
from ...core.agent import Agent, RandomAgent
from ...core.judge import Judge
from ...loading import as_agent, refuse_metered
from ..scripted.heuristic import ScriptedAgent
from .lineup_search import GROUP, Surrogate, by_matches, by_values, favouring, fit

FEWEST_GAMES, MOST_GAMES = 24, 10**7
_KICK_OFFS_A_GAME, _MOST_KICK_OFFS = 20, 4000  # that an agent with values is asked about, for each game of the budget
_NARROWING = 0.25  # Its values are taken to leave this share of the prior's standard deviation.


@dataclass(frozen=True)
class LineupAdvice:
    """What `advise_lineup` returns. A score is player 0's against the opponent's team, in the fresh games."""

    lineup: list[str]  # eleven names, by slot
    points: list[str]  # where each of them starts, such as "d1"
    bench: list[str]  # the names of the reserves
    pitch: str  # player 0's half as text, with each slot's number on its point
    lineups: list[list[str] | None]  # the rule option that sets this lineup against the opponent's
    score: float  # this lineup's score
    ci95: Interval  # the 95% interval of `score`
    games: int  # the fresh games that this lineup played
    given_score: float  # the given lineup's score. Between equal teams and agents it is exactly 0.5.
    gain: float  # `score` less `given_score`
    gain_ci95: Interval  # the 95% interval of `gain`


def advise_lineup(
    *,
    agent: Any = "champion",
    opponent: Any = None,
    games: int | None = None,
    seed: int = 0,
    progress: Callable[[int], None] | None = None,
    **rules: Any,
) -> LineupAdvice:
    """Find the best eleven of player 0's squad and their slots, for `agent` to play against player 1's team.

    Args:
        agent: plays the lineup. If it has values of its own, as `champion` does, they narrow the choice.
        opponent: plays the other team. By default it is `agent` again.
        games: the budget, which is all the matches to play, in the search and after it. It is an even number. By
            default it is 60,000 for the scripted agents, 200 for those with values, and 1,000 for others.
        progress: is told how many more games are done, which may be 0. An exception from it stops the work.
        rules: Football's options. The first of `squads` and `lineups` are the ones to improve on.

    Raises:
        InputError: for bad input, or if an agent fails to play.
    """
    whole_number("seed", seed, 0, MAX_SEED)
    if games is not None and whole_number("games", games, FEWEST_GAMES, MOST_GAMES) % 2:
        raise InputError(f"games must be even, as each fresh seed is played from both seats, not {games}")
    given = cast(Football, make_game("football", **rules).fastest())
    player = as_agent(agent, given, seed)
    agents = player, (player if opponent is None else as_agent(opponent, given, seed))
    for each in agents:
        refuse_metered(each, "the search for a lineup")
    budget = min(map(_default_games, agents)) if games is None else int(games)
    progress = progress or (lambda _: None)

    # Step 1. Search. A slow agent's values leave its few games little to add, so most of those are kept for step 2.
    searched = GROUP * int(budget * (1 / 3 if isinstance(player, Judge) else 4 / 5) / GROUP)
    listed = _with_lineup(given, None)
    squad = listed.squads[0]
    starters = np.array([squad.members.index(member) for member in given.squads[0].members[:SLOTS]])
    surrogate = Surrogate(squad, favouring(starters, squad))
    if isinstance(player, Judge):
        kick_offs = min(_KICK_OFFS_A_GAME * budget, _MOST_KICK_OFFS)
        fit(surrogate, by_values(listed, player), kick_offs, seed, lambda _: progress(0))
        surrogate = Surrogate(squad, surrogate.mean(), _NARROWING)
    fit(surrogate, by_matches(listed, *agents), searched, seed, progress)
    lineup = _names(squad, surrogate.best())
    advised = _with_lineup(given, lineup)

    # Step 2. Measure the lineup, and the given one too unless symmetry tells its score.
    fresh, is_new = budget - searched, advised.squads != given.squads
    given_score, given_ci95 = 0.5, (0.5, 0.5)
    if is_new and (given.sides_differ or opponent is not None):
        given_score, given_ci95 = _measure(given, agents, 2 * (fresh // 4), seed, progress)
        fresh -= 2 * (fresh // 4)
    score, ci95 = _measure(advised, agents, fresh, seed, progress)
    gain, gain_ci95 = 0.0, (0.0, 0.0)
    if is_new:  # The two series share their seeds, so it errs on the wide side to treat them as independent.
        margin = np.hypot(np.abs(np.subtract(ci95, score)).max(), np.abs(np.subtract(given_ci95, given_score)).max())
        gain, gain_ci95 = bounded(score - given_score, margin, -1, 1)

    return LineupAdvice(
        lineup=lineup,
        points=list(given.board.start),
        bench=[member.name for member in advised.squads[0].members[SLOTS:]],
        pitch=_own_half(given.board),
        lineups=[lineup, _opposing_lineup(given)],
        score=score,
        ci95=ci95,
        games=fresh,
        given_score=given_score if is_new else score,
        gain=gain,
        gain_ci95=gain_ci95,
    )


def _default_games(agent: Agent) -> int:
    """Return a budget that takes a built-in agent of this kind from one to three CPU minutes."""
    if isinstance(agent, ScriptedAgent | RandomAgent):
        return 60_000
    return 200 if isinstance(agent, Judge) else 1000


def _names(squad: Squad, lineup: Ints) -> list[str]:
    return [squad.members[index].name for index in lineup]


def _opposing_lineup(game: Football) -> list[str] | None:
    """Return player 1's part of the option `lineups`."""
    lineups = game.options()["lineups"]
    return lineups[1] if lineups else None


def _with_lineup(game: Football, lineup: list[str] | None) -> Football:
    """Return the game with another lineup for player 0. None leaves its squad in the listed order."""
    return cast(Football, make_game(game, lineups=[lineup, _opposing_lineup(game)]))


def _measure(
    game: Football, agents: tuple[Agent, Agent], games: int, seed: int, progress: Callable[[int], None]
) -> tuple[float, Interval]:
    """Return the first team's score and its interval, with the luck taken out unless the series is one-sided."""
    result = match(game, *agents, games=games, seed=seed, own_teams=True, adjust_luck=True, progress=progress)
    if reason := result.forfeit_reasons[0] or result.forfeit_reasons[1]:
        raise InputError(f"an agent of your own failed to play: {reason}")
    if result.adjusted_score is None or result.adjusted_ci95 is None or not luck_pays(result.score):
        return result.score, result.ci95
    return result.adjusted_score, result.adjusted_ci95


def _own_half(board: Board) -> str:
    """Draw player 0's half, up to the halfway line. Colons mark the penalty box, and numbers the slots."""
    marks = dict.fromkeys(board.box, ":") | {point: str(slot) for slot, point in enumerate(board.start)}
    files = ascii_lowercase[: board.files]
    ranks = [
        f"{rank:>2}" + "".join(f"{marks.get(f'{file}{rank}', '.'):>4}" for file in files)
        for rank in range(board.ranks // 2 + 1, 0, -1)
    ]
    return "\n".join([*ranks, "  " + "".join(f"{file:>4}" for file in files)])
