# Rewrites constraints.txt with the newest versions that pyproject.toml allows.
set -eu

python=${PYTHON:-python3.11}
# A version that suits the oldest Python suits the newer ones, but not the other way round.
if ! "$python" -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11))'; then
    echo "Versions are chosen on Python 3.11. Say where it is: make constraints PYTHON=/path/to/python3.11" >&2
    exit 1
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$python" -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet --no-compile '.[dev]'
"$scratch/venv/bin/pip" list --format freeze --exclude solve-grader --exclude pip --exclude setuptools >"$scratch/pins"
{
    echo "# Written by \`make constraints\`."
    cat "$scratch/pins"
} >constraints.txt
