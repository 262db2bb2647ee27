"""One match of Football in plain Python, sharing no code with the engine that is checked against it.

A match is a generator that reads like the rules: each `yield` hands the side to move its legal actions and gets
back the one it chose. Points are (file, rank) pairs counted from 0, as player 0 sees the board.
"""

from collections import Counter
from dataclasses import dataclass

END, STEP, JUMP, CARRY, PASS, LONG_PASS, SHOOT, HEADER, PICK, CORNER, SUBSTITUTE = (
    0, 1, 89, 177, 185, 193, 194, 195, 196, 207, 209,
)  # fmt: skip
DIRECTIONS = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]
KEEPER, STRIKERS = 0, (9, 10)


def point(name):
    return ord(name[0]) - ord("a"), int(name[1:]) - 1


def name_of(at):
    return None if at is None else f"{chr(ord('a') + at[0])}{at[1] + 1}"


class Pitch:
    """A board, given by player 0's half. `missing` holds the pairs of neighbours that no line joins."""

    def __init__(self, files, ranks, keeper_point, penalty_spot, box, starts, missing=()):
        self.files, self.ranks = files, ranks
        self.points = [(file, rank) for rank in range(ranks) for file in range(files)]
        self.centre = files // 2, ranks // 2
        self.goal = [self.seen_by(side, point(keeper_point)) for side in (0, 1)]
        self.spot = [self.seen_by(side, point(penalty_spot)) for side in (0, 1)]
        self.box = [{self.seen_by(side, point(name)) for name in box} for side in (0, 1)]
        self.starts = [[self.seen_by(side, point(name)) for name in starts] for side in (0, 1)]
        self.corners = [[self.seen_by(side, (file, ranks - 1)) for file in (0, files - 1)] for side in (0, 1)]
        gaps = [{self.seen_by(side, point(name)) for name in pair} for pair in missing for side in (0, 1)]
        self.lines = {}
        for file, rank in self.points:
            for right, up in DIRECTIONS:
                to = file + right, rank + up
                if to in self.points and {(file, rank), to} not in gaps:
                    self.lines[(file, rank), (right, up)] = to
        self.distance = {start: self._distances_from(start) for start in self.points}

    def seen_by(self, side, at):
        return (self.files - 1 - at[0], self.ranks - 1 - at[1]) if side else at

    def neighbour(self, side, at, direction):
        """The point one line away, or None if no line leads there."""
        return self.lines.get((at, DIRECTIONS[(direction + 4 * side) % 8]))

    def _distances_from(self, start):
        distance, queue = {start: 0}, [start]
        for at in queue:
            for direction in range(8):
                to = self.neighbour(0, at, direction)
                if to and to not in distance:
                    distance[to] = distance[at] + 1
                    queue.append(to)
        return distance


PITCH = Pitch(
    files=7,
    ranks=11,
    keeper_point="d1",
    penalty_spot="d2",
    box=["c1", "d1", "e1", "c2", "d2", "e2"],
    starts=["d1", "b3", "c3", "e3", "f3", "a4", "c4", "e4", "g4", "c5", "e5"],
)


@dataclass(eq=False)
class Piece:
    card: dict  # "role" and the ratings by name
    at: tuple | None = None  # None once it has left the pitch
    booked: bool = False


@dataclass
class Restart:
    """How the next turn begins."""

    kind: str  # "play on", "kick-off", "goal kick", "free kick", "penalty" or "corner"
    side: int
    taker: Piece | None = None
    at: tuple | None = None
    offside: bool = False


class Abandoned(Exception):
    """A side has too few pieces left."""


class Match:
    """`squads` holds each side's cards: eleven in slot order, then the bench. `seen` counts what has happened."""

    def __init__(
        self, dice, squads, pitch=PITCH, *, advanced=True, half_length=45, off_ball_fouls=False, row_tackles=False
    ):
        self.dice, self.pitch = iter(dice), pitch
        self.advanced, self.half_length = advanced, half_length
        self.off_ball_fouls, self.row_tackles = off_ball_fouls, row_tackles
        self.teams = [[Piece(card) for card in squad[:11]] for squad in squads]
        self.benches = [list(squad[11:]) for squad in squads]
        self.changes_left = [3, 3]
        self.score, self.minute, self.points = [0, 0], 0, 0
        self.in_air = False
        self.result = None  # for player 0, once the match is over
        self.seen = Counter()
        self._flow = self._match()
        self.legal = next(self._flow)

    def step(self, action):
        assert action in self.legal
        self.legal = self._flow.send(action)

    def position(self):
        return {
            "to_move": self.to_move,
            "score": list(self.score),
            "minute": self.minute,
            "points": self.points,
            "ball": name_of(self.ball),
            "pieces": [[name_of(piece.at) for piece in team] for team in self.teams],
        }

    # Looking at the table

    def roll(self):
        return next(self.dice)

    def ask(self, side, choices):
        """Let a side choose among {action: meaning}, and give back the meaning."""
        self.to_move = side
        return choices[(yield sorted(choices))]

    def playing(self, side):
        return [(slot, piece) for slot, piece in enumerate(self.teams[side]) if piece.at]

    def piece_on(self, side, at):
        return next((piece for piece in self.teams[side] if piece.at == at), None)

    def occupied(self, at):
        return self.piece_on(0, at) or self.piece_on(1, at)

    def shared(self, at):
        return bool(self.piece_on(0, at) and self.piece_on(1, at))

    def height(self, side, at):
        return self.pitch.seen_by(side, at)[1]

    def nearest_empty(self, side, at, avoid=()):
        empty = [to for to in self.pitch.points if not self.occupied(to) and to not in avoid]
        return min(empty, key=lambda to: (self.pitch.distance[at][to], self.pitch.seen_by(side, to)[::-1]))

    # The match

    def _match(self):
        rolls = 0, 0
        while rolls[0] == rolls[1]:
            rolls = self.roll(), self.roll()
        first = int(rolls[1] > rolls[0])
        try:
            for half, side in enumerate((first, 1 - first), 1):
                self.whistle = half * self.half_length
                restart = Restart("kick-off", side)
                while self.minute < self.whistle or restart.kind == "penalty":
                    yield from self.place(restart)
                    if restart.kind != "play on" and self.minute:
                        yield from self.substitutions(restart.side)
                    if restart.kind == "penalty":
                        restart = self.penalty(restart.side)
                    else:
                        restart = yield from self.turn(restart.kind, restart.side)
            self.result = (self.score[0] > self.score[1]) - (self.score[0] < self.score[1])
        except Abandoned:
            self.seen["abandoned"] += 1
            self.result = (len(self.playing(0)) >= 7) - (len(self.playing(1)) >= 7)
        yield []

    def count_pieces(self):
        if min(len(self.playing(0)), len(self.playing(1))) < 7:
            raise Abandoned

    # Restarts

    def place(self, restart):
        side, taker = restart.side, restart.taker
        self.seen[restart.kind] += 1
        if restart.kind == "kick-off":
            self.ball = self.pitch.centre
            for team, starts in zip(self.teams, self.pitch.starts, strict=True):
                for piece, start in zip(team, starts, strict=True):
                    if piece.at or not self.minute:
                        piece.at = start
        elif restart.kind == "goal kick":
            self.ball = self.pitch.goal[side]
        elif restart.kind == "corner":
            self.ball = yield from self.ask(side, dict(enumerate(self.pitch.corners[side], CORNER)))
            self.put_on_ball(side, taker)
        elif restart.kind in ("free kick", "penalty"):
            self.ball = restart.at
            if taker is None or taker.at is None:
                taker = yield from self.ask(side, {PICK + slot: piece for slot, piece in self.playing(side)})
                if team_mate := self.piece_on(side, self.ball):
                    team_mate.at, taker.at = taker.at, self.ball
                self.put_on_ball(side, taker)
            if restart.kind == "penalty":
                self.clear_box(side, taker)

    def put_on_ball(self, side, taker):
        taker.at = self.ball
        for owner in (side, 1 - side):
            for _, piece in self.playing(owner):
                if piece is not taker and piece.at == self.ball:
                    self.seen["made way"] += 1
                    piece.at = self.nearest_empty(owner, piece.at)

    def clear_box(self, side, taker):
        box, keeper = self.pitch.box[1 - side], self.teams[1 - side][KEEPER]
        for owner in (side, 1 - side):
            for _, piece in self.playing(owner):
                if piece.at in box and piece not in (taker, keeper):
                    piece.at = self.nearest_empty(owner, piece.at, avoid=box)
        if keeper.at:
            keeper.at = self.pitch.goal[1 - side]
        self.ball = taker.at = self.pitch.spot[1 - side]

    def penalty(self, side):
        taker = self.piece_on(side, self.ball)
        return self.attempt(side, taker, self.roll() + self.total(side, taker, "penalty"))

    def on_ball(self, side, rating):
        return self.piece_on(side, self.ball).card[rating]

    # Substitutions

    def replacements(self, side, slot):
        """{action: (slot, bench place)} for the reserves who may come on for this slot's piece."""
        choices = {}
        if self.changes_left[side]:
            for place, card in enumerate(self.benches[side]):
                if card and (card["role"] == "keeper") == (slot == KEEPER):
                    choices[SUBSTITUTE + 5 * slot + place] = slot, place
        return choices

    def substitutions(self, restarting):
        if not self.advanced:
            return
        for side in (restarting, 1 - restarting):
            while True:
                choices = {}
                for slot, piece in self.playing(side):
                    if side == restarting and piece.at == self.ball:
                        continue
                    choices |= self.replacements(side, slot)
                    if self.teams[side][KEEPER].at is None:
                        for _, place in self.replacements(side, KEEPER).values():
                            choices[SUBSTITUTE + 5 * slot + place] = slot, place
                if not choices or not (change := (yield from self.ask(side, {END: None} | choices))):
                    break
                self.substitute(side, *change)

    def substitute(self, side, slot, place):
        team, card = self.teams[side], self.benches[side][place]
        self.benches[side][place] = None
        self.changes_left[side] -= 1
        self.seen["substitution"] += 1
        at, team[slot].at = team[slot].at, None
        if card["role"] == "keeper" and slot != KEEPER:
            self.seen["new keeper"] += 1
            slot, at = KEEPER, self.nearest_empty(side, self.pitch.goal[side])
        team[slot] = Piece(card, at)

    # A turn

    def turn(self, kind, side):
        self.minute += 1
        self.points = self.roll()
        if kind == "goal kick":
            self.points += self.on_ball(side, "distribution")
        elif kind == "free kick":
            self.points += self.on_ball(side, "free_kick")
        self.in_air = self.locked = self.may_head = False
        self.runner = None
        self.visited = {self.ball}
        plays = self.forced_plays(kind, side)
        while True:
            play, cost, *details = yield from self.ask(side, plays or self.plays(side))
            plays, self.just_ran = None, self.runner
            self.runner, self.may_head = None, False
            self.points -= cost
            self.seen[play.__name__] += 1
            restart = play(side, *details)
            if restart:
                self.points = 0
                return (yield from self.end_of_turn(side)) if restart == "end" else restart
            self.visited = {self.ball} if cost else self.visited | {self.ball}

    def forced_plays(self, kind, side):
        if kind == "kick-off":
            return {
                STEP + 8 * slot + direction: (self.move, 1, piece, self.ball)
                for slot, piece in self.playing(side)
                for direction in range(8)
                if slot in STRIKERS and self.pitch.neighbour(side, piece.at, direction) == self.ball
            }
        if kind == "goal kick":
            distance = self.pitch.distance[self.ball]
            return {
                PICK + slot: (self.goal_kick, distance[piece.at], piece.at)
                for slot, piece in self.playing(side)
                if slot != KEEPER and distance[piece.at] <= self.points
            }
        return {}

    def plays(self, side):
        """{action: (method, cost, its arguments...)} for all that the side can afford."""
        plays = {END: (self.end, 0)}
        if self.points:
            plays |= self.moves(side)
        holder = self.piece_on(side, self.ball)
        if holder and not (self.locked and self.shared(self.ball)):
            plays |= self.ball_plays(side, holder)
        return {action: play for action, play in plays.items() if play[1] <= self.points}

    def moves(self, side):
        own, other = ({piece.at for _, piece in self.playing(owner)} for owner in (side, 1 - side))
        occupied = own | other
        closed = own if self.off_ball_fouls else own | (other - {self.ball})
        moves = {}
        for slot, piece in self.playing(side):
            for direction in range(8):
                ahead = self.pitch.neighbour(side, piece.at, direction)
                if ahead and ahead not in closed:
                    moves[STEP + 8 * slot + direction] = self.move, 1, piece, ahead
                if ahead in occupied and (to := self.landing(side, ahead, direction, occupied)) and to not in closed:
                    moves[JUMP + 8 * slot + direction] = self.move, 1, piece, to
        return moves

    def landing(self, side, over, direction, occupied):
        behind = at = self.pitch.neighbour(side, over, direction)
        while self.row_tackles and at != self.ball and at in occupied:
            at = self.pitch.neighbour(side, at, direction)
        return at if at == self.ball else behind

    def ball_plays(self, side, holder):
        plays = {}
        for direction in range(8):
            if to := self.pitch.neighbour(side, self.ball, direction):
                if not self.piece_on(side, to):
                    plays[CARRY + direction] = self.carry, 2, holder, to
                    plays[PASS + direction] = self.short_pass, 1, holder, to
                elif to not in self.visited:
                    plays[PASS + direction] = self.short_pass, 0, holder, to
        if (total := self.total(side, holder, "shot")) >= 1:
            plays[SHOOT] = self.attempt, 0, holder, total
        if not self.advanced:
            return plays
        if holder is not self.teams[side][KEEPER] and self.ball[1] != self.pitch.centre[1]:
            to = self.pitch.seen_by(1, self.ball)
            plays[LONG_PASS] = self.long_pass, 2 if self.piece_on(side, to) else 3, holder, to
        if self.may_head and (total := self.total(side, holder, "header")) >= 1:
            plays[HEADER] = self.header, 0, holder, total
        if self.ball in self.pitch.corners[side]:
            for slot, piece in self.playing(side):
                total = holder.card["cross"] + self.total(side, piece, "header")
                if piece.at in self.pitch.box[1 - side] and total >= 1:
                    plays[PICK + slot] = self.cross, 0, piece, total
        return plays

    def total(self, side, piece, rating):
        return self.points + piece.card[rating] - 2 * max(1, self.pitch.distance[piece.at][self.pitch.goal[1 - side]])

    # The plays. One that ends the turn returns the restart, or "end" if a duel may follow.

    def end(self, side):
        return "end"

    def move(self, side, piece, to):
        if to != self.ball and self.piece_on(1 - side, to):
            self.seen["off-ball foul"] += 1
            piece.at = None
            self.count_pieces()
            return
        line = self.offside_line(side)
        if self.height(side, piece.at) <= line < self.height(side, to):
            self.runner = piece
        self.seen["row tackle"] += max(abs(piece.at[0] - to[0]), abs(piece.at[1] - to[1])) > 2
        piece.at = to
        if to == self.ball:
            self.locked = self.shared(to)

    def send_ball(self, to, in_air=False):
        self.ball, self.in_air, self.locked = to, in_air, self.shared(to)

    def carry(self, side, holder, to):
        line = self.offside_line(side)
        if self.height(side, holder.at) <= line < self.height(side, to):
            self.runner = holder
        holder.at = to
        self.send_ball(to)

    def short_pass(self, side, passer, to):
        return self.offside(side, passer, to) or self.send_ball(to)

    def long_pass(self, side, passer, to):
        self.may_head = True
        return self.offside(side, passer, to) or self.send_ball(to, in_air=True)

    def goal_kick(self, side, to):
        self.send_ball(to)

    def cross(self, side, receiver, total):
        self.send_ball(receiver.at, in_air=True)
        return "end" if self.shared(self.ball) else self.attempt(side, receiver, total)

    def header(self, side, piece, total):
        return self.attempt(side, piece, total)

    def attempt(self, side, shooter, total):
        """A shot, header or penalty."""
        keeper = self.teams[1 - side][KEEPER]
        if keeper.at == self.pitch.goal[1 - side]:
            die = self.roll()
            if self.advanced and die + keeper.card["save"] == total:
                return Restart("corner", side, shooter)
            if die == 6 or die + keeper.card["save"] >= total:
                return Restart("goal kick", 1 - side)
        self.score[side] += 1
        self.seen["goal"] += 1
        return Restart("kick-off", 1 - side)

    # Offside

    def offside_line(self, side):
        return max(self.height(side, piece.at) for slot, piece in self.playing(1 - side) if slot != KEEPER)

    def offside(self, side, passer, to):
        if not self.advanced or self.height(side, to) <= self.height(side, self.ball):
            return None
        line = self.offside_line(side)
        beyond = [
            piece.at
            for _, piece in self.playing(side)
            if self.height(side, piece.at) > line and piece not in (passer, self.just_ran)
        ]
        if not beyond:
            return None
        self.seen["offside"] += 1
        file, _ = self.pitch.seen_by(side, max(beyond, key=lambda at: self.height(side, at)))
        return Restart("free kick", 1 - side, at=self.pitch.seen_by(side, (file, line)))

    # Duels

    def end_of_turn(self, side):
        if not self.shared(self.ball):
            return Restart("play on", 1 - side)
        order = side, 1 - side
        pieces = {owner: self.piece_on(owner, self.ball) for owner in order}
        rating = "header" if self.in_air else "tackle"
        self.seen[f"{rating} duel"] += 1
        injured, margin = set(), 0
        while not margin:
            dice = {owner: self.roll() for owner in order}
            if self.advanced:
                injured |= {owner for owner in order if dice[owner] == 1 and self.roll() == 1}
            margin = dice[side] + pieces[side].card[rating] - dice[1 - side] - pieces[1 - side].card[rating]
        winner, loser = order if margin > 0 else order[::-1]
        fouled = self.cards(pieces, winner, loser, abs(margin)) if self.advanced else None
        for owner in order:
            if owner in injured and pieces[owner].at:
                yield from self.injury(owner, pieces[owner])
        self.count_pieces()
        if fouled is None:
            return Restart("play on", winner)
        kind = "penalty" if self.ball in self.pitch.box[1 - fouled] else "free kick"
        return Restart(
            kind, fouled, pieces[fouled] if pieces[fouled].at else self.piece_on(fouled, self.ball), self.ball
        )

    def cards(self, pieces, winner, loser, margin):
        """Show the cards that a duel calls for, and give the side that gets a free kick, if any."""
        if margin >= 8:
            self.seen["dive"] += 1
            self.book(pieces[loser])
            return winner
        if margin == 7:
            self.seen["red"] += 1
            pieces[winner].at = None
        elif margin == 6:
            self.book(pieces[winner])
        return loser if margin >= 5 else None

    def book(self, piece):
        self.seen["second yellow" if piece.booked else "yellow"] += 1
        if piece.booked:
            piece.at = None
        piece.booked = True

    def injury(self, side, piece):
        self.seen["injury"] += 1
        if choices := self.replacements(side, self.teams[side].index(piece)):
            self.substitute(side, *(yield from self.ask(side, choices)))
        else:
            piece.at = None
