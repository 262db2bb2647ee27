"""The command `bordsport advise card`, which makes Hockey's shooting card and measures a player who follows it."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..flags import AsJson, Seed
from ..output import print_json, print_line, print_table, progress_bar, with_interval

_OPPONENTS = ("champion", "five-line")


def advise_card(
    out: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="A new .pdf, .png or .svg file for the page. May be repeated.", show_default=False
        ),
    ] = None,
    games: Annotated[int, typer.Option(help="The matches of champion that the card is fitted to.")] = 5000,
    final_games: Annotated[
        int,
        typer.Option(help="Also measure a player who follows the card, in so many games against each of two agents."),
    ] = 0,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Make a printable card that tells a Hockey player when to shoot, by rank, cards left and score."""
    from ...agents.arena.match import play_series
    from ...agents.arena.plan import pair_count
    from ...agents.hockey.analysis import card as cards
    from ...agents.loading import load_agent
    from ...agents.storage.files import output_path
    from ...envs.core.chance import Stream
    from ...envs.games import make_game

    paths = [output_path(path) for path in out or ()]
    for path in paths:
        cards.check_page_path(path)
    if final_games:
        pair_count(final_games, "--final-games")

    game = make_game("hockey").fastest()
    scores: dict[str, dict[str, Any]] = {}
    with progress_bar("Playing", None):
        card = cards.shooting_card(games, seed)
        for path in paths:
            cards.write_page(card, path)
        for name in _OPPONENTS if final_games else ():
            sides = cards.CardPlayer(game, card), load_agent(name, game)
            result = play_series(game, *sides, final_games, seed, Stream.EVALUATION)
            scores[name] = {"score": result.score, "ci95": result.ci95, "games": result.games}

    if as_json:
        labels = {"periods": cards.PERIODS, "cards_left": cards.CARDS_LEFT, "leads": cards.LEADS}
        print_json(labels | {"thresholds": card.thresholds.tolist(), "scores": scores})
        return
    for period, title in enumerate(cards.PERIODS):
        print_line(f"{title}, the lowest card to shoot with:")
        rows = zip(cards.CARDS_LEFT, card.table(period), strict=True)
        print_table(("cards left", *cards.LEADS), [(label, *cells) for label, cells in rows])
        print_line("")
    for name, figures in scores.items():
        score = with_interval(figures["score"], figures["ci95"])
        print_line(f"A player who follows the card scores {score} against {name}, in {final_games:,} fresh games.")
    print_line(f"Wrote {', '.join(map(str, paths))}." if paths else "For a page to print, add --out card.pdf.")
