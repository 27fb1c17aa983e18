# Needs only Python 3.11+ and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmarks reference embeddings

demo: .venv/.core
	$(BIN)/seqsvm run viral
	$(BIN)/seqsvm predict runs/viral/models/svm.seqsvm corpora/viral/new.fasta
	$(BIN)/seqsvm run reuters-r52
	$(BIN)/seqsvm predict runs/reuters-r52/models/svm.seqsvm pipelines/data/headlines.txt --set data.format=lines

test: .venv/.test
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/.benchmarks
	$(BIN)/python -m benchmarks

reference: .venv/.core
	$(BIN)/python -m scripts.write_reference

embeddings: .venv/.embeddings

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "seqsvm needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
