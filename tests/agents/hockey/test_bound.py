"""The upper bound against best responses that are known exactly, by a recursion that shares none of its code."""

from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
import pytest

from bordsport.agents import exploit_bound, match
from bordsport.agents.hockey import CHAMPION
from bordsport.agents.hockey.champion import bound
from bordsport.agents.hockey.champion.bound import AGENT, RESPONDER, Nodes, Period, Relaxation, best_result, packed
from bordsport.agents.hockey.champion.table import Table, sample_deals
from bordsport.agents.hockey.champion.weights import read_network
from bordsport.agents.loading import as_agent
from bordsport.envs import InputError
from bordsport.envs.hockey.game import Hockey
from bordsport.envs.hockey.observation import LAYOUT
from tests.agents.hockey.positions import seen

GAME, ONE_PERIOD = Hockey(), Hockey(periods=1)
SHIPPED = read_network(CHAMPION, GAME)


def never_shoots(observations, masks):
    return (masks[:, :6] * np.arange(1, 7)).argmax(axis=1)


def shoots_at_once(observations, masks):
    return (masks * np.arange(1, 8)).argmax(axis=1)


def stops_at_two_goals(observations, masks):
    """Its flaw depends on its own goals, and not on the lead."""
    return np.where(LAYOUT.read(observations, "own_goals") >= 2, 0, shoots_at_once(observations, masks))


def with_weights(change):
    return replace(SHIPPED, layers=[(change(weights), change(biases)) for weights, biases in SHIPPED.layers])


NOISE = np.random.default_rng(0)
WRONG = with_weights(lambda array: NOISE.normal(0, 0.2, array.shape).astype(np.float32))
BLIND = replace(with_weights(np.zeros_like), period_ends=np.full_like(SHIPPED.period_ends, 0.5))  # It sees no luck.

# The responder's rink, the agent's, their goals, who draws next, and the unseen cards.
ENDINGS = [
    (((0, 7, 9), (0, 5)), ((4, 0, 11), (8, 0)), (2, 2), RESPONDER, (3, 3, 3, 10, 10, 10, 10)),
    (((0, 7, 9), (6, 5)), ((4, 0, 11), (0, 8)), (2, 1), AGENT, (5, 5, 5, 5, 12, 12, 12)),
    (((3, 0, 9), (0, 13)), ((4, 0, 11), (2, 8)), (1, 2), AGENT, (2, 9, 9, 9, 9, 14)),
]


def flat(rink):
    return (*rink[0], *rink[1])


def without(cards, card):
    return cards[: cards.index(card)] + cards[cards.index(card) + 1 :]


def swapped(pair, side, new):
    return (new, pair[1]) if side == 0 else (pair[0], new)


def best_response(agent, knows_the_order):
    """Return a function that gives the responder's best expected score, from rinks, goals, the mover and the cards."""

    def over_the_next_card(cards, value):
        if knows_the_order:
            return value(cards[0], cards[1:])
        return sum(cards.count(card) * value(card, without(cards, card)) for card in set(cards)) / len(cards)

    @cache
    def before_draw(rinks, goals, mover, cards):
        if len(cards) <= 2:
            return (np.sign(goals[RESPONDER] - goals[AGENT]) + 1) / 2

        def with_card(drawn, rest):
            observations, masks = seen(drawn, rinks[1 - mover], rinks[mover], rest)
            observations[0, LAYOUT.slices["own_goals"]] = goals[mover]
            observations[0, LAYOUT.slices["their_goals"]] = goals[1 - mover]
            actions = agent.act(observations, masks) if mover == AGENT else np.flatnonzero(masks[0])
            return max(after_play(rinks, goals, mover, drawn, action, rest) for action in actions)

        return over_the_next_card(cards, with_card)

    def after_play(rinks, goals, mover, drawn, action, cards):
        def with_goalie(goalie, rest):
            return refill(rinks, swapped(goals, mover, goals[mover] + (drawn >= goalie)), mover, rest)

        if action == 6:
            return over_the_next_card(cards, with_goalie)
        attacked = tuple(card * (place + 1 != action) for place, card in enumerate(rinks[1 - mover]))
        return before_draw(swapped(rinks, 1 - mover, attacked), goals, 1 - mover, cards)

    def refill(rinks, goals, shooter, cards):
        rink = rinks[1 - shooter]
        if len(cards) <= 2 or 0 not in rink:
            return before_draw(rinks, goals, 1 - shooter, cards)
        gap = next(place for place in (3, 4, 0, 1, 2) if not rink[place])

        def with_card(card, rest):
            return refill(swapped(rinks, 1 - shooter, (*rink[:gap], card, *rink[gap + 1 :])), goals, shooter, rest)

        return over_the_next_card(cards, with_card)

    return before_draw


def relaxed(agent, network, rinks, goals, mover, order):
    """The length of the longest path through the match's last cards."""
    table = Table(np.array([rinks[AGENT]]), np.array([rinks[RESPONDER]]), None, None, None)
    nodes = Nodes(packed(table, RESPONDER), np.array([goals]), np.zeros(1))
    period = Period(Relaxation(GAME, agent, network), 3, RESPONDER, np.random.default_rng(order))
    return best_result(period.play(nodes, np.array(order), mover))


@pytest.mark.parametrize("ending", [*(pytest.param(each, marks=pytest.mark.slow) for each in ENDINGS[:2]), ENDINGS[2]])
@pytest.mark.parametrize("agent", ["champion", "heuristic", never_shoots, shoots_at_once, stops_at_two_goals])
def test_the_mean_over_all_orders_is_never_below_the_exact_best_response(agent, ending):
    *rinks, goals, mover, cards = ending
    rinks, player = tuple(map(flat, rinks)), as_agent(agent, GAME)
    truth = best_response(player, knows_the_order=False)(rinks, goals, mover, cards)
    orders = sorted(set(permutations(cards)))
    shipped, wrong = (
        np.mean([relaxed(player, net, rinks, goals, mover, o) for o in orders]) for net in (SHIPPED, WRONG)
    )
    assert min(shipped, wrong) > truth - 0.002  # The samples of a refill leave a little noise.
    if agent == "champion":
        assert shipped < truth + 0.005


@pytest.mark.parametrize("agent", ["heuristic", stops_at_two_goals])
def test_without_charges_the_longest_path_is_the_best_play_of_one_who_knows_the_order(agent):
    generator, player, results = np.random.default_rng(1), as_agent(agent, GAME), set()
    clairvoyant = best_response(player, knows_the_order=True)
    for _ in range(12):
        pack = generator.permutation(np.arange(2, 15).repeat(4)).tolist()
        rinks, goals = ((0, *pack[:4]), (pack[4], 0, pack[5], 0, pack[6])), tuple(generator.integers(1, 3, 2).tolist())
        position = rinks, goals, int(generator.integers(2)), tuple(pack[7:21])
        results.add(expected := clairvoyant(*position))
        assert relaxed(player, BLIND, *position) == pytest.approx(expected, abs=1e-6)
    assert len(results) > 1


@pytest.mark.parametrize("number", [1, 2, 3])
def test_the_charge_for_a_deal_has_a_mean_of_zero(number, monkeypatch):
    monkeypatch.setattr(bound, "_DEALS", 16)
    generator, relaxation = np.random.default_rng(2), Relaxation(GAME, as_agent("heuristic", GAME))
    nodes = Nodes(np.zeros(1, int), np.array([[0, int(number > 1)]]), np.zeros(1))
    periods = [Period(relaxation, number, opener, generator) for opener in (0, 1) * 200]
    charges = [each.after_deal(nodes, sample_deals(2, generator).take(np.arange(1))).credit[0] for each in periods]
    assert np.std(charges) > 0.01
    assert abs(np.mean(charges)) < 3.5 * np.std(charges) / np.sqrt(len(charges))


@pytest.mark.slow
def test_a_flaw_in_one_period_of_three_shows_in_the_bound():
    heuristic = as_agent("heuristic", GAME)

    def idle_in_the_second(observations, masks):  # `act` also checks that the observations are possible ones.
        return heuristic.act(observations, masks) * (LAYOUT.read(observations, "period") != 2)

    reached = match(GAME, "five-line", idle_in_the_second, games=400)
    assert exploit_bound(GAME, idle_in_the_second, games=2).upper_bound > reached.ci95[1] > 0.8


def test_an_agent_that_fails_or_remembers_has_no_bound():
    class Remembering:
        def for_new_match(self):
            return lambda observation, mask: 0

    with pytest.raises(InputError, match="remembers the match"):
        exploit_bound(ONE_PERIOD, Remembering())
    with pytest.raises(InputError, match="action 6 is illegal"):
        exploit_bound(ONE_PERIOD, lambda observations, masks: np.full(len(masks), 6))


@pytest.mark.parametrize(
    ("game", "options", "cause"),
    [
        ("football", {}, "football has no upper bound"),
        ("hockey", {"periods": 4}, "at most 3 periods"),
        ("hockey", {"games": 1}, "games"),
        ("hockey", {"seed": -1}, "seed"),
    ],
)
def test_what_cannot_be_bounded_is_refused(game, options, cause):
    with pytest.raises(InputError, match=cause):
        exploit_bound(game, "heuristic", **options)
