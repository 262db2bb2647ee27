"""What the readers of squads, boards, positions and records have in common."""

import zipfile

import pytest

from bordsport.agents.analysis import advise_football
from bordsport.envs import InputError
from bordsport.envs.football.files import read_board, read_squad
from bordsport.envs.records import check_records, read_record

readers = pytest.mark.parametrize("read", [read_squad, read_board, advise_football, read_record, check_records])


@readers
@pytest.mark.parametrize("size", [10, 2_000_000])
def test_a_spreadsheet_is_named_as_such(read, size, tmp_path, monkeypatch):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path))
    with zipfile.ZipFile(tmp_path / "new.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "x" * size)
    (tmp_path / "old.xls").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(size))
    for name in "~/new.xlsx", "~/old.xls":
        with pytest.raises(InputError, match=f"{name}: the file is a spreadsheet"):
            read(name)


@pytest.mark.parametrize(
    ("read", "text", "reason"),
    [
        (read_board, "format = " + "1" * 5000, "thousands of digits"),
        (read_board, "format = 0x" + "f" * 5000, "hundreds of digits"),
        (advise_football, 'ball: "\\UFFFFFFFF"', "neither JSON nor YAML"),
        (advise_football, 'ball: "\\U00200000"', "neither JSON nor YAML"),
        (read_record, "1" * 5000, "no match record"),
    ],
    ids=["decimal", "hexadecimal", "huge escape", "escape", "record"],
)
def test_what_a_parser_chokes_on_is_bad_input(read, text, reason, tmp_path):
    (path := tmp_path / "mine").write_text(text)
    with pytest.raises(InputError, match=reason):
        read(path)
