"""What was run: the algorithms, the problems and the budgets."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from eet_bench.model.budget import FUNCTION_START_UP, OVERTIME, PROGRAM_START_UP, Budget
from eet_bench.model.numbers import count, from_to, listing, shortened
from eet_bench.problems.facts import ProblemFacts
from eet_bench.report.blocks import Cite, Parts, Table
from eet_bench.report.findings import Findings
from eet_bench.report.references import ALIASES, SOURCES
from eet_bench.report.sections.answer import value_text
from eet_bench.report.setup import AlgorithmSetup, Setup

_FOLDER = re.compile(r"(?<== )\S*\.py:")  # A user's file, for which a reader has no use.
_MOST_PARAMS = 20
_Problems = Mapping[str, ProblemFacts]


def setup(findings: Findings) -> Parts:
    yield "The analysis followed the Executable Experimental Template"
    yield Cite("eet")
    processor = findings.setup and findings.history.provenance.get("processor")
    yield f", using {findings.history.provenance.get('versions', 'eet-bench')}"
    yield f", on {processor}. " if processor else ". "
    if findings.setup is None:
        yield "It was made on results that already existed. "
        return
    for name, algorithm in findings.setup.algorithms.items():
        if name in findings.layout.published:
            yield _published(findings, name, algorithm)
        else:
            yield from _algorithm(findings.printed(name), algorithm)
    yield "Other settings were the defaults. "
    for grid in (x.grid for x in findings.grid_studies):
        values = [f"{name} ({', '.join(own)})" for name, own in grid.levels.items()]
        yield f"{grid.algorithm} ran with each combination of {listing(values)}. "
    if origin := findings.setup.origin_of_settings:
        yield f"{origin} "
    yield from _problems(findings, findings.setup)
    yield from _budgets(findings, findings.setup)
    yield from _limits(
        findings.setup, is_penalized=bool(findings.grid and findings.grid.is_penalized)
    )
    yield f"The study's seed was {findings.setup.seed}. "


def parameters(findings: Findings) -> Iterator[Table]:
    """Yield every setting of every algorithm. A tuning has tables of its own for what it found."""
    if findings.setup is None or findings.tuning:
        return
    rows = []
    for name, settings in findings.settings.items():
        texts = {key: value_text(value) for key, value in settings.items()}
        for key, values in findings.setup.varying.get(name, {}).items():
            texts[key] = " / ".join(
                f"{value} on {listing(shortened([*map(findings.printed, problems)], 2))}"
                for value, problems in values.items()
                if value
            )
        use, stated = texts.pop("use", ""), (f"{key} = {x}" for key, x in texts.items() if x)
        rows.append([findings.printed(name), use, "; ".join(stated)])
    yield Table(
        name="parameters",
        caption="The parameters of each algorithm as they were used, defaults included.",
        header=["algorithm", "optimiser", "parameters"],
        rows=rows,
        align="llw",
    )


def _cited(use: str) -> Iterator[Cite]:
    if ":" in use and (key := ALIASES.get(use, use)) in SOURCES:
        yield Cite(key)


def _assignments(params: Mapping[str, object]) -> str:
    # A text may be a formula, which must not be cut short.
    stated = [f"{key} = {x if isinstance(x, str) else value_text(x)}" for key, x in params.items()]
    return listing(shortened([_FOLDER.sub("", x) for x in stated], _MOST_PARAMS))


def _algorithm(name: str, algorithm: AlgorithmSetup) -> Parts:
    yield f"{name} was {algorithm.implementation or algorithm.use}"
    yield from _cited(algorithm.use)
    library, _, own = algorithm.use.partition(":")
    if own and library in SOURCES and library != "eet":
        yield Cite(library)
    yield f", with {_assignments(algorithm.params)}. " if algorithm.params else ". "


def _published(findings: Findings, name: str, algorithm: AlgorithmSetup) -> str:
    sizes = [len(own) for (owner, _), own in findings.runs.items() if owner == name] or [0]
    budget = "as they stood at this study's budget"
    if algorithm.is_budget_assumed:
        budget = "which state no budget, and were taken to have had this study's"
    return (
        f"{findings.printed(name)} was not run here. Every analysis used its "
        f"{from_to(min(sizes), max(sizes))} published runs a problem, from {algorithm.results}, "
        f"{budget}. "
    )


def _by_table(problems: _Problems) -> Iterable[_Problems]:
    tables: dict[tuple[str, bool], dict[str, ProblemFacts]] = defaultdict(dict)
    for name, problem in problems.items():
        tables[problem.table, problem.is_test][name] = problem
    return tables.values()


def _problems(findings: Findings, setup: Setup) -> Parts:
    problems = setup.problems
    for index, members in enumerate(_by_table(problems)):
        if index == 0:
            several = len(problems) > 1
            yield f"There were {len(problems):,} problems: " if several else "The problem was "
        else:
            yield "; "
        name, first = next(iter(members.items()))
        yield from _problem_table(findings.printed(name), members, setup.tables[first.table])
    if problems and setup.left_out:
        yield (
            ", without "
            f"{listing(shortened([*map(findings.printed, setup.left_out)], _MOST_PARAMS))}"
        )
    if problems:
        yield ". "


def _problem_table(name: str, members: _Problems, written: Mapping[str, Any]) -> Parts:
    first, use, is_suite = next(iter(members.values())), written["use"], len(members) > 1
    dimensions = sorted({x.dimension for x in members.values() if x.dimension})
    details = []
    if written["group_by"]:
        by = [written["group_by"]] if isinstance(written["group_by"], str) else written["group_by"]
        total = sum(len(x.instance_names) for x in members.values())
        kind = "test instance" if first.is_test else "instance"
        yield f"the {count(total, kind)} of the set {first.table}, grouped by {listing(by)}"
        return
    if first.standard_name:
        yield from _standard_problems(members)
        details.append(
            f"with {listing([*map(str, sorted({x.n_obj for x in members.values()}))])} objectives"
        )
    elif is_suite:
        numbers = written["functions"]
        numbers = ", ".join(map(str, numbers)) if isinstance(numbers, list) else numbers
        yield f"{f'functions {numbers}' if numbers else 'all functions'} of {_suite_title(use)}"
    else:
        library, _, own = use.rpartition(":")
        is_named = not use or own.lower() == name.lower()
        yield name if is_named else f"{name} ({own if library.endswith('.py') else use})"
    yield from _cited(use)
    if dimensions and first.standard_name:
        details[-1] += f" and {from_to(dimensions[0], dimensions[-1])} variables"
    elif dimensions:
        details.append(f"in {listing(list(map(str, dimensions)))} dimensions")
    if first.n_obj > 1 and not first.standard_name:
        details.append(f"with {first.n_obj} objectives")
    if params := {k: x for k, x in written["params"].items() if not (dimensions and k == "n_var")}:
        details.append(f"with {_assignments(params)}")
    if moves := [x for x, key in (("shifted", "shift"), ("rotated", "rotate")) if written[key]]:
        details.append(listing(moves))
    if (instances := len(first.instance_names)) > 1 or first.is_test:
        kind = "test instance" if first.is_test else "instance"
        details.append(f"with {count(instances, kind)}{' each' if is_suite else ''}")
    if details:
        yield f" {', '.join(details)}"


def _standard_problems(members: _Problems) -> Parts:
    names = list(dict.fromkeys(x.standard_name for x in members.values()))
    suite = re.sub(r"\d|^(Scaled|Convex|Inverted)", "", names[0])
    numbers = [int(x.removeprefix(suite)) for x in names if x.removeprefix(suite).isdigit()]
    is_range = len(numbers) > 2 and numbers == list(range(numbers[0], numbers[0] + len(names)))
    yield f"{names[0]} to {names[-1]}" if is_range else listing(names)
    if suite in SOURCES:
        yield Cite(suite)


def _suite_title(use: str) -> str:
    prefix, _, name = use.partition(":")
    return {"cec": f"the CEC {name} suite", "ioh": f"ioh's {name.upper()} suite"}.get(prefix, use)


def _budgets(findings: Findings, setup: Setup) -> Iterator[str]:
    """By the shortest rule that gives every problem its budget."""
    budgets = {name: scorer.budget for name, scorer in findings.scorers.items()}
    if not any(budgets.values()):
        return
    rules = {
        _label(findings, members): _budget_rule(
            [(x.dimension, budgets[k]) for k, x in members.items()]
        )
        for members in _by_table(setup.problems)
    }
    if len(set(map(str, budgets.values()))) == 1:
        phrase = str(next(iter(budgets.values())))
    elif len(set(rules.values())) == 1:
        phrase = next(iter(rules.values()))
    else:
        phrase = "; ".join(f"{rule} on {label}" for label, rule in rules.items())
    yield f"Each run had a budget of {phrase}. "
    if any(budget.seconds for budget in budgets.values()):
        yield "Runs that are limited by time do not repeat exactly. "
        if any(x.counted for x in setup.algorithms.values()):
            yield "No evaluation that ended late counted. "
        if not all(x.counted for x in setup.algorithms.values()):
            yield (
                f"A self-reported run failed if it overran by more than {OVERTIME:.0%} plus "
                f"{FUNCTION_START_UP:g} s ({PROGRAM_START_UP:g} s for a program). "
            )
    if own := [findings.printed(name) for name, x in setup.algorithms.items() if not x.counted]:
        yield (
            f"The results of {listing(own)} were self-reported, and eet-bench did not count "
            "their evaluations. "
        )


def _label(findings: Findings, members: _Problems) -> str:
    name, first = next(iter(members.items()))
    return f"the problems of {first.table}" if len(members) > 1 else findings.printed(name)


def _budget_rule(by_dimension: Iterable[tuple[int | None, Budget]]) -> str:
    """Of one table's problems, whose budgets differ by their dimension or not at all."""
    budgets = {size or 0: budget for size, budget in by_dimension}
    if len(set(map(str, budgets.values()))) == 1:
        return str(next(iter(budgets.values())))
    if len(rates := {(x.evaluations or 0) / size for size, x in budgets.items()}) == 1:
        return f"{rates.pop():,.0f} objective evaluations for each variable"
    return listing([f"{budgets[size]} in {size} dimensions" for size in sorted(budgets)])


def _limits(setup: Setup, *, is_penalized: bool) -> Iterator[str]:
    limits = [f"{setup.timeout:g} s of wall time"] if setup.timeout else []
    if setup.memory:
        limits.append(f"{setup.memory:g} GB of memory")
    if limits:
        fate = "was stopped" if is_penalized else "failed"
        yield f"A run {fate} if it took more than {' or '.join(limits)}. "
