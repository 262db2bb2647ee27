"""Football from a scripted position with scripted dice, through the public AEC environment alone."""

from bordsport.envs import football_v0
from bordsport.envs.football.squad import DEFAULT_SQUAD

RULES = "advanced", "half_length", "off_ball_fouls", "row_tackles", "board"
STARTS = [
    ["d1", "b3", "c3", "e3", "f3", "a4", "c4", "e4", "g4", "c5", "e5"],
    ["d11", "f9", "e9", "c9", "b9", "g8", "e8", "c8", "a8", "e7", "c7"],
]
# Pieces that a test does not place wait by the touchlines, where they play everybody onside.
PARKED = [
    ["d1", "b1", "f1", "a2", "g2", "b2", "f2", "a3", "g3", "a4", "g4"],
    ["d11", "f11", "b11", "g10", "a10", "f10", "b10", "g9", "a9", "g8", "a8"],
]
DIRECTIONS = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]


class Table:
    """`own` and `other` are {slot: point or None} for player 0 and player 1. `ratings` changes cards, by slot.

    Other keywords are rule options or keys of the position. Plays are written "step c5 c6", "jump c5 c7",
    "carry c6", "pass c6", "long pass", "shoot", "header", "pick 9", "substitute 7 1", "end", or as numbers.
    """

    def __init__(self, own=None, other=None, *, dice=(), ratings=None, **keys):
        rules = {key: keys.pop(key) for key in RULES if key in keys}
        if ratings:
            rules["squads"] = [card | ratings.get(slot, {}) for slot, card in enumerate(DEFAULT_SQUAD.to_data())]
        pieces = [
            [(placed or {}).get(slot, at) for slot, at in enumerate(parked)]
            for placed, parked in zip((own, other), PARKED, strict=True)
        ]
        position = {"to_move": 0, "points": 6, "minute": 10, "pieces": pieces} | keys
        self._start(rules, {"position": position, "dice": list(dice)})

    @classmethod
    def opening(cls, dice, **rules):
        table = cls.__new__(cls)
        table._start(rules, {"dice": dice})
        return table

    def _start(self, rules, options):
        self.env = football_v0.env(**rules)
        self.env.reset(seed=0, options=options)

    def __getitem__(self, key):
        return self.env.unwrapped.position()[key]

    def at(self, player, slot):
        return self["pieces"][player][slot]

    def booked(self):
        return [(player, slot) for player, slots in enumerate(self["yellow"]) for slot in slots]

    @property
    def turn(self):
        """Who is to move, and with how many points."""
        return self["to_move"], self["points"]

    @property
    def legal(self):
        return self.env.last()[0]["action_mask"].nonzero()[0].tolist()

    @property
    def rewards(self):
        """By player, or None while the match is on."""
        return list(self.env.rewards.values()) if all(self.env.terminations.values()) else None

    def allows(self, play):
        return self.action(play) in self.legal

    def play(self, *plays):
        for play in plays:
            self.env.step(self.action(play))
        return self

    def no_changes(self):
        """Decline the substitutions that are offered at a dead ball."""
        while self.rewards is None and self["phase"] == "substitution":
            self.play("end")
        return self

    def action(self, play):
        if isinstance(play, int):
            return play
        match play.split():
            case ["step" | "jump" as kind, start, to]:
                slot = self["pieces"][self["to_move"]].index(start)
                return {"step": 1, "jump": 89}[kind] + 8 * slot + self._direction(start, to)
            case ["carry" | "pass" as kind, to]:
                return {"carry": 177, "pass": 185}[kind] + self._direction(self["ball"], to)
            case ["pick", slot]:
                return 196 + int(slot)
            case ["substitute", slot, place]:
                return 209 + 5 * int(slot) + int(place)
        return {"end": 0, "long pass": 193, "shoot": 194, "header": 195}[play]

    def _direction(self, start, to):
        right, up = ord(to[0]) - ord(start[0]), int(to[1:]) - int(start[1:])
        length = max(abs(right), abs(up))
        return (DIRECTIONS.index((right / length, up / length)) + 4 * self["to_move"]) % 8


def duel(dice, own=7, other=7, at="d6", also=None, against=None, **keys):
    """End a turn on a shared ball. Slot 7 tackles with 4, slot 6 with 5 and slot 2 with 6."""
    return Table({own: at} | (also or {}), {other: at} | (against or {}), ball=at, dice=dice, **keys).play("end")
