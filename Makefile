# Each target sets up what it needs in .venv, from Python 3.11+ and make alone.
VENV ?= .venv
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := $(VENV)/Scripts
else
PYTHON ?= python3
BIN := $(VENV)/bin
endif
# Tests spend some time waiting for engines and time-outs, so three keep two cores busy.
PYTEST := $(BIN)/python -m pytest -n 3 --dist worksteal

.PHONY: demo test test-short lint
.PRECIOUS: $(VENV)/has-%

demo: $(VENV)/has-atari
	$(BIN)/breakplay hunt examples/ice_hockey.toml

# Tests start thousands of processes, and each would compile the source if Python may not cache it.
test: $(VENV)/has-test
	$(BIN)/python -m compileall -q src
	$(PYTEST)

# What differs most between versions of Python: processes, stacks and syntax trees.
test-short: $(VENV)/has-test-short
	$(BIN)/python -m compileall -q src
	$(PYTEST) tests/workers/test_pool.py tests/workers/test_platforms.py tests/spec/test_expressions.py tests/core/test_privacy.py

lint: $(VENV)/has-test $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-%: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[$*]"
	@echo $* > $@
