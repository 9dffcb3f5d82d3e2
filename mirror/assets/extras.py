"""How to add an optional part of mirror, in the way that mirror itself was installed."""

import importlib.util
import sys
from pathlib import Path

from mirror.assets.words import command_line

# As in setup.cfg. mirror is not on PyPI, so a command cannot name an extra, only its packages.
# They have no versions, as Windows' shell would take `>` for a redirection.
PACKAGES = {
    "browser": ("playwright",),
    "cluster": ("dask[distributed]",),
    "pdf": ("pypdfium2",),
    "socks": ("requests[socks]",),
    "zim": ("langcodes", "pillow"),
}


def install_command(extra: str) -> str:
    environment, packages = Path(sys.prefix), PACKAGES[extra]
    if (environment / "pipx_metadata.json").exists():
        # With --force, pipx also takes a package that is there without its own extra.
        return command_line("pipx", "inject", "--force", environment.name, *packages)
    if importlib.util.find_spec("pip") is None:  # uv makes environments without it.
        return command_line("uv", "pip", "install", "--python", sys.executable, *packages)
    return command_line(sys.executable, "-m", "pip", "install", *packages)
