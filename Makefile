PYTHON ?= python3
CORES ?= all
EXPERIMENT ?= demo

UV := .uv/bin/uv
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run setup lint test bench

run: setup
	$(BIN)/snakemake --cores $(CORES) --config experiment=$(EXPERIMENT)

setup: $(INSTALLED)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest --numprocesses auto

bench: setup
	$(UV) sync --frozen --inexact --all-extras --group bench
	$(BIN)/python tests/benchmarks/run.py

$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv

$(INSTALLED): pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --inexact --all-extras --python .uv/bin/python
	touch $@
