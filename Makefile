PYTHON ?= python3
PORT ?= 8050
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
APT := $(AS_ROOT) apt-get update -qq && $(AS_ROOT) apt-get install -y -qq --no-install-recommends
TOO_OLD := PCAscope needs Python 3.11 or newer, and $(PYTHON) is older. Name another: make run PYTHON=python3.12
NEW_ENOUGH := import sys; sys.version_info >= (3, 11) or sys.exit("$(TOO_OLD)")

.PHONY: run test lint programs

run: .venv/installed
	$(BIN)/pcascope serve --port $(PORT)

test: .venv/installed-dev programs
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder

lint: .venv/installed-dev
	@command -v npx >/dev/null || { $(APT) npm; }
	npx --yes @biomejs/biome@2.6.12 ci
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# An environment that an older Python made, or that was left half made, is replaced.
.venv/installed: pyproject.toml requirements.txt
	@$(BIN)/python -c '$(NEW_ENOUGH); import pip' 2>/dev/null \
		|| { $(PYTHON) -c '$(NEW_ENOUGH)' && $(PYTHON) -m venv --clear .venv; }
	$(INSTALL) -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(INSTALL) -r requirements-dev.txt
	touch $@

# The tests drive a real browser and a real Redis.
programs: .venv/installed-dev
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| { grep -qsx ID=debian /etc/os-release && $(APT) chromium; } \
		|| $(BIN)/playwright install --with-deps chromium
	@command -v redis-server || { command -v brew && brew install redis; } || { $(APT) redis-server; }
