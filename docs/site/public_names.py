"""Reads docs/api.md, the list of what is public. The reference is made from it, and a test holds it to the code."""

import re
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from bordsport.envs import hockey_v0

PAGE = (Path(__file__).parents[1] / "api.md").read_text(encoding="utf-8")
SECTIONS: dict[str, str] = dict(re.findall(r"^#+ `?([^`\n]+)`?\n(.*?)(?=^#|\Z)", PAGE, re.MULTILINE | re.DOTALL))
MODULES = [title for title in SECTIONS if title.startswith("bordsport.")]
# The results' classes are private, so the page gives each a label instead of its name.
RESULTS = {
    "Features": "envs.core.features:Features",
    "Outcomes": "envs.simulator:Outcomes",
    "Record": "envs.records:Record",
    "Step": "envs.records:Step",
    "Run": "agents.training.run:Run",
    "Progress report": "agents.training.run:Progress",
    "Best response": "agents.training.ppo.learner:Exploit",
    "Upper bound": "agents.arena.bound:Bound",
    "Match result": "agents.arena.tally:MatchResult",
    "Tournament result": "agents.arena.tournament:TournamentResult",
    "Standing": "agents.arena.tournament:Standing",
    "Pairing": "agents.arena.tournament:Pairing",
    "Rating": "agents.arena.benchmark:Rating",
    "One of its opponents": "agents.arena.benchmark:Opponent",
    "Sweep result": "agents.training.sweep_results:SweepResult",
    "Row of its summary": "agents.training.sweep_results:Summary",
    "Run of a sweep": "agents.training.sweep_results:SweepRun",
    "Transitions": "agents.analysis.samples:Transitions",
    "Hockey advice": "agents.hockey.analysis.advice:Advice",
    "Hockey play": "agents.hockey.analysis.advice:Play",
    "Football advice": "agents.football.analysis.advice:Advice",
    "Lineup advice": "agents.football.analysis.lineup:LineupAdvice",
    "Football play": "agents.football.analysis.advice:Play",
    "Football turn": "agents.football.analysis.advice:AdvisedTurn",
    "One of the best turns": "agents.core.judge:ValuedTurn",
}


def rows(text: str) -> list[list[str]]:
    """Return the cells of the tables in some Markdown, without their headings."""
    lines = re.findall(r"^\|(?!-)(.*)\|\n(?!\|-)", text, re.MULTILINE)
    return [[cell.strip() for cell in line.split("|")] for line in lines]


def quoted(text: str) -> list[str]:
    """Return what stands between backticks in some Markdown."""
    return re.findall(r"`([^`]+)`", text)


def find(module: str, path: str) -> Any:
    """Return the object that a dotted name in a module's section stands for. `env` stands for any AEC env."""
    first, *rest = path.split(".")
    return reduce(getattr, rest, hockey_v0.env() if first == "env" else getattr(import_module(module), first))


def result_class(label: str) -> type:
    """Return the class of the result that has this label."""
    module, name = RESULTS[label].split(":")
    return getattr(import_module(f"bordsport.{module}"), name)
