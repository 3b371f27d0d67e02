"""No name of the config reaches a report's results or methods, in any kind of study."""

import random
import re

import pytest

import eet_bench as eet
from eet_bench.report import blocks, document
from tests.in_process import eet_here

REPORT = {"names": {"zq*": "A*", "zp*": "P*"}}


def flaky(seed, level=0.0, x=0.5):
    rng = random.Random(seed)
    if rng.random() < 0.1:
        raise ValueError("it diverged")
    return 1 + level + abs(rng.gauss(0, 1)) + 10 * (x - 0.3) ** 2


FLAKY = {f"zq{n}": {"use": flaky, "params": {"level": n}} for n in range(3)}
TUNED = {name: x | {"space": {"x": {"float": [0, 1]}}} for name, x in list(FLAKY.items())[:2]}
DE = {"zq0": {"use": "eet:de", "params": {"pop_size": 10}}}
VARIANT = {"zq1": {"extends": "zq0", "params": {"pop_size": 30, "CR": 0.2}, "ablate": True}}
NSGA = {"zq0": {"use": "eet:nsga2", "params": {"pop_size": 10}}, "zq1": {"extends": "zq0"}}
SEVEN = {f"zp{x}": {"params": {"n": n}} for n, x in enumerate("abcdefg")}
TWO = dict(list(SEVEN.items())[:2])
CENTRED = {"zpa": "pymoo:sphere", "zpb": "pymoo:ackley"}
TUNING = {"problems": TWO, "holdout": ["zpa"], "trials": 5, "sampler": "qmc"}
SMALL = {"budget": 100, "max_runs": 10}
STUDIES = {
    "suite": (eet.run, FLAKY, {"problems": SEVEN, "runs": 10, "summary": {"kind": "error"}}),
    "race": (eet.run, FLAKY, {"problems": {"zpa": {}}, "question": "best"}),
    "ablation": (eet.run, DE | VARIANT, {"problems": CENTRED, **SMALL, "budget": 300}),
    "fronts": (eet.run, NSGA, {"problems": {"zpa": "pymoo:kursawe"}, "front": "final", **SMALL}),
    "tuning": (eet.tune, FLAKY | TUNED, {**TUNING, "repeats": 4, "samples": 8, "max_runs": 10}),
    "one tuning": (eet.tune, TUNED, {**TUNING, "repeats": 1, "samples": 0, "max_runs": 10}),
    "search": (eet.design, DE, {"problems": CENTRED, "holdout": ["zpa"], "candidates": 4, **SMALL}),
}


def text_of(found):
    """Decisions are those of the JSON, and one sentence explains the names."""
    for block in blocks.walk(list(found)):
        if block == blocks.Heading("Decisions"):
            return
        if not (isinstance(block, blocks.Fold) or "Of the config's names" in str(block)):
            yield block.caption if isinstance(block, blocks.Figure) else repr(block)


@pytest.mark.parametrize("kind", STUDIES)
def test_reports_use_printed_names_and_the_json_does_not(kind):
    call, algorithms, keys = STUDIES[kind]
    study = call(algorithms=algorithms, report=REPORT, n_jobs=1, **keys)
    texts = [str(study), *text_of(document.full(study._findings, detailed=True))]
    texts = [re.sub(r"name='[^']*'", "", x) for x in texts]  # Those of files.
    assert [x for x in texts if re.search("z[qp]", x)] == []
    assert "A0" in str(study)
    assert not re.search(r"\b(A0|Pa)\b", str(study.to_dict()))


def test_a_name_that_is_also_a_word_changes_only_as_a_name():
    algorithms = {"best": FLAKY["zq0"], "the": FLAKY["zq2"]}
    report = {"names": {"best": "Mine", "the": "Theirs"}}
    study = eet.run(algorithms=algorithms, question="best", report=report, n_jobs=1)
    assert str(study).startswith("Mine is the best of the 2, after")


def test_progress_has_them_too(tmp_path, no_reports):
    (tmp_path / "study.toml").write_text(
        'budget = 50\nalgorithms = { zq0.use = "eet:de", zq1.use = "eet:random" }\n'
        'problems.zpa.use = "pymoo:sphere"\nexperiment.max_runs = 10\n'
        'report.names = { "zq*" = "A*", "zp*" = "P*" }\n'
    )
    progress = eet_here("run", "study.toml", "--jobs", 1, cwd=tmp_path).stderr
    assert "A0 against A1 on Pa: " in progress
