"""One match of Hockey in plain Python, which shares no code with the engine. A card is a name such as "10H"."""

RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]
PACK = [rank + suit for rank in RANKS for suit in "CDHS"]
DEAL, COIN = 1, 2


def value(card):
    return RANKS.index(card[:-1]) + 2 if card else 0


def splitmix(key, counter):
    bits = (key + counter * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def seeded_deck(seed, period):
    """Top card first. Each card draws a ticket, and the highest ticket lies on top."""
    key = splitmix(splitmix(seed, DEAL), period - 1)
    return sorted(PACK, key=lambda card: splitmix(key, PACK.index(card)) >> 9)[::-1]


class Rink:
    def __init__(self):
        self.goalie, self.defence, self.midfield = None, [None] * 2, [None] * 3

    def fill(self, deck):
        self.goalie = deck.pop(0) if deck else None
        for row in self.defence, self.midfield:
            for place, card in enumerate(row):
                if card is None and deck:
                    row[place] = deck.pop(0)


class Match:
    def __init__(self, seed=0, periods=3, decks=(), first=None):
        self.seed, self.periods, self.decks = seed, periods, decks
        self.opener = splitmix(seed, COIN) >> 63 if first is None else first
        self.score, self.period, self.over = [0, 0], 0, False
        self.begin_period()

    def begin_period(self):
        self.period += 1
        given = self.period <= len(self.decks)
        self.deck = list(self.decks[self.period - 1]) if given else seeded_deck(self.seed, self.period)
        self.rinks = [Rink(), Rink()]
        for rink in self.rinks:
            rink.fill(self.deck)
        self.to_move = self.opener
        self.drawn = self.deck.pop(0)

    def legal(self):
        if self.over:
            return []
        rink = self.rinks[1 - self.to_move]
        actions = [0]
        for place, card in enumerate(rink.midfield):
            if card and value(card) <= value(self.drawn):
                actions.append(1 + place)
        for place, card in enumerate(rink.defence):
            if card and value(card) <= value(self.drawn) and None in rink.midfield[place : place + 2]:
                actions.append(4 + place)
        if None in rink.defence:
            actions.append(6)
        return actions

    def play(self, action):
        assert action in self.legal()
        rink = self.rinks[1 - self.to_move]
        if action == 6:
            self.score[self.to_move] += value(self.drawn) >= value(rink.goalie)
            rink.fill(self.deck)
        elif action >= 4:
            rink.defence[action - 4] = None
        elif action >= 1:
            rink.midfield[action - 1] = None
        self.to_move = 1 - self.to_move
        if self.deck:
            self.drawn = self.deck.pop(0)
        elif self.period < self.periods:
            self.opener = 1 - self.opener
            self.begin_period()
        else:
            self.over, self.drawn = True, None

    def result(self):
        return (self.score[0] > self.score[1]) - (self.score[0] < self.score[1]) if self.over else 0

    def unseen(self):
        hidden = [value(card) for card in self.deck + [rink.goalie for rink in self.rinks]]
        return [hidden.count(rank) for rank in range(2, 15)]

    def position(self):
        return {
            "to_move": self.to_move,
            "score": self.score,
            "period": self.period,
            "opener": self.opener,
            "drawn": self.drawn,
            "deck_size": len(self.deck),
            "rinks": [{"midfield": rink.midfield, "defence": rink.defence} for rink in self.rinks],
            "unseen": self.unseen(),
            "over": self.over,
        }

    def observation(self, player):
        own, their = self.rinks[player], self.rinks[1 - player]
        return [
            *map(value, [self.drawn, *their.midfield, *their.defence, *own.midfield, *own.defence]),
            *self.unseen(),
            len(self.deck),
            self.score[player],
            self.score[1 - player],
            self.period,
            self.periods - self.period,
            self.opener == player,
            self.to_move == player,
        ]
