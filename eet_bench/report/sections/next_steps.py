"""What stopping early saved, and what to change where the answer is still open."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.model.notes import on_problem
from eet_bench.model.numbers import count, from_to, listing, percent
from eet_bench.report.blocks import Block, Paragraph
from eet_bench.report.findings import Findings
from eet_bench.report.wording.searches import keys_text
from eet_bench.sensitivity.findings import TuningFindings


def runs_to_add(findings: Findings) -> Iterator[Block]:
    """For runs that are made elsewhere, in batches."""
    if findings.next_runs is None:
        return
    if not findings.next_runs:
        over = "the race is over" if findings.best else "every comparison is settled"
        yield Paragraph(f"Stop: {over}, or has used up its runs.", lead=True)
    wanted: dict[tuple[int, str], list[str]] = defaultdict(list)
    for more in findings.next_runs:
        wanted[more.add, findings.printed(more.problem)].append(findings.printed(more.algorithm))
    for (add, problem), algorithms in wanted.items():
        where = on_problem(problem)
        yield Paragraph(f"Add {count(add, 'more run')} of {listing(algorithms)}{where}.", lead=True)


def runs_saved(findings: Findings) -> Iterator[Block]:
    if findings.is_search:  # A search makes many runs beside these.
        return
    if not findings.stopping or findings.stopping.per_instance:
        return
    limit, made = findings.stopping.looks[-1], sum(map(len, findings.specs.values()))
    if saved := limit * len(findings.specs) - made:
        yield Paragraph(
            f"Stopping early saved {count(saved, 'run')} ({percent(saved / (saved + made))}): this "
            f"took {made:,}, where all {limit:,} runs of each algorithm would take "
            f"{saved + made:,}."
        )


def what_to_change(findings: Findings) -> Iterator[Block]:
    if findings.next_runs is not None:  # The plan says what comes next.
        return
    if best := findings.best:
        if best.needs_runs:
            yield Paragraph(f"To settle which is best, {_how_to_add(findings.stopping)}")
        elif best.winner and best.remaining[1:] and findings.is_race:
            yield Paragraph("To rule more of them out, raise min_runs or lower the margin.")
        return
    unsettled = [x for x in findings.comparisons if x.more_runs and not x.estimate_only]
    if any(x.basis.of_problems for x in unsettled):  # More runs would not help.
        return
    if findings.tuning:
        yield from map(Paragraph, _in_a_tuning(findings, findings.tuning, unsettled))
    elif unsettled and len(findings.comparisons) == 1:  # Its sentence has the number.
        yield Paragraph(f"For that, {_how_to_add(findings.stopping)}")
    elif unsettled:
        yield Paragraph(_more_runs(unsettled, findings.stopping))
    elif _overall_needs_runs(findings):
        yield Paragraph(f"To settle the overall verdict, {_how_to_add(findings.stopping)}")


def _in_a_tuning(
    findings: Findings, tuning: TuningFindings, unsettled: Sequence[ComparisonRecord]
) -> Iterator[str]:
    """Advise only on the answer: the tuned pairs, or else the gain."""
    headlines = findings.tuned.overall if findings.tuned else ()
    at_defaults = [x for x in unsettled if x.stage == "default"]
    if at_defaults and not (headlines or tuning.has_budget):
        yield _more_runs(at_defaults, findings.stopping)
    stage = "tuned" if findings.tuned else "gain"
    is_open = (
        any(x.needs_runs for x in headlines)
        if headlines
        else any(x.stage == stage for x in unsettled)
    )
    leading = tuning.verdicts[: tuning.headlines or None]
    is_open |= any(x.closing and x.closing.outlook == "unknown" for x in leading)
    if tuning.tunings == 1 and is_open:
        yield (
            "To settle the gain, raise validation_runs under [tuning], and tune again with "
            "--confirm."
        )
    elif tuning.more_tunings and is_open:
        plan, is_fixed = findings.stopping, "repeats" in tuning.more_tunings
        how = (
            ". Stored runs are reused, and the stopping rule allows for it."
            if plan and plan.is_open_ended and not is_fixed
            else " with --confirm."
        )
        instead = " in place of any max_repeats," if is_fixed else ""
        yield (
            f"To settle what is open after tuning, set {keys_text(tuning.more_tunings)} "
            f"under [tuning],{instead} and tune again{how}"
        )


def _more_runs(unsettled: Sequence[ComparisonRecord], plan: StoppingPlan | None) -> str:
    totals, where = [max(x.n_a, x.n_b) + (x.more_runs or 0) for x in unsettled], "in all"
    if plan and plan.per_instance:
        passes = (plan.looks[-1] / max(x.n_a, x.n_b) for x in unsettled)
        totals = [math.ceil(n * share) for n, share in zip(totals, passes, strict=True)]
        where = "on each instance"
    return (
        f"Settling {count(len(totals), 'inconclusive comparison')} would take about "
        f"{from_to(f'{min(totals):,}', f'{max(totals):,}')} runs of each algorithm {where}. For "
        f"that, {_how_to_add(plan)}"
    )


def _overall_needs_runs(findings: Findings) -> bool:
    """Not where each problem stopped by itself: that verdict has advice of its own."""
    plan, verdicts = findings.stopping, findings.overall
    uses_every_run = not plan or not plan.adaptive or plan.question == "overall"
    return uses_every_run and any(x.needs_runs for x in verdicts)


def _how_to_add(plan: StoppingPlan | None) -> str:
    if plan is None:
        return (
            "make more runs. Fix their number first: adding runs until a test is significant "
            "gives false verdicts."
        )
    key = "max_runs" if plan.adaptive else "runs_per_instance" if plan.per_instance else "runs"
    raising = f"raise {key} (now {plan.looks[-1]:,}) under [experiment], and run again"
    if plan.is_open_ended:
        return f"{raising}. Stored runs are reused, and the stopping rule allows for it."
    return f"{raising} with --confirm: adding to these runs would make the study exploratory."
