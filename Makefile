PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# macOS comes with Python 3.9, and an environment keeps the Python that first made it.
TOO_OLD := nowthen needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.13

.PHONY: demo test lint bench train

demo: $(VENV)/core
	$(BIN)/nowthen demo

test: $(VENV)/dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The peers and PyTorch are large, so each has an environment of its own.
bench: .venv-bench/ready
	.venv-bench/bin/python -m benchmarks.speed $(ARGS)

train: .venv-train/ready
	.venv-train/bin/python -m training $(ARGS)

$(VENV)/core: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "$(TOO_OLD)")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python $(INSTALL) --editable .
	touch $@

$(VENV)/dev: $(VENV)/core requirements-dev.txt
	$(BIN)/python $(INSTALL) --editable '.[all]' --requirement requirements-dev.txt
	touch $@

.venv-bench/ready: benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet --editable . --requirement $<
	touch $@

.venv-train/ready: training/requirements.txt
	$(PYTHON) -m venv .venv-train
	.venv-train/bin/python $(INSTALL) --editable . --requirement $<
	touch $@
