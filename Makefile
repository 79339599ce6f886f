PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench screenshot clean

run: .venv/app
	$(BIN)/adaptcore $(ARGS)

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

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -e .
	touch $@

.venv/dev .venv/bench: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -e ".[$(@F)]"
	touch $@
