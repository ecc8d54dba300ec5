PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest --numprocesses 2 --dist loadgroup
# uv takes a sixth of pip's time, but only pip knows a mirror that is set in pip's own way.
INSTALL = $(BIN)/uv pip install --quiet --python $(BIN)/python --editable $(1) || \
	$(BIN)/pip install --quiet --editable $(1)
# uv leaves compiling to the first import, which every later process would else repeat.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all lint docs bench

demo: .venv/installed
	$(BIN)/lonscope select wdbc
	@echo "To type these commands, first run: . $(BIN)/activate"

test: .venv/installed-dev
	$(BIN)/python tools/get_browsers.py
	$(PYTEST) -m 'not slow' $(ARGS)

test-all: .venv/installed-dev
	$(BIN)/python tools/get_browsers.py
	$(PYTEST) $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs \
		--doctree-dir .venv/doctrees . site
	@echo "The manual is site/index.html"

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "lonscope needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml | $(BIN)/uv
	$(call INSTALL,.)
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/uv
	$(call INSTALL,'.[$*]')
	@touch $@
