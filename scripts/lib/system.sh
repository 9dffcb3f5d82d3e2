# Programs that pip cannot supply. Sourced after environment.sh.

# Never stops to ask for a password.
as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else has sudo && sudo -n "$@"; fi
}

install_packages() {
    note "Installing $* with the system's package manager."
    if has apt-get; then
        as_root apt-get update -qq || true
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends "$@" >/dev/null
    elif has dnf; then
        as_root dnf install -q -y "$@"
    elif has pacman; then
        as_root pacman -S --needed --noconfirm "$@"
    else
        return 1
    fi
}

has_chromium() {
    has chromium || has chromium-browser || has google-chrome ||
        python "$root/scripts/lib/has_browser.py"
}

install_chromium() {
    # Ubuntu's package is a snap, which cannot read the tests' temporary folders.
    if ! grep -qsx ID=ubuntu /etc/os-release && install_packages chromium && has_chromium; then
        return
    fi
    note "Installing Chromium with Playwright."
    as_root "$venv/bin/playwright" install-deps chromium || true
    playwright install chromium || fail "cannot get Chromium. Install it, then run this again."
}

ensure_chromium() { { has_chromium || install_chromium; } </dev/null >&2; }
