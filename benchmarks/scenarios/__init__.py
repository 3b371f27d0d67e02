"""irace scenarios, on instances of very different scales. They need `cc`."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np

SIMULATED = ("bowl", "mixed", "cliff", "seconds")  # Seed 0 gives their cost without noise.
BOUNDS = {"seconds": 30, "minisat": 1}  # Of those whose cost is a time. irace takes whole numbers.
_INSTANCES = 40  # For training, and again for the test.
_HERE = Path(__file__).parent
_PUBLIC = _HERE.parents[2] / "shared" / "public"


def _instance(name: str, scale: float, rng: np.random.Generator) -> str:
    if name in SIMULATED:
        return " ".join(map(str, [scale, *rng.normal(0, 0.12, 4)]))
    if name == "minisat":  # Random 3-SAT, at the ratio at which it is hardest.
        clauses = [(rng.choice(160, 3, False) + 1) * rng.choice([-1, 1], 3) for _ in range(682)]
        return "p cnf 160 682\n" + "".join(f"{a} {b} {c} 0\n" for a, b, c in clauses)
    cities = rng.random((rng.integers(30, 70) if name == "ants" else 150, 2))
    cities *= 1000 * scale if name == "ants" else 100_000
    header = f"DIMENSION : {len(cities)}\nEDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n"
    rows = (f"{n} {x:.0f} {y:.0f}\n" for n, (x, y) in enumerate(cities, start=1))
    return f"NAME : random\nTYPE : TSP\n{header}{''.join(rows)}EOF\n"


def build(name: str, folder: Path) -> None:
    """Write all but scenario.txt."""
    rng = np.random.default_rng(1)
    for part in ("train", "test"):
        (folder / part).mkdir(parents=True, exist_ok=True)
        for number, scale in enumerate(np.geomspace(1, 1000, _INSTANCES)):
            (folder / part / f"{number:02d}.txt").write_text(_instance(name, scale, rng))
    shutil.copy(_HERE / f"first_{name}.txt", folder / "first.txt")
    runner, parameters = folder / "target-runner", folder / "parameters.txt"
    if name == "acotsp":
        shutil.unpack_archive(_PUBLIC / "acotsp.tgz", folder, filter="data")
        subprocess.run(["make", "-C", folder / name, name], check=True, capture_output=True)
        shutil.copy(_HERE / "acotsp.sh", runner)
        shutil.copyfile(_PUBLIC / "irace" / "parameters-acotsp.txt", parameters)
        return
    source = _HERE / ("synthetic.c" if name in SIMULATED else f"{name}.c")
    subprocess.run(["cc", "-O2", f"-DSCENARIO={name}", "-o", runner, source, "-lm"], check=True)
    shutil.copy(_HERE / f"{name}.txt", parameters)


def with_budget(folder: Path, budget: int) -> Path:
    """Write a scenario of so many runs, or of so many seconds where the cost is a time."""
    text = 'trainInstancesDir = "./train"\nconfigurationsFile = "first.txt"\n'
    if bound := BOUNDS.get(folder.name):
        text += f"maxTime = {budget}\nboundMax = {bound}\nboundDigits = 2\n"
    else:
        text += f"maxExperiments = {budget}\n"
    (path := folder / f"scenario-{budget}.txt").write_text(text)
    return path


def irace(scenario: Path, seed: int) -> list[str]:
    """The switches of the winner. Set RSCRIPT if the R that has irace is not on the PATH."""
    script = (
        f'library(irace); s <- readScenario("{scenario.name}"); '
        f's$seed <- {seed}; s$logFile <- ""; s$quiet <- TRUE; s <- checkScenario(s); '
        "best <- removeConfigurationsMetaData(irace(s)[1, ]); "
        'cat("\\n", irace:::buildCommandLine(best, s$parameters$switches[names(best)]))'
    )
    command = [os.environ.get("RSCRIPT", "Rscript"), "-e", script]
    done = subprocess.run(command, cwd=scenario.parent, stdout=subprocess.PIPE, check=True)
    return done.stdout.decode().splitlines()[-1].split()
