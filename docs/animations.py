"""Draws the README's two animations, as `bordsport replay --gif` does: python docs/animations.py

Each shows the moves that lead up to a goal. The agents are frozen ones, so only a change to the drawings changes them.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from bordsport.agents import match
from bordsport.envs.records import read_records, replay
from bordsport.scripts.film import film

IMAGES = Path(__file__).parent / "images"
MOVES_SHOWN = {"hockey": 14, "football": 24}

if __name__ == "__main__":
    for game, moves in MOVES_SHOWN.items():
        with TemporaryDirectory() as folder:
            match(game, "ppo-v0", "heuristic-v0", games=2, records=Path(folder, "matches.jsonl"))
            record, _ = read_records(Path(folder, "matches.jsonl"))
        steps = list(replay(record))
        goals = (step.number for step in steps if any(event["kind"] == "goal" for event in step.events))
        last = next(number for number in goals if number >= moves)
        film(record, steps, f"{last - moves}-{last}", IMAGES / f"{game}.gif")
