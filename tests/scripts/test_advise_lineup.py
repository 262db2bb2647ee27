import json
import shlex

import pandas as pd
import pytest
from typer.testing import CliRunner

from bordsport.envs import make_game
from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.scripts.cli import app
from bordsport.scripts.flags import parse_rules
from bordsport.scripts.football.advise_lineup import lineups_rule

PLAIN = [member.name for member in DEFAULT_SQUAD.members]
AWKWARD = ["None", "Berg, Ola", 'O\'Neil "Neo"', "[bold]7", "007", "$(date) `x`", "Åse 🧤", "a=b", "\\n", "{x}", "true"]


@pytest.mark.parametrize("names", [PLAIN, AWKWARD + PLAIN[11:]], ids=["plain", "awkward"])
@pytest.mark.parametrize("other", [False, True], ids=["as listed", "another lineup"])
def test_the_printed_rule_gives_the_advised_lineup(names, other, tmp_path):
    pd.DataFrame(DEFAULT_SQUAD.to_data()).assign(name=names).to_csv(squad := tmp_path / "squad.csv", index=False)
    rules, theirs = [f"squads={squad}", "half_length=3"], names[:1] + names[10:0:-1] if other else names[:11]
    given = [f"--rule={rule}" for rule in [*rules, f"lineups={json.dumps([None, theirs])}"]]
    command = ["advise", "lineup", "--agent", "heuristic", "--games", "40", *given]
    advice = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)
    lines = CliRunner().invoke(app, command).stdout.splitlines()

    flag, rule = shlex.split(lines[-1])
    game = make_game("football", **parse_rules([*rules, rule]))
    assert flag == "--rule"
    assert [[member.name for member in squad.members[:11]] for squad in game.squads] == [advice["lineup"], theirs]
    assert ("[[" in rule) == (names != PLAIN)

    assert lines[5].split() == ["1", ".", ".", ":", "0", ":", ".", "."]
    for slot, (name, point) in enumerate(zip(advice["lineup"], advice["points"], strict=True)):
        assert [*name.split(), str(slot), point] in [line.split() for line in lines]
    assert any("{:.3f} ({:.3f} to {:.3f})".format(advice["score"], *advice["ci95"]) in line for line in lines)


@pytest.mark.parametrize("name", [*AWKWARD, "default", '"Quoted"', ","])
@pytest.mark.parametrize("slot", [0, 5, 10])
def test_any_one_name_is_read_back_as_it_was_written(name, slot):
    lineup = [*PLAIN[:slot], name, *PLAIN[slot + 1 : 11]]
    for lineups in [lineup, None], [lineup, lineup]:
        assert parse_rules([lineups_rule(lineups)]) == {"lineups": lineups}
