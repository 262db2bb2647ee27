"""Board and squad files as people really save them. The clean files are the manual's examples."""

import csv
import io
import re
import tomllib
import unicodedata
from pathlib import Path

import pandas as pd
import pytest

from bordsport.envs import InputError, football_v0, make_game
from bordsport.envs.core.svg import printable
from bordsport.envs.football.board import Board
from bordsport.envs.football.files import MAX_FILE_BYTES, read_board, read_squad
from bordsport.envs.football.squad import DEFAULT_SQUAD

MANUAL = (Path(__file__).parents[3] / "docs" / "football-files.md").read_text(encoding="utf-8")
BOARD, SQUAD = (re.search(f"```{kind}\n(.*?)```", MANUAL, re.DOTALL)[1] for kind in ("toml", "csv"))
HEADER, *ROWS = SQUAD.splitlines()
NORWEGIAN_HEADER = "Navn;Rolle;Skudd;Takling;Heading;Innlegg;Frispark;Straffe;Redning;Utspill"


@pytest.fixture
def save(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "mine"
        path.write_bytes(text.encode(encoding))
        return path

    return save


def test_the_manuals_examples_are_the_defaults(save):
    assert read_board(save(BOARD)) == Board()
    assert read_squad(str(save(SQUAD))) == DEFAULT_SQUAD


SAME_SQUAD = {
    "semicolons": SQUAD.replace(",", ";"),
    "tabs": SQUAD.replace(",", "\t"),
    "spaces": SQUAD.replace(",", " , "),
    "BOM": "\ufeff" + SQUAD,
    "CRLF": SQUAD.replace("\n", "\r\n"),
    "CR": SQUAD.replace("\n", "\r"),
    "letter case": SQUAD.replace(HEADER, HEADER.upper().replace("_", " ")).replace("outfield", "Outfield"),
    "empty rows": "\n" + SQUAD.replace("\nReserve keeper", "\n,,,,,,,,,\n\nReserve keeper") + " \n",
    "title": "Our squad; name, shot and all\n" + SQUAD,
    "quotes": re.sub(r"[^,\n]+", lambda cell: f'"{cell[0]}"', SQUAD),
    "short rows": SQUAD.replace(",,\n", "\n"),
    "a stray comma": SQUAD.replace(ROWS[0], ROWS[0] + ",").replace(ROWS[1], ROWS[1] + ",,"),
    "padding": SQUAD.replace("\n", ",,,\n"),
    "a few notes": SQUAD.replace(HEADER, HEADER + ",notes").replace(ROWS[1], ROWS[1] + ",2 caps"),
    "a note of two lines": SQUAD.replace(HEADER, HEADER + ",notes").replace(ROWS[1], ROWS[1] + ',"quick,\nbut small"'),
    "NA, as R writes": SQUAD.replace(",,\n", ",NA,NA\n"),
    "dashes": SQUAD.replace(",,\n", ",-,-\n"),
    "decimals": re.sub(r"\d", r"\g<0>,00", SQUAD.replace(",", ";")),
    "column order": "\n".join(",".join(line.split(",")[::-1]) for line in [HEADER, *ROWS]),
    "other columns": "\n".join([f"shirt,{HEADER},", *(f"{shirt},{row}," for shirt, row in enumerate(ROWS))]),
}


@pytest.mark.parametrize("text", SAME_SQUAD.values(), ids=SAME_SQUAD)
def test_a_squad_saved_another_way_is_the_same_squad(save, text):
    assert read_squad(save(text)) == DEFAULT_SQUAD


def test_a_squad_from_a_norwegian_spreadsheet(save):
    rows = [row.replace(",", ";").replace("outfield", "Utespiller").replace(";keeper", ";MÅLVAKT") for row in ROWS]
    text = "\r\n".join(["Tromsø, 1998;;;;;;;;;", ";;;;;;;;;", NORWEGIAN_HEADER, *rows])
    squad = read_squad(save(text.replace("Poacher", "Sæther, Bjørn Åge"), "utf-8-sig"))
    expected = DEFAULT_SQUAD.to_data()
    expected[10]["name"] = "Sæther, Bjørn Åge"
    assert squad.to_data() == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (ROWS[0] + "\n", "", "row 4: the first starter must be a keeper"),
        (ROWS[1] + "\n", "", "row 14: 'Reserve keeper' is a keeper"),
        ("Poacher,outfield,7", "Poacher,outfield,syv", "row 14: shot must be a whole number, not 'syv'"),
        ("Poacher,outfield,7", "Poacher,outfield,7.5", "row 14: shot must be a whole number, not '7.5'"),
        ("Poacher,outfield,7", "Poacher,outfield,1.000", "row 14: shot must be a whole number"),
        ("Poacher,outfield,7", "Poacher,outfield,21", "row 14: shot must be a whole number from 0 to 20"),
        ("Poacher,outfield,7", "Poacher,outfield,", "row 14: 'Poacher' has no shot rating"),
        ("Poacher,outfield", "Poacher,striker", "row 14: role must be"),
        ("Poacher", "playmaker", "row 14: the name 'playmaker' is in row 11 too"),
        ("Poacher", "\x1b[31m", "row 14: name must have no control characters"),
        ("Keeper,keeper", "Olsen, Per,keeper", "row 4: '3' is beyond the last column"),
        (",4,3\n", ",,3\n", "row 4: a keeper needs a save rating"),
        (",cross", ",crosses", "row 3: the header lacks the column 'cross'"),
        (",cross", ",cross,innlegg", "row 3: the header repeats the column 'cross'"),
        (HEADER, "", "no header row"),
        (ROWS[-1], ROWS[-1] + "\nOne more,outfield,1,1,1,1,1,1", "up to 5 on the bench, but this has 17 rows"),
    ],
)
def test_a_faulty_squad_is_refused_with_its_row_as_a_spreadsheet_counts(save, old, new, message):
    with pytest.raises(InputError, match=f"mine: .*{re.escape(message)}"):
        read_squad(save("A title\n\n" + SQUAD.replace(old, new)))


def test_a_board_saved_another_way_is_the_same_board(save):
    text = "# Brettet vårt\n\n" + BOARD.replace("keeper_point", "Keeper-Point").replace('"d1"', '"D1"')
    assert read_board(save(text.replace("\n", "\r\n"), "utf-8-sig")) == Board()
    assert read_board(save(text.replace("\n", "\r").replace(" ", "\N{NO-BREAK SPACE}"))) == Board()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "", "the key 'format' is missing"),
        ("format = 1", "format = 2", "reads format = 1, not format = 2"),
        ("files = 7", "files = 8", "files must be odd"),
        ("files = 7", "files = 7\nFiles = 9", "the key 'Files' is there twice"),
        ("ranks = 11", "ranks = 1000001", "ranks must be a whole number from 7 to 25"),
        ("ranks = 11", "ranks = elleve", "line 3"),
        ("ranks = 11", "rows = 11", "unknown key 'rows'"),
        ('penalty_spot = "d2"', 'penalty_spot = "d3"', "box must include the penalty_spot"),
        ('"e5"', '"h5"', "start: 'h5' is not a point"),
        ('"e5"', '"g5"', "start: the last two points are the strikers'"),
        ("[]", '["a1-a2", "a1-b1", "a1-b2"]', "missing_lines: no way is left"),
        pytest.param("[]", "[" * 5000 + "]" * 5000, "nested too deeply", id="nesting"),
    ],
)
def test_a_faulty_board_is_refused_with_its_key(save, old, new, message):
    with pytest.raises(InputError, match=f"mine: .*{re.escape(message)}"):
        read_board(save(BOARD.replace(old, new)))


@pytest.mark.parametrize(("read", "text"), [(read_board, BOARD), (read_squad, SQUAD)], ids=["board", "squad"])
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(save, tmp_path, read, text):
    for encoding in "cp1252", "utf-16":
        with pytest.raises(InputError, match=r"not UTF-8 text; save it as"):
            read(save("# blå\n" + text, encoding))
    with pytest.raises(InputError, match="larger than the limit of 100,000 bytes"):
        read(save(text + "\n" * MAX_FILE_BYTES))
    for path in tmp_path / "missing", tmp_path:
        with pytest.raises(InputError, match="cannot read the file"):
            read(path)


@pytest.mark.parametrize("row", ["format,{}", "Format;{};;;", '"FORMAT"\t{}\r', "\nformat = {}"])
def test_a_squad_may_state_its_format(save, row):
    assert read_squad(save(f"{row.format(1)}\n{SQUAD}")) == DEFAULT_SQUAD
    with pytest.raises(InputError, match="reads format 1, not format 2"):
        read_squad(save(f"{row.format(2)}\n{SQUAD}"))
    assert read_squad(save(f"Format 4-4-2\n{SQUAD}")) == DEFAULT_SQUAD


WITH_SHIRTS = "\n".join([f"{HEADER},shirt", *(f"{row},{shirt}" for shirt, row in enumerate(ROWS, 1))])
WITH_NOTES = SQUAD.replace(HEADER, HEADER + ",notes").replace("\n", ",\n").replace("notes,", "notes")


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (SQUAD, "Poacher,outfield,7", "Poacher,outfield,7,0", "row 12: it has 11 cells and the header 10"),
        (SQUAD, "7,4,4,2,2,9,,", "7,0,0,4,4,2,2,9,,", "row 12: it has 12 cells and the header 10"),
        (SQUAD, "7,4,4,2,2,9,,", "7,0,4,4,2,2,9,", "row 12: an outfield player has a save rating"),
        (SQUAD, "7,4,4,2,2,9,,", "7,0,4,4,2,2,9", "row 12: an outfield player has a save rating"),
        (SQUAD, "7,4,4,2,2,9,,", "7,4,2,2,9,,", "row 12: 'Poacher' has no penalty rating"),
        (SQUAD.replace(",,", ",0,0"), "7,4,4,2,2,9", "7,4,2,2,9", "row 12: an outfield player has a save rating"),
        (WITH_NOTES, "Keeper,keeper,1", "Keeper,keeper,1,0", "row 2: it has 12 cells and the header 11"),
        (WITH_SHIRTS, "Keeper,keeper,1,4", "Keeper,keeper,1", "row 2: it has 10 cells and the header 11"),
    ],
    ids=range(8),
)
def test_a_row_with_shifted_ratings_is_refused(save, text, old, new, message):
    assert read_squad(save(text)).members[10].penalty == 9
    with pytest.raises(InputError, match=message):
        read_squad(save(text.replace(old, new)))


def test_outfield_players_may_have_a_keepers_ratings(save):
    assert read_squad(save(SQUAD.replace("2,9,,", "2,9,1,2"))).members[10].ratings[-3:] == [9, 1, 2]
    assert read_squad(save(SQUAD.replace(",,", ",1,"))).members[10].ratings[-3:] == [9, 1, 0]


def test_decomposed_letters_are_the_same_letters(save):
    text = SQUAD.replace(",keeper", ",Målvakt").replace("Poacher", "Håkon")
    squad = read_squad(save(unicodedata.normalize("NFD", text)))
    assert squad == read_squad(save(text))
    assert squad.index(unicodedata.normalize("NFD", "HÅKON"), "a lineup") == 10


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("edits", "row"),
    [
        ({ROWS[10]: ROWS[10] + ',"the wall'}, 12),
        ({ROWS[10]: ROWS[10] + ',"the wall', ROWS[13]: ROWS[13] + ',6 ft 2"'}, 12),
        ({ROWS[-1]: '"' + ROWS[-1]}, 17),
        ({"name,": '"Our squad\nname,'}, 1),
    ],
)
def test_an_unclosed_quote_that_would_swallow_rows_is_refused(save, separator, edits, row):
    text = SQUAD.replace(HEADER, HEADER + ",notes").strip()
    for old, new in edits.items():
        text = text.replace(old, new)
    with pytest.raises(InputError, match=f"row {row}: the quotation mark before .* is not closed"):
        read_squad(save(text.replace(",", separator)))


def test_a_file_that_the_user_has_read_gives_the_same_as_its_path(save):
    board, squad = (
        BOARD.replace('"all"', '"even"').replace("files", "Files"),
        SQUAD.replace("outfield,7", "Utespiller,9"),
    )
    assert make_game("football", board=tomllib.loads(board)).board == Board(diagonals="even")
    for rows in list(csv.DictReader(io.StringIO(squad))), pd.read_csv(io.StringIO(squad)).to_dict("records"):
        assert make_game("football", squads=rows).squads[0] == read_squad(save(squad)) != DEFAULT_SQUAD
    with pytest.raises(InputError, match="reads format = 1, not format = 2"):
        make_game("football", board=tomllib.loads(board) | {"format": 2})


def test_a_position_may_state_its_format():
    env = football_v0.env()
    env.reset(seed=0)
    position = env.position() | {"minute": 7}
    env.reset(options={"position": position | {"format": 1}})
    assert env.position() == position
    with pytest.raises(InputError, match="not format = 2"):
        env.reset(options={"position": position | {"format": 2}})


SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


@pytest.mark.parametrize(
    "name", ["Kari \U0001f3c3\u200d\u2640\ufe0f", f"Ian {SCOTLAND}", "\u0639\u200c\u0631", "\U0001fae8"]
)
def test_a_name_keeps_its_joiners_and_emoji(save, name):
    assert read_squad(save(SQUAD.replace("Poacher", name))).members[10].name == name == printable(name)
    with pytest.raises(InputError, match="no control characters"):
        read_squad(save(SQUAD.replace("Poacher", name + "\u202e")))
