# Each target sets up what it needs. The machine needs only Python 3.11 to 3.13, git and make.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
CLUSTER := $(BIN)/python tests/trino/cluster.py
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal
LINTS := lint-python lint-models lint-sql
export DO_NOT_TRACK := 1
# The tests start hundreds of processes.
unexport PYTHONDONTWRITEBYTECODE
export PATH := $(BIN):$(PATH)

.PHONY: demo test test-long test-postgres test-trino lint $(LINTS)

demo: .venv/installed profiles.yml
	@$(BIN)/tieout run

test: lint
	$(PYTEST) -m "not long"

test-long: .venv/installed
	$(PYTEST) -m long

# Also needs PostgreSQL's binaries. Each process of the run starts a server of its own.
test-postgres: .venv/installed
	@$(BIN)/python tests/postgres/server.py
	$(PYTEST) --dist loadfile tests/servers tests/postgres $(OPTIONS)

# Also needs Java 17, and micromamba or TRINO_HOME. See docs/servers.md.
test-trino: .venv/installed
	@export TIEOUT_TEST_CLUSTER="$$(mktemp -d)"; \
	trap '$(CLUSTER) stop "$$TIEOUT_TEST_CLUSTER"; rm -rf "$$TIEOUT_TEST_CLUSTER"' EXIT; \
	trap 'exit 130' HUP INT TERM; \
	$(CLUSTER) start "$$TIEOUT_TEST_CLUSTER" >/dev/null && $(BIN)/pytest -q --server trino tests/servers tests/trino $(OPTIONS)

lint: .venv/installed
	@$(MAKE) --no-print-directory --jobs 3 $(LINTS)

lint-python:
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/check-jsonschema --builtin-schema vendor.github-workflows examples/workflows/*.yml

lint-models:
	$(BIN)/sqlfluff lint models snapshots

lint-sql:
	$(BIN)/sqlfluff lint --templater jinja src

.PHONY: bench
bench: .venv/installed
	$(BIN)/python -m benchmarks --scale $(or $(SCALE),1) $(OPTIONS)

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev,postgres,trino]'
	@touch $@

profiles.yml:
	cp profiles.yml.example $@
