PYTHON ?= python3
WORKERS ?= 2
BIN := .venv/bin
# Most installed modules are never imported, so compiling them all would only slow the set-up.
INSTALL := $(BIN)/pip install --no-compile --constraint constraints.txt --editable

.PHONY: install train test lint types

install: .venv/.product

train: .venv/.product
	$(BIN)/bordsport train hockey

test: .venv/.dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal --durations 10

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy cannot follow the package mapping in pyproject.toml, so it reads the source through links.
types: .venv/.dev
	mkdir -p build/typing/bordsport
	for part in agents envs scripts; do ln -sfn ../../../$$part build/typing/bordsport/$$part; done
	$(BIN)/mypy

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[dev]"
	touch $@ .venv/.product
