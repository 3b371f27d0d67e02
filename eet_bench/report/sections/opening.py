"""What comes before the table: the verdicts, and what a reader must know to believe them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.report.blocks import Block, Paragraph
from eet_bench.report.findings import Findings
from eet_bench.report.sections import answer, measures, next_steps, race, standing, suite
from eet_bench.report.sections.account import Account
from eet_bench.report.sections.design import DesignAccount
from eet_bench.report.sections.tuning import TuningAccount
from eet_bench.report.wording.headline import Pair, headline, is_plain

_MOST_IN_A_HEADLINE = 6


def account_of(findings: Findings) -> Account | None:
    if findings.tuning:
        return TuningAccount(findings.tuning)
    return DesignAccount(findings.design) if findings.design else None


def opening(findings: Findings, *, short: bool) -> Iterator[Block]:
    yield from next_steps.runs_to_add(findings)
    if not findings.is_of_this_release:
        yield Paragraph(
            f"These verdicts are those of eet-bench {findings.release}, under revision "
            f"{findings.rules} of the rules. Resuming the study judges its runs by today's."
        )
    yield from standing.in_the_answer(findings)
    if findings.others:
        yield Paragraph(f"By the {answer.quantity_of(findings)}:")
    yield from _verdicts(findings, short=short)
    current = (x for x in findings.warnings if x not in findings.history.edits)
    yield from answer.cautions(current, findings.printed)
    yield from measures.answers(findings.tuned or findings, short=short)
    yield from answer.promise(findings)
    if not _is_settled_overall(findings):
        yield from next_steps.what_to_change(findings)


def remarks(findings: Findings, *, short: bool) -> Iterator[Block]:
    """Yield what the opening leaves out."""
    is_plain_study = not (findings.is_search or findings.best)
    if short and is_plain_study and findings.overall:
        yield from suite.overall(findings.suite, findings.printed)
    elif short and is_plain_study and _headline(findings):
        yield from answer.verdicts(findings.comparisons, findings.printed, lead=False)
    if is_plain_study and findings.overall:
        yield from answer.verdicts(findings.comparisons, findings.printed, lead=False)
    yield from race.promise(findings)
    if _is_settled_overall(findings):
        yield from next_steps.what_to_change(findings)
    yield from next_steps.runs_saved(findings)


def _is_settled_overall(findings: Findings) -> bool:
    verdicts = () if findings.is_search or findings.best else findings.overall
    return bool(verdicts) and not any(x.needs_runs for x in verdicts)


def _verdicts(findings: Findings, *, short: bool) -> Iterator[Block]:
    comparisons, printed = findings.comparisons, findings.printed
    overall = list(suite.overall(findings.suite, printed))
    if account := account_of(findings):
        yield from account.answer(findings, overall)
        return
    yield from race.answer(findings)
    if findings.best and (findings.is_race or not findings.baseline):  # Its pairs are details.
        if not findings.is_race:
            yield Paragraph("Name a baseline to see the verdicts against it here.")
    elif short and (sentence := _headline(findings)):
        yield Paragraph(sentence, lead=True)
    elif overall:
        yield from suite.overall(findings.suite, printed, short=short)
    else:
        yield from answer.verdicts(comparisons, printed, lead=not findings.best)
        return
    if overall:  # On a suite, a problem that all solve is no reason to act.
        comparisons = [replace(x, warnings=()) if _all_tie(x) else x for x in comparisons]
    yield from answer.warnings_of(comparisons, printed)


def _all_tie(x: ComparisonRecord) -> bool:
    return x.basis.tied == 1 and not x.basis.blindness


def _headline(findings: Findings) -> str:
    """Return one sentence for several pairs, unless one of them needs a sentence of its own."""
    pairs: Sequence[Pair] = findings.overall or findings.comparisons
    places = {frozenset(x.deltas) for x in findings.overall} or {
        frozenset([x.problem]) for x in findings.comparisons
    }
    if not (
        1 < len(pairs) <= _MOST_IN_A_HEADLINE and len(places) == 1 and all(map(is_plain, pairs))
    ):
        return ""
    first, *others = sorted(places.pop())
    where = f"On {findings.printed(first)}, " if first else ""
    where = f"Overall, on these {1 + len(others)} problems, " if others else where
    return headline(pairs, where, findings.printed)
