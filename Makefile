PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo docs test

demo: .venv/installed
	$(BIN)/helmholtz solve "x'' = -x - 2*x*y" "y'' = -y - x^2 - y^2"

docs: .venv/installed-dev
	$(BIN)/sphinx-build -q -W --keep-going docs site

test: docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q -n 2

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
