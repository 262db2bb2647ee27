"""The pictures show what is on the table, for any board and names, and nothing that is hidden."""

from xml.etree import ElementTree

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.envs import football_v0, hockey_v0, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.scene import BOARD_HEIGHT, HEIGHT, WIDTH, Scene
from bordsport.envs.core.svg import pixels
from bordsport.envs.football.actions import Action
from bordsport.envs.football.board import Board
from bordsport.envs.football.pitch_drawing import PITCH_HEIGHT, PitchDrawing
from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.envs.hockey.cards import PACK, card_name

SVG = "{http://www.w3.org/2000/svg}"
DECK = [card_name(card) for card in PACK]  # 2C 2D 2H 2S 3C and so on


def texts(picture):
    return [element.text for element in ElementTree.fromstring(picture).iter(f"{SVG}text") if element.text]


def marked(picture, attribute):
    return [element for element in ElementTree.fromstring(picture).iter() if attribute in element.attrib]


def places(picture):
    """Where each piece and the ball are drawn."""
    return {
        part.get("data-moves"): tuple(map(float, part.get("transform").split(")")[0][10:].split()))
        for part in marked(picture, "data-moves")
    }


def dice(picture):
    """By their pips."""
    return [len(die.findall(f"{SVG}circle")) for die in marked(picture, "data-die")]


def football(rolls, moved=(), **position):
    """An env where player_0's Poacher has the ball, and `moved` are (player, slot, point)."""
    env = football_v0.env("svg")
    env.reset(seed=0)
    pieces = env.position()["pieces"]
    for player, slot, point in [(0, 10, position["ball"]), *moved]:
        pieces[player][slot] = point
    env.reset(seed=0, options={"position": {"to_move": 0, "points": 3, "pieces": pieces} | position, "dice": rolls})
    return env


@pytest.mark.parametrize(("module", "rules"), [(hockey_v0, {}), (football_v0, {"half_length": 15})])
def test_every_moment_of_a_match_is_drawn_with_its_score(module, rules):
    env = module.env("svg", **rules)
    env.reset(seed=3)
    agent = load_agent("heuristic", env.game)
    while True:
        picture = env.render()
        assert "{}–{}".format(*env.position()["score"]) in texts(picture)
        seen, _, over, *_ = env.last()
        if over:
            break
        env.step(agent.act(seen["observation"][None], seen["action_mask"][None])[0])
    home, away = env.position()["score"]
    assert {"Full time", "A draw" if home == away else f"player_{int(away > home)} won"} <= set(texts(picture))
    assert picture._repr_svg_() == picture


def test_hockey_shows_the_face_up_cards_and_not_the_hidden_ones():
    swapped = list(DECK)
    swapped[0], swapped[6], swapped[30], swapped[51] = DECK[51], DECK[30], DECK[6], DECK[0]  # both goalies
    pictures = []
    for seed, deck in enumerate([DECK, swapped]):
        env = hockey_v0.env("svg")
        env.reset(seed=seed, options={"decks": [deck], "first": 0})
        env.step(1)
        pictures.append(env.render())
    assert pictures[0] == pictures[1]
    assert {"player_0 knocked out 4♦ with 5♣", "38", "Period 1 of 3"} <= set(texts(pictures[0]))


def test_a_hockey_shot_turns_the_old_goalie_over():
    env = hockey_v0.env("svg")
    env.reset(options={"decks": [DECK], "first": 0})
    for action in 2, 0, 4, 0, 6:
        env.step(action)
    assert {"GOAL!", "player_0 scored with 6♣ against 3♥", "1–0"} <= set(texts(env.render()))


def test_the_sides_differ_in_shape():
    picture = football([], ball="d6").render()
    shapes = {part.get("data-moves")[:2]: part[0].tag for part in marked(picture, "data-moves")}
    assert (shapes["0-"], shapes["1-"]) == (f"{SVG}circle", f"{SVG}rect")


def test_the_first_roll_is_shown_through_the_first_turn():
    env = football_v0.env("svg")
    env.reset(options={"dice": [6, 1, 5]})
    assert dice(env.render()) == [5]
    env.step(env.last()[0]["action_mask"].argmax())
    assert dice(env.render()) == [5]
    assert "4 points left" in texts(env.render())


def test_a_duel_shows_its_dice_and_its_card():
    env = football([2, 6, 3], [(1, 2, "d6")], ball="d6")  # 2 + 4 against 6 + 6: a foul and a yellow card
    env.step(Action.END)
    assert dice(env.render()) == [2, 6]
    assert {"+4=6", "+6=12", "Foul, yellow card", "Free kick next: substitutions?"} <= set(texts(env.render()))
    parts = {part.get("data-moves"): len(part) for part in marked(env.render(), "data-moves")}
    assert parts["1-2"] == parts["0-10"] + 1
    assert places(env.render())["1-2"] != places(env.render())["0-10"]


def test_a_piece_that_is_sent_off_stands_beside_the_pitch():
    env = football([2, 6], [(1, 2, "d6")], ball="d6", yellow=[[], [2]])
    env.step(Action.END)
    assert {"Foul, red card", "10 on · 3 subs left"} <= set(texts(env.render()))
    assert [part.get("data-gone") for part in marked(env.render(), "data-gone")] == ["1-2"]
    assert "1-2" not in places(env.render())


def test_a_goal_shows_the_shot_and_the_keepers_die():
    env = football([1], ball="d10")
    env.step(Action.SHOOT)
    assert {"GOAL!", "shot 8", "+4=5", "1–0"} <= set(texts(env.render()))


@pytest.mark.parametrize(("mover", "level_with"), [(0, "1-1"), (1, "0-1")])
def test_the_offside_line_runs_through_the_last_defender(mover, level_with):
    picture = football([], [(1, 1, "f10")], ball="d6", to_move=mover).render()
    (line,) = [part for part in marked(picture, "stroke-dasharray") if part.tag == f"{SVG}path"]
    assert float(line.get("d").split()[-1]) == places(picture)[level_with][1]


def test_the_basic_rules_have_no_offside_line():
    env = football_v0.env("svg", advanced=False)
    env.reset(seed=0)
    assert "offside" not in texts(env.render())


def small_or_large(files, ranks):
    def name(file, rank):
        return f"{'abcdefghijklmno'[files // 2 + file]}{rank}"

    front = ranks // 2
    outfield = [name(file, rank) for rank in (front - 1, front) for file in (-2, 2, 0, -1, 1)]
    box = name(0, 1), name(0, 2), name(1, 1)
    return Board(files=files, ranks=ranks, keeper_point=box[0], penalty_spot=box[1], box=box, start=(box[0], *outfield))


@pytest.mark.parametrize(
    "board", [Board(), small_or_large(5, 7), small_or_large(15, 17), small_or_large(9, 25), small_or_large(15, 7)]
)
@pytest.mark.parametrize("bottom", [0, 1])
def test_any_board_fits_the_picture_with_its_own_goal_at_the_bottom(board, bottom):
    game = make_game("football", board=board)
    drawn, field = places(game.picture(game.new(as_seeds(0)), 0, Scene(bottom=bottom))), PitchDrawing(board, bottom)
    assert len(set(drawn.values())) == 23
    for x, y in [*drawn.values(), field.net(0), field.net(1), field.centre(0)]:
        assert 20 < x < WIDTH - 20
        assert BOARD_HEIGHT + 8 <= y <= BOARD_HEIGHT + PITCH_HEIGHT - 8
    assert drawn[f"{bottom}-0"][1] > drawn["ball"][1] > drawn[f"{1 - bottom}-0"][1]


def test_only_the_lines_that_a_board_has_are_drawn():
    full, cut = (PitchDrawing(board, 0).svg().count("M") for board in (Board(), Board(missing_lines=("a1-b2",))))
    assert full - cut == 2  # the line, and the same one turned half a circle


@pytest.mark.parametrize("name", ["hockey", "football"])
def test_names_stay_text(name):
    game = make_game(name)
    picture = game.picture(game.new(as_seeds(0)), 0, Scene(names=('<script>"&', "\x00\ud800" + "W" * 1000)))
    assert '<script>"&' in texts(picture)
    assert "<script" not in picture
    assert max(map(len, texts(picture))) < 40
    assert pixels(picture).shape == (HEIGHT, WIDTH, 3)


def test_text_is_in_the_pixels():
    game = make_game("hockey")
    one, other = (pixels(game.picture(game.new(as_seeds(0)), 0, Scene(names=(name, "")))) for name in ("Åse", "Øyvind"))
    changed = np.argwhere((one != other).any(axis=2))
    assert len(changed) > 100
    assert changed[:, 0].max() < BOARD_HEIGHT


def test_a_side_is_shown_no_more_substitutions_than_its_bench_allows():
    cards = DEFAULT_SQUAD.to_data()
    env = football_v0.env(squads=[cards[:11], cards[:12]], render_mode="svg")
    env.reset(seed=0)
    assert {"11 on · 0 subs left", "11 on · 1 sub left"} <= set(texts(env.render()))
    assert env.position()["substitutions"] == [3, 3]
