"""What IOHprofiler and COCO log."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from eet_bench.model.curves import SOLVED, Curve
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.samples import Sample
from eet_bench.model.text import decode
from eet_bench.readers.options import Reading
from eet_bench.readers.results import Piece, Runs
from eet_bench.readers.sources import File

_RESTORE = "The logger may have been stopped while writing. Restore the file."
_COCO_METRICS = {
    "error": "final error",
    "evaluations": "evaluations used",
    "time_to_target": "evaluations to an error of 1e-8",
}
_BBOB_GROUPS = {
    "separable": range(1, 6),
    "moderate": range(6, 10),
    "ill-conditioned": range(10, 15),
    "multimodal": range(15, 20),
    "weakly structured": range(20, 25),
}


def _facts(suite: str, number: str, dimension: str, function: str = "") -> dict[str, str]:
    suite = "" if suite.lower() in ("unknown_suite", "no suite", "none") else suite.lower()
    groups = _BBOB_GROUPS if suite == "bbob" else {}
    group = next((x for x, own in groups.items() if number in map(str, own)), "")
    facts = {"suite": suite, "function": function, "dimension": dimension, "group": group}
    return {key: value for key, value in facts.items() if value}


def _curve(points: list[tuple[float, float]], spent: float, dimension: int) -> Curve:
    at, errors = np.array(sorted(dict(points).items())).T
    errors = np.fmin.accumulate(errors)
    return Curve(evaluations=at, errors=errors, spent=spent, dimension=dimension)


def _iohprofiler_curves(index: dict[str, Any], scenario: dict[str, Any], file: File) -> Any:
    """None if the data are not at hand, or if their values cannot be errors."""
    runs, data = scenario["runs"], file.data_file(str(scenario.get("path")))
    if data is None or index["maximization"] or any(run["best"]["y"] < 0 for run in runs):
        return None
    blocks = decode(data.content(), str(data.path)).split("evaluations")[1:]
    curves = []
    for run, block in zip(runs, blocks, strict=False):
        rows = [line.split() for line in block.strip().split("\n")[1:]]
        points = [(float(at), float(y)) for at, y, *_ in rows]
        points.append((run["best"]["evals"], run["best"]["y"]))  # With all its digits.
        curves.append(_curve(points, run["evals"], int(scenario["dimension"])))
    return np.array(curves) if len(blocks) == len(runs) else None


def _on_instances(instances: Iterable[str]) -> tuple[Any, Any]:
    """Keys and instances. The second run on an instance pairs with another algorithm's second."""
    seen: Counter[object] = Counter()
    keys, names = [], list(instances)
    for instance in names:
        seen[instance] += 1
        keys.append(f"{instance}/{seen[instance]}")
    return np.array(keys, dtype=object), np.array(names, dtype=object)


def is_iohprofiler(data: object) -> bool:
    return isinstance(data, dict) and "scenarios" in data and "function_id" in data


def read_iohprofiler(index: dict[str, Any], file: File) -> Piece:
    """A run's result is `best.y`. The last line of its data block is merely its last evaluation."""
    source, runs = str(file.path), []
    try:
        for scenario in index["scenarios"]:
            number, size = f"{index['function_id']:g}", f"{scenario['dimension']:g}"
            suite, function = str(index.get("suite")), str(index.get("function_name", ""))
            facts = _facts(suite, number, size, function)
            facts["direction"] = "maximize" if index["maximization"] else "minimize"
            sample = Sample.of(np.array([float(run["best"]["y"]) for run in scenario["runs"]]))
            keys = _on_instances(f"{run['instance']:g}" for run in scenario["runs"])
            curves = _iohprofiler_curves(index, scenario, file)
            name = str(index["algorithm"]["name"])
            runs.append(Runs(name, f"f{number} d{size}", sample, *keys, curves, facts))
    except (KeyError, TypeError, ValueError) as error:
        what = f"this IOHprofiler index is incomplete ({error})."
        raise InputError(source, what, _RESTORE) from None
    layout = "IOHprofiler runs, with the best value of each"
    return Piece(source=source, title=source, layout=layout, runs=runs, has_algorithm_names=True)


def read_info(file: File, reading: Reading) -> Piece:
    """COCO's index, or IOHprofiler's older one, which adds the direction or a function's name."""
    source, metric = str(file.path), (reading.options.metric or "error").lower()
    if metric not in _COCO_METRICS:
        raise InputError(source, f"there is no metric '{metric}'.", suggest(metric, _COCO_METRICS))
    header: dict[str, str] = {}
    runs, layout = [], f"COCO runs, with the {_COCO_METRICS[metric]} of each"
    for number, line in enumerate(reading.text(file.content(), source).split("\n"), start=1):
        where = f"{source}, row {number}"
        if line.startswith("%") or not line.strip():
            continue
        if pairs := re.findall(r"""(\w+) ?= ?('[^']*'|"[^"]*"|[^,]*)""", line):
            header = {key.lower(): value.strip("'\" ") for key, value in pairs}
            if "indicator" in header or "biobj" in header.get("suite", ""):
                what = "it is a log of COCO's bi-objective suite, which cannot be read."
                raise InputError(source, what, "Give a table of each run's final hypervolume.")
        elif not {"funcid", "dim", "algid"} <= header.keys():
            raise InputError(where, "no funcId, DIM and algId come before this line.", _RESTORE)
        else:
            runs.append(_listed_runs(header, line, file, where, metric))
    if not runs:
        raise InputError(source, "it lists no run.", _RESTORE)
    if _is_iohprofilers(header) and metric == "error":
        layout, metric = "IOHprofiler runs, with the best value of each", ""
    piece = Piece(source=source, title=file.title, layout=layout, runs=runs, quantity=metric)
    if metric == "error":
        piece.printed = lambda: [f"{x:.9e}" for y in runs for x in y.sample.values]  # As COCO does.
    return replace(piece, has_algorithm_names=True)


def _is_iohprofilers(header: dict[str, str]) -> bool:
    return bool({"maximization", "funcname"} & header.keys()) or header.get("suite") == "PBO"


def _listed_runs(header: dict[str, str], line: str, index: File, where: str, metric: str) -> Runs:
    stated, *entries = (part.strip() for part in line.rstrip(", ").split(","))
    if (data := index.data_file(stated)) is None:
        raise InputError(where, f"{stated!r:.60} is missing, or outside this folder.", _RESTORE)
    matches = [re.fullmatch(r"([0-9]+):([0-9]{1,15})\|\S+", entry) for entry in entries]
    if not all(matches):
        raise InputError(where, "a run is not written as instance:evaluations|error.", _RESTORE)
    listed = [match for match in matches if match and int(match[2])]
    is_constrained = "constrained" in header.get("suite", "")
    # .dat has a line for each target that was reached, and .tdat those at fixed evaluations.
    timed = index.data_file(stated.removesuffix(".dat") + ".tdat") or data
    blocks, later = (_blocks(x, is_constrained=is_constrained) for x in (data, timed))
    for file, runs in ((data, blocks), (timed, later)):
        if len(runs) != len(listed) or not runs:
            what = f"it lists {len(listed)} runs, but {file.path.name} holds {len(runs)}."
            raise InputError(where, what, _RESTORE)
    blocks = [sorted({*x, *y}) for x, y in zip(blocks, later, strict=True)]
    used, number, size = [float(match[2]) for match in listed], header["funcid"], header["dim"]
    if is_constrained:  # The index counts only the objective's evaluations.
        used = [block[-1][0] for block in blocks]
    is_coco = not _is_iohprofilers(header)
    suite = header.get("suite", "bbob" if is_coco else "")
    facts = _facts(suite, number, size, header.get("funcname", ""))
    is_maximized = header.get("maximization", str(suite == "PBO")).lower().startswith("t")
    if is_coco:
        facts["measure"] = metric
    elif metric == "error":
        facts["direction"] = "maximize" if is_maximized else "minimize"
    elif metric == "time_to_target":
        raise InputError(where, "IOHprofiler's values need not be errors.", "Leave --metric out.")
    curves = None
    if is_maximized and metric == "error":
        sample = Sample.of(np.array([max(value for _, value in block) for block in blocks]))
    else:
        sample = _coco_sample(blocks, used, metric)
    if is_coco:
        dimension = int(size) if size.isdecimal() else 1
        curves = np.array([_curve(x, n, dimension) for x, n in zip(blocks, used, strict=True)])
    keys = _on_instances(match[1] for match in listed)
    return Runs(header["algid"], f"f{number} d{size}", sample, *keys, curves, facts)


def _blocks(file: File, *, is_constrained: bool) -> list[list[tuple[float, float]]]:
    """Each run's (evaluations, best value so far). As in cocopp, those of constraints count too."""
    blocks: list[list[tuple[float, float]]] = []
    for number, line in enumerate(decode(file.content(), str(file.path)).split("\n"), 1):
        if line.startswith(("%", '"', "function evaluation", "evaluations")):
            blocks.append([])
        elif words := line.split():
            try:
                at, more, best, _, *_ = words  # Without a fourth, the value may be cut short.
                blocks[-1].append((float(at) + (float(more) if is_constrained else 0), float(best)))
            except (IndexError, ValueError):
                where = f"{file.path}, row {number}"
                raise InputError(where, "this is not a line of a run's log.", _RESTORE) from None
    return [block for block in blocks if block]


def _coco_sample(blocks: list[list[tuple[float, float]]], used: list[float], metric: str) -> Sample:
    if metric == "evaluations":
        return Sample.of(np.array(used))
    if metric == "error":
        return Sample.of(np.array([min(error for _, error in block) for block in blocks]))
    arrivals = [next((at for at, error in block if error <= SOLVED), None) for block in blocks]
    times = [end if at is None else at for at, end in zip(arrivals, used, strict=True)]
    return Sample(np.array(times), np.zeros(len(times)), np.array([at is None for at in arrivals]))
