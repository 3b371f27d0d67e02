"""A study as one Slurm job that requeues itself."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from eet_bench.model.errors import InputError, StudyError


def job_script(
    name: str,
    command: Sequence[str],
    log: Path,
    resources: Mapping[str, object],
    *,
    warning: int,
    options: Sequence[str],
    setup: Sequence[str],
) -> str:
    if re.search(r'[\n\r"\\]', str(log)):
        what = "Slurm cannot write to a path with a line break, a quote or a backslash in it."
        raise InputError(str(log.parent), what, "Choose another folder with --out.")
    settings = {
        "job-name": "eet-" + re.sub(r"[^\w.-]", "_", name, flags=re.ASCII),
        "nodes": 1,
        "ntasks": 1,
        **resources,
        "output": str(log).replace("%", "%%"),
        "open-mode": "append",
        "signal": f"B:USR1@{warning}",
    }
    flags = [
        *(f"--{key}={value}" for key, value in settings.items() if value is not None),
        "--requeue",
        *options,
    ]
    quoted = [re.sub(r"=(.*[\s#'].*)", r'="\1"', flag, count=1) for flag in flags]
    lines = [
        "#!/bin/bash",
        *(f"#SBATCH {flag}" for flag in quoted),
        "set -e",
        "trap '' USR1  # Until the driver is ready to handle it.",
        *setup,
        f"cd {shlex.quote(str(Path.cwd()))}",
        f"exec {shlex.join(command)}",
    ]
    return "\n".join(lines) + "\n"


def submit(script: str) -> str:
    """The job's number."""
    return _call(["sbatch", "--parsable"], script).split(";")[0]


def requeue() -> None:
    _call(["scontrol", "requeue", os.environ["SLURM_JOB_ID"]])


def _call(command: list[str], text: str = "") -> str:
    try:
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    except OSError:
        fix = "Run this on the cluster's login node, or use --dry-run to print the script."
        raise InputError(command[0], "it is not on PATH.", fix) from None
    if done.returncode:
        raise StudyError(f"{command[0]} refused: {done.stderr.strip()}")
    return done.stdout.strip()
