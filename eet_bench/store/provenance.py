"""With what, and where, a study was made."""

import platform
import re
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np

from eet_bench import __version__

_ANALYSIS = ("numpy", "scipy")


@cache
def version_of(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "(not installed)"


def environment(libraries: Mapping[str, str] | None = None) -> dict[str, str]:
    """`libraries` are the versions of those that the runs used."""
    versions = {"eet-bench": __version__} | {name: version_of(name) for name in _ANALYSIS}
    versions |= libraries or {}
    packages = [f"{name} {version}" for name, version in versions.items()]
    return {
        "versions": f"{', '.join(packages)} and Python {platform.python_version()}",
        "platform": f"{platform.system()} {platform.release()} on {platform.machine()}",
        "processor": _processor(),
    }


@cache
def _processor() -> str:
    """On Linux, `platform` knows only its architecture."""
    with suppress(OSError):
        if found := re.search(r"(?m)^model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return re.sub(r"\((R|TM)\)", "", found[1])
    return platform.processor() or platform.machine()


@cache
def arithmetic() -> str:
    """What decides how this machine rounds: its system, and the instructions that numpy uses."""
    extensions = np.show_config(mode="dicts").get("SIMD Extensions", {}).get("found", [])
    return " ".join([platform.system(), platform.machine(), *extensions])


def git_commit(folder: Path) -> str:
    """Of the repository that holds this folder, if there is one."""
    command = ["git", "describe", "--always", "--abbrev=40", "--exclude=*", "--dirty= with changes"]
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=10, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return "none"
    return done.stdout.strip() or "none"
