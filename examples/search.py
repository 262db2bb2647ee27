"""Monte Carlo search on the Simulator: try each legal action in many worlds, and let `heuristic` play on from there."""

import numpy as np
import typer

from bordsport.agents import Agent, load_agent, rate
from bordsport.envs import Simulator


class Search(Agent):
    """Looks `depth` decisions ahead in `worlds` worlds. A world is one guess at the hidden cards and coming dice."""

    def __init__(self, game: str, worlds: int, depth: int) -> None:
        self.sim, self.worlds, self.depth = Simulator(game, backend="numba"), worlds, depth
        super().__init__(self.sim.game)
        self.policy = load_agent("heuristic", self.sim.game)  # given this game, it runs on numba too

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """Return, for each match, the legal action that leads to the highest mean lead in goals."""
        chosen = self.policy.choose(observations, masks, keys)
        for row in np.flatnonzero(masks.sum(axis=1) > 1):
            actions = np.flatnonzero(masks[row])
            # All chance comes from the decision's key, so a match is the same in any batch and on any worker.
            leads = self.mean_leads(observations[row], actions, np.random.default_rng(keys[row]))
            if leads.max() > leads[actions == chosen[row]].item():  # in a tie, the policy's choice stands
                chosen[row] = actions[leads.argmax()]
        return chosen

    def mean_leads(self, observation: np.ndarray, actions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return, for each action, our mean lead in goals after it and `depth` more decisions of either side."""
        sim = self.sim
        seeds, *keys = rng.integers(2**64, size=(1 + self.depth, self.worlds), dtype=np.uint64)
        # Worlds that fit what we see, each with hidden cards and coming dice of its own. We are player 0 in them.
        worlds = sim.from_observations(np.tile(observation, (self.worlds, 1)), seeds)
        # Every action meets the same worlds, so that much of the luck cancels when they are compared.
        rows = np.tile(np.arange(self.worlds), len(actions))
        states = sim.step(worlds[rows], actions.repeat(self.worlds))
        for step_keys in keys:
            live = np.flatnonzero(~states.done)
            if not len(live):
                break
            replies = np.zeros(len(states), int)  # a finished match ignores its action
            replies[live] = self.policy.choose(
                sim.observe(states)[live], sim.legal(states)[live], step_keys[rows[live]]
            )
            states = sim.step(states, replies)
        ours, theirs = states.score.T
        return (ours - theirs).reshape(len(actions), self.worlds).mean(axis=1)


def main(game: str = "hockey", worlds: int = 200, depth: int = 10, games: int = 4000) -> None:
    """Rate the search in `games` games."""
    result = rate(game, Search(game, worlds, depth), games=games, seed=10**9)
    low, high = result.ci95
    print(f"rated {result.rating:.0f} ({low:.0f} to {high:.0f}), {result.forfeits} forfeits")


if __name__ == "__main__":
    typer.run(main)
