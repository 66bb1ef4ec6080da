PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint

run: .venv/installed
	@$(BIN)/seedtui run thornbury

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Set-up talks on stderr, so that `make run | less` shows only the report.
$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("seedtui needs Python 3.11 or later: try make PYTHON=python3.11")'
	@$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	@echo "Installing seedtui into .venv" >&2
	@$(BIN)/pip install -q -e . >&2
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	@echo "Installing seedtui[$*] into .venv" >&2
	@$(BIN)/pip install -q -e '.[$*]' >&2
	@touch $@ .venv/installed
