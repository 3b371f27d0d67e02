"""How many workers a study gets."""

import os

from eet_bench.model.errors import InputError

_MOST_JOBS = 4096


def job_count(n_jobs: int) -> int:
    """As in joblib, -1 is every core and -2 all but one. Under Slurm, of the allocation."""
    if not hasattr(n_jobs, "__index__") or n_jobs == 0 or n_jobs > _MOST_JOBS:
        fix = f"Give a whole number up to {_MOST_JOBS}, or -1 for every core."
        raise InputError("jobs", f"the number of workers cannot be {n_jobs!r}.", fix)
    if n_jobs > 0:
        return int(n_jobs)
    from joblib import cpu_count

    granted = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE", "")
    cores: int = min(int(granted), cpu_count()) if granted.isdecimal() else cpu_count()
    return max(cores + 1 + int(n_jobs), 1)
