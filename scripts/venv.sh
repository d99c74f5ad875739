# Usage: venv.sh REQUIREMENT
# Brings .venv up to date with the checkout, or does nothing if it already is.
set -eu

requirement=$1
record=.venv/installed

fail() {
    echo "$*" >&2
    exit 1
}

# Prints what the interpreter is a copy of, or fails if it is missing or too old.
identify() {
    "$1" -c 'import sys; sys.exit(1) if sys.version_info < (3, 11) else print(sys.base_prefix, *sys.version_info[:2])' 2>/dev/null
}

find_python() {
    for candidate in ${PYTHON:-python3 python3.13 python3.12 python3.11 python3.14 python}; do
        if identify "$candidate" >/dev/null; then
            echo "$candidate"
            return
        fi
    done
    fail "grader needs Python 3.11 or later. Install it, or say where it is: make serve PYTHON=/path/to/python"
}

# A moved .venv still starts its Python, but its commands point at the old place.
venv_is_usable() {
    current=$(identify .venv/bin/python) &&
        [ "$current" = "$(identify "${PYTHON:-.venv/bin/python}")" ] &&
        grep -qsF "$(pwd -P)/.venv/bin/python" .venv/bin/pip
}

# Debian and Ubuntu leave ensurepip out of python3. Their pip can be fetched and unpacked without root.
install_pip_from_apt() (
    venv_python=$(pwd -P)/.venv/bin/python
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" && mkdir -p lists/partial || exit
    set -- -qq -o Dir::State::Lists="$scratch/lists" -o Dir::Cache="$scratch" -o APT::Sandbox::User="$(id -un)"
    apt-get "$@" update && apt-get "$@" download python3-pip-whl && dpkg-deb --extract ./*.deb . || exit
    set -- usr/share/python-wheels/pip-*.whl
    "$venv_python" "$1/pip" install --quiet --no-index --ignore-installed "$1"
)

create_venv() {
    python=$(find_python)
    echo "Creating .venv with $("$python" --version)"
    # An activated .venv is first on PATH, and is about to be cleared.
    python=$("$python" -c 'import os, sys; print(os.path.realpath(sys.executable))')
    if "$python" -c 'import ensurepip' 2>/dev/null; then
        "$python" -m venv --clear .venv
        return
    fi
    "$python" -m venv --clear --without-pip .venv
    install_pip_from_apt || fail "$python has no ensurepip. Install it (apt package: python3-venv) and try again."
}

venv_is_usable || create_venv

# The record holds a line for each requirement that was installed to the end from these very files.
wanted="$requirement $(cat pyproject.toml constraints.txt | cksum)"
grep -qsxF "$wanted" "$record" && exit

.venv/bin/python -m pip --version >/dev/null 2>&1 || create_venv
echo "Installing packages into .venv"
kept=$(grep -sF " ${wanted#* }" "$record" || true)
# An interrupted pip can leave half a package that it then takes for a whole one.
repair=$(grep -qsx unfinished "$record" && echo --force-reinstall || true)
echo unfinished >"$record"
.venv/bin/python -m pip install --quiet --disable-pip-version-check $repair \
    --constraint constraints.txt --editable "$requirement"
printf '%s\n' "$kept" "$wanted" >"$record"
