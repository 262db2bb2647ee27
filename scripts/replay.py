"""`bordsport replay`, which checks recorded matches and retells one as text, JSON or a GIF."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .flags import AsJson
from .output import print_json, print_line

if TYPE_CHECKING:
    from ..envs.records import Record, Step


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of match records.", show_default=False)],
    match: Annotated[int, typer.Option(help="Which match in the file, from 1.")] = 1,
    table: Annotated[bool, typer.Option("--table", help="Show the table after each move.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Only check every match in the file.")] = False,
    gif: Annotated[Path | None, typer.Option(help="Draw the match into this animated GIF instead.")] = None,
    moves: Annotated[str | None, typer.Option(metavar="FROM-TO", help="With --gif: only these moves.")] = None,
    as_json: AsJson = False,
) -> None:
    """Retell a recorded match, move by move. A record that does not fit the rules is an error."""
    from ..envs import InputError, records

    if (gif and (check or table)) or (moves is not None and not gif):
        raise InputError("--gif goes with neither --check nor --table, and --moves goes only with --gif")
    if check:
        count = records.check_records(file)
        if as_json:
            print_json({"matches": count})
        else:
            print_line(f"Every match fits the rules: {count:,} in {file}")
        return
    record = records.read_record(file, match)
    steps = list(records.replay(record))  # The whole record is checked before anything is printed.
    if gif:
        from .film import film

        frames = film(record, steps, moves, gif)
        if as_json:
            print_json({"gif": str(gif), "frames": frames})
        else:
            print_line(f"Wrote {frames:,} frames to {gif}")
    elif as_json:
        print_json(_as_data(record, steps))
    else:
        _retell(record, steps, table)


def _as_data(record: "Record", steps: list["Step"]) -> dict[str, Any]:
    from ..envs.records import turns_of

    keys = ("number", "player", "action", "words", "events")
    return {
        "env": record.game.version,
        **{key: getattr(record, key) for key in ("seed", "players", "score", "result", "forfeit")},
        "moves": [{key: getattr(step, key) for key in keys} for step in steps[1:]],
        "turns": [turn._asdict() for turn in turns_of(record, steps)],
        "position": record.game.position(steps[-1].matches.state, 0),
    }


def _retell(record: "Record", steps: list["Step"], tables: bool) -> None:
    """Print commentary on each move. A turn's first move also has the whole turn in the notation, in brackets.

    The table is shown at the start and the end, or with `tables` after each move.
    """
    from ..envs.records import turns_of

    turns = {turn.move: turn for turn in turns_of(record, steps)}
    game, (home, away) = record.game, record.players
    print_line(f"{game.version}, seed {record.seed}: {home} (player_0) against {away} (player_1)")
    for step in steps:
        if step.player is not None:  # The first step is only the opening position.
            is_move = step.action is not None  # Otherwise it is a forfeit, which has no number.
            comments = [line for event in step.events if is_move and (line := game.comment(event))]
            lines = comments or [f"player_{step.player}: {step.words}"]
            if is_move and (turn := turns.get(step.number)):
                lines[0] = f"[{turn.play}] {lines[0]}"
            for place, line in enumerate(lines):
                print_line(f"{step.number if is_move and place == 0 else '':>5}  {line}")
        if tables or step is steps[0] or step is steps[-1]:
            for line in ["", *game.text(step.matches.state, 0).splitlines(), ""]:
                print_line(line)
    ending = {1: f"{home} wins", -1: f"{away} wins", 0: "a draw", None: "unfinished"}[record.result]
    print_line(f"{home} {record.score[0]}-{record.score[1]} {away}: {ending}{' by forfeit' * bool(record.forfeit)}")
