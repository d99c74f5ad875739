# Rewrites constraints.txt with the newest versions that pyproject.toml allows.
set -eu

python=${PYTHON:-python3.11}
# A version that suits the oldest Python nearly always suits the newer ones, but not the other way round.
if ! "$python" -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11))'; then
    echo "Versions are chosen on Python 3.11. Say where it is: make constraints PYTHON=/path/to/python3.11" >&2
    exit 1
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$python" -m venv "$scratch/venv"
# 3.11.0, because some releases ask for a later patch than Debian 12 has. Wheels only, so nobody needs a compiler.
"$scratch/venv/bin/pip" install --quiet --no-compile --python-version 3.11.0 --only-binary :all: \
    --target "$scratch/packages" '.[dev]'
"$scratch/venv/bin/pip" list --format freeze --path "$scratch/packages" --exclude solve-grader >"$scratch/pins"
{
    echo "# Written by \`make constraints\`."
    # Their last releases for 3.11 have no wheels from 3.15 on, so there pip chooses.
    sed -E 's/^(contourpy|numpy|scipy)==.*/&; python_version < "3.15"/' "$scratch/pins"
} >constraints.txt
