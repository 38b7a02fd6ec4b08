PYTHON ?= python3
VENV ?= .venv
FLOORS ?= .venv-floors
BIN = $(VENV)/bin
PYTEST = -m pytest --numprocesses 2 --dist loadfile

.PHONY: demo test lint floors starter

demo: $(VENV)/.base
	$(BIN)/swinecat predict src/swinecat/assets/example.jpg

test: $(VENV)/.dev
	OMP_NUM_THREADS=1 $(BIN)/python $(PYTEST)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests, on the oldest libraries that pyproject.toml allows.
floors:
	$(PYTHON) -m venv $(FLOORS)
	$(FLOORS)/bin/python -m pip install --quiet --editable ".[train,web,dev]" \
		$$(sed -n 's/^ *"\([a-z0-9-]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml)
	OMP_NUM_THREADS=1 $(FLOORS)/bin/python $(PYTEST)

starter: $(VENV)/.dev
	$(BIN)/python recipes/starter.py "$(DATA)"

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[train,web,dev]"
	touch $@ $(VENV)/.base
