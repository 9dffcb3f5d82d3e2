# Sourced by the scripts beside this folder, once they have set $root to the checkout.

venv="$root/.venv"
tasks="$root/scripts/lib/tasks.py"

fail() {
    printf '%s\n' "${0##*/}: $*" >&2
    exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

# One that can make a virtual environment if there is one. Otherwise tasks.py says what is missing.
find_python() {
    for module in ensurepip sys; do
        for name in "$venv/bin/python" python3 python python3.14 python3.13 python3.12 python3.11; do
            if "$name" -c "import sys, $module; sys.exit(sys.version_info < (3, 11))" 2>/dev/null; then
                python=$name
                return
            fi
        done
    done
    fail "Python 3.11 or later is needed, and none is on PATH."
}
find_python

# prepare [EXTRA]: bring .venv up to date with setup.cfg, and put it first on PATH.
prepare() {
    "$python" "$tasks" prepare "$@"
    PATH="$venv/bin:$PATH"
}

install_packages() { "$python" "$tasks" install "$@"; }
