PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(CURDIR)/.tools/bin:$(CURDIR)/.tools/kubernetes/bin:$(PATH)
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: build test test-kubernetes lint check judge docs bench demo servers

build: $(INSTALLED)
	$(BIN)/dashgen build

test: $(INSTALLED) servers
	$(BIN)/pytest -q -n auto --dist loadfile

test-kubernetes: $(INSTALLED) servers
	scripts/get-kubernetes.sh
	$(BIN)/pytest -q -m kubernetes

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check: $(INSTALLED)
	$(BIN)/dashgen build --check

# The judge is another project's, and lives beside the checkout.
judge: $(INSTALLED) servers
	@if [ -d ../shared ]; then $(BIN)/python ../shared/tools/judge/judge out; else echo "judge skipped: no ../shared"; fi

docs: $(INSTALLED)
	$(BIN)/python -m scripts.doc_tables

bench: $(INSTALLED) servers
	$(BIN)/python -m benchmarks $(ARGS)

demo: $(INSTALLED)
	@scripts/get-servers.sh prometheus
	$(BIN)/dashgen demo $(ARGS)

servers:
	@scripts/get-servers.sh prometheus promtool victoria-metrics prometheus-alertmanager

$(INSTALLED): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation -e .
	touch $@
