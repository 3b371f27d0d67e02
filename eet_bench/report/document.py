"""The order of a report: the answer, then the table, then the evidence."""

from collections.abc import Iterable, Iterator

from eet_bench.model.numbers import listing, shortened
from eet_bench.report.blocks import Block, Caution, Figure, Fold, Heading, Listing, Paragraph, Table
from eet_bench.report.findings import Findings
from eet_bench.report.sections import answer, decisions, measures, race, suite
from eet_bench.report.sections.ablation import ablation_blocks
from eet_bench.report.sections.anytime import anytime_blocks
from eet_bench.report.sections.instances import instance_tables
from eet_bench.report.sections.methods import methods
from eet_bench.report.sections.methods.setup import parameters
from eet_bench.report.sections.opening import account_of, opening, remarks
from eet_bench.report.sections.results import results_tables
from eet_bench.report.sides import as_told, from_subject

DETAILS = "details.html"
_UNFOLDED_ROWS = 40


def _each_warning_once(blocks: Iterable[Block]) -> Iterator[Block]:
    said = set[Caution]()
    for block in blocks:
        if not (isinstance(block, Caution) and block in said):
            yield block
        said |= {block} if isinstance(block, Caution) else set()


def brief(findings: Findings) -> list[Block]:
    """Return what a terminal and a notebook show: the answer, the table, and the rest folded."""
    told = as_told(findings.laid_out(findings.layout))
    shown, rest = list(opening(told, short=True)), list(remarks(told, short=True))
    if len(told.comparisons) == 1 and not (told.is_search or told.best or told.others):
        # The tree's effect sizes are not turned, so they go with the pair as it was analysed.
        rest.insert(0, Paragraph(decisions.second_opinion(findings.comparisons[0], told.printed)))
    tables = list(race.tables(told, brief=True) if told.best else main_tables(told, brief=True))
    ablation, across = list(ablation_blocks(told)), []
    if told.suite and not told.best:
        across = list(suite.headline(told.suite, told.printed))
    if told.is_search and _first(Table, shown):
        rest += tables
    else:
        shown += tables
    if told.overall:
        rest += across
    else:  # With one value a problem, this is the answer.
        shown += across
    shown = [x for x in shown if not isinstance(x, Figure)]
    rest = [x for x in rest if x not in shown]
    more = [Fold("More", rest)] if rest else []
    return list(_each_warning_once([*shown, *ablation, *more]))


def _first(kind: type[Table | Figure], blocks: Iterable[Block]) -> Block | None:
    return next((x for x in blocks if isinstance(x, kind)), None)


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
    """Yield the answer, one picture and the table, before any detail."""
    said = list(opening(findings, short=False))
    rest = [
        *_of_many(findings),
        *main_tables(findings),
        *_evidence_for(findings, detailed=detailed),
    ]
    is_complete = findings.is_search and _first(Table, said)
    picture = None if _first(Figure, said) else _first(Figure, rest)
    table = None if is_complete else _first(Table, rest)
    yield Heading("Answer", is_open=True)
    yield from (*said, *filter(None, [picture, table]), *ablation_blocks(findings))
    yield Heading("Details")
    yield from remarks(findings, short=False)
    yield from (x for x in rest if x is not picture and x is not table)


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
    told = as_told(findings)
    for verdicts in (told.tuned.overall if told.tuned else (), told.overall):
        yield from map(decisions.overall_decisions, verdicts)
    yield from map(decisions.decisions_of, told.comparisons, findings.comparisons)
    if account := account_of(findings):
        yield from (decisions.decisions_of(x, x) for x in account.other_comparisons)
