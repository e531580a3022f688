PYTHON ?= python3
BIN := .venv/bin
REFERENCE := results/reference

.PHONY: example test lint docs figures reproduce bench

example: .venv/with-core
	$(BIN)/hbfs run --algo hbcssdbo --dataset zoo

test: .venv/with-test
	$(BIN)/pytest

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Every page is read afresh, since a link breaks when its target changes.
docs: .venv/with-docs
	rm -rf build/docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs . build/docs

figures: .venv/with-core
	$(BIN)/python -m docs.figures

reproduce: .venv/with-core
	$(BIN)/hbfs verify $(REFERENCE)/liu2024
	$(BIN)/hbfs verify $(REFERENCE)/khafaga2023
	$(BIN)/hbfs verify $(REFERENCE)/audit --sample 500
	@# The committed reports must be those of the committed runs.
	@set -e; scratch=$$(mktemp -d); trap 'rm -r "$$scratch"' EXIT; for study in $(REFERENCE)/*; do \
		$(BIN)/hbfs report $$study --format md --out "$$scratch" >/dev/null; \
		diff $$study/report/report.md "$$scratch/report.md"; done

bench: .venv/with-bench
	$(BIN)/python -m benchmarks $(PARTS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# A stamp for each of pyproject.toml's extras, so that only the first use needs the network.
.venv/with-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.$(if $(filter core,$*),,[$*])'
	@touch $@
