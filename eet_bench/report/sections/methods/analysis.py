"""How the verdicts were reached."""

from collections import Counter
from collections.abc import Iterator, Sequence

from eet_bench.model.numbers import count, from_to, listing
from eet_bench.model.steps import Step
from eet_bench.report.blocks import Cite, Parts
from eet_bench.report.findings import Findings
from eet_bench.report.references import SOURCES
from eet_bench.report.sections import race

_CHECKS = ("normality.a", "normality.b", "normality.differences", "variance")


def analysis(findings: Findings) -> Parts:
    if findings.comparisons:
        yield "The effect size was Cliff's delta"
        yield Cite("cliff")
        yield ". "
        if all(x.estimate_only for x in findings.comparisons):
            yield "Each problem's delta is an estimate, with no verdict. "
        else:
            for section in (_verdicts, _multiplicity, _tree):
                yield from section(findings)
    for section in (_overall, _suite, race.methods, _ablation):
        yield from section(findings)


def _steps(findings: Findings) -> list[Step]:
    return [step for x in findings.comparisons for step in x.trace if step.choice != "none"]


def _tree_decides(findings: Findings) -> bool:
    return any(step.node == "decider" and step.choice == "tree" for step in _steps(findings))


def _verdicts(findings: Findings) -> Parts:
    policy = findings.policy
    decider = "the test" if _tree_decides(findings) else "a test of delta"
    yield (
        f"A difference needed {decider} significant at alpha = {policy.alpha:g} and a delta of at "
        f"least {policy.negligible:g}; equivalence, two one-sided tests within {policy.margin:g}. "
    )
    yield "Equivalence also needed like failures, shares solved and worst runs. "
    if policy.tolerance:
        yield f"Values closer than {policy.tolerance:g} tied. "


def _multiplicity(findings: Findings) -> Parts:
    if len(findings.comparisons) < 2:
        return
    if findings.correction == "none":
        yield "No correction was made for the number of comparisons. "
        return
    if findings.correction == "fdr":
        yield (
            f"The false discovery rate was set at {findings.policy.alpha:g}, among the claims of "
            "a difference and among those of equivalence, by Benjamini and Hochberg's method"
        )
        yield Cite("fdr")
        yield ". This does not bound the chance that some verdict is false. "
        return
    family = f"all {len(findings.comparisons):,} comparisons"
    if findings.correction == "per_problem":
        family = "each problem separately"
    elif findings.tuning:
        family = "each stage"
    held = "was shared" if findings.is_exploratory else "held"
    yield f"Alpha {held} over {family}, by Holm's method"
    yield Cite("holm")
    if findings.stopping and findings.stopping.adaptive:
        yield " in its group-sequential form"
        yield Cite("sequential_holm")
    yield ". "


def _tree(findings: Findings) -> Parts:
    steps = _steps(findings)

    def how(node: str) -> str:
        by_rule = all(step.decided_by == "rule" for step in steps if step.node == node)
        return "the first whose assumptions held" if by_rule else "chosen by the authors"

    # What decided nothing is in the report's decisions.
    if not _tree_decides(findings):
        return
    for opening, nodes in (
        (f"The test was {how('test')}: ", ("test",)),
        ("Assumptions were checked by ", _CHECKS),
    ):
        if used := list(_procedures(findings, steps, nodes)):
            yield from (opening, *used, ". ")


def _procedures(findings: Findings, steps: Sequence[Step], nodes: Sequence[str]) -> Parts:
    labels = {name: label for x in findings.comparisons for name, label in x.basis.labels.items()}
    used = Counter(step.choice for step in steps if step.node in nodes and step.choice in labels)
    for index, (name, times) in enumerate(used.most_common()):
        if index:
            yield " and " if index == len(used) - 1 else ", "
        yield labels[name]
        if name in SOURCES:
            yield Cite(name)
        if len(used) > 1 and len(nodes) == 1:
            yield f" (in {count(times, 'comparison')})"


def _overall(findings: Findings) -> Iterator[str]:
    if not (verdicts := findings.suite and findings.suite.overall):
        return
    stopping, policy = findings.stopping, findings.policy
    when = " before tuning" if any(x.stage for x in findings.comparisons) else ""
    correction = ", with Holm's correction over the pairs" if len(verdicts) > 1 else ""
    yield (
        f"The overall verdict{when} tested the mean of the problems' deltas against 0 and a margin "
        f"of {policy.overall_margin:g}, at alpha = {policy.alpha:g}{correction}. "
    )
    if stopping and stopping.adaptive and stopping.question != "overall":
        yield "It was taken at the last analysis that every problem reached, and allows for all. "
    if findings.tuned and findings.tuned.suite and findings.tuned.suite.overall:
        yield "The one after tuning had the same margin and level, with tunings as the units. "


def _suite(findings: Findings) -> Parts:
    suite = findings.suite
    if suite and suite.mean_ranks and (grid := findings.grid) and not suite.ranking.misleads:
        ways = {
            f"each problem's {grid.average} run" if x.instances is None else "wins within instances"
            for x in grid.cells.values()
        }
        yield f"Ranks were by {', or by '.join(sorted(ways))}"
        yield from (Cite("ranks"), ". ")
    if suite and suite.summary and (mean := suite.summary.mean) != "ranks":
        yield f"The suite was summarised by the {mean if mean == 'total' else f'{mean} mean'}"
        yield Cite("means")
        yield ". "


def _ablation(findings: Findings) -> Iterator[str]:
    if not (parts := findings.ablation):
        return
    for name in dict.fromkeys(x.algorithm for x in parts):
        own = [x for x in parts if x.algorithm == name]
        runs = from_to(min(x.runs for x in own), max(x.runs for x in own))
        yield (
            f"In an ablation, {findings.printed(name)} was compared with copies that each had one "
            f"setting put back ({listing([x.setting for x in own])}), in {runs} fresh runs on each "
            "problem. "
        )
    yield "The ablation's verdicts were a family of their own, under Holm's method. "
