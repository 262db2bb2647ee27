"""What is done with agents, under `squads="random"`: play, the arena, analysis and advice."""

import json

import pytest
import yaml

from bordsport.agents import Agent, load_agent, match, rate
from bordsport.agents.analysis import action_worths, advise_football, read_sample
from bordsport.envs import InputError, make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.football.variety import draw_squads
from bordsport.envs.records import check_records, read_records

RULES = {"squads": "random", "half_length": 4}
GAME = make_game("football", **RULES).fastest()


@pytest.mark.parametrize("name", ["heuristic", "long-ball", "fortress", "ppo", "ppo-v0", "level-3", "champion"])
def test_an_agent_plays_drawn_squads_as_it_plays_the_same_squads_from_a_file(name):
    played = []
    for game in GAME, make_game(GAME, squads=draw_squads(4)):
        agent, matches, actions = load_agent(name, game), Matches(game, as_seeds(4)), []
        while not matches.state.done[0]:
            matches.play(chosen := agent.choose(matches.observe(), matches.mask, matches.keys()))
            actions.append(int(chosen[0]))
        played.append(actions)
    assert played[0] == played[1]


def test_the_arenas_records_hold_each_pairs_squads_and_its_result_does_not_depend_on_the_batches(tmp_path):
    file, sides = tmp_path / "games.jsonl", ("football", "heuristic", "long-ball")
    whole = match(*sides, games=12, adjust_luck=True, records=file, **RULES)
    in_parts = match(*sides, games=12, adjust_luck=True, batch=4, **RULES)
    assert (whole.score, whole.adjusted_score) == pytest.approx((in_parts.score, in_parts.adjusted_score))
    drawn = [json.dumps(json.loads(line)["start"]["ratings"]) for line in file.read_text().splitlines()]
    assert drawn[::2] == drawn[1::2]
    assert len(set(drawn)) == 6
    assert check_records(file) == len(read_sample(file).matches) == 12
    advice = advise_football(file, agent="heuristic", move=1, rollouts=0)
    assert advice.position["ratings"] == json.loads(drawn[0])
    assert next(read_records(file)).game.options()["squads"] == "random"


def test_a_rating_takes_no_random_squads():
    with pytest.raises(InputError, match="default rules, board and squads alone"):
        rate(make_game("football", squads="random"), "heuristic")


@pytest.mark.parametrize("dump", [json.dumps, yaml.safe_dump])
def test_a_position_file_brings_its_ratings_without_a_rule(dump, tmp_path):
    position = GAME.position(GAME.new(as_seeds(2)), 0)
    (file := tmp_path / "position.txt").write_text(dump(position))
    assert advise_football(file, agent="heuristic", rollouts=0).position == position


def test_all_rollouts_from_a_position_without_ratings_have_the_same_squads():
    position, seen = GAME.position(GAME.new(as_seeds(2)), 0), set()
    del position["ratings"]

    class Watcher(Agent):
        def choose(self, observations, masks, keys):
            opening = GAME.layout.read(observations, "minute") == 1
            seen.update(GAME.layout.read(observations[opening], "ratings").sum(axis=(1, 2, 3)).tolist())
            return masks.argmax(axis=1)

    advise_football(position, agent=Watcher(GAME), rollouts=4, **RULES)
    action_worths(GAME, position, agent=Watcher(GAME), rollouts=4)
    assert len(seen) == 1


def test_a_match_that_was_cut_short_resumes_with_the_same_squads(tmp_path):
    def play(**options):
        return match(GAME, "heuristic", "random", games=12, batch=4, **options)

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play(out=tmp_path / "cut", records=tmp_path / "cut" / "games.jsonl", progress=interrupt)
    resumed = play(out=tmp_path / "cut", records=tmp_path / "cut" / "games.jsonl", resume=True)
    assert resumed == play(records=tmp_path / "whole.jsonl")
    assert (tmp_path / "cut" / "games.jsonl").read_bytes() == (tmp_path / "whole.jsonl").read_bytes()
