"""The relay rule, written plainly for one match at a time: the yardstick that the heuristic must match.

In order: keeper home; a free pass that gains ground; a shot with a chance of a half or more; a team-mate's run to
the point just ahead of the ball; a carry; else close in on the ball and tackle.
"""

import numpy as np

from bordsport.agents.core.agent import Agent
from bordsport.envs.football.actions import Action
from bordsport.envs.football.squad import Skill
from bordsport.envs.football.state import Phase


class Relay(Agent):
    def __init__(self, game, seed=0):
        super().__init__(game, seed)
        self.distance = game.pitch.distance.tolist()
        self.landing = np.stack([game.pitch.neighbour, game.pitch.behind]).tolist()

    def choose(self, observations, masks, keys):
        return np.array([self.decide(*match) for match in zip(observations, masks, keys.tolist(), strict=True)])

    def decide(self, observation, mask, key):
        pitch, distance = self.game.pitch, self.distance
        to_goal = distance[pitch.goal]

        def read(name):
            return self.game.layout.read(observation, name)

        legal = np.flatnonzero(mask).tolist()
        own, other = pitch.points(read("pieces")).tolist()
        ball, holder, ratings = int(pitch.points(read("ball"))), int(read("on_ball")[0]), read("ratings")

        def best(costs):
            actions = [action for action, cost in costs.items() if cost == min(costs.values())]
            return actions[key % len(actions)] if actions else None

        if read("phase") in (Phase.GOAL_KICK, Phase.TAKER):
            return best({action: to_goal[own[action - Action.PICK]] for action in legal})
        if read("phase") > Phase.TAKER:
            return legal[0]

        moves = []  # (action, slot, where it lands)
        for action in legal:
            if Action.STEP <= action < Action.CARRY:
                jump, slot, direction = (action - 1) // 88, (action - 1) % 88 // 8, (action - 1) % 8
                to = self.landing[jump][own[slot]][direction]
                if to == ball or to not in other:
                    moves.append((action, slot, to))
        offside = {slot for slot in range(11) if slot != holder and pitch.rank[own[slot]] > read("offside_line")}
        ahead = {way: to for way, to in enumerate(self.landing[0][ball]) if to_goal[to] < to_goal[ball]}
        total = read("points") + ratings[0, holder, Skill.SHOT] - pitch.shot_loss[ball]
        good_chance = other[0] != pitch.goal or total - ratings[1, 0, Skill.SAVE] > 3
        home = distance[pitch.own_goal]

        def wishes():
            yield {action: home[to] for action, slot, to in moves if slot == 0 and home[to] < home[own[0]]}
            if holder >= 0 and not read("locked"):
                if not offside - {int(read("runner"))}:
                    passes = {Action.SHORT_PASS + way: to for way, to in ahead.items() if to in own and to not in other}
                    yield {action: 0 for action in passes if mask[action]}
                yield {Action.SHOOT: 0} if mask[Action.SHOOT] and good_chance else {}
                if not offside:
                    yield {action: 0 for action, slot, to in moves if slot not in (0, holder) and to in ahead.values()}
                yield {
                    Action.CARRY + way: to in other for way, to in ahead.items() if holder and mask[Action.CARRY + way]
                }
            near = distance[ball]
            yield {action: near[to] for action, slot, to in moves if slot and near[to] < near[own[slot]]}
            yield {legal[0]: 0}

        return best(next(filter(None, wishes())))
