# Every target sets up what it needs. PYTHON=... picks the interpreter; ARGS=... goes to the command.
BIN := .venv/bin

.PHONY: serve test lint bench constraints run-env dev-env
.NOTPARALLEL:

serve: run-env
	@exec $(BIN)/grader serve $(ARGS)

test: dev-env
	@sh scripts/test-programs.sh
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 $(ARGS)

lint: dev-env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: run-env
	$(BIN)/python benchmarks/warm_grading.py $(ARGS)

constraints:
	@sh scripts/constraints.sh

run-env:
	@sh scripts/venv.sh .

dev-env:
	@sh scripts/venv.sh '.[dev]'
