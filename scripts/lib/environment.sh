# Sourced by the scripts beside this folder, once they have set $root to the checkout.
# Standard input and output belong to the caller's command, so set-up uses neither.

venv="$root/.venv"

note() { printf '%s\n' "$*" >&2; }

fail() {
    note "${0##*/}: $*"
    exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

is_new_enough() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

make_venv() {
    found=
    for python in python3 python python3.14 python3.13 python3.12 python3.11; do
        is_new_enough "$python" || continue
        found=$python
        "$python" -c 'import ensurepip' 2>/dev/null || continue
        note "Making a virtual environment in $venv"
        "$python" -m venv --clear "$venv" || fail "cannot make $venv."
        printf '%s\n' "$root" >"$venv/checkout"
        return
    done
    [ -z "$found" ] || fail "$found cannot make a virtual environment. Install python3-venv."
    fail "Python 3.11 or later is needed, and none is on PATH."
}

install_extra() {
    if has flock; then flock 9 || true; fi # Two first runs at once would undo each other.
    # A virtual environment breaks when the checkout moves or its Python is removed.
    if [ "$(cat "$venv/checkout" 2>/dev/null)" != "$root" ] || [ ! -x "$venv/bin/python" ]; then
        make_venv
    fi
    stamp="$venv/installed${1:+-$1}"
    wanted=$(cat "$root/setup.cfg")
    [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ] || return 0
    note "Installing mirror${1:+ and its $1 tools}. This happens once."
    (cd "$root" && "$venv/bin/pip" install --quiet --disable-pip-version-check -e ".${1:+[$1]}") ||
        fail "pip could not install the dependencies; see its message above."
    "$venv/bin/python" -m compileall -q "$root/mirror" || true # As a plain install would.
    printf '%s\n' "$wanted" >"$stamp"
}

# prepare [EXTRA]: bring .venv up to date with setup.cfg, and put it first on PATH.
prepare() {
    install_extra "${1-}" </dev/null >&2 9<"$root/setup.cfg"
    PATH="$venv/bin:$PATH"
}
