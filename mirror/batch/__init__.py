"""Many sites at once, each in a process of its own: here, or on a Dask cluster."""
