# Each target sets up what it needs. The machine needs only Python 3.11 or later, git and make.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export DO_NOT_TRACK := 1
export PATH := $(BIN):$(PATH)

.PHONY: demo test lint

demo: .venv/installed profiles.yml
	@$(BIN)/tieout run

test: lint
	$(BIN)/pytest -q -n auto --maxprocesses 4

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint models snapshots
	$(BIN)/check-jsonschema --builtin-schema vendor.github-workflows examples/workflows/*.yml

.PHONY: bench
bench: .venv/installed
	$(BIN)/python -m benchmarks --scale $(or $(SCALE),1) $(OPTIONS)

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

profiles.yml:
	cp profiles.yml.example $@
