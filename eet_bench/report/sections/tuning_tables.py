"""The tables of a tuning study."""

from collections.abc import Iterator

from eet_bench.model.layout import Printed
from eet_bench.model.numbers import (
    delta_range,
    delta_text,
    digits_to_tell_apart,
    formatted,
    from_to,
    listing,
    number,
    setting_text,
)
from eet_bench.report.blocks import Block, Table
from eet_bench.report.sections.answer import value_text
from eet_bench.sensitivity.findings import Tuned, TuningFindings
from eet_bench.sensitivity.parameters import Parameter


def results(tuning: TuningFindings, printed: Printed) -> Table:
    caption = f"The {tuning.average} result on fresh seeds, and by how much tuning improved it."
    if tuning.has_instances and tuning.average == "median":
        caption += " With instances: the mean of their medians, geometric if all are positive."
    if tuning.tunings > 1:
        caption += f" Tuned runs are pooled over the winners of {tuning.tunings} tunings."
    rows = []
    for name, found in tuning.algorithms.items():
        for problem, own in found.by_problem.items():
            both = own["default"], own["tuned"]
            digits = min(digits_to_tell_apart(both), 6)
            gain = _percent(own.get("gain_percent"))
            rows.append([printed(name), printed(problem), *(number(x, digits) for x in both), gain])
    return Table(
        name="tuning-results",
        caption=caption,
        header=["algorithm", "problem", "default", "tuned", "gain"],
        rows=rows,
        align="llrrr",
    )


def parameters(tuning: TuningFindings, printed: Printed) -> Table:
    rows = []
    for name, found in tuning.algorithms.items():
        for place, parameter in enumerate(found.parameters):
            default = value_text(found.default_params.get(parameter.name))
            shown = "" if place else printed(name)
            rows.append(
                [shown, parameter.name, _range(parameter), default, _best(parameter, found)]
            )
    kept = [printed(name) for name, x in tuning.algorithms.items() if x.default_won]
    remark = f" For {listing(kept)}, that is the default." if kept else ""
    return Table(
        name="parameters",
        caption="Every tuned parameter. Tuned is one setting: the winner whose fresh runs were "
        f"best on the training problems.{remark}",
        header=["algorithm", "parameter", "range", "default", "tuned"],
        rows=rows,
        align="llwll",
    )


def _range(parameter: Parameter) -> str:
    return parameter.domain + (
        f"; if {parameter.condition_text}" if parameter.condition_text else ""
    )


def _best(parameter: Parameter, found: Tuned) -> str:
    is_default = found.default_won and parameter.name not in found.inactive
    return value_text(
        found.best_params.get(parameter.name, "default" if is_default else "inactive")
    )


def tunability(tuning: TuningFindings, printed: Printed) -> Table:
    return Table(
        name="tunability",
        caption="Robustness is the share of settings as good as the algorithm's own tuned one. "
        "Then the share that reach the common target, and the median trials that a search needed "
        "for it, as seen at a ninth, a third and all of its effort.",
        header=[
            "algorithm",
            "robustness",
            "on target",
            "trials to target",
            "tunings that got there",
        ],
        rows=[
            _tunability_row(printed(name), found, tuning.trials)
            for name, found in tuning.algorithms.items()
            if found.winners
        ],
        align="lrrrr",
    )


def schema(index: int, name: str, found: Tuned) -> Table:
    landscape = bool(found.explained)
    rows = []
    for parameter in found.parameters:
        rows.append([parameter.name, _range(parameter), _best(parameter, found)])
        if landscape:
            rows[-1] += [_good(parameter, found), formatted(found.explained[parameter.name], ".0%")]
    meaning = (
        " A good range spans sampled settings that were as good as the best. Importance is the "
        "share of the variation between settings that the parameter explains alone."
    )
    return Table(
        name=f"schema-{index:02d}",
        caption=f"The tuned parameters of {name}.{meaning if landscape else ''}",
        header=["parameter", "range", "best", "good range", "importance"][: len(rows[0])],
        rows=rows,
        align="lwlwr"[: len(rows[0])],
    )


def ablation(index: int, name: str, found: Tuned) -> Table:
    return Table(
        name=f"ablation-{index:02d}",
        caption=f"From the default of {name} to its best setting, the most useful change first. "
        "Delta is against the step before, on fresh training runs, and is no verdict.",
        header=["step", "change", "delta", "interval", "gain so far"],
        rows=[
            [
                str(n),
                setting_text(x.changes),
                delta_text(x.delta),
                delta_range(x.delta_ci),
                _percent(x.gain_percent),
            ]
            for n, x in enumerate(found.ablation_path, start=1)
        ],
        align="lwrrr",
    )


def details(tuning: TuningFindings, printed: Printed) -> Iterator[Block]:
    tuned = {printed(name): found for name, found in tuning.algorithms.items() if found.winners}
    yield Table(
        name="tuning-budgets",
        caption=(
            "What one tuning spent, and how many of the sampled settings were judged on an "
            "estimate alone."
        ),
        header=["algorithm", "trials", "runs", "evaluations", "borderline settings"],
        rows=[
            [
                name,
                str(tuning.trials),
                f"{found.runs_per_tuning:,}",
                "not counted"
                if found.evaluations_per_tuning is None
                else formatted(found.evaluations_per_tuning, ",.0f"),
                f"{found.borderline} of {tuning.samples}" if tuning.samples else "",
            ]
            for name, found in tuned.items()
        ],
        align="lrrrr",
    )
    for index, (name, found) in enumerate(tuned.items(), start=1):
        parameters = [parameter.name for parameter in found.parameters]
        yield Table(
            name=f"winners-{index:02d}",
            caption=f"The winner of each tuning of {name}.",
            header=["tuning", *parameters, "trials to target"],
            rows=[
                [
                    str(n),
                    *(value_text(winner.get(key)) for key in parameters),
                    needed,
                ]
                for n, (winner, needed) in enumerate(
                    zip(found.winners, _trials_needed(found), strict=True), 1
                )
            ],
            align="l" + "r" * (len(parameters) + 1),
        )


def _trials_needed(found: Tuned) -> list[str]:
    return [str(x or "not reached") for x in found.trials_to_target_each] or [""] * len(
        found.winners
    )


def _good(parameter: Parameter, found: Tuned) -> str:
    intervals = found.good_intervals[parameter.name]
    if not intervals:
        return "too few to say"
    if parameter.choices:
        return ", ".join(map(value_text, intervals[0]))
    return " and ".join(from_to(number(low), number(high)) for low, high in intervals)


def _percent(value: float | None) -> str:
    return "" if value is None else f"{number(value, 2)}%"


def _share(value: float | None, interval: tuple[float, float] | None) -> str:
    assert value is not None
    assert interval is not None
    share, low, high = (formatted(x, ".0%") for x in (value, *interval))
    return f"{share} ({low} to {high})"


def _tunability_row(name: str, found: Tuned, trials: int) -> list[str]:
    each = found.trials_to_target_each
    return [
        name,
        _share(found.robustness, found.robustness_ci),
        _share(found.reaches_target, found.reaches_target_ci),
        f"over {trials}" if found.trials_to_target is None else f"{found.trials_to_target:g}",
        f"{sum(x is not None for x in each)} of {len(each)}",
    ]
