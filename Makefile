PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo docs test

demo: .venv/installed
	$(BIN)/helmholtz solve "x'' = -x - 2*x*y" "y'' = -y - x^2 - y^2"

docs: .venv/installed-dev
	$(BIN)/sphinx-build -q -W --keep-going docs site

# The tests start hundreds of processes, so the package is compiled once. They run on two workers, which would
# otherwise fight over the cores with their BLAS threads.
test: docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m compileall -q helmholtz
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
