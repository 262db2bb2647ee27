"""Every notebook runs at a small size, and is stored as it ran at full size."""

import re
from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
MACHINE_PATH = re.compile(r"(?<![\w.])/(home|Users|root|tmp|var|usr|opt|work)/|[A-Z]:\\")

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def pictures(notebook):
    """How many each cell shows."""
    return [sum("image/png" in output.get("data", {}) for output in cell.outputs) for cell in code_cells(notebook)]


def complaints(notebook):
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    return [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]


def test_all_three_are_there():
    assert len(NOTEBOOKS) >= 3


@each_notebook
def test_a_notebook_is_stored_after_one_clean_run_with_its_pictures(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert sum(pictures(notebook)) >= 3
    assert complaints(notebook) == []
    assert path.stat().st_size < 1_000_000
    assert not MACHINE_PATH.search(re.sub(r'"image/png": ".*"', "", path.read_text(encoding="utf-8")))


@pytest.mark.slow
@each_notebook
def test_a_notebook_runs_and_draws_all_that_is_stored(path, tmp_path, monkeypatch):
    from nbclient import NotebookClient

    monkeypatch.setenv("BORDSPORT_QUICK", "1")
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(path, 4)
    stored = pictures(notebook)
    NotebookClient(notebook, timeout=None, startup_timeout=1800, resources={"metadata": {"path": tmp_path}}).execute()
    assert pictures(notebook) == stored
