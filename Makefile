PYTHON ?= python3
BIN := .venv/bin
# Checked before a .venv is made, so that a retry with PYTHON= finds none in its way.
NEW_ENOUGH = @$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
	"wordodds needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.12")'

.PHONY: submission test lint notebooks refresh data kaggle benchmark

submission: .venv/.base  ## write submission/submission.csv; ARGS="--method textbook" passes options
	$(BIN)/python submission/make_submission.py $(ARGS)

test: .venv/.test  ## run the tests and re-execute every notebook
	$(BIN)/python -m pytest -n auto $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# From the project's folder, so that the lessons' links to docs/ and src/ open.
notebooks: .venv/.base  ## open the course in JupyterLab
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter lab --LabApp.default_url=/lab/tree/notebooks/00_the_whole_idea.ipynb $(ARGS)

refresh: .venv-pinned/.ready  ## store new outputs in the notebooks, from the pinned environment
	.venv-pinned/bin/python scripts/refresh_notebooks.py $(ARGS)

data: .venv/.download  ## fill data/ from Kaggle
	$(BIN)/wordodds download $(ARGS)

kaggle: .venv/.base  ## build the notebooks to upload; ARGS="--user NAME" fills in your name
	$(BIN)/wordodds kaggle build $(ARGS)

benchmark: .venv/.peers .venv/.lm  ## run us and the peers side by side: see docs/benchmarks.md
	$(BIN)/python -m benchmarks $(ARGS)

.venv/.base: pyproject.toml requirements.txt
	$(NEW_ENOUGH)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# One stamp for each optional extra in pyproject.toml.
.venv/.%: .venv/.base
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@

# The versions of Kaggle's image, and wordodds itself not installed, as on Kaggle.
.venv-pinned/.ready: requirements.txt .ci/pinned.txt
	$(NEW_ENOUGH)
	$(PYTHON) -m venv .venv-pinned
	.venv-pinned/bin/python -m pip install --quiet -r requirements.txt -r .ci/pinned.txt \
		pytest pytest-xdist hypothesis kagglehub
	touch $@
