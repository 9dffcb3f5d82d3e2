"""What every run and every conversion leaves in `_mirror/` for the reader."""

from pathlib import Path

from mirror.options import Options
from mirror.store.store import Store


def refresh(store: Store, options: Options) -> Path | None:
    """Returns the report's file, once there is one."""
    return None
