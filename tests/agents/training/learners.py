"""The learners that have no public function, called as `train` is."""

from functools import partial

from bordsport.agents.football.champion.learners.distillation import DistillationLearner
from bordsport.agents.football.champion.learners.training import FootballChampionLearner
from bordsport.agents.hockey.champion.training import HockeyChampionLearner
from bordsport.agents.training.run import run_learner


def _run(kind, game, *, out=None, resume=False, rules=None, progress=None, **settings):
    return run_learner(kind, game, settings, out=out, resume=resume, rules=rules, progress=progress)


train_football_champion = partial(_run, FootballChampionLearner, "football")
train_hockey_champion = partial(_run, HockeyChampionLearner, "hockey")
distil = partial(_run, DistillationLearner, "football")
