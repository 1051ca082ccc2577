PYTHON ?= python3
CORES ?= all
EXPERIMENT ?= demo

UV := .uv/bin/uv
BIN := .venv/bin
INSTALLED := .venv/.installed

# Test workers fill the cores, and a BLAS thread that waits for one spins.
test test-slow test-plain: export OPENBLAS_NUM_THREADS = 1

.PHONY: run setup lint test test-slow test-install test-plain test-cluster bench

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
	$(BIN)/python -m compileall -q src  # once, and not in each of the processes that the tests start
	$(BIN)/pytest --numprocesses auto -m "not slow"

test-slow: setup
	$(BIN)/pytest --numprocesses auto -m slow

# Builds a wheel, and installs it and a git URL into clean environments.
test-install: setup
	$(BIN)/pytest --numprocesses auto tests/install

# The oracle's tests, with every kernel run as plain Python.
test-plain: setup
	NUMBA_DISABLE_JIT=1 $(BIN)/pytest --numprocesses auto tests/likelihood tests/fitting tests/simulation \
		-k "agrees_with_the_oracle or own_mixture or exposure_counts or two_newcomers or by_its_law"

# Starts a one-node Slurm. Needs root, and Debian's slurm-wlm and munge.
test-cluster: setup
	$(BIN)/pytest tests/cluster

# SECTIONS names some, such as growth; the longest run only when named.
bench: setup
	$(UV) sync --frozen --inexact --all-extras --group bench
	$(BIN)/python tests/benchmarks/run.py $(SECTIONS)

$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv

$(INSTALLED): pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --inexact --all-extras --python .uv/bin/python
	touch $@
