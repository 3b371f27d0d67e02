"""The conclusions of a tuning and of an operator search."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.verdict import Verdict
from eet_bench.model.layout import Printed
from eet_bench.model.notes import told
from eet_bench.model.numbers import (
    count,
    delta_range,
    delta_text,
    listing,
    number,
    setting_text,
    shortened,
)
from eet_bench.report.wording.verdicts import margin_in_words, paragraph
from eet_bench.sensitivity.conclusions import Advantage, Conclusion
from eet_bench.sensitivity.findings import TuningFindings
from eet_bench.suite.overall import Overall


def tuning_conclusions(tuning: TuningFindings, printed: Printed = str) -> list[str]:
    """The first `tuning.headlines` of them are over all the problems."""
    verdicts = [_conclusion(_under(x, printed)) for x in tuning.verdicts]
    headlines, each = verdicts[: tuning.headlines], verdicts[tuning.headlines :]
    plain = [_plain(tuning, name, printed) for name in tuning.stated_plainly]
    return [*headlines, *plain, *each, *(told(x, printed) for x in tuning.remarks)]


def _plain(tuning: TuningFindings, name: str, printed: Printed) -> str:
    tuned = tuning.algorithms[name]
    if tuned.default_won:
        effort = "One tuning" if tuning.tunings == 1 else count(tuning.tunings, "tuning")
        return f"{effort} of {printed(name)} found nothing better than its default."
    return (
        f"One tuning of {printed(name)} found {setting_text(tuned.best_params)}. Its gain, "
        "below, is that of this setting on fresh runs: it says nothing of tunings in general."
    )


def _under(x: Conclusion, printed: Printed) -> Conclusion:
    """Return it with the printed names."""
    pair = x.advantage
    return replace(
        x,
        advantage=replace(
            pair,
            a=printed(pair.a),
            b=printed(pair.b),
            problem=printed(pair.problem),
            gained_more=pair.gained_more and printed(pair.gained_more),
        ),
        differs_on=tuple(map(printed, x.differs_on)),
        untuned=tuple(map(printed, x.untuned)),
        harmed=tuple(map(printed, x.harmed)),
        lost_in_the_mean=tuple(map(printed, x.lost_in_the_mean)),
        late_finds={printed(name): n for name, n in x.late_finds.items()},
        gains={printed(name): gain for name, gain in x.gains.items()},
    )


def _conclusion(x: Conclusion) -> str:
    pair = x.advantage
    opening = f"On {pair.problem}:" if pair.problem else ""
    if x.problems:
        opening = f"Over the {x.problems} {'held-out' if x.held_out else 'training'} problems:"
    order = {"better": (pair.a, pair.b), "worse": (pair.b, pair.a)}
    before, after = order.get(x.default or ""), order.get(x.tuned or "")
    effort = f"{count(x.tunings, 'tuning')} of {count(x.trials, 'trial')}"
    looks_like_a_test = pair.before_ci[0] * pair.before_ci[1] > 0 and x.default and not before
    gains = [
        f"{number(gain, 2)}% for {name}"
        if unit == "percent"
        else f"a delta of {delta_text(gain)} for {name}"
        for name, (unit, gain) in x.gains.items()
    ]
    return paragraph(
        opening,
        _claim(x, before, after),
        _deltas(pair, (before or after or (pair.a,))[0], effort),
        "The first is from other runs than the defaults' verdict, and is no test."
        if looks_like_a_test
        else "",
        f"The gain from tuning is {listing(gains)}." if gains else "",
    )


def _deltas(pair: Advantage, side: str, effort: str) -> str:
    def figure(delta: float, interval: tuple[float, float]) -> str:
        if side != pair.a:
            delta, interval = -delta, (-interval[1], -interval[0])
        return f"{delta_text(delta)} ({delta_range(interval)})"

    return (
        f"{side}'s delta is {figure(pair.before, pair.before_ci)} at the defaults, and "
        f"{figure(pair.after, pair.after_ci)} after {effort}."
    )


def _level(x: Conclusion) -> str:
    if x.tuned == "equivalent":
        return f"are equivalent, within a margin of {x.margin:g}"
    where = f" on {listing(shortened(x.differs_on, 4))}" if x.differs_on else ""
    return f"differ{where}, but neither wins clearly more often"


def _not_caught_up(x: Conclusion, leader: str, rival: str) -> str:
    unaided = {
        "inconclusive": f"{leader} is not shown to be better",
        "equivalent": "neither has an advantage",
        "mixed": "neither wins clearly more often",
    }.get(x.unaided, f"{rival} is better")
    claim = (
        f"{rival} has not caught up with {leader} in {count(x.trials, 'trial')}, but that "
        f"may be only the head start of {leader}'s default: between searches that never saw a "
        f"default, {unaided}."
    )
    if (late := x.late_finds.get(rival)) is None:
        return claim
    trend = "was still improving" if 2 * late > x.tunings else "shows little sign of improving"
    return (
        f"{claim} The search for {rival} {trend}: in {late} of {x.tunings} tunings, its best "
        "setting came in the last third of the trials."
    )


def _claim(x: Conclusion, before: tuple[str, str] | None, after: tuple[str, str] | None) -> str:
    a, b = x.advantage.a, x.advantage.b
    once = "after tuning" if {a, b} & set(x.untuned) else "once both are tuned"
    if x.tuned is None:
        return (
            f"One tuning cannot show how {a} and {b} compare once tuned: another may find "
            "other settings. A verdict needs more repeats."
        )
    if lost := [name for name in (a, b) if name in x.lost_in_the_mean]:
        return (
            f"Tuning made the mean of {listing(lost)} worse, so nothing follows about the "
            "means once tuned. The deltas only count wins."
        )
    if after and after[1] in x.harmed:
        return (
            f"Tuning made {after[1]} worse here, so the tuned verdict is no evidence for "
            f"{after[0]}. Train on more instances, or with more runs."
        )
    if after and after[1] in x.untuned:
        when, doubt = "after", "this may be due to tuning alone"
        if before == after:
            when, doubt = "before and after", "the advantage is not shown to be real"
        return (
            f"{after[0]} is better than {after[1]} {when} tuning, but {after[1]} could not be "
            f"tuned, so {doubt}."
        )
    if after and x.unaided != x.tuned:
        return _not_caught_up(x, *after)
    if before:
        return _fate_of_advantage(x, *before, after, once)
    if after and x.advantage.moved_towards(after[0]):
        return f"{after[0]} is better than {after[1]}, but this shows only {once}."
    if after:
        return (
            f"{after[0]} is better than {after[1]} {once}. Whether tuning made the difference "
            "is not settled."
        )
    if x.tuned in ("equivalent", "mixed"):
        return f"{once.capitalize()}, {a} and {b} {_level(x)}."
    return f"Neither {a} nor {b} is shown to be better, tuned or not."


def _fate_of_advantage(
    x: Conclusion, leader: str, rival: str, after: tuple[str, str] | None, once: str
) -> str:
    shrank = x.advantage.moved_towards(rival)
    by_defaults = x.advantage.gained_more == rival
    as_well = once if once == "after tuning" else f"once {rival} is tuned as well"
    if after and after[0] == leader:
        smaller = ", though it is smaller" if shrank else ""
        when = as_well.replace("once", "when", 1)
        return f"{leader}'s advantage is real: it remains {when}{smaller}."
    if leader in x.harmed and shrank:
        return (
            f"Tuning made {leader} worse here, so the tuned verdict says nothing against its "
            "advantage at the defaults. Train on more instances, or with more runs."
        )
    if after and shrank:
        return f"{leader} wins only through its defaults: {once}, {rival} is better."
    if after:
        return f"{rival} is better {once}. That {leader} led at the defaults is not confirmed."
    if x.tuned in ("equivalent", "mixed"):
        if shrank:
            cause = ": it came from better defaults" if by_defaults else ""
            return f"{leader}'s advantage disappears {as_well}{cause}. They {_level(x)}."
        return (
            f"{once.capitalize()}, {leader} and {rival} {_level(x)}. Whether {leader}'s "
            "advantage at the defaults has shrunk is not settled."
        )
    if shrank and by_defaults:
        return (
            f"{leader}'s advantage shrinks {as_well}, so at least part of it came from better "
            "defaults. Whether any remains is not settled: that needs more tunings."
        )
    return (
        f"Whether {leader}'s advantage remains {as_well} is not settled: that needs more tunings."
    )


def design_conclusion(
    candidates: int,
    overall: Sequence[Overall],
    comparisons: Sequence[ComparisonRecord],
    printed: Printed = str,
) -> str:
    """Both kinds of verdict are of the held-out problems."""
    rival = f"tuned {printed(comparisons[0].b)}"
    headlines = (_design_headline(x, candidates, rival) for x in overall)
    return paragraph(*headlines, *_design_tally(comparisons, rival, printed))


def _design_headline(overall: Overall, candidates: int, rival: str) -> str:
    claim = {
        "equivalent": f"the new operator is equivalent to {rival}, within "
        + margin_in_words(overall.margin),
        "mixed": f"the new operator and {rival} differ, but neither wins clearly more often",
        "inconclusive": f"whether the new operator is better than {rival} is not settled",
    }.get(overall.verdict, f"the new operator is {overall.verdict} than {rival}")
    return (
        f"Over the {len(overall.deltas)} held-out problems, after "
        f"{count(candidates, 'candidate')} against as many trials, {claim} (mean delta "
        f"{delta_text(overall.delta)}, interval {delta_range(overall.delta_ci)})."
    )


def _design_tally(
    comparisons: Sequence[ComparisonRecord], rival: str, printed: Printed
) -> Iterator[str]:
    if comparisons[0].estimate_only:
        return
    where = {
        verdict: [printed(x.problem) for x in comparisons if x.verdict == verdict]
        for verdict in get_args(Verdict)
    }
    if wins := where.pop("better"):
        problems = count(len(comparisons), "held-out problem")
        where_better = f"on {len(wins)} of {problems}: {listing(wins)}"
        yield f"The new operator is better than {rival} {where_better}."
    else:
        yield (
            f"Nothing better was found: the search's best operator does not beat {rival} on any "
            "held-out problem."
        )
    if rest := [f"{verdict} on {listing(names)}" for verdict, names in where.items() if names]:
        yield f"It is {'; '.join(rest)}."
