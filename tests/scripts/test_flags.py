import pytest

from bordsport.envs import InputError, make_game
from bordsport.envs.football.squad import DEFAULT_SQUAD
from bordsport.scripts.flags import key_values, parse_rules, parse_value

NAMES = ["007", "true", "None", *"defghijk"]
ELEVEN = ",".join(NAMES)


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        *((f"squads=a.csv, {word}", ["a.csv", None]) for word in ("None", "none", "null", "default")),
        ("squads=None,1.csv", [None, "1.csv"]),
        ('squads=["a,b.csv",null]', ["a,b.csv", None]),
        ('squads="a.csv","b.csv"', ["a.csv", "b.csv"]),
        ("squads=true,007", ["true", "007"]),
        ("squads=1998", "1998"),
        ("board=None", None),
        ("board=mine, old.toml", "mine, old.toml"),
        (f"lineups={ELEVEN}", NAMES),
        (f"lineups={ELEVEN},None", [NAMES, None]),
        (f"lineups=None,{ELEVEN}", [None, NAMES]),
        (f"lineups={ELEVEN},{ELEVEN}", [NAMES, NAMES]),
        ("Row-Tackles = True", True),
        ("periods=2", 2),
    ],
)
def test_a_rule_has_the_value_that_was_meant(rule, value):
    assert list(parse_rules([rule]).values()) == [value]


def test_a_file_that_exists_is_taken_whatever_it_is_called(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "default", "a,b.csv", "[old].csv":
        (tmp_path / name).touch()
        assert parse_rules([f"squads={name}"]) == {"squads": name}


def test_a_lineup_for_one_side_reaches_the_game():
    names = [member.name for member in DEFAULT_SQUAD.members[:10]] + ["Reserve striker"]
    game = make_game("football", **parse_rules([f"lineups=None,{','.join(names)}"]))
    assert game.options()["lineups"] == [None, names]


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        (["squads=a.csv,"], "has an empty part"),
        (["squads="], "takes KEY=VALUE"),
        (["squads=[a.csv,None]"], "not valid JSON"),
        (['board="a\\u0000"'], "cannot be the name of a file"),
        (["squads=a.csv", "Squads=b.csv"], "gives squads twice"),
        (["half_length=NaN"], "not 'NaN'"),
        (["half_length=-Infinity"], "not '-Infinity'"),
        (["half_length=" + "9" * 5000], "may have 30 digits"),
        (["half_length=" + "[" * 100_000], "nested too deeply"),
    ],
)
def test_a_faulty_rule_is_refused_with_the_reason(rules, reason):
    with pytest.raises(InputError, match=reason):
        make_game("football", **parse_rules(rules))


def test_a_sweeps_values():
    assert parse_value("None, ppo,1e-3") == [None, "ppo", 0.001]
    assert list(key_values("--vary", ["width=4", "width=8"])) == [("width", "4"), ("width", "8")]
    with pytest.raises(InputError, match="--set gives width twice"):
        list(key_values("--set", ["width=4", "width=8"]))
