PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench screenshot clean

run: .venv/app
	$(BIN)/python -m adaptcore $(ARGS)

test: .venv/dev
	$(BIN)/pytest $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/bench
	$(BIN)/python -m benchmarks $(ARGS)

screenshot: .venv/dev
	$(BIN)/python -m benchmarks.screenshot

clean:
	find adaptcore -name __pycache__ -prune -exec rm -r {} +

# A Python's identity. It is empty if that Python is gone, too old, or cannot find the packages that were installed for it.
identity = $(shell $(1) -c 'import os, sys$(2); assert sys.version_info >= (3, 11); print(sys.version_info[:2], os.path.realpath(sys.base_prefix))' 2>/dev/null)
comma := ,
WANTED := $(call identity,$(PYTHON))
PRESENT := $(call identity,$(BIN)/python,$(comma) pip)

# A .venv that is broken, or of another Python, is made again. One that works stays if PYTHON could not replace it.
ifneq ($(PRESENT),$(or $(WANTED),$(PRESENT),none))
.PHONY: .venv/pyvenv.cfg
endif

.venv/pyvenv.cfg:
	$(if $(WANTED),,$(error $(PYTHON) is not Python 3.11 or later. Name one that is: make PYTHON=python3.12))
	$(if $(wildcard .venv),@echo ".venv was made by another Python; making it again with $(PYTHON).")
	$(PYTHON) -m venv --clear .venv

.venv/app: pyproject.toml requirements.txt .venv/pyvenv.cfg
	$(BIN)/python -m pip install -e .
	$(BIN)/python -m adaptcore.ui.warmup
	touch $@

.venv/dev .venv/bench: pyproject.toml requirements.txt .venv/pyvenv.cfg
	$(BIN)/python -m pip install -e ".[$(@F)]"
	touch $@
