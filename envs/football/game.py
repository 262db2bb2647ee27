"""Football behind the Game interface.

`Game` documents the shared methods, and the modules beside this one do the work.
"""

from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from math import ceil
from typing import Any, ClassVar

import numpy as np

from ..core.arrays import Bools, Floats, Ints, Keys
from ..core.chance import Stream, as_seeds, stream
from ..core.checks import InputError, flag, whole_number
from ..core.events import Event
from ..core.forms import Form
from ..core.game import Game
from ..core.scene import PLAYERS, Scene
from ..core.svg import Picture
from . import drawing, flow, mask, observation, position, preview, words
from .actions import ACTION_COUNT, SLOTS
from .board import DEFAULT_BOARD
from .context import Context, Rules
from .dice import Dice, read_dice
from .files import as_board, as_squad
from .observation_check import FootballObservationCheck
from .pitch import Pitch
from .planes import Planes
from .position_checks import check_positions
from .random_squads import RANDOM, RANDOM_SWAPPED, column_tables, draw_skills
from .squad import DEFAULT_SQUAD, for_each_side
from .start import begin, kick_offs, read_skills, set_skills, with_new_dice
from .state import MAX_HALF_LENGTH, FootballState, Phase, Restart


class Football(Game[FootballState]):
    """Football under one set of rule options. A match may start from scripted `dice`, a `position` or `ratings`.

    `advanced` chooses the advanced rules, and `half_length` is in minutes, which are turns. `off_ball_fouls` allows a
    move onto an opponent away from the ball, which is a sending-off. `row_tackles` lets a jump at the ball clear a
    whole row of pieces.

    `board` is a file's path or plain data. So is `squads`, and `lineups` is eleven names. Each of those two is for both
    sides, or a pair with one for each player. None is the default. With `squads="random"`, each match draws its own
    skills from its seed. The attribute `squads` then has only the right names and roles, and the state has the skills.
    """

    name = "football"
    version = "football_v0"
    action_count = ACTION_COUNT
    start_options = ("dice", "position", "ratings")
    file_options: ClassVar[Mapping[str, tuple[str, ...]]] = {"board": (), "squads": (RANDOM, RANDOM_SWAPPED)}
    statistics: ClassVar[Mapping[str, str]] = {
        "shots": "shot",
        "duels": "duel",
        "fouls": "foul",
        "cards": "card",
        "offsides": "offside",
        "corners": "corner",
    }
    layout = observation.LAYOUT
    features_class = f"{__package__}.features:FootballFeatures"
    chance_nodes_class = f"{__package__}.chance_nodes:FootballChanceNodes"
    notation_class = f"{__package__}.notation:FootballNotation"
    text_view_class = f"{__package__}.text_view:FootballTextView"
    compiled_class = f"{__package__}.compiled.game:CompiledFootball"

    def __init__(
        self,
        *,
        advanced: bool = True,
        half_length: int = 45,
        off_ball_fouls: bool = False,
        row_tackles: bool = False,
        board: Any = None,
        squads: Any = None,
        lineups: Any = None,
    ) -> None:
        self.rules = Rules(
            advanced=flag("advanced", advanced),
            half_length=whole_number("half_length", half_length, 1, MAX_HALF_LENGTH),
            off_ball_fouls=flag("off_ball_fouls", off_ball_fouls),
            row_tackles=flag("row_tackles", row_tackles),
        )
        self.forfeit_cost = 50 * ceil(self.rules.half_length / 45)  # random play loses by about 13 goals in 90 minutes
        self.board = as_board(board)
        self.pitch = Pitch(self.board)
        self.random_squads = _random_word(squads)  # None if all matches have the same squads
        given = for_each_side("squads", None if self.random_squads else squads, Mapping)
        if any(map(_random_word, given)):
            raise InputError(f'squads="{RANDOM}" draws both squads, so it cannot be in a pair; a file is ./{RANDOM}')
        self._listed = [as_squad(squad) for squad in given]
        sides = zip(self._listed, for_each_side("lineups", lineups, str), strict=True)
        self.squads = tuple(  # each in the order of its slots and bench, where `_listed` has the file's order
            squad if names is None else squad.lined_up(names, f"player_{player}'s lineup")
            for player, (squad, names) in enumerate(sides)
        )
        self._kick_offs = kick_offs(self.rules, self.pitch, self.squads)

    def options(self) -> dict[str, Any]:
        """Return the rule options as JSON-ready keywords.

        The board, squads and lineups are None where they are the default.
        """
        lineups = [
            None if squad == listed else [member.name for member in squad.members[:SLOTS]]
            for squad, listed in zip(self.squads, self._listed, strict=True)
        ]
        squads = [None if squad == DEFAULT_SQUAD else squad.to_data() for squad in self._listed]
        return asdict(self.rules) | {
            "board": None if self.board == DEFAULT_BOARD else self.board.to_data(),
            "squads": self.random_squads or (squads if any(squads) else None),
            "lineups": lineups if any(lineups) else None,
        }

    def swapped_options(self) -> dict[str, Any]:
        """Return the rule options with the two sides' squads and lineups exchanged."""
        options = self.options()
        if self.random_squads:
            options["squads"] = RANDOM_SWAPPED if self.random_squads == RANDOM else RANDOM
        return options | {key: options[key][::-1] for key in ("squads", "lineups") if isinstance(options[key], list)}

    @property
    def sides_differ(self) -> bool:
        """Whether the two sides have different cards or lineups. Random squads are drawn alike for both."""
        return self.squads[0] != self.squads[1]

    def new(self, seeds: Keys, start: Mapping[str, Any] | None = None) -> FootballState:
        """Start a match for each of `seeds` [N]. `start` has the options of `reset`; a bad one is an InputError."""
        start = start or {}
        script = read_dice(start["dice"]) if "dice" in start else None
        if "position" in start:
            match = position.from_position(self.rules, self.board, self.pitch, self.squads, start["position"])
            state = with_new_dice(match, seeds, script)
        else:
            state = begin(self._kick_offs, seeds, script)
        if "ratings" in start:
            set_skills(self.pitch, state, read_skills(start["ratings"])[None])
        elif self._draws_skills(start):
            skills = draw_skills(self._column_tables, seeds)
            if "position" in start:  # its footballers need not be in the places that they began in
                skills = np.take_along_axis(skills, state.members[..., None], axis=2)
            set_skills(self.pitch, state, skills)
        return state

    def drawn_start(self, seed: int, start: Mapping[str, Any]) -> dict[str, Any]:
        """Return the random skills that `seed` draws, as the start option "ratings" that a record stores."""
        if not self._draws_skills(start):
            return {}
        state = self.new(as_seeds(seed), start)
        by_side = state.ratings[0].tolist()
        return {"ratings": by_side[::-1] if state.to_move[0] else by_side}

    def _draws_skills(self, start: Mapping[str, Any]) -> bool:
        """Tell whether a match with these start options takes its skills from its seed."""
        given = start.get("position")
        are_given = "ratings" in start or (isinstance(given, Mapping) and "ratings" in given)
        return self.random_squads is not None and not are_given

    @cached_property
    def _column_tables(self) -> Ints:
        """All that `squads="random"` can draw for the two lineups: see `random_squads.py`."""
        return column_tables(self._listed, self.squads, swapped=self.random_squads == RANDOM_SWAPPED)

    def legal(self, state: FootballState) -> Bools:
        """Return the masks [N, A] of the players to move. A finished match allows nothing."""
        return mask.legal(self.rules, self.pitch, state)

    def step(self, state: FootballState, actions: Ints, events: list[Event] | None = None) -> None:
        """Play one legal action [N] in each live match, in place, and add to `events` if that is given."""
        flow.step(Context(self.rules, self.pitch, state, events), actions)

    def observe(self, state: FootballState, players: Ints | None = None) -> Floats:
        """Return flat observations [N, F], as `players` [N] or else the players to move see them."""
        return observation.observe(self.rules, self.pitch, state, players)

    def rebuild(self, observations: Floats, seeds: Keys) -> FootballState:
        """Make matches that look like `observations` [N, F] to player 0, with what is hidden drawn from `seeds`."""
        return observation.rebuild(self.rules, self.pitch, observations, seeds)

    def redraw(self, state: FootballState, seeds: Keys) -> None:
        """Draw the coming dice anew from `seeds` [N], in place. Football hides nothing else."""
        seeds = stream(seeds, Stream.RESAMPLE)
        dice = Dice.unrolled(seeds)
        state.seed[:], state.dice_key[:], state.rolls[:], state.dice = seeds, dice.dice_key, dice.rolls, dice.dice

    @cached_property
    def observation_check(self) -> FootballObservationCheck:
        """The tests that a user's observations must pass."""
        return FootballObservationCheck(self.name, self.rules, self.pitch)

    def check_positions(self, state: FootballState) -> None:
        """Raise a `Misfit` if a live match is in a position that `new` would refuse."""
        check_positions(self.rules, self.pitch, state)

    def with_dice(self, state: FootballState, rows: Ints, dice: Ints) -> FootballState:
        """Copy the matches in `rows` [K], which may repeat, and make uint8 `dice` [K, any] their coming rolls."""
        copies = state.take(rows)
        copies.rolls[:], copies.dice = 0, dice
        return copies

    def forms(self) -> dict[str, Form]:
        """Return the forms of observations by name, among which Football also has planes."""
        return super().forms() | {"planes": Planes(self.pitch)}

    def position(self, state: FootballState, row: int) -> dict[str, Any]:
        """Return the public state of the match in `row` as JSON-ready data, which `new` takes back."""
        return position.position(self.board, self.pitch, self.squads, state, row, bool(self.random_squads))

    def cost(self, state: FootballState, row: int, action: int) -> int:
        """Return the points that a legal action spends. An attempt on goal or a cross spends all that are left."""
        return preview.cost(self.rules, self.pitch, state, row, action)

    def path(self, state: FootballState, row: int, action: int) -> tuple[str, str]:
        """Return the names of the points from and to which a legal action sends a piece or the ball.

        They are equal if nothing moves.
        """
        origin, target = preview.ends(self.rules, self.pitch, state, row, action)
        return self.board.name(origin), self.board.name(target)

    def describe(self, state: FootballState, row: int, action: int) -> str:
        """Put a legal action in the match in `row` into words, before it is played."""
        return words.describe(self.squads, state, row, action, *self.path(state, row, action))

    def comment(self, event: Mapping[str, Any], names: tuple[str, str] = PLAYERS) -> str:
        """Return a line of commentary on one event, which calls the players by `names`."""
        return words.comment(self.board, self.squads, event, names)

    def text(self, state: FootballState, row: int) -> str:
        """Return the public state of the match in `row` as plain text."""
        return words.text(self.rules, self.board, self.pitch, self.position(state, row))

    def picture(self, state: FootballState, row: int, scene: Scene) -> Picture:
        """Draw the public state of the match in `row`. `scene` gives the names and the latest events."""
        in_turn = state.phase[row] < Phase.TAKER and not state.done[row]
        line = int(state.offside_line[row]) if in_turn and self.rules.advanced else None
        return drawing.picture(self.position(state, row), int(state.result[row]), line, self.rules, self.board, scene)

    def opening(self, state: FootballState, row: int) -> list[dict[str, Any]]:
        """Return the roll before a new match's kick-off as an event, or nothing if it begins elsewhere."""
        if state.phase[row] != Phase.KICK_OFF:
            return []
        die, minute, player = int(state.points[row]), int(state.minute[row]), int(state.to_move[row])
        roll = {"minute": minute, "restart": Restart.KICK_OFF.value, "die": die, "points": die}
        return [{"kind": "turn", "player": player} | roll]


def _random_word(squads: Any) -> str | None:
    """Return RANDOM or RANDOM_SWAPPED if a value of the option `squads` is that word in any letter case, or None."""
    word = squads.strip().lower() if isinstance(squads, str) else None
    return word if word in (RANDOM, RANDOM_SWAPPED) else None
