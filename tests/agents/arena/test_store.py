"""What the store says when the system refuses it. Damaged stores are in test_resuming.py."""

import errno
import sqlite3
from functools import partial

import pytest

from bordsport.agents import match
from bordsport.envs import InputError

resource = pytest.importorskip("resource")


@pytest.mark.slow
@pytest.mark.parametrize("room", [1024, 32_768], ids=["at the start", "midway"])
def test_a_write_error_is_no_damage_and_a_resume_finishes_the_match(room, tmp_path):
    options = {"games": 2000, "batch": 20, "periods": 1}
    whole = match("hockey", "heuristic", "random", **options)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(InputError) as refusal:
            match("hockey", "heuristic", "random", out=tmp_path, **options)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert refusal.match(r"progress\.sqlite: disk I/O error; check .* quota .* go on with --resume$")
    assert match("hockey", "heuristic", "random", out=tmp_path, resume=True, **options) == whole


def test_a_result_that_cannot_be_written_is_named_and_a_resume_writes_it(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full_disk)
        with pytest.raises(OSError, match=r"No space left on device: .*results\.json"):
            match("hockey", "heuristic", "random", games=2, out=tmp_path)
    match("hockey", "heuristic", "random", games=2, out=tmp_path, resume=True)
    assert (tmp_path / "results.json").exists()


def test_a_page_that_the_integrity_check_cannot_read_is_no_damage(tmp_path, monkeypatch):
    class FailingDisk(sqlite3.Connection):
        def execute(self, statement, *values):
            if statement == "PRAGMA integrity_check":  # This is how SQLite reports SQLITE_IOERR_READ there.
                statement = "SELECT 'Tree 3 page 4: unable to get the page. error code=266'"
            return super().execute(statement, *values)

    whole = match("hockey", "heuristic", "random", games=2, out=tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=FailingDisk))
        with pytest.raises(InputError, match=r"could not be read; check the disk.* go on with --resume$"):
            match("hockey", "heuristic", "random", games=2, out=tmp_path, resume=True)
    assert match("hockey", "heuristic", "random", games=2, out=tmp_path, resume=True) == whole
