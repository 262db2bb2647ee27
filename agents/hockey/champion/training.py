"""Makes the champion's network by value iteration on tables from self-play.

A table's target is an average over every card that may come next, and not the result of one match, so it holds
next to no luck. Both sides play their best in it, so the network learns no particular opponent's habits.

    python -m bordsport.agents.hockey.champion.training agents/hockey/champion
"""

import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
import typer

from ....envs.core.arrays import Floats, Ints
from ....envs.core.chance import Stream, series
from ....envs.core.matches import Matches
from ....envs.core.playout import play_out
from ....envs.hockey.game import Hockey
from ...storage.agent_files import WEIGHTS, write_agent
from ...storage.files import write_arrays
from .agents import ARCHITECTURE, Champion, as_arrays
from .table import RANKS, Table
from .value import FEATURES, LEADS, Layers, features, table_values, values_by_reply

_WIDTHS = (FEATURES, 128, 64, 64, len(LEADS))
_EXPLORATION = 0.1  # the share of random plays, which bring tables that good players avoid
_REFILLS = 12  # tried for each table after a shot
_MEMORY = 4  # rounds for which a target is used
_BATCH = 512
_RATE = 3e-3


def _tables_from_self_play(layers: Layers, matches: Matches, chance: np.random.Generator) -> Table:
    """For each decision, the table after a legal play: as often a random one as the one that was made."""
    champion, seen, tried = Champion(matches.game, layers=layers), [], []

    def exploring(live: Matches, *_: object) -> Ints:
        observations = live.observe()
        best = np.nanargmax(champion.estimate(observations, live.mask)[0], axis=1)
        other, luck = (chance.random(live.mask.shape) + live.mask).argmax(axis=1), chance.random(len(live))
        seen.append(observations)
        tried.append(np.where(luck < 0.6, other, best))
        played: Ints = np.where(luck < _EXPLORATION, other, best)
        return played

    play_out(matches, exploring)
    actions = np.concatenate(tried)
    tables = Table.seen_in(np.concatenate(seen)).after(np.arange(len(actions)), actions)
    return tables.take(np.flatnonzero(tables.deck))


def _worth_by_refill(layers: Layers, table: Table, chance: np.random.Generator) -> Floats:
    """The average over several refills, chosen so that each gap gets cards from low to high."""
    totals = table.unseen.sum(axis=1).astype(np.intp)[:, None]
    picks = np.where(np.arange(totals.max()) < totals, chance.random((len(table), totals.max())), 2).argsort(axis=1)
    picks = np.pad(picks, ((0, 0), (0, 6)))[:, :6]
    shown = np.column_stack([np.ones(len(table), bool), table.theirs == 0])  # the old goalie, then the gaps
    picks = np.take_along_axis(picks, shown.cumsum(axis=1) - 1, axis=1)
    rows, below = np.arange(len(table)), table.unseen.cumsum(axis=1)[:, None]
    worth = np.zeros((len(table), len(LEADS)), np.float32)
    for refill in range(_REFILLS):
        ranks = (((picks + refill * totals // _REFILLS) % totals)[:, :, None] >= below).sum(axis=2)
        unseen = table.unseen.copy()
        for place in range(6):
            unseen[rows, ranks[:, place]] -= shown[:, place]
        theirs = np.where(shown[:, 1:], RANKS[ranks[:, 1:]], table.theirs)
        worth += table_values(layers, Table(theirs, table.own, unseen, table.deck, ~table.refilling))
    return worth / np.float32(_REFILLS)


def _targets(layers: Layers, tables: Table, chance: np.random.Generator) -> Floats:
    targets = np.empty((len(tables), len(LEADS)), np.float32)
    for rows in np.array_split(np.flatnonzero(~tables.refilling), 1 + len(tables) // 1024):
        targets[rows] = values_by_reply(layers, tables.take(rows))
    targets[tables.refilling] = _worth_by_refill(layers, tables.take(np.flatnonzero(tables.refilling)), chance)
    return targets.clip(0, 1)


def learn(rounds: int, matches_a_round: int, seed: int) -> Layers:
    chance = np.random.default_rng(seed)
    weights = [
        torch.tensor(chance.normal(0, size**-0.5, (size, out)), dtype=torch.float32) for size, out in pairwise(_WIDTHS)
    ]
    biases = [*(torch.zeros(size) for size in _WIDTHS[1:-1]), torch.tensor(1.5 * LEADS, dtype=torch.float32)]
    layers = [(weight.numpy(), bias.numpy()) for weight, bias in zip(weights, biases, strict=True)]  # shared memory
    optimiser = torch.optim.Adam([array.requires_grad_() for array in weights + biases], betas=(0.9, 0.99), fused=True)
    memory: list[tuple[torch.Tensor, torch.Tensor]] = []
    for number in range(rounds):
        optimiser.param_groups[0]["lr"] = _RATE * (1 - number / rounds) ** 1.5
        seeds = series(seed, number * matches_a_round + np.arange(matches_a_round), Stream.TRAINING)
        tables = _tables_from_self_play(layers, Matches(Hockey(), seeds), chance)
        targets = _targets(layers, tables, chance)
        if number % 20 == 0 or number == rounds - 1:
            miss = np.sqrt(np.mean((table_values(layers, tables) - targets) ** 2))
            print(f"round {number + 1} of {rounds}: the network misses its new targets by {miss:.5f}", flush=True)
        memory = [*memory[1 - _MEMORY :], (torch.tensor(features(tables)), torch.tensor(targets))]
        inputs, wanted = (torch.cat(parts).contiguous() for parts in zip(*memory, strict=True))
        for rows in torch.tensor(chance.permutation(len(inputs))).tensor_split(1 + len(inputs) // _BATCH):
            signal = torch.addmm(biases[0], inputs.index_select(0, rows), weights[0])
            for weight, bias in zip(weights[1:], biases[1:], strict=True):
                signal = torch.addmm(bias, signal.relu(), weight)
            optimiser.zero_grad()
            signal.backward((signal.detach().sigmoid() - wanted[rows]) / len(rows))  # type: ignore[no-untyped-call]
            optimiser.step()
    return layers


def train(stem: Path, rounds: int = 480, matches_a_round: int = 200, seed: int = 0) -> None:
    """Write an agent into the folder STEM, with the command in its notes."""
    stem.mkdir(parents=True, exist_ok=True)
    start = time.process_time()
    layers = learn(rounds, matches_a_round, seed)
    flags = f"--rounds {rounds} --matches-a-round {matches_a_round} --seed {seed}"
    about = {
        "env": Hockey.version,
        "command": f"python -m {__spec__.name} {stem.as_posix()} {flags}",
        "cpu_seconds": round(time.process_time() - start),
    }
    write_agent(stem, Hockey(), {"architecture": ARCHITECTURE, "width": 128, "critics": 1}, {}, 0)
    write_arrays(stem / WEIGHTS, as_arrays(layers), about)


if __name__ == "__main__":
    typer.run(train)
