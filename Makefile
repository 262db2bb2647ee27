# But for `types`, each recipe is a plain command that sh and Windows' cmd read alike.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
PIP := $(BIN)/pip.exe
else
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip
endif
WORKERS ?= 2
# Most installed modules are never imported, so compiling them all would only slow the set-up.
INSTALL := "$(PIP)" install --no-compile --constraint constraints.txt
# Those that are imported must keep their bytecode, or each process compiles torch anew, and Ray gives up on its own.
export PYTHONDONTWRITEBYTECODE :=
# With TORCH_INDEX, torch comes from there first. pip then keeps that build, as it meets the pin.
TORCH := $(if $(TORCH_INDEX),$(INSTALL) --no-deps --index-url "$(TORCH_INDEX)" torch)
PYTEST := "$(BIN)/pytest" --numprocesses $(WORKERS) --dist worksteal --durations 10
TOUCH := "$(BIN)/python" -c "import pathlib, sys; [pathlib.Path(name).touch() for name in sys.argv[1:]]"

.PHONY: install train test test-slow lint types docs

install: .venv/.product

train: .venv/.product
	"$(BIN)/bordsport" train hockey

# Every test is in one of these two targets, according to whether it has the marker `slow`.
test test-slow: export OMP_NUM_THREADS := 1
test test-slow: export OPENBLAS_NUM_THREADS := 1

test: .venv/.test
	$(PYTEST) -m "not slow"

test-slow: .venv/.dev
	$(PYTEST) -m slow

lint: .venv/.dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/lint-imports" --no-cache

docs: .venv/.docs
	"$(BIN)/python" -m docs.site.build

# mypy cannot follow the package mapping in pyproject.toml, so it reads the source through links.
types: .venv/.dev
	mkdir -p build/typing/bordsport
	for part in agents envs scripts; do ln -sfn ../../../$$part build/typing/bordsport/$$part; done
	$(BIN)/mypy

$(PIP):
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(PIP)
	$(TORCH)
	$(INSTALL) --editable .
	$(TOUCH) $@

.venv/.test: pyproject.toml constraints.txt | $(PIP)
	$(TORCH)
	$(INSTALL) --editable ".[test]"
	$(TOUCH) $@ .venv/.product

.venv/.docs: pyproject.toml constraints.txt | $(PIP)
	$(TORCH)
	$(INSTALL) --editable ".[docs]"
	$(TOUCH) $@ .venv/.product

.venv/.dev: pyproject.toml constraints.txt | $(PIP)
	$(TORCH)
	$(INSTALL) --editable ".[dev]"
	$(INSTALL) --no-deps tianshou
	$(TOUCH) $@ .venv/.docs .venv/.test .venv/.product
