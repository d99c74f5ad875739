# Every target sets up what it needs. PYTHON=... picks the interpreter; ARGS=... goes to the command.
BIN := .venv/bin

.PHONY: serve test lint bench bench-width endurance constraints run-env dev-env programs
.NOTPARALLEL:

serve: run-env
	@exec $(BIN)/grader serve $(ARGS)

test: dev-env programs
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 $(ARGS)

lint: dev-env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: dev-env programs
	$(BIN)/python -m benchmarks.headline $(ARGS)

constraints:
	@sh scripts/constraints.sh

run-env:
	@sh scripts/venv.sh .

dev-env:
	@sh scripts/venv.sh '.[dev]'

programs:
	@sh scripts/test-programs.sh
