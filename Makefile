PYTHON ?= python3
BIN := .venv/bin

.PHONY: install train test lint types

install: .venv/.product

train: .venv/.product
	$(BIN)/bordsport train hockey

test: .venv/.dev
	$(BIN)/pytest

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
	$(BIN)/pip install -c constraints.txt -e .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -c constraints.txt -e ".[dev]"
	touch $@ .venv/.product
