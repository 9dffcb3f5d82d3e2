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
    environment = Path(sys.prefix)
    if (environment / "pipx_metadata.json").exists():
        # With --force, pipx also takes a package that is there without its own extra.
        installer = ["pipx", "inject", "--force", environment.name]
    elif importlib.util.find_spec("pip") is None:  # uv makes environments without it.
        installer = ["uv", "pip", "install", "--python", sys.executable]
    else:
        installer = [sys.executable, "-m", "pip", "install"]
    return command_line(*installer, *PACKAGES[extra])
