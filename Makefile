PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: run test lint benchmark

run: $(VENV)/installed-base
	$(BIN)/raterlens serve $(ARGS)

test: $(VENV)/installed-dev
	$(BIN)/pytest $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

benchmark: $(VENV)/installed-benchmark
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/interfaces.py

# Each stamp stands for one extra of pyproject.toml, and is renewed when that file changes.
$(VENV)/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --editable '.$(filter-out [base],[$*])'
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("RaterLens needs Python 3.11 or later: name one with PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
