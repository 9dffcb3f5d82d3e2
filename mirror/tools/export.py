"""The path that the manual gives."""

from mirror.export.formats import export

__all__ = ["export"]
