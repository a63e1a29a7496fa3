PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/.ready

.PHONY: mcpb bench train demo test lint format docs screenshot pins

demo: $(READY)
	@$(BIN)/errata demo

test: $(READY)
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# Run after a change to a tool or a command.
docs: $(READY)
	$(BIN)/python docs/generate.py

# Run after a change to the dashboard or its sample history.
screenshot: $(READY)
	$(BIN)/python docs/screenshot.py

# ONLY=... runs some parts; REAL=... and TRANSCRIPTS=... add real data; MODEL=... measures any model;
# STATIC=... adds a model2vec one; ARGS=--help lists the rest.
bench: $(READY)
	@$(BIN)/python -m benchmarks --model "$(MODEL)" --static "$(STATIC)" $(if $(ONLY),--only $(ONLY)) \
		$(if $(REAL),--real "$(REAL)") $(if $(TRANSCRIPTS),--transcripts "$(TRANSCRIPTS)") $(ARGS)

# The one-click bundle for Claude Desktop, in dist/.
mcpb: $(READY)
	@$(BIN)/python mcpb/build.py

# Remakes the feedback detector's weights from its examples.
train: $(READY)
	$(BIN)/python -m benchmarks.train

# Run after a change to the dependencies; ARGS=--upgrade moves the pins forward.
pins:
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --all-extras --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt $(ARGS)

$(READY): pyproject.toml constraints.txt
	@echo "Installing Errata into .venv" >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv
	@$(BIN)/uv pip install --quiet --python .venv --constraint constraints.txt --editable ".[dev]"
	@touch $@
