"""Many runs of evolution over combinations of settings, on this machine or a Dask cluster."""
