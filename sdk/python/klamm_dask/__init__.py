"""Runs `klamm fuzz` on a Dask cluster."""
