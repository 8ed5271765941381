# Each target installs what it needs into .venv, at the versions in requirements*.lock.
PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv

.PHONY: demo test test-quick lint bench docs lock install

demo: .venv/installed
	@$(BIN)/inboxrank demo

test: .venv/installed-dev
	$(BIN)/pytest -n 3 --dist loadfile

# The core, reading and understanding, which need no server.
test-quick: .venv/installed-dev
	$(BIN)/pytest -n 2 tests/core tests/mail tests/meaning tests/pep tests/sources

lint: .venv/installed-dev
	$(BIN)/ruff check . scripts/services
	$(BIN)/ruff format --check . scripts/services
	$(BIN)/pyright
	$(BIN)/lint-imports

# Some rows alone, or other mail: make bench ARGS="users latency --events PATH"
bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

# The pages and schemas that are generated from the code.
docs: .venv/installed
	$(BIN)/inboxrank schema events > docs/events.schema.json
	$(BIN)/inboxrank schema rankings > docs/rankings.schema.json
	$(BIN)/inboxrank schema verdicts > docs/verdicts.schema.json
	$(BIN)/inboxrank schema asyncapi > docs/asyncapi.json
	$(BIN)/python -m scripts.settings_page > docs/settings.md

# Versions already in a lock file are kept. To move them all: make lock UPGRADE=--upgrade
COMPILE = $(UV) pip compile -q pyproject.toml --universal --python-version 3.11 \
	--custom-compile-command "make lock" $(UPGRADE)
lock: | $(UV)
	$(COMPILE) --extra dev -o requirements-dev.lock
	$(COMPILE) --constraints requirements-dev.lock --no-annotate -o requirements.lock

install: .venv/installed

.venv/installed: requirements.lock pyproject.toml | $(UV)
	$(UV) pip install -q --compile-bytecode -p .venv -r $< -e .
	@touch $@

.venv/installed-dev: requirements-dev.lock pyproject.toml | $(UV)
	$(UV) pip install -q --compile-bytecode -p .venv -r $< -e .
	@touch $@ .venv/installed

$(UV):
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"inboxrank needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q --disable-pip-version-check uv
