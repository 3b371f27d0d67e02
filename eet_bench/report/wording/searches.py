"""The conclusions of a tuning and of an operator search."""

import math
from collections.abc import Iterator, Mapping, Sequence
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
from eet_bench.report.wording.verdicts import be, margin_in_words, paragraph
from eet_bench.sensitivity.conclusions import Advantage, Conclusion
from eet_bench.sensitivity.findings import TuningFindings
from eet_bench.sensitivity.novelty import Undone
from eet_bench.suite.overall import Overall


def tuning_conclusions(tuning: TuningFindings, printed: Printed = str) -> list[str]:
    """The first `tuning.headlines` of them are over all the problems."""
    verdicts, unsaid = [], list(tuning.undone)
    for x in tuning.verdicts:
        own = [y for y in unsaid if {y.algorithm, y.rival} == {x.advantage.a, x.advantage.b}]
        unsaid = [y for y in unsaid if y not in own]
        findings = [_undone(y, tuning.tunings, printed) for y in own]
        verdicts.append(_conclusion(_under(x, printed), findings))
    headlines, each = verdicts[: tuning.headlines], verdicts[tuning.headlines :]
    plain = [_plain(tuning, name, printed) for name in tuning.stated_plainly]
    plain += [_undone(x, tuning.tunings, printed) for x in unsaid]
    return [*headlines, *plain, *each, *(told(x, printed) for x in tuning.remarks)]


def _undone(x: Undone, tunings: int, printed: Printed) -> str:
    near = "at or near" if isinstance(x.value, float) or x.value == 0 else "at"
    finding = f"{printed(x.algorithm)}'s {x.parameter} ended {near} {x.value}"
    if tunings > 1:
        finding += f" in {x.tunings} of {tunings} tunings"
    if x.is_rivals:
        return f"{finding}. That is {printed(x.rival)}'s value, so tuning undoes this difference."
    return f"{finding}. If that switches a part off, the tuned results owe little to that part."


def robustness_sentence(x: ComparisonRecord) -> str:
    steady, other = (x.a, x.b) if x.delta > 0 else (x.b, x.a)
    loses = "loses less against its own best when its setting is drawn from them"
    verb = be(tentative=x.basis.is_tentative)
    claim = {
        "equivalent": f"{x.a} {verb} as robust as {x.b}, within a margin of {x.margin:g}",
        "inconclusive": f"neither {x.a} nor {x.b} is shown to be more robust",
        "mixed": f"{x.a} and {x.b} differ, but neither is more robust",
    }.get(x.verdict, f"{steady} {verb} more robust than {other}: it {loses}")
    if any(step.node == "robustness.level" for step in x.trace):
        claim += f": {steady} {loses}, and yet does worse there"
    return (
        f"Within the stated ranges, {claim} ({x.a}'s delta is {delta_text(x.delta)}, "
        f"{delta_range(x.delta_ci)}). Other ranges may give another answer."
    )


def keys_text(keys: Mapping[str, float]) -> str:
    return listing([f"{key} = {value:.12g}" for key, value in keys.items()])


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
        parameters={printed(name): n for name, n in x.parameters.items()},
        gains={printed(name): gain for name, gain in x.gains.items()},
    )


def _conclusion(x: Conclusion, findings: Sequence[str]) -> str:
    pair = x.advantage
    opening = f"On {pair.problem}:" if pair.problem else ""
    if x.problems:
        opening = f"Over the {x.problems} {'held-out' if x.held_out else 'training'} problems:"
    order = {"better": (pair.a, pair.b), "worse": (pair.b, pair.a)}
    before, after = order.get(x.default or ""), order.get(x.tuned or "")
    effort = f"{count(x.tunings, 'tuning')} of {_effort(x)}"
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
        *findings,
        _course(x, before, after),
        _deltas(pair, (before or after or (pair.a,))[0], effort),
        "The first is from other runs than the defaults' verdict, and is no test."
        if looks_like_a_test
        else "",
        f"The gain from tuning is {listing(gains)}." if gains else "",
        _sizes(x.parameters) if x.curve else "",
    )


def _effort(x: Conclusion) -> str:
    return count(x.runs, "run") if x.runs else count(x.trials, "trial")


def _sizes(parameters: Mapping[str, int]) -> str:
    (a, own), (b, other) = parameters.items()
    return f"{a} has {count(own, 'parameter')} to tune, and {b} has {other}."


def _course(x: Conclusion, before: tuple[str, str] | None, after: tuple[str, str] | None) -> str:
    """Say from which effort on the curve stays where it ends, if that is not where it began."""
    if after and after != before and _lasts(x):
        sign = 1 if after[0] == x.advantage.a else -1
        event, holds = f"{after[0]} leads", [min(sign * y for y in p.delta_ci) > 0 for p in x.curve]
    elif before and x.tuned == "equivalent":
        event = f"{before[1]} draws level"
        holds = [abs(p.delta) < x.margin and math.prod(p.delta_ci) <= 0 for p in x.curve]
    else:
        return ""
    runs = next((point.runs for n, point in enumerate(x.curve) if all(holds[n:])), 0)
    return f"{event} after about {count(runs, 'run')} of tuning." if runs else ""


def _lasts(x: Conclusion) -> bool:
    return x.unaided == x.tuned and (x.closing is None or x.closing.outlook == "lasting")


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
        return f"{'look' if x.is_tentative else 'are'} equivalent, within a margin of {x.margin:g}"
    where = f" on {listing(shortened(x.differs_on, 4))}" if x.differs_on else ""
    return f"differ{where}, but neither wins clearly more often"


def _not_caught_up(x: Conclusion, leader: str, rival: str) -> str:
    claim = f"{rival} has not caught up with {leader} in {_effort(x)} of tuning, but"
    keys = keys_text(x.larger_effort)
    advice = f" Try {keys} under [tuning], with --confirm." if x.larger_effort else ""
    if x.closing and x.unaided == x.tuned:
        if x.closing.outlook == "unknown":
            return f"{claim} whether the gap would last is not settled: that needs more tunings."
        trend = "it is still improving" if x.closing.rival_gain > 0 else "its search is unsteady"
        return (
            f"{claim} {trend}, and the gap may close: the last two thirds of its "
            f"search gave it a delta of {delta_text(x.closing.rival_gain)} against itself.{advice}"
        )
    unaided = {
        "inconclusive": f"{leader} is not shown to be better",
        "equivalent": "neither has an advantage",
        "mixed": "neither wins clearly more often",
    }.get(x.unaided, f"{rival} {be(tentative=x.is_tentative)} better")
    return (
        f"{claim} that may be only the head start of {leader}'s default: between searches that "
        f"never saw a default, {unaided}.{advice}"
    )


def _does(x: Conclusion, verb: str) -> str:
    return f"seems to {verb}" if x.is_tentative else f"{verb}s"


def _claim(x: Conclusion, before: tuple[str, str] | None, after: tuple[str, str] | None) -> str:
    a, b, verb = x.advantage.a, x.advantage.b, be(tentative=x.is_tentative)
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
            f"{after[0]} {verb} better than {after[1]} {when} tuning, but {after[1]} could not be "
            f"tuned, so {doubt}."
        )
    if after and not _lasts(x):
        return _not_caught_up(x, *after)
    if before:
        return _fate_of_advantage(x, *before, after, once)
    if after and x.advantage.moved_towards(after[0]):
        return f"{after[0]} {verb} better than {after[1]}, but this shows only {once}."
    if after:
        return (
            f"{after[0]} {verb} better than {after[1]} {once}. Whether tuning made the difference "
            "is not settled."
        )
    if x.tuned in ("equivalent", "mixed"):
        return f"{once.capitalize()}, {a} and {b} {_level(x)}."
    return f"Neither {a} nor {b} is shown to be better, tuned or not."


def _fate_of_advantage(
    x: Conclusion, leader: str, rival: str, after: tuple[str, str] | None, once: str
) -> str:
    shrank, verb = x.advantage.moved_towards(rival), be(tentative=x.is_tentative)
    by_defaults = x.advantage.gained_more == rival
    as_well = once if once == "after tuning" else f"once {rival} is tuned as well"
    if after and after[0] == leader:
        smaller = ", though it is smaller" if shrank else ""
        when = as_well.replace("once", "when", 1)
        return f"{leader}'s advantage {verb} real: it remains {when}{smaller}."
    if leader in x.harmed and shrank:
        return (
            f"Tuning made {leader} worse here, so the tuned verdict says nothing against its "
            "advantage at the defaults. Train on more instances, or with more runs."
        )
    if after and shrank:
        wins = _does(x, "win")
        return f"{leader} {wins} only through its defaults: {once}, {rival} {verb} better."
    if after:
        return f"{rival} {verb} better {once}. That {leader} led at the defaults is not confirmed."
    if x.tuned in ("equivalent", "mixed"):
        if shrank:
            cause = ": it came from better defaults" if by_defaults else ""
            goes = _does(x, "disappear")
            return f"{leader}'s advantage {goes} {as_well}{cause}. They {_level(x)}."
        return (
            f"{once.capitalize()}, {leader} and {rival} {_level(x)}. Whether {leader}'s "
            "advantage at the defaults has shrunk is not settled."
        )
    if shrank and by_defaults:
        return (
            f"{leader}'s advantage {_does(x, 'shrink')} {as_well}, so at least part of it came "
            "from better defaults. Whether any remains is not settled: that needs more tunings."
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
    verb = be(tentative=overall.basis.is_tentative)
    claim = {
        "equivalent": f"the new operator {verb} equivalent to {rival}, within "
        + margin_in_words(overall.margin),
        "mixed": f"the new operator and {rival} differ, but neither wins clearly more often",
        "inconclusive": f"whether the new operator is better than {rival} is not settled",
    }.get(overall.verdict, f"the new operator {verb} {overall.verdict} than {rival}")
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
    verb = be(tentative=comparisons[0].basis.is_tentative)
    if wins := where.pop("better"):
        problems = count(len(comparisons), "held-out problem")
        where_better = f"on {len(wins)} of {problems}: {listing(wins)}"
        yield f"The new operator {verb} better than {rival} {where_better}."
    else:
        yield (
            f"Nothing better was found: the search's best operator does not beat {rival} on any "
            "held-out problem."
        )
    if rest := [f"{verdict} on {listing(names)}" for verdict, names in where.items() if names]:
        yield f"It {verb} {'; '.join(rest)}."
