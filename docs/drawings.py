"""Draws an animation of each game for the README, and a still picture for play.md: python docs/drawings.py

An animation shows the moves that lead up to a goal, as `bordsport replay --gif` does. The agents are frozen ones, so
only a change to the drawings changes the pictures.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from bordsport.agents import match
from bordsport.envs.core.svg import image
from bordsport.envs.records import Step, read_records, replay
from bordsport.scripts.film import film, scene_at

IMAGES = Path(__file__).parent / "images"
MOVES_SHOWN = {"hockey": 14, "football": 24}
STILL_AFTER = {"hockey": "knockout", "football": "duel"}  # the event that the still picture shows


def first_move_with(kind: str, steps: list[Step]) -> int:
    """Return the number of the first of the steps that has an event of this kind."""
    return next(step.number for step in steps if any(event["kind"] == kind for event in step.events))


if __name__ == "__main__":
    for game, moves in MOVES_SHOWN.items():
        with TemporaryDirectory() as folder:
            match(game, "ppo-v0", "heuristic-v0", games=2, records=Path(folder, "matches.jsonl"))
            record, _ = read_records(Path(folder, "matches.jsonl"))
        steps = list(replay(record))
        goal = first_move_with("goal", steps[moves:])
        film(record, steps, f"{goal - moves}-{goal}", IMAGES / f"{game}.gif")
        move = first_move_with(STILL_AFTER[game], steps[len(steps) // 2 :])
        picture = record.game.picture(steps[move].matches.state, 0, scene_at(steps, move, record.players))
        image(picture, zoom=1.5).save(IMAGES / f"{game}.png")
