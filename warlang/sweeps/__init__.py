"""Many runs of evolution over combinations of settings, on this machine or a Dask cluster."""

from warlang.sweeps.outcome import Sweep, SweepRun

__all__ = ["Sweep", "SweepRun"]
