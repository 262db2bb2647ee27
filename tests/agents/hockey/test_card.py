"""The shooting card: its cells, the fit of its thresholds, the player who follows it, its page and its command."""

import json

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from typer.testing import CliRunner

from bordsport.agents import load_agent
from bordsport.agents.analysis import simulate
from bordsport.agents.hockey.analysis import card as cards
from bordsport.envs import InputError, make_game
from bordsport.scripts.cli import app

GAME = make_game("hockey")
read = GAME.layout.read
SHOOT = 6
PLANTED = np.random.default_rng(0).integers(2, 15, (2, 9, 5))


@pytest.fixture(scope="module")
def decisions():
    return simulate("hockey", "heuristic", games=200).arrays()


def observation(**fields):
    seen = np.zeros((1, GAME.layout.size), np.float32)
    for name, value in ({"own_rink": [5] * 5} | fields).items():
        seen[:, GAME.layout.slices[name]] = value
    return seen


def labels(seen):
    (period,), (row,), (lead,) = cards.cells_of(seen)
    return cards.PERIODS[period], cards.CARDS_LEFT[row], cards.LEADS[lead]


@pytest.mark.parametrize(("own_rink", "word"), [([0, 0, 0, 5, 5], "closed"), ([0, 5, 5, 0, 5], "open")])
def test_every_size_of_the_deck_falls_in_the_row_that_names_it(own_rink, word):
    for deck in range(40):
        _, label, _ = labels(observation(deck_size=deck, own_rink=own_rink))
        least, _, most = label.split(",")[0].split()
        assert int(least) <= deck <= (39 if most == "more" else int(most))
        assert label.endswith(word) == (2 <= deck <= 4)


def test_the_period_and_the_lead_are_the_players_own():
    assert labels(observation(periods_left=1, own_goals=1, their_goals=2))[::2] == (
        "Before the last period",
        "1 behind",
    )
    assert labels(observation(periods_left=0, own_goals=5))[::2] == ("In the last period", "2 or more ahead")


def test_the_fit_finds_planted_thresholds_and_says_any_where_nothing_is_at_stake(decisions):
    seen = decisions.observations[::5].repeat(13, axis=0)
    seen[:, GAME.layout.slices["drawn"]] = np.resize(np.arange(2, 15), len(seen))[:, None]
    cells = cards.cells_of(seen)
    gains = 0.01 * (read(seen, "drawn") - PLANTED[cells] + 0.5)
    assert (cards.fit_thresholds(seen, gains)[cells] == PLANTED[cells]).all()
    assert (cards.fit_thresholds(seen, 1e-6 * gains) == 2).all()


def test_the_player_follows_the_printed_tables_and_otherwise_the_five_lines(decisions):
    card, seen, masks = cards.ShootingCard(PLANTED, 200), decisions.observations[:2000], decisions.masks[:2000]
    played, is_open = cards.CardPlayer(GAME, card).act(seen, masks), masks[:, SHOOT]
    assert (played == load_agent("five-line", GAME).act(seen, masks))[~is_open].all()
    names, tables = ["any", *map(str, range(3, 11)), *"JQKA"], [card.table(0), card.table(1)]
    printed = [2 + names.index(tables[period][row][lead]) for period, row, lead in np.transpose(cards.cells_of(seen))]
    assert (played == SHOOT * (read(seen, "drawn") >= printed))[is_open].all()


def test_the_page_is_grey_and_has_a_margin_on_both_a4_and_letter():
    figure = cards.draw_page(cards.ShootingCard(PLANTED, cards.MOST_GAMES))
    assert (figure.get_size_inches() <= np.minimum((210 / 25.4 + 1e-9, 297 / 25.4), (8.5, 11))).all()
    (canvas := FigureCanvasAgg(figure)).draw()
    pixels, margin = np.asarray(canvas.buffer_rgba())[..., :3], round(figure.dpi / 2)
    assert (pixels == pixels[..., :1]).all()
    ink = pixels[..., 0] < 255
    assert ink.sum() == ink[margin:-margin, margin:-margin].sum() > 0


def test_the_command_writes_a_sensible_card_on_one_page(tmp_path):
    flags = ["--games=200", "--final-games=100", f"--out={tmp_path / 'card.PDF'}", "--json"]
    found = json.loads(CliRunner().invoke(app, ["advise", "card", *flags], catch_exceptions=False).stdout)
    earlier = np.array(found["thresholds"][0])
    assert 7 <= earlier[found["cards_left"].index("20 or more"), found["leads"].index("tied")] <= 10
    assert (earlier[found["cards_left"].index("0 or 1")] <= 4).all()
    assert 0.35 < found["scores"]["five-line"]["score"] < 0.65
    assert b"/Count 1 " in (tmp_path / "card.PDF").read_bytes()


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--out=card.doc", "must end in"),
        ("--out=mine.pdf", "exists already"),
        ("--out=missing/card.pdf", "no folder"),
        ("--games=10", "games"),
        ("--final-games=3", "even"),
    ],
)
def test_bad_flags_are_refused_and_nothing_is_overwritten(flag, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (mine := tmp_path / "mine.pdf").write_text("mine")
    with pytest.raises(InputError, match=cause):
        CliRunner().invoke(app, ["advise", "card", flag], catch_exceptions=False)
    assert list(tmp_path.iterdir()) == [mine]
    assert mine.read_text() == "mine"
