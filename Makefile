# Each target sets up what it needs in $(VENV).
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALLED := $(VENV)/.installed
DEVELOPMENT := $(VENV)/.development
HAS_DAFNY := $(BIN)/python -c "from dfyaudit.verifier import find_dafny; find_dafny()" 2>/dev/null
ON_FOLDER = "$(or $(FOLDER),$(error name a folder of Dafny programs: make $@ FOLDER=...))"

# The install is editable, so without bytecode every start would compile the whole package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-editors lint rules grammar wheel vsix bench figures dafny

# Three of the examples are meant to draw warnings, so status 1 is success here.
demo: dafny
	@$(BIN)/dfyaudit check examples $$($(HAS_DAFNY) || echo --no-verify) || test $$? = 1

test: $(DEVELOPMENT) dafny
	$(BIN)/python -m pytest -n auto

test-editors: $(DEVELOPMENT) dafny
	PATH="$(abspath $(BIN)):$$PATH" tests/editors/run

lint: $(DEVELOPMENT)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict server/dfyaudit
	$(BIN)/lint-imports

rules: $(INSTALLED)
	manual="$$($(BIN)/dfyaudit explain --all)" && printf '%s\n' "$$manual" > docs/rules.md

grammar: $(DEVELOPMENT)
	$(BIN)/python -c "from dfyaudit.syntax.tables import write_tables; write_tables()"

wheel: $(INSTALLED)
	$(BIN)/python -m pip wheel --no-deps --wheel-dir dist .

vsix:
	cd vscode-client && npm ci && npm run package

# LIBRARY, if given, is the `Std` folder of Dafny's standard library.
bench: $(DEVELOPMENT)
	$(BIN)/python tests/benchmarks/speed.py $(ON_FOLDER) $(if $(LIBRARY),"$(LIBRARY)")

figures: $(DEVELOPMENT)
	$(BIN)/python tests/benchmarks/figures.py $(ON_FOLDER)

# Use the Dafny that is there; else Debian's, if that needs no password; else say how to get one, and go on.
dafny: $(INSTALLED)
	@$(HAS_DAFNY) || { \
	  if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
	    echo "No Dafny was found: trying this system's package."; \
	    apt-get update -qq; \
	    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends dafny >/dev/null; \
	  fi; \
	  $(HAS_DAFNY) || { $(BIN)/dfyaudit doctor; echo "Going on without layer 1."; }; \
	}

$(INSTALLED): pyproject.toml
	test -d $(BIN) || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(DEVELOPMENT): $(INSTALLED)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	@touch $@
