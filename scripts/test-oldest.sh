# Usage: test-oldest.sh [PYTEST ARGUMENT...]
# Tests on the oldest Python, with each dependency at the lower bound that pyproject.toml gives it.
set -eu

python=${PYTHON:-python3.11}
if ! "$python" -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11))'; then
    echo "The oldest Python is 3.11. Say where it is: make test-oldest PYTHON=/path/to/python3.11" >&2
    exit 1
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$python" - >"$scratch/bounds.txt" <<'END'
import re, tomllib

with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["science"]:
    print(re.sub(r"\[.*\]", "", requirement).replace(">=", "=="))
END
echo "Installing the oldest versions"
"$python" -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet --no-compile --only-binary :all: \
    --constraint "$scratch/bounds.txt" --editable '.[science,test]'
[ $# -gt 0 ] || set -- --numprocesses auto --maxprocesses 8 tests/api/test_operations.py tests/cli tests/engine \
    tests/server/test_running.py tests/services tests/store tests/upgrades tests/web
"$scratch/venv/bin/pytest" "$@"
