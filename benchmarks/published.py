"""False verdicts against a rival whose runs are published, so that only ours are added."""

import tempfile
from functools import partial
from pathlib import Path

import eet_bench as eet
from benchmarks.generators import AT_THE_MARGIN, NULLS, Generator, in_parallel, repeats, share

DIFFERS = ("better", "worse")
# The generators, the question, and the verdicts that are false.
CASES = {
    "identical": (NULLS["identical"], "each", DIFFERS),
    "theirs spread 100 times wider": (NULLS["spreads 1 and 100"], "each", DIFFERS),
    "ours spread 100 times wider": (NULLS["spreads 1 and 100"][::-1], "each", DIFFERS),
    "at the margin": (AT_THE_MARGIN["normal"], "each", ("equivalent",)),
    "identical, overall": (NULLS["identical"], "overall", DIFFERS),
    "theirs spread 100 times wider, overall": (NULLS["spreads 1 and 100"], "overall", DIFFERS),
    "ours is dropped from a race": (NULLS["identical"], "best", ("dropped",)),
}


def verdict(generators: tuple[Generator, Generator], question: str, runs: int, seed: int) -> str:
    """Draw the published runs afresh for each study, since their luck is part of the error."""
    ours, theirs = generators
    problems = ["p", "q", "r"] if question == "overall" else ["p"]
    cells = [(problem, run) for problem in problems for run in range(runs)]
    rows = [f"{x},{run},{theirs(-1 - 1000 * seed - n)!r}" for n, (x, run) in enumerate(cells)]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "theirs.csv")).write_text("\n".join(["problem,run,value", *rows]))
        study = eet.run(
            algorithms={"ours": ours, "theirs": {"results": path}},
            problems={x: {"params": {"name": x}} for x in problems},
            question=question,
            seed=seed,
        )
    if study.best:
        return "kept" if "ours" in study.best.remaining else "dropped"
    overall = study.suite and study.suite.overall
    return (overall or study.comparisons)[0].verdict


def main() -> None:
    times, sizes = repeats(__doc__, 300), (5, 30)
    print(f"False verdicts in {times} studies", *(f"{n} published runs" for n in sizes), sep=" | ")
    for name, (generators, question, wrong) in CASES.items():
        found = (
            in_parallel(partial(verdict, generators, question, n), range(times)) for n in sizes
        )
        print(name, *(share([x in wrong for x in own]) for own in found), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
