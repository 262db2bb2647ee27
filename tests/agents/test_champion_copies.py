"""A champion reads its weights once, when it is made, and its copies play by those contents alone."""

import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from unittest.mock import Mock

import numpy as np
import pytest

from bordsport.agents import load_agent
from bordsport.agents.core.random_play import random_decisions
from bordsport.agents.football import CHAMPION
from bordsport.agents.football.champion import agents as football
from bordsport.agents.football.champion.search.workspace import workspace
from bordsport.agents.hockey import CHAMPION as HOCKEY_CHAMPION
from bordsport.agents.hockey.champion import agents as hockey
from bordsport.agents.hockey.champion import weights as hockey_weights
from bordsport.envs import make_game
from bordsport.envs.core.chance import as_seeds

SHIPPED = {"hockey": HOCKEY_CHAMPION, "football": CHAMPION}


def decisions(game):
    found = random_decisions(game, as_seeds(0, 2))
    found = found.take(np.linspace(0, len(found) - 1, 40).astype(int))
    return found.observe(), found.mask, found.keys()


def copies(agent):
    return [pickle.loads(pickle.dumps(agent)), deepcopy(agent)]


def arrays_in(thing):
    """Every array that an agent holds, apart from those of its game."""
    if isinstance(thing, np.ndarray):
        return [thing]
    if isinstance(thing, dict):
        thing = list(thing.values())
    elif type(thing).__module__.startswith("bordsport.agents"):
        thing = list(vars(thing).values())
    return [array for part in thing for array in arrays_in(part)] if isinstance(thing, list | tuple) else []


@pytest.mark.parametrize(
    ("name", "kind", "arguments"),
    [
        ("hockey", hockey.Champion, ()),
        ("hockey", hockey.Level, (5,)),
        ("football", football.SearchAgent, ()),
        ("football", football.Staller, ()),
        ("football", football.Level, (5,)),
    ],
)
def test_it_reads_once_and_its_copies_play_alike_in_memory_of_their_own(name, kind, arguments, monkeypatch):
    module, game = {"hockey": hockey_weights, "football": football}[name], make_game(name)
    monkeypatch.setattr(module, "read_arrays", reads := Mock(wraps=module.read_arrays))
    agent, shown = kind(game, 0, SHIPPED[name], *arguments), decisions(game)
    assert reads.call_count == 1
    unused = copies(agent)
    expected = agent.choose(*shown)
    others = unused + copies(agent)
    with ThreadPoolExecutor(len(others)) as threads:
        for chosen in threads.map(lambda other: other.choose(*shown), others):
            np.testing.assert_array_equal(chosen, expected)
    assert reads.call_count == 1
    for other in others:
        assert len(arrays_in(other)) == len(arrays_in(agent)) > len(agent.weights())
        assert not any(np.may_share_memory(own, theirs) for own in arrays_in(agent) for theirs in arrays_in(other))


@pytest.mark.parametrize("name", SHIPPED)
def test_a_run_folder_that_is_written_after_loading_changes_nothing(name, tmp_path):
    game, folder = make_game(name), shutil.copytree(SHIPPED[name], tmp_path / "run")
    agent, shown = load_agent(str(folder), game), decisions(game)
    with (folder / "agent.safetensors").open("r+b") as file:  # in place, which would reach a mapped file too
        file.write(bytes((folder / "agent.safetensors").stat().st_size))
    expected = load_agent(SHIPPED[name], game).preferences(*shown)
    for each in *copies(agent), agent:
        np.testing.assert_array_equal(each.preferences(*shown), expected)


def test_footballs_search_keeps_the_weights_that_it_was_given():
    game, weights = make_game("football"), football.read_weights(CHAMPION)
    agent, shown = football.SearchAgent(game, 0, weights), decisions(game)
    weights["heads.weight"][:] = 0
    np.testing.assert_array_equal(agent.preferences(*shown), load_agent(CHAMPION, game).preferences(*shown))


def test_each_thread_searches_in_scratch_memory_of_its_own():
    with ThreadPoolExecutor(1) as thread:
        theirs = thread.submit(workspace).result()
    assert not any(map(np.may_share_memory, workspace()[:2], theirs))
