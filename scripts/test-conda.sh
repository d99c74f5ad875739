# Usage: test-conda.sh [PYTEST ARGUMENT...]
# Tests the sandbox and a real server on conda-forge's Python and numpy, in an environment made for the run.
set -eu

version=${CONDA_PYTHON:-3.15} # conda-forge's newest
if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
    echo "This needs micromamba, mamba or conda. Install one of them, for example with Miniforge." >&2
    exit 1
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
echo "Installing conda-forge's Python $version and numpy"
"$conda" create --quiet --yes --prefix "$scratch/env" --override-channels --channel conda-forge \
    "python=$version" numpy pip
grep -v '^numpy=' constraints.txt >"$scratch/constraints.txt" # or pip would replace conda's
"$scratch/env/bin/python" -s -m pip install --quiet --no-compile --root-user-action ignore \
    --constraint "$scratch/constraints.txt" --editable '.[test]'
"$scratch/env/bin/python" -s -m pytest tests/engine/sandbox \
    tests/server/test_running.py::test_embedded_verdicts_outlive_a_restart_and_a_stop_drains "$@"
