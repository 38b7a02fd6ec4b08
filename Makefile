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

# Trains the starter from DATA, the folder of corpus.csv. Run it again to resume.
# Half of JSIEC's blurred photographs teach the gate, and the rest test it.
starter: $(VENV)/.dev
	mkdir -p runs/blurred
	LC_ALL=C ls -d "$(DATA)"/jsiec/29.*/* | sed -n 'p;n' | while read -r f; do cp "$$f" runs/blurred; done
	$(BIN)/swinecat train "$(DATA)/corpus.csv" --out runs/starter --resume --epochs 16 \
		--findings "$$(head -1 "$(DATA)/corpus.csv" | cut -d, -f7-20)" --grade dr_grade \
		--ungradable runs/blurred --sensitivity 0.9
	cp runs/starter/model.json runs/starter/model.onnx src/swinecat/assets/starter/

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[train,web,dev]"
	touch $@ $(VENV)/.base
