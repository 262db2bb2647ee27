"""Boards from TOML files and squads from CSV files, or from the same content as plain data.

Every refusal is an InputError. If it is about a file, it begins with the file's name.
"""

import csv
import io
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike, fspath
from typing import Any

from ..core.checks import InputError, as_text, items, open_input, refuse_workbook, short, without_format
from .board import DEFAULT_BOARD, Board
from .shifted_rows import BLANKS, refuse_shift
from .squad import DEFAULT_SQUAD, KEEPER_RATINGS, RATINGS, Member, Squad

MAX_FILE_BYTES = 100_000
BOARD_FORMAT = SQUAD_FORMAT = 1
COLUMNS = ("name", "role", *RATINGS)
SEPARATORS = ",;\t"
NORWEGIAN = {
    "navn": "name",
    "rolle": "role",
    "skudd": "shot",
    "takling": "tackle",
    "heading": "header",
    "innlegg": "cross",
    "frispark": "free_kick",
    "straffe": "penalty",
    "redning": "save",
    "utspill": "distribution",
    "målvakt": "keeper",
    "utespiller": "outfield",
}
_FORMAT_ROW = re.compile(r"\W*format\W+([0-9]{1,9})\W*$", re.IGNORECASE | re.MULTILINE)


def as_board(given: Any) -> Board:
    """Return the board that the option `board` gives: None for the default, a Board, a file's path or its keys."""
    if given is None or isinstance(given, Board):
        return given or DEFAULT_BOARD
    if isinstance(given, str | PathLike):
        return read_board(given)
    return Board.from_data(without_format(_respelt(given), BOARD_FORMAT))


def as_squad(given: Any) -> Squad:
    """Return one side's squad: None for the default, a Squad, a file's path, or a list with a mapping for each row.

    The mappings may be as `csv.DictReader` or pandas makes them of a squad file, with text or floats for the ratings.
    """
    if given is None or isinstance(given, Squad):
        return given or DEFAULT_SQUAD
    if isinstance(given, str | PathLike):
        return read_squad(given)
    cards = []
    for number, row in enumerate(items("a squad", given), 1):
        with _blaming(f"squad row {number}"):
            card = _respelt(row)
            cards.append({key: _parsed(key, cell) for key, cell in card.items()} if isinstance(card, dict) else card)
    return Squad.from_data(cards)


def read_board(path: str | PathLike[str]) -> Board:
    """Read the board in a TOML file that has `format = 1` and the keys of `Board`."""
    with _blaming(fspath(path)):
        text = _text(path, "save it as UTF-8 text, in TOML")
        text = re.sub(r"\r\n?", "\n", text).replace("\N{NO-BREAK SPACE}", " ")  # as when it is pasted from a page
        try:
            written = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"not valid TOML: {error}") from None
        except ValueError:
            raise InputError("a number has thousands of digits; a board's have at most two") from None
        except RecursionError:
            raise InputError("lists are nested too deeply; a board has none inside another") from None
        if "format" not in map(_word, written):
            raise InputError(f"the key 'format' is missing; begin the file with format = {BOARD_FORMAT}")
        return as_board(written)


def read_squad(path: str | PathLike[str]) -> Squad:
    """Read the squad in a CSV file: perhaps a row `format,1`, a header, eleven starters in slot order, then the bench.

    Errors count rows as a spreadsheet does, with the title, the header and empty rows.
    """
    with _blaming(fspath(path)):
        text = _text(path, 'save it as "CSV UTF-8"')
        if (stated := _FORMAT_ROW.match(text)) and int(stated[1]) != SQUAD_FORMAT:
            raise InputError(f"this version of bordsport reads format {SQUAD_FORMAT}, not format {stated[1]}")
        rows = _table(text)
        number, header = rows.pop(0)
        with _blaming(f"row {number}"):
            _check_header(header := [_word(cell) for cell in header])
        members = []
        table, role = [cells for _, cells in rows], header.index("role")
        outfield = [cells for cells in table if len(cells) <= role or _word(cells[role]) != "keeper"]
        for number, cells in rows:
            with _blaming(f"row {number}"):
                members.append(_member(header, cells))
                refuse_shift(header, cells, table, outfield)
        try:
            return Squad(tuple(members))
        except InputError as error:  # it counts members, where the user needs the file's rows
            where = r"^squad row (\d+)|row (\d+)(?= too$)"
            message = re.sub(where, lambda found: f"row {rows[int(found[1] or found[2]) - 1][0]}", str(error))
            raise InputError(message) from None


@contextmanager
def _blaming(where: str) -> Iterator[None]:
    """Put `where` in front of the message of an InputError that is raised inside."""
    try:
        yield
    except (InputError, csv.Error) as error:
        raise InputError(f"{where}: {error}") from None


def _text(path: str | PathLike[str], advice: str) -> str:
    """Read a file of limited size as text. `advice` tells the user how to save it, if it is no text."""
    try:
        with open_input(path) as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}") from None
    if len(content) > MAX_FILE_BYTES:
        refuse_workbook(content, advice)
        raise InputError(f"the file is larger than the limit of {MAX_FILE_BYTES:,} bytes")
    return as_text(content, advice)


def _word(cell: str) -> str:
    """Spell a column, key or role as the code does: "Free kick" and "FRISPARK" are both "free_kick"."""
    word = re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", cell).lstrip("\ufeff").strip().casefold())
    return NORWEGIAN.get(word, word)


def _respelt(given: Any) -> Any:
    """Return a mapping as a dict whose keys are spelt as in the code. Any other value passes through."""
    if not isinstance(given, Mapping):
        return given
    respelt = {}
    for key, value in given.items():
        if (word := _word(key) if isinstance(key, str) else key) in respelt:
            raise InputError(f"the key {short(key)} is there twice")
        respelt[word] = value
    return respelt


def _parsed(column: str, cell: Any) -> Any:
    """Return the value of one cell of a squad that another program has read."""
    if column in RATINGS and isinstance(cell, str | float):
        return _rating(column, str(cell).strip())
    return _word(cell) if column == "role" and isinstance(cell, str) else cell


def _table(text: str) -> list[tuple[int, list[str]]]:
    """Return the rows that are not empty, from the header on, each with its number from 1.

    The separator and the header are those that give a row with the most names of columns.
    """
    best: list[tuple[int, list[str]]] = []
    most = 1
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text + "\n", newline=""), delimiter=separator, skipinitialspace=True)
        rows = [(number, cells) for number, cells in enumerate(reader, 1) if "".join(cells).strip()]
        for at, (number, cells) in enumerate(rows):
            _refuse_open_quote(number, cells, separator)
            if (named := len({_word(cell) for cell in cells}.intersection(COLUMNS))) > most:
                best, most = rows[at:], named
    if not best:
        raise InputError(
            f"no header row; one must name the columns {', '.join(COLUMNS)}, "
            "with commas, semicolons or tabs between them, in UTF-8 text"
        )
    return best


def _refuse_open_quote(number: int, cells: list[str], separator: str) -> None:
    """Refuse a cell that has swallowed whole rows. A quoted note may run over lines, but they look like no member's."""
    fewest = len(COLUMNS) - len(KEEPER_RATINGS) - 1  # separators in a member's row
    for cell in cells:
        if ("\n" in cell or "\r" in cell) and any(line.count(separator) >= fewest for line in cell.splitlines()):
            raise InputError(
                f"row {number}: the quotation mark before {short(cell.splitlines()[0])} is not closed in that row; "
                "close it or remove it"
            )


def _check_header(header: list[str]) -> None:
    for column in COLUMNS:
        if header.count(column) != 1:
            fault = "repeats" if column in header else "lacks"
            raise InputError(f"the header {fault} the column {column!r}; the columns are {', '.join(COLUMNS)}")


def _member(header: list[str], cells: list[str]) -> Member:
    """Make the member in one row of `cells`. `header` has each column's name as the code spells it."""
    for at, cell in enumerate(cells):
        if cell.strip() and not any(header[at:]):
            raise InputError(
                f"{short(cell)} is beyond the last column; remove the cell too many, "
                "or quote a name that holds the separator"
            )
    given = dict.fromkeys(COLUMNS, "") | dict(zip(header, cells, strict=False))
    ratings: dict[str, Any] = {rating: _rating(rating, given[rating].strip()) for rating in RATINGS}
    for rating, value in ratings.items():
        if value is None and rating not in KEEPER_RATINGS:
            raise InputError(
                f"{short(given['name'])} has no {rating} rating; fill it in, or add the cell that is missing"
            )
    return Member(given["name"], _word(given["role"]), **ratings)


def _rating(rating: str, cell: str) -> int | None:
    """Read the skill in one cell, or None if it is blank. A spreadsheet's "4,00" is 4."""
    if cell in BLANKS:
        return None
    if number := re.fullmatch(r"([+-]?[0-9]{1,9})([.,]00?)?", cell):  # three zeros could be a thousand
        return int(number[1])
    raise InputError(f"{rating} must be a whole number, not {short(cell)}")
