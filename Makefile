PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-python test-js lint lint-python lint-js bench capture

run: .venv/app-installed
	$(BIN)/streamlit run app.py

test: test-js test-python

# Example: make test-python PYTEST_ARGS='-m "not slow and not browser"'
# Many tests start a process, which would compile every module again where PYTHONDONTWRITEBYTECODE is set.
test-python: .venv/dev-installed
	$(BIN)/python -m compileall -q logreg_core logreg_lab
	$(BIN)/pytest -n 2 --dist worksteal $(PYTEST_ARGS)

# Users do not need Node.js, so without it these tests are skipped. In CI its absence is an error.
test-js:
	@if command -v node >/dev/null || [ -n "$$CI" ]; then node --run test; \
	else echo "Skipping the JavaScript unit tests: Node.js 26 is not installed."; fi

lint: lint-js lint-python

lint-js: node_modules/.package-lock.json
	node --run lint

lint-python: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/dev-installed
	$(BIN)/python -m benchmarks $(PARTS)

capture: .venv/dev-installed
	$(BIN)/python -m docs.capture

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/app-installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev-installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/app-installed
