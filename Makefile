PYTHON ?= python3
BIN := .venv/bin
# The tests start many interpreters, and each would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-suite test-leaderboard lint chromium tesseract test-wheel test-models test-lmms-eval test-verl

## Run pixel_oracle on the shipped cases, and print each track and the index.
run: .venv/base
	$(BIN)/spot_diff_bench run --adapter pixel_oracle --out results/oracle

## All that CI checks. The parts run side by side, so that no core waits for an install.
test:
	$(MAKE) -j4 test-wheel test-suite lint test-leaderboard

# The tests fill every core already, so further threads in each process would only spin.
test-suite: .venv/dev chromium
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

test-leaderboard: .venv/dev
	$(BIN)/spot_diff_bench leaderboard check

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# After Tesseract, since apt does one install at a time.
chromium: .venv/dev tesseract
	$(BIN)/python scripts/ensure_chromium.py

# The example adapter's tests skip without it.
tesseract:
	@if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && ! tesseract --list-langs 2>/dev/null | grep -q chi_sim; then \
		apt-get update -qq && apt-get install -y -qq tesseract-ocr tesseract-ocr-chi-sim >/dev/null; \
	fi

test-wheel: | $(BIN)/python
	$(BIN)/python scripts/check_wheel.py

## Download a small real model to ask and to train.
test-models: .venv/dev
	$(BIN)/python -m pip install --quiet --editable ".[trl]"
	$(BIN)/pytest -q -m models

## These two pin packages that the rest does not, so each has an environment of its own.
test-lmms-eval:
	$(PYTHON) -m venv .venv/lmms-eval
	.venv/lmms-eval/bin/python -m pip install --quiet --editable ".[lmms-eval]" pytest hypothesis
	.venv/lmms-eval/bin/pytest -q -m external tests/integrations/test_lmms_eval.py

test-verl:
	$(PYTHON) -m venv .venv/verl
	.venv/verl/bin/python -m pip install --quiet --editable ".[hf]" verl qwen-vl-utils torchvision pytest hypothesis
	.venv/verl/bin/pytest -q -m external tests/integrations/test_real_trainers.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml VERSION | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/dev: pyproject.toml VERSION | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[dev]"
	@touch $@ .venv/base
