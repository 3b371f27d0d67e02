PYTHON ?= python3
BIN := .venv/bin
# Python compiles what it imports, once. pip would compile everything, which takes far longer.
INSTALL := $(BIN)/pip install -q --no-compile -e
unexport PYTHONDONTWRITEBYTECODE
export PIP_DISABLE_PIP_VERSION_CHECK := 1

.PHONY: demo docs test test-slow lint

demo: .venv/.installed-demo
	$(BIN)/eet run configs/suite.toml

test: .venv/.installed-test
	$(BIN)/pytest -q -n auto -m "not slow"

# Slurm, browsers, repeated kills, the longer simulations, installs elsewhere, every shipped study,
# and the docs: the strict build, the tutorial, the how-tos and the notebook. Many only wait.
test-slow: .venv/.installed-dev
	$(BIN)/pytest -q -n 3 -m slow -rs

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# Writes docs/reference from the code, and builds site/index.html.
docs: .venv/.installed-dev
	$(BIN)/python docs/tools/reference.py
	$(BIN)/mkdocs build -q

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# Each set of packages holds those above it.
.venv/.installed-demo: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[ioh]"
	touch $@

.venv/.installed-test: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[test]"
	touch $@ .venv/.installed-demo

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[dev]"
	touch $@ .venv/.installed-test .venv/.installed-demo
