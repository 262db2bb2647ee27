"""Learning by search in plain PyTorch, from self-play alone, for either game.

As in TD-Gammon, the agent looks one decision ahead: an action is worth the mean, over its chance outcomes, of what a
value network says. The network is then fitted to the value of the best action. As in AlphaZero, a policy network learns
which actions are worth searching, since Football offers dozens at a time.
"""

from typing import NamedTuple

import numpy as np
import torch
import typer
from rich.progress import track
from torch import Tensor, nn
from torch.nn import functional

from bordsport.agents import Agent, rate
from bordsport.envs import Simulator, features

STEPS = {"hockey": 1_400_000, "football": 2_000_000}  # decisions of self-play, by default
MATCHES, ROLLOUT = 256, 16  # Each round plays so many decisions in each of so many matches.
MEMORY, REPLAYED = 32, 6  # Then it learns from REPLAYED of the latest rollouts, of which it keeps at most MEMORY.
MINIBATCH, HIDDEN = 512, 96
LEARNING_RATE, LAMBDA, EXPLORATION = 0.002, 0.85, 0.02
GAMMA, TURN_GAMMA = 0.998, 0.97  # the discount if the same player decides again, and if the move passes to the other
TEMPERATURE = 0.01  # in goals: the policy learns the softmax of the searched actions' values, divided by this
WIDTH, OUTCOMES = 6, 26  # the most actions to search, and the most outcomes for each


class Searched(NamedTuple):
    """A search of W actions in each of N positions, where W is WIDTH."""

    state_features: Tensor  # [N, S]
    action_features: Tensor  # [N, W, D]
    actions: Tensor  # [N, W]
    values: Tensor  # [N, W] the rewards to come for the mover; -inf where fewer than W actions are legal

    def best(self) -> np.ndarray:
        """Return the action [N] with the highest value."""
        return self.actions.gather(1, self.values.argmax(dim=1, keepdim=True))[:, 0].numpy()


def discounts(before, after) -> np.ndarray:
    """Return the factors [N] that turn the values of the states `after` a step into values for who moved `before` it.

    What is good for one side is bad for the other, so the factor is negative if the move has passed.
    """
    return np.where(after.to_move == before.to_move, GAMMA, -TURN_GAMMA) * ~after.done


class Expectimax(Agent):
    """A value network, a policy network, and the search that makes an agent of them."""

    def __init__(self, game: str) -> None:
        self.sim = Simulator(game, backend="numba")
        super().__init__(self.sim.game)
        start = self.sim.new([0])
        of_state, of_action = (part.shape[1] for part in self.inputs(start, self.sim.legal(start)))
        self.value = nn.Sequential(
            nn.Linear(of_state, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 32), nn.ReLU(), nn.Linear(32, 1)
        )
        self.policy = nn.Sequential(nn.Linear(of_action, 32), nn.ReLU(), nn.Linear(32, 1))

    def inputs(self, states, masks: np.ndarray) -> tuple[Tensor, Tensor]:
        """Return the features of the positions [N, S], and of the K actions that `masks` allow [K, D]."""
        made = features(self.game, self.sim.observe(states), masks)
        # Hockey's actions have no features, so they get a column of zeros. They are so few that all are searched.
        per_action = made.per_action if made.action_names else np.zeros((len(made.rows), 1), np.float32)
        return torch.as_tensor(made.state), torch.as_tensor(per_action)

    def expected_values(self, states, actions: np.ndarray, seeds: np.ndarray) -> Tensor:
        """Return the expected value [N] of an action in each state: its reward, and the value of what follows."""
        outcomes = self.sim.outcomes(states, actions, OUTCOMES, seeds)
        before, after = states[outcomes.rows], outcomes.states
        # A goal is worth 1 to the side that scores it, and a win as much again.
        rewards = ((after.score - before.score) @ [1, -1] + after.result) * (1 - 2 * before.to_move)
        state_features, _ = self.inputs(after, np.zeros((len(after), self.game.action_count), bool))
        values = rewards + discounts(before, after) * self.value(state_features)[:, 0].numpy()
        return torch.as_tensor(np.bincount(outcomes.rows, outcomes.probabilities * values)).float()

    @torch.no_grad()
    def search(self, states, seeds: np.ndarray, training: bool) -> Searched:
        """Value the actions that the policy likes best, or in training a sample from the policy."""
        masks = self.sim.legal(states)
        state_features, action_features = self.inputs(states, masks)
        logits = self.policy(action_features)[:, 0]
        if training:  # With Gumbel noise added, the highest logits are a sample without replacement.
            logits -= torch.empty_like(logits).exponential_().log()
        legal = torch.as_tensor(masks)
        table = torch.full(masks.shape, -torch.inf).masked_scatter(legal, logits)
        top, actions = table.topk(WIDTH)
        searched = top > -torch.inf
        rows = searched.nonzero()[:, 0].numpy()
        values = top.masked_scatter(searched, self.expected_values(states[rows], actions[searched], seeds[rows]))
        numbers = (legal.flatten().cumsum(0) - 1).view(masks.shape)  # each legal action's row in `action_features`
        return Searched(state_features, action_features[numbers.gather(1, actions)], actions, values)

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """Return the best action in each match. Any sampled outcomes are drawn from the decision's key."""
        return self.search(self.sim.from_observations(observations, keys), keys, training=False).best()


@torch.no_grad()
def play(agent: Expectimax, states, rng: np.random.Generator) -> list[Tensor]:
    """Play a rollout in `states`, in place, and return a row for each decision.

    The columns are the position's features, the searched actions' features and values, and the value's target.
    """
    sim, steps = agent.sim, []
    for _ in range(ROLLOUT):
        searched = agent.search(states, rng.integers(2**63, size=MATCHES), training=True)
        masks, explores = sim.legal(states), rng.random(MATCHES) < EXPLORATION
        actions = searched.best()
        actions[explores] = (masks[explores] * (1 + rng.random(masks[explores].shape))).argmax(axis=1)
        after = sim.step(states, actions)
        # What follows a random action says nothing of the position before it, so the trace is cut there.
        steps.append((searched, torch.as_tensor(LAMBDA * discounts(states, after) * ~explores).float()))
        after[after.done] = sim.new(rng.integers(2**63, size=after.done.sum()))
        states[:] = after

    # This is TD(λ), worked backwards. A target is the searched value, plus a share of the network's error in the next
    # position. The search has averaged over the cards or dice in between, so their luck is not in the target.
    decisions, errors = [], torch.zeros(MATCHES)
    for searched, traces in reversed(steps):
        targets = searched.values.amax(dim=1) + traces * errors
        errors = targets - agent.value(searched.state_features)[:, 0]
        decisions.append((searched.state_features, searched.action_features, searched.values, targets))
    return [torch.cat(column) for column in zip(*decisions, strict=True)]


def learn(agent: Expectimax, optimiser: torch.optim.Optimizer, rollouts: list[list[Tensor]]) -> None:
    """Update both networks in one pass over these results of `play`."""
    columns = [torch.cat(column) for column in zip(*rollouts, strict=True)]
    for rows in torch.randperm(len(columns[0])).split(MINIBATCH):
        state_features, action_features, values, targets = (column[rows] for column in columns)
        logits = agent.policy(action_features)[..., 0].masked_fill(values.isinf(), -1e9)
        policy_loss = functional.cross_entropy(logits, (values / TEMPERATURE).softmax(dim=1))
        optimiser.zero_grad()
        (functional.mse_loss(agent.value(state_features)[:, 0], targets) + policy_loss).backward()
        optimiser.step()


def train(game: str, steps: int, seed: int) -> Expectimax:
    """Return an agent that has learnt from `steps` decisions of self-play."""
    torch.manual_seed(seed)
    agent, rng, rounds = Expectimax(game), np.random.default_rng(seed), max(1, steps // (MATCHES * ROLLOUT))
    optimiser = torch.optim.Adam([*agent.value.parameters(), *agent.policy.parameters()], LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, rounds)
    states, rollouts = agent.sim.new(rng.integers(2**63, size=MATCHES)), []
    for number in track(range(rounds), "Training"):
        # Early targets are soon out of date, so at first only a few rollouts are kept.
        rollouts = [play(agent, states, rng), *rollouts][: min(2 + number // 8, MEMORY)]
        learn(agent, optimiser, [rollouts[age] for age in rng.integers(len(rollouts), size=REPLAYED)])
        schedule.step()
    return agent


def main(game: str = "hockey", steps: int | None = None, games: int | None = None, seed: int = 0) -> None:
    """Train for `steps` decisions, and then rate the agent in `games` games, or as many as `bordsport rate` plays."""
    torch.set_num_threads(1)  # the networks are too small to gain from more
    result = rate(game, train(game, steps or STEPS[game], seed), games=games, seed=10**9)
    low, high = result.ci95
    print(f"rated {result.rating:.0f} ({low:.0f} to {high:.0f}), {result.forfeits} forfeits")


if __name__ == "__main__":
    typer.run(main)
