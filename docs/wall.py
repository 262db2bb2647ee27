"""What walling the ball in is worth to Football's `ppo` once it leads: the table in agents.md."""

from bordsport.agents import load_agent, match
from bordsport.agents.football.fortress import Fortress
from bordsport.envs import make_game

for row_tackles in False, True:
    game = make_game("football", row_tackles=row_tackles)
    ppo = load_agent("ppo", game)
    for name, agent in ("ppo", ppo), ("ppo with the wall", Fortress(game, otherwise=ppo)):
        for opponent in "heuristic", "ppo":
            if (name, opponent) != ("ppo", "ppo"):  # that is 0.5 by symmetry
                result = match(game, agent, opponent, games=400, seed=2026, batch=400)
                score = "{:.3f} ({:.3f} to {:.3f})".format(result.score, *result.ci95)
                goals = f"{result.goals_for:.1f}-{result.goals_against:.1f}"
                print(f"{row_tackles=}: {name} against {opponent}: {score}, goals {goals}")
