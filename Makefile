PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALLED := .venv/installed
EXTENSION := editor-plugin/vscode
EDITOR_TOOLS := .editor-tools

.PHONY: demo test lint vsix test-editor

# The examples hold faults on purpose, so findings are not a failure here.
demo: $(INSTALLED)
	$(BIN)/cuda-lint --fail-on never examples
	if command -v g++ > /dev/null || command -v clang++ > /dev/null; then $(BIN)/cuda-lint run examples/programs/primes.cu; fi

# A file's tests stay in one process, since they share servers and built programs.
test: lint
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 8 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

vsix: $(EXTENSION)/node_modules/.package-lock.json
	cd $(EXTENSION) && npm run --silent package

test-editor: $(INSTALLED) vsix
	tests/editor/install-tools "$(abspath $(EDITOR_TOOLS))"
	EDITOR_TOOLS="$(EDITOR_TOOLS)" $(BIN)/pytest -q tests/editor

$(EXTENSION)/node_modules/.package-lock.json: $(EXTENSION)/package-lock.json
	cd $(EXTENSION) && npm ci --ignore-scripts --no-audit --no-fund

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	$(BIN)/python -m compileall -q cuda_lint ir grammar analyzer simulator editor-plugin/cuda_lint_server
	touch $@
