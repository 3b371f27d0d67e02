"""What many tests share."""

import json
import math
import subprocess
import sys
import textwrap
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from scipy.special import ndtri

from eet_bench.report.blocks import walk
from eet_bench.report.document import brief
from eet_bench.report.formats.text import to_text

ROOT = Path(__file__).parents[1]
R = json.loads((ROOT / "tests/reference/r_reference.json").read_text())
EET = [sys.executable, "-m", "eet_bench"]


def r_cases(kind):
    return pytest.mark.parametrize("case", R[kind], ids=lambda case: case["name"])


def r_case(kind, name):
    return next(case for case in R[kind] if case["name"] == name)


def floats(values):
    return np.array([float(value) for value in values])


def public(name):
    """A file that others published. It is not part of the project, so the test may be skipped."""
    path = ROOT.parent / "shared" / "public" / name
    if not path.exists():
        pytest.skip("the published sample files are absent")
    return path


def normal(shift=0.0, spread=1.0):
    return lambda seed: float(np.random.default_rng(seed).normal(shift, spread))


def shift_for(delta):
    """Between two unit normals, the shift that gives this Cliff's delta."""
    return math.sqrt(2) * float(ndtri((1 + delta) / 2))


def counted(budget=1000, **table):
    """A problem as an optimiser gets it."""
    from eet_bench.model.runs import RunSpec
    from eet_bench.studies.session import Session

    keys = {"algorithms": dict.fromkeys("ab", "eet:random"), "budget": budget}
    code = Session.prepare("run", None, keys | {"problems": {"p": {"use": sum} | table}}).code
    return code.task(RunSpec(algorithm="a", problem="p", run=1, seed=1)).problem


def step(comparison, node):
    return [found for found in comparison.trace if found.node == node][-1]


def stage(study, name):
    return [x for x in study.comparisons if x.stage == name]


def watching(runs):
    return [lambda template: template.on("run_finished", lambda spec, result: runs.append(spec))]


def long_answer(study):
    """What `--explain` prints before the decisions, on one line."""
    return " ".join(to_text(walk(brief(study._findings))).split())


def warned(result, words):
    return any(words in warning for warning in result.warnings)


def write(folder, files):
    """Returns the path of the first."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return folder / next(iter(files))


def eet_command(*arguments, cwd, status=0, **options):
    done = subprocess.run(
        [*EET, *map(str, arguments)],
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        errors="replace",  # On Windows, a pipe has the system's code page.
        check=False,
        timeout=600,
        **({"input": ""} | options),
    )
    assert done.returncode == status, done.stderr
    return done


def queue(*options):
    """The jobs that Slurm still holds."""
    return subprocess.run(
        ["squeue", "-h", *options], capture_output=True, text=True, check=True
    ).stdout.split()


def stored_runs(folder):
    """Every record, read without the product."""
    records = []
    for path in sorted((folder / "runs").glob("*.jsonl")):
        lines = path.read_text().split("\n")[:-1]
        records += [record for record in map(json.loads, lines) if "status" in record]
    for record in records:
        for name, (stem, offset, _) in record.pop("details", {}).items():
            with (folder / f"runs/{stem}.details").open("rb") as file:
                file.seek(offset)
                record[name] = json.loads(file.readline())[name]
    return records


def outcomes(folder):
    return sorted(
        (x["stage"], x["algorithm"], x["problem"], x["run"], x["seed"], x["status"], x.get("value"))
        for x in stored_runs(folder)
    )


def run_noting(config, out, call="run", **keys):
    """The study, and the algorithm of each run that was made for it."""
    import eet_bench as eet
    from eet_bench.store.runs import Store

    with mock.patch.object(Store, "add", autospec=True, side_effect=Store.add) as add:
        study = getattr(eet, call)(config, out=out, **keys)
    return study, [made.args[3].algorithm for made in add.call_args_list]


TWO_FUNCTIONS = {
    "study.toml": """
        baseline = "old"
        [algorithms.old]
        use = "code.py:old"
        [algorithms.new]
        use = "code.py:new"
    """,
    "code.py": """
        import random

        def old(seed):
            return random.gauss(1.0, 1)

        def new(seed):
            return random.gauss(0.0, 1)
    """,
}
