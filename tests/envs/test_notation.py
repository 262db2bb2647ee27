"""The notation for a whole turn: the round trip, people's spellings, and the reasons for a refusal."""

import numpy as np
import pytest

from bordsport.envs import InputError, make_game, read_turn, write_turn
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.core.notation import MAX_TURN_LENGTH, IllegalTurn, UnreadableTurn, notation_for
from bordsport.envs.football.state import Phase
from tests.envs.football import varied
from tests.envs.hockey.scenes import dealt, play
from tests.race import Race

OWN = ["d1", "b3", "c3", "e3", "f3", "a4", "c4", "e4", "g4", "c5", "e5"]
OTHER = ["d11", "f9", "e9", "c9", "b9", "g8", "e8", "c8", "a8", "e7", "c7"]
FOOTBALLS = [
    {},
    {"advanced": False, "board": varied.SPARSE},
    {"board": varied.SMALL, "row_tackles": True, "off_ball_fouls": True, "squads": varied.uneven_squad(1)},
]


def position(ball="e5", points=3, moved=(), **rest):
    """The starting formation, in which `moved` gives some of player 0's slots another point."""
    own = [dict(moved).get(slot, point) for slot, point in enumerate(OWN)]
    return {"to_move": 0, "points": points, "ball": ball, "pieces": [own, OTHER]} | rest


RARE = [
    position("g11", moved={9: "d10", 10: "g11"}),
    position("d9", moved={10: "d9"}, may_head=True, in_air=True),
    position(points=0, phase="taker"),
    position("d9", 0, {10: "d9"}, phase="corner"),
]


def sampled_matches(game, steps):
    """Yield live matches from all phases of play, each as a batch of one."""
    for start in RARE if game.board.ranks == 11 and game.rules.advanced else ():
        yield Matches(game, as_seeds(0), {"position": start})
    for step, (state, actions) in enumerate(varied.decisions(game, 24, steps)):
        for row in np.flatnonzero((state.phase != Phase.PLAY) | (np.arange(24) == step % 24))[:2]:
            yield Matches.of(game, state.take(np.array([row])))
        game.step(state, actions)


def test_every_kind_of_football_turn_survives_the_round_trip():
    verbs, rng = set(), np.random.default_rng(0)
    for rules in FOOTBALLS:
        notation = notation_for(game := make_game("football", **rules))
        for match in sampled_matches(game, 30):
            plays = notation.legal_plays(match)
            assert len(plays) == match.mask.sum()  # No two actions share a play.
            assert list(notation.plays_in(" ".join(plays))) == list(plays)
            actions = notation.rest_of_turn(match, lambda now: int(varied.eager(now.mask, rng)[0]))
            text = notation.write(match.state, 0, actions)
            assert notation.read(match.state, 0, text) == actions
            for rare, action in list(plays.items())[-3:]:  # The rare kinds of action come last.
                assert notation.read(match.state, 0, rare)[0] == action
                verbs.add(rare.split()[0])
            verbs |= set(text.split())
    assert verbs > {"carry", "pass", "long", "kick", "cross", "shoot", "head", "end", "taker", "corner", "sub"}


def test_every_other_play_is_refused_with_a_reason():
    notation, rng = notation_for(game := make_game("football")), np.random.default_rng(0)
    for match in sampled_matches(game, 12):
        near = game.position(match.state, 0)
        points = [near["ball"], "z9", *filter(None, near["pieces"][0] + near["pieces"][1])]
        for form in "{}-{}", "carry {}", "pass {}", "long {}", "kick {}", "cross {}", "sub {} 3", "shoot", "head":
            if (text := form.format(*rng.choice(points, 2))) not in notation.legal_plays(match):
                with pytest.raises(IllegalTurn, match=rf"play 1, '{text}', is illegal: \w"):
                    notation.read(match.state, 0, text)


@pytest.mark.parametrize("name", ["hockey", "football"])
def test_a_whole_match_splits_into_turns_that_read_back(name, backend):
    game, rng = (
        make_game(name, **{"hockey": {}, "football": {"half_length": 12}}[name]).on(backend),
        np.random.default_rng(1),
    )
    steps, actions, notation = [Matches(game, as_seeds(3))], [], notation_for(game)
    while not steps[-1].state.done[0]:
        actions.append(int(rng.choice(np.flatnonzero(steps[-1].mask[0]))))
        steps.append(steps[-1].after(np.array(actions[-1:])))
    turns = notation.turns([step.state for step in steps], actions)
    assert [action for turn in turns for action in notation.read(steps[turn.move - 1].state, 0, turn.play)] == actions
    for turn in turns:  # Nothing is drawn or rolled inside a turn, so other cards and dice give the same actions.
        assert read_turn(game, game.position(steps[turn.move - 1].state, 0), turn.play) == list(turn.actions)


@pytest.mark.parametrize(
    "typed",
    [
        "E5 - F6, e4-e5; pass to f6; carry to g7. End",
        "e5–f6\ne4->e5  pass f6 carry g7",
        " e5-f6 e4-e5 pass f6 carry g7 end ",
    ],
)
def test_a_turn_as_people_type_it_is_the_clean_turn(typed):
    start = position(points=5)
    assert write_turn("football", start, read_turn("football", start, typed)) == "e5-f6 e4-e5 pass f6 carry g7 end"


def test_points_keep_their_names_for_player_1():
    start = position("e7", to_move=1)
    after = Matches(game := make_game("football"), as_seeds(0), {"position": start})
    for action in read_turn(game, start, "carry f6 c7-c6"):
        after.play(np.array([action]))
    assert game.position(after.state, 0)["pieces"][1][9:] == ["f6", "c6"]


@pytest.mark.parametrize(
    ("start", "text", "message"),
    [
        (position(), "c5-d6 c5-c6 nonsense", "play 2, 'c5-c6', is illegal: you have no piece on c5"),
        (position(), "c5-c4", "your own piece stands on c4"),
        (position(), "c5-c6 c6-c7", "play 2.*an opponent without the ball stands on c7"),
        (position(), "c5-a5", "a jump straight over one piece"),
        (position(), "c5-h5", "'h5' is not a point from a1 to g11"),
        (position(points=1), "c5-c6 c6-d6", "costs 1 point, and you have 0 left"),
        (position(points=1), "carry e6", "costs 2 points, and you have 1 left"),
        (position(), "carry e4", "your own piece stands on e4"),
        (position(), "pass e7", "the ball is on e5, and a pass goes to a neighbouring point"),
        (position(), "pass e4 pass e5", "a free pass may not return it"),
        (position(), "e5-e6 pass d6", "no piece on the ball, which is on e5"),
        (position(), "shoot", "its total would be -2"),
        (position(), "head", "straight after a long pass"),
        (position(), "long c8", "a long pass from e5 goes to c7"),
        (position(points=2), "long c7", "costs 3 points"),
        (position("d1"), "long d11", "the keeper may not"),
        (position("d6", moved={10: "d6"}), "long d6", "halfway rank"),
        (position(), "cross d10", "from a corner point"),
        (position("g11", moved={10: "g11"}), "cross c5", "team-mate in their box"),
        (position("e7", moved={10: "e6"}), "e6-e7 pass e6", "play 2.*both sides are now on the ball"),
        (position(moved={9: "a10"}), "pass e6 e5-e6", "play 2, 'e5-e6', is illegal: the turn ended with 'pass e6'"),
        (position(), "end end", "the turn ended with 'end'"),
        (position(), "kick c4", "only a goal kick"),
        (position("d6", phase="kick_off"), "end", "a striker's step to the centre: c5-d6, e5-d6"),
        (position(points=0, phase="substitution", restart="free_kick"), "c5-c6", "for substitutions alone"),
        (position(points=0, phase="substitution", restart="free_kick"), "sub e5 2", "takes the restart"),
        (position(points=0, phase="substitution", restart="free_kick"), "sub c5 1", "a keeper replaces only a keeper"),
        (position(points=0, phase="substitution", restart="free_kick"), "sub c5 6", "no reserve 6"),
    ],
)
def test_an_illegal_football_turn_names_its_first_wrong_play_and_the_reason(start, text, message):
    with pytest.raises(IllegalTurn, match=message):
        read_turn("football", start, text)


@pytest.mark.parametrize("text", ["", "  ", "c5-d6 then shoot", "c5d6", "pass", "ending", "end " * MAX_TURN_LENGTH])
def test_what_is_not_in_the_notation_is_unreadable(text):
    with pytest.raises(UnreadableTurn):
        read_turn("football", position(), text)


def test_an_end_after_a_shot_is_passed_over():
    start = position("d9", moved={10: "d9"})
    assert write_turn("football", start, read_turn("football", start, "shoot end")) == "shoot"


def test_hockeys_plays_and_refusals():
    env = dealt("8H 2C QH")  # against the midfield 3, 8, J and the defence K, 6
    start = env.position()
    assert [write_turn("hockey", start, [action]) for action in (0, 2)] == ["discard", "knock out centre midfielder"]
    assert read_turn("hockey", start, " Knockout the center-midfielder.") == [2]
    for text, reason in {
        "shoot": "both opposing defenders stand",
        "knock out right midfielder": "right midfielder, J, is higher than your 8",
        "knock out right defender": "is covered",
    }.items():
        with pytest.raises(IllegalTurn, match=reason):
            read_turn("hockey", start, text)
    with pytest.raises(UnreadableTurn, match="cannot read 'I shoot'"):
        read_turn("hockey", start, "I shoot")
    play(env, 2)
    with pytest.raises(IllegalTurn, match="already gone"):
        read_turn("hockey", env.position(), "knock out centre midfielder")


@pytest.mark.parametrize("actions", [[6], [0, 0], [99], "0"])
def test_only_one_legal_turn_is_written(actions):
    with pytest.raises(InputError):
        write_turn("hockey", dealt().position(), actions)


def test_a_game_without_a_notation_has_its_actions_numbers():
    match = Matches(game := Race(), as_seeds(0))
    action = int(match.mask[0].argmax())
    assert notation_for(game).write(match.state, 0, [action]) == str(action)
    assert notation_for(game).read(match.state, 0, str(action)) == [action]
