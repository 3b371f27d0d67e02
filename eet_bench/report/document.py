"""The order of a report: the answer, then the table, then the evidence."""

from collections.abc import Iterable, Iterator

from eet_bench.model.numbers import listing, shortened
from eet_bench.report.blocks import Block, Caution, Figure, Fold, Heading, Listing, Paragraph, Table
from eet_bench.report.findings import Findings
from eet_bench.report.sections import answer, decisions, measures, next_steps, race, standing, suite
from eet_bench.report.sections.ablation import ablation_blocks
from eet_bench.report.sections.account import Account
from eet_bench.report.sections.anytime import anytime_blocks
from eet_bench.report.sections.design import DesignAccount
from eet_bench.report.sections.instances import instance_tables
from eet_bench.report.sections.methods import methods
from eet_bench.report.sections.methods.setup import parameters
from eet_bench.report.sections.results import results_tables
from eet_bench.report.sections.tuning import TuningAccount
from eet_bench.report.sides import as_told, from_subject

DETAILS = "details.html"
_UNFOLDED_ROWS = 40


def account_of(findings: Findings) -> Account | None:
    if findings.tuning:
        return TuningAccount(findings.tuning)
    return DesignAccount(findings.design) if findings.design else None


def _answer(findings: Findings) -> Iterator[Block]:
    yield from next_steps.runs_to_add(findings)
    if not findings.is_of_this_release:
        yield Paragraph(
            f"These verdicts are those of eet-bench {findings.release}, under revision "
            f"{findings.rules} of the rules. Resuming the study judges its runs by today's."
        )
    yield from standing.in_the_answer(findings)
    if findings.others:
        yield Paragraph(f"By the {answer.quantity_of(findings)}:")
    yield from _verdicts(findings)
    current = (x for x in findings.warnings if x not in findings.history.edits)
    yield from answer.cautions(current, findings.printed)
    yield from measures.answers(findings.tuned or findings)
    yield from answer.promise(findings)
    yield from race.promise(findings)
    yield from next_steps.what_to_change(findings)
    yield from next_steps.runs_saved(findings)


def _verdicts(findings: Findings) -> Iterator[Block]:
    comparisons, printed = findings.comparisons, findings.printed
    overall = list(suite.overall(findings.suite, printed))
    if account := account_of(findings):
        yield from account.answer(findings, overall)
    elif findings.best and (findings.is_race or not findings.baseline):  # Its pairs are details.
        yield from race.answer(findings)
        yield from answer.warnings_of(comparisons, printed)
        if not findings.is_race:
            yield Paragraph("Name a baseline to see the verdicts against it here.")
    else:
        yield from race.answer(findings)
        yield from overall
        yield from answer.verdicts(comparisons, printed, lead=not (overall or findings.best))


def _each_warning_once(blocks: Iterable[Block]) -> Iterator[Block]:
    said = set[Caution]()
    for block in blocks:
        if not (isinstance(block, Caution) and block in said):
            yield block
        said |= {block} if isinstance(block, Caution) else set()


def brief(findings: Findings) -> Iterator[Block]:
    """Yield what the terminal and a notebook show."""
    analyzed = findings.laid_out(findings.layout)
    yield from _each_warning_once(_brief(as_told(analyzed), analyzed))


def _brief(findings: Findings, analyzed: Findings) -> Iterator[Block]:
    yield from _answer(findings)
    if findings.best:
        yield from race.tables(findings, brief=True)
        yield from ablation_blocks(findings)
        return
    if len(findings.comparisons) == 1 and not (findings.is_search or findings.others):
        yield Paragraph(decisions.second_opinion(analyzed.comparisons[0], findings.printed))
    yield from main_tables(findings, brief=True)
    yield from ablation_blocks(findings)
    if findings.suite:
        yield from suite.headline(findings.suite, findings.printed)


def main_tables(findings: Findings, *, brief: bool = False) -> Iterator[Block]:
    shown = findings.tuned or findings
    yield from _as_tuned(
        findings,
        [
            *results_tables(shown, brief=brief),
            *measures.side_by_side(shown),
            *(instance_tables(shown, brief=True) if brief else ()),
        ],
    )
    if account := account_of(findings):
        yield from account.after_the_table(findings)


def _as_tuned(findings: Findings, blocks: Iterable[Block]) -> Iterable[Block]:
    account = account_of(findings)
    return account.labeled(findings, blocks) if account else blocks


def is_large(findings: Findings) -> bool:
    """If so, the report leaves out what it has of each single comparison and problem."""
    return len(findings.comparisons) > answer.SPELLED_OUT


def full(findings: Findings, *, detailed: bool) -> Iterator[Block]:
    yield from _each_warning_once(_results_section(as_told(findings), detailed=detailed))
    if findings.is_of_this_release:  # Today's words would misstate another release's methods.
        account = account_of(findings)
        yield Heading("Methods", is_open=True)
        yield methods(findings, account.methods(findings) if account else ())
        yield from parameters(findings)
    yield from _record(findings, detailed=detailed)


def _results_section(findings: Findings, *, detailed: bool) -> Iterator[Block]:
    yield Heading("Answer", is_open=True)
    yield from _answer(findings)
    yield from _of_many(findings)
    tables = list(main_tables(findings))
    first = tables if findings.is_search else tables[: 0 if findings.best else 1]
    rest = [*tables[len(first) :], *_evidence_for(findings, detailed=detailed)]
    has_one = findings.best or (findings.tuning and findings.tuning.effort_curve)
    figure = None if has_one else next((x for x in rest if isinstance(x, Figure)), None)
    yield from (*first, *filter(None, [figure]), *ablation_blocks(findings))
    yield Heading("More tables")
    yield from (x for x in rest if x is not figure)


def _evidence_for(findings: Findings, *, detailed: bool) -> Iterator[Block]:
    if names := [f"{name} is {x}" for name, x in findings.layout.names.items()]:
        examples = shortened(names, 3 if findings.grid_studies else 6)
        yield Paragraph(f"Of the config's names, {listing(examples)}.")
    if findings.best and not (findings.is_race or findings.baseline):
        yield from suite.overall(findings.suite, findings.printed)
    for differences in answer.differences(findings.settings, findings.printed):
        few = len(differences.rows) <= answer.SPELLED_OUT
        yield differences if few else Fold("How the algorithms differ", [differences])
    yield from _as_tuned(findings, _results(findings.tuned or findings, detailed=detailed))
    if findings.tuned:
        yield Heading("Before and after tuning")
    if findings.tuned or not findings.grid:
        yield from _evidence(findings, detailed=detailed)
    if account := account_of(findings):
        yield from account.evidence(findings)
    yield from _as_tuned(
        findings, _by_other_measures(findings.tuned or findings, detailed=detailed)
    )


def _record(findings: Findings, *, detailed: bool) -> Iterator[Block]:
    """Of the pairs as they were analysed, and as result.json has them."""
    yield Heading("Decisions")
    yield from _decisions(findings, detailed=detailed)
    if detailed:
        for other in findings.others:
            title = f"By the {answer.quantity_of(other)}"
            yield Fold(title, list(_decisions(other, detailed=True)))
    if findings.history.provenance:
        yield Heading("Provenance")
        rows = [
            x
            for x in findings.history.provenance.items()
            if detailed or not x[0].startswith("source of")
        ]
        yield Table(header=["item", "value"], rows=rows, align="lw")
    if findings.history.config_text:
        yield Fold("The resolved config", [Listing(findings.history.config_text)])


def _of_many(findings: Findings) -> Iterator[Block]:
    from eet_bench.report.sections import illustrations  # matplotlib is slow to import.

    yield from race.tables(findings, brief=False)
    yield from illustrations.of_many(findings)


def _results(findings: Findings, *, detailed: bool) -> Iterator[Block]:
    yield from _by_instance(findings, detailed=detailed)
    if across := list(_across_problems(findings)):
        yield from (Heading("Across problems"), *across)
    yield Heading("Evidence")
    yield from anytime_blocks(findings, detailed=detailed)
    if findings.grid:
        yield from _evidence(findings, detailed=detailed)


def _by_instance(findings: Findings, *, detailed: bool) -> Iterator[Block]:
    for table in instance_tables(findings):
        if len(table.rows) <= _UNFOLDED_ROWS:
            yield table
        elif detailed:
            yield Fold("Every instance", [table])


def _by_other_measures(findings: Findings, *, detailed: bool) -> Iterator[Block]:
    for other in findings.others:
        yield Heading(f"By the {answer.quantity_of(other)}")
        own = (
            *_of_many(other),
            *results_tables(other),
            *_by_instance(other, detailed=detailed),
            *ablation_blocks(other),
            *_across_problems(other),
            *_evidence(other, detailed=detailed, with_fronts=False),
        )
        yield from measures.named_after(other, own)


def _across_problems(findings: Findings) -> Iterator[Block]:
    if (found := findings.suite) and (found.summary or found.cycles):
        yield from suite.headline(found, findings.printed)
        yield from suite.tests(found, from_subject(findings, found.overall or ()), findings.printed)


def _evidence(findings: Findings, *, detailed: bool, with_fronts: bool = True) -> Iterator[Block]:
    from eet_bench.report.sections import illustrations  # matplotlib is slow to import.

    if findings.comparisons and detailed:
        table = decisions.comparisons_table(findings)
        yield Fold("Every comparison", [table]) if is_large(findings) else table
    yield from illustrations.overview(findings)
    if detailed:
        yield from illustrations.problems(findings, with_fronts=with_fronts)


def _decisions(findings: Findings, *, detailed: bool) -> Iterator[Block]:
    steps, across = [*findings.steps], findings.suite
    if across:
        steps += [*across.trace, *(across.summary.trace if across.summary else ())]
    if steps:
        yield Fold("The study as a whole", [decisions.steps_table(steps)])
    if not detailed:
        yield Paragraph(
            f"{DETAILS} has every comparison with its decisions, and each problem's runs."
        )
        return
    for own in (findings.tuned and findings.tuned.suite, across):
        yield from map(decisions.overall_decisions, (own and own.overall) or ())
    yield from map(decisions.decisions_of, findings.comparisons)
    if account := account_of(findings):
        yield from map(decisions.decisions_of, account.other_comparisons)
