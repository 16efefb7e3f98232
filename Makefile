PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(CURDIR)/.tools/bin:$(CURDIR)/.tools/kubernetes/bin:$(PATH)
BIN := .venv/bin
INSTALLED := .venv/.installed
JUDGE_SUITES := base churn sources
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
OLD_PROMETHEUS := PATH="$(CURDIR)/.tools/bin-distribution:$$PATH"

# Runs a tool of the reference material, which is not part of this repository, or says that it was left out.
shared_tool = @if [ -d ../shared ]; then $(2) $(BIN)/python ../shared/tools/$(1); \
	else echo "$@: skipped $(firstword $(1)), because ../shared is absent"; fi

.PHONY: build test test-old-prometheus test-kubernetes test-exporters lint check judge readable docs bench demo servers old-servers

build: $(INSTALLED)
	$(BIN)/dashgen build

test: $(INSTALLED) servers
	$(BIN)/pytest -q -rfEs -n auto --dist loadfile

test-old-prometheus: $(INSTALLED) old-servers
	$(OLD_PROMETHEUS) $(BIN)/pytest -q -n auto tests/rules tests/promql
	$(call shared_tool,judge/judge out --suite $(JUDGE_SUITES),$(OLD_PROMETHEUS))

test-kubernetes: $(INSTALLED) servers
	scripts/get-kubernetes.sh
	$(BIN)/pytest -q -rfEs -m kubernetes

test-exporters: $(INSTALLED) servers
	scripts/get-servers.sh prometheus-node-exporter
	scripts/get-slurm.sh
	$(BIN)/pytest -q -rfEs -m exporters

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

check: $(INSTALLED)
	$(BIN)/dashgen build --check

judge: $(INSTALLED) servers
	$(call shared_tool,judge/judge out --suite $(JUDGE_SUITES))

readable: $(INSTALLED)
	$(call shared_tool,readable.py out $(ARGS))

docs: $(INSTALLED)
	$(BIN)/python -m scripts.doc_tables

bench: $(INSTALLED) servers
	$(BIN)/python -m benchmarks $(ARGS)

demo: $(INSTALLED)
	@scripts/get-servers.sh prometheus
	$(BIN)/dashgen demo $(ARGS)

servers:
	@scripts/get-servers.sh prometheus promtool prometheus-alertmanager amtool victoria-metrics vmalert

old-servers:
	@scripts/get-servers.sh --distribution prometheus promtool

# A .venv that is half made, or made by too old a Python, is replaced.
$(INSTALLED): pyproject.toml requirements-dev.txt
	@[ -x $(BIN)/pip ] && $(BIN)/python $(NEW_ENOUGH) 2>/dev/null || rm -rf .venv
	@[ -d .venv ] || $(PYTHON) $(NEW_ENOUGH) 2>/dev/null || { \
		echo "dashgen needs Python 3.11 or newer, and $(PYTHON) is $$($(PYTHON) -V 2>/dev/null || echo not usable)." \
			"Name another, as in: make PYTHON=python3.12" >&2; exit 1; }
	[ -d .venv ] || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation -e .
	touch $@
