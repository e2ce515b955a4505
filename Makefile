PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# An editable install goes through the links in .dev. A checkout without links is copied, again after each change.
LINKED := $(wildcard .dev/irlens/core/__init__.py)
INSTALL := $(BIN)/python -m pip install --quiet $(if $(LINKED),--editable)
COPIED := $(if $(LINKED),,$(shell find app core passes views resources -type f ! -name '*.pyc'))

.PHONY: run test lint bench screenshots

run: $(VENV)/.installed
	$(BIN)/irlens --example transformer --pictures-without-display build/pictures

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed-dev
	$(BIN)/python benchmarks/run.py $(ONLY)

screenshots: $(VENV)/.installed
	$(BIN)/python docs/screenshots.py $(RESNET)

# Without Debian's python3-venv, this fails after it has made bin/python. Only pip shows that it has worked.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "irlens needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml $(COPIED) | $(BIN)/pip
	$(INSTALL) .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml $(COPIED) | $(BIN)/pip
	$(INSTALL) '.[dev]'
	@touch $@ $(VENV)/.installed
