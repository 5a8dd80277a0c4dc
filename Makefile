# Every target sets up its own pinned .venv. In a conda environment, add BIN= to use that instead.
PYTHON ?= python3
BIN ?= .venv/bin/
READY := $(if $(BIN),.venv/ready)
PEERS := $(if $(BIN),.venv/peers)

.PHONY: reproduce reproduce-full refresh test lab setup peers

reproduce: $(READY)
	$(BIN)rififi reproduce

reproduce-full: $(PEERS)
	$(BIN)rififi reproduce --full

# Replaces the committed notebooks and figures with those of a default run.
refresh: $(READY)
	$(BIN)rififi reproduce --refresh

# One OpenMP thread each, because the test processes already fill the cores.
test: $(READY)
	$(BIN)ruff check .
	$(BIN)ruff format --check .
	$(BIN)mypy
	$(BIN)lint-imports
	OMP_NUM_THREADS=1 $(BIN)pytest -n auto --maxprocesses 4 --dist loadfile --nbval --nbval-current-env tests notebooks

lab: $(READY)
	$(BIN)jupyter lab notebooks/00_overview.ipynb

setup: $(READY)

peers: $(PEERS)

.venv/ready: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or later is needed: add PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	@echo "Installing the pinned packages. This happens once, and takes a few minutes."
	.venv/bin/python -m pip install --quiet --no-deps --requirement requirements.txt --editable .
	touch $@

.venv/peers: .venv/ready requirements-peers.txt
	@echo "Installing the benchmark peers. isotree is compiled from C++, which takes a few minutes."
	.venv/bin/python -m pip install --quiet --no-deps --requirement requirements-peers.txt
	touch $@
