PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test lint chaos peers

demo: $(VENV)/installed
	$(BIN)/python examples/word_count.py

# A file's tests share servers and clusters, so each file stays in one process.
test: $(VENV)/with-test
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/with-lint $(VENV)/with-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

chaos: $(VENV)/with-test
	$(BIN)/python -m tests.chaos

# PySpark and Dask, for the tests that compare with Spark and for the benchmarks.
peers: $(VENV)/with-peers

$(VENV)/installed: setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/with-%: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
