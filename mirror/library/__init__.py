"""The work behind `Copy` and `Crawler` that takes several packages at once."""
