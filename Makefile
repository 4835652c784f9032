PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo docs lint quick suite test

demo: .venv/installed
	$(BIN)/helmholtz solve "x'' = -x - 2*x*y" "y'' = -y - x^2 - y^2"

docs: .venv/installed-dev
	$(BIN)/sphinx-build -q -W --keep-going docs site

# The tests build the site too. mypy uses one core, so it runs beside them.
test: .venv/installed-dev
	$(MAKE) -j 2 lint suite

quick: .venv/installed-dev
	$(MAKE) -j 2 lint suite SELECTION=--quick

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Two workers, which would otherwise fight over the cores with their BLAS threads. Each takes one half of the tests,
# so that the fixtures of a file are seldom built twice, and then helps the other.
suite: .venv/installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist worksteal $(SELECTION)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
