# Installs torch's CPU build into .venv, unless some build is there already.
set -eu

# Without +cpu, pip may take the CUDA build, which is several GB and of no use in the sandbox.
requirement='torch==2.13.0+cpu'

.venv/bin/python -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("torch"))' && exit
echo "Installing $requirement into .venv"
if ! .venv/bin/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt "$requirement"; then
    echo "torch is not installed. Set PIP_EXTRA_INDEX_URL to the CPU index in PyTorch's installation guide." >&2
    exit 1
fi
