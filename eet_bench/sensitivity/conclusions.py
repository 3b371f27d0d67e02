"""What the verdicts before and after tuning say together."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from eet_bench.core.cliff import Dominance
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.verdict import Verdict
from eet_bench.model.layout import Printed
from eet_bench.model.notes import Note
from eet_bench.model.numbers import count, delta_range, delta_text, listing, shortened
from eet_bench.model.runs import Setting
from eet_bench.suite.overall import Overall

Interval = tuple[float, float]
Found = ComparisonRecord | Overall  # On one problem, or over all.


@dataclass(frozen=True, slots=True, kw_only=True)
class Advantage:
    """A's delta against B, on the validation runs of their defaults and of their winners."""

    a: str
    b: str
    problem: str
    before: float
    before_ci: Interval
    after: float
    after_ci: Interval
    change: Literal["fell", "rose", "not shown"]  # Shown if the intervals do not overlap.
    gained_more: str | None  # The one whose results are shown to have gained more from tuning.

    @classmethod
    def of(cls, untuned: Dominance, level: float, tuned: Found, gained_more: str | None) -> Self:
        """Not from the defaults' own comparison: having stopped early, that overstates delta."""
        (low, high), after = untuned.interval(level), tuned.delta_ci
        shown = not _is_estimate(tuned)
        return cls(
            a=tuned.a,
            b=tuned.b,
            problem=tuned.problem if isinstance(tuned, ComparisonRecord) else "",
            before=untuned.delta,
            before_ci=(low, high),
            after=tuned.delta,
            after_ci=after,
            gained_more=gained_more,
            change="fell"
            if shown and after[1] < low
            else "rose"
            if shown and after[0] > high
            else "not shown",
        )

    def moved_towards(self, name: str) -> bool:
        return self.change == ("rose" if name == self.a else "fell")

    def in_words(self, name: str, effort: str) -> str:
        """From this one's side."""

        def figure(delta: float, interval: Interval) -> str:
            if name != self.a:
                delta, interval = -delta, (-interval[1], -interval[0])
            return f"{delta_text(delta)} ({delta_range(interval)})"

        return (
            f"{name}'s delta is {figure(self.before, self.before_ci)} at the defaults, and "
            f"{figure(self.after, self.after_ci)} after {effort}."
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Conclusion:
    """On one problem, or over all that are judged."""

    suite: str  # In words, if it is over all.
    default: Found
    tuned: Found
    unaided: Verdict  # The tuned verdict, between searches that were given no setting.
    advantage: Advantage
    tunings: int
    trials: int
    untuned: Collection[str]  # Algorithms of which no setting but the default gave a result.
    harmed: Collection[str]  # Those that tuning is shown to have made worse here.
    lost_in_the_mean: Collection[str] = ()  # Those whose winners have a worse mean, if it counts.
    late_finds: Mapping[str, int]  # By algorithm: the tunings whose best came late.
    gains: Mapping[str, str] = field(default_factory=dict)  # By algorithm, in words.

    def under(self, printed: Printed) -> Self:
        """Return it with the printed names."""
        changes: Any = {"a": printed(self.tuned.a), "b": printed(self.tuned.b)}
        gainer, problem = self.advantage.gained_more, printed(self.advantage.problem)
        return replace(
            self,
            default=replace(self.default, **changes),
            tuned=replace(self.tuned, **changes),
            advantage=replace(
                self.advantage, **changes, problem=problem, gained_more=gainer and printed(gainer)
            ),
            untuned=[*map(printed, self.untuned)],
            harmed=[*map(printed, self.harmed)],
            lost_in_the_mean=[*map(printed, self.lost_in_the_mean)],
            late_finds={printed(k): x for k, x in self.late_finds.items()},
            gains={printed(k): x for k, x in self.gains.items()},
        )

    @property
    def opening(self) -> str:
        if self.suite:
            return f"Over the {self.suite}: "
        return f"On {self.advantage.problem}: " if self.advantage.problem else ""

    def __str__(self) -> str:
        before, after = _winner_and_loser(self.default), _winner_and_loser(self.tuned)
        side = (before or after or (self.tuned.a,))[0]
        effort = f"{count(self.tunings, 'tuning')} of {count(self.trials, 'trial')}"
        low, high = self.advantage.before_ci
        apart = "The first is from other runs than the defaults' verdict, and is no test."
        gains = listing([f"{x} for {name}" for name, x in self.gains.items()])
        parts = (
            self._claim(before, after),
            self.advantage.in_words(side, effort),
            apart if low * high > 0 and not (before or _is_estimate(self.default)) else "",
            f"The gain from tuning is {gains}." if gains else "",
        )
        return self.opening + " ".join(filter(None, parts))

    @property
    def _margin(self) -> str:
        within = f"within a margin of {self.tuned.margin:g}"
        differing = self.tuned.differs_on if isinstance(self.tuned, Overall) else ()
        apart = f", though they clearly differ on {listing(shortened(differing, 4))}"
        return within + (apart if differing else "")

    @property
    def _level(self) -> str:
        differ = isinstance(self.tuned, Overall) and self.tuned.differs_on
        return (
            f"{'have no net advantage over each other' if differ else 'are equivalent'}, "
            f"{self._margin}"
        )

    def _not_caught_up(self, leader: str, rival: str) -> str:
        unaided = {
            "inconclusive": f"{leader} is not shown to be better",
            "equivalent": "neither has an advantage",
        }.get(self.unaided, f"{rival} is better")
        late = self.late_finds[rival]
        trend = (
            "was still improving" if 2 * late > self.tunings else "shows little sign of improving"
        )
        return (
            f"{rival} has not caught up with {leader} in {count(self.trials, 'trial')}, but that "
            "may "
            f"be only the head start of {leader}'s default: between searches that never saw a "
            f"default, {unaided}. The search for {rival} {trend}: in {late} of {self.tunings} "
            "tunings, its best setting came in the last third of the trials."
        )

    def _claim(self, before: tuple[str, str] | None, after: tuple[str, str] | None) -> str:
        a, b = self.tuned.a, self.tuned.b
        once = "after tuning" if {a, b} & set(self.untuned) else "once both are tuned"
        if _is_estimate(self.tuned):
            return (
                f"One tuning cannot show how {a} and {b} compare once tuned: another may find "
                "other settings. A verdict needs more repeats."
            )
        if lost := [name for name in (a, b) if name in self.lost_in_the_mean]:
            return (
                f"Tuning made the mean of {listing(lost)} worse, so nothing follows about the "
                "means once tuned. The deltas only count wins."
            )
        if after and after[1] in self.harmed:
            return (
                f"Tuning made {after[1]} worse here, so the tuned verdict is no evidence for "
                f"{after[0]}. Train on more instances, or with more runs."
            )
        if after and after[1] in self.untuned:
            when, doubt = "after", "this may be due to tuning alone"
            if before == after:
                when, doubt = "before and after", "the advantage is not shown to be real"
            return (
                f"{after[0]} is better than {after[1]} {when} tuning, but {after[1]} could not be "
                f"tuned, so {doubt}."
            )
        if after and self.unaided != self.tuned.verdict:
            return self._not_caught_up(*after)
        if before:
            return self._fate_of_advantage(*before, after, once)
        if after and self.advantage.moved_towards(after[0]):
            return f"{after[0]} is better than {after[1]}, but this shows only {once}."
        if after:
            return (
                f"{after[0]} is better than {after[1]} {once}. Whether tuning made the difference "
                "is not settled."
            )
        if self.tuned.verdict == "equivalent":
            return f"{once.capitalize()}, {a} and {b} {self._level}."
        return f"Neither {a} nor {b} is shown to be better, tuned or not."

    def _fate_of_advantage(
        self, leader: str, rival: str, after: tuple[str, str] | None, once: str
    ) -> str:
        shrank = self.advantage.moved_towards(rival)
        by_defaults = self.advantage.gained_more == rival
        as_well = once if once == "after tuning" else f"once {rival} is tuned as well"
        if after and after[0] == leader:
            smaller = ", though it is smaller" if shrank else ""
            when = as_well.replace("once", "when", 1)
            return f"{leader}'s advantage is real: it remains {when}{smaller}."
        if leader in self.harmed and shrank:
            return (
                f"Tuning made {leader} worse here, so the tuned verdict says nothing against its "
                "advantage at the defaults. Train on more instances, or with more runs."
            )
        if after and shrank:
            return f"{leader} wins only through its defaults: {once}, {rival} is better."
        if after:
            return f"{rival} is better {once}. That {leader} led at the defaults is not confirmed."
        if self.tuned.verdict == "equivalent":
            if shrank:
                cause = ": it came from better defaults" if by_defaults else ""
                return (
                    f"{leader}'s advantage disappears {as_well}{cause}. What remains is "
                    f"{self._margin}."
                )
            return (
                f"{once.capitalize()}, {leader} and {rival} {self._level}. Whether {leader}'s "
                "advantage at the defaults has shrunk is not settled."
            )
        if shrank and by_defaults:
            return (
                f"{leader}'s advantage shrinks {as_well}, so at least part of it came from better "
                "defaults. Whether any remains is not settled: that needs more tunings."
            )
        return (
            f"Whether {leader}'s advantage remains {as_well} is not settled: that needs more "
            "tunings."
        )


def _is_estimate(found: Found) -> bool:
    return isinstance(found, ComparisonRecord) and found.estimate_only


def _winner_and_loser(comparison: Found) -> tuple[str, str] | None:
    order = {"better": (comparison.a, comparison.b), "worse": (comparison.b, comparison.a)}
    return order.get(comparison.verdict)


def plain_conclusion(name: str, best: Setting, default_won: bool, tunings: int) -> str:
    if default_won:
        effort = "One tuning" if tunings == 1 else count(tunings, "tuning")
        return Note.of(effort + " of {name} found nothing better than its default.", name=name)
    return Note.of(
        "One tuning of {name} found {setting}. Its gain, below, is that of this setting on fresh "
        "runs: it says nothing of tunings in general.",
        name=name,
        setting=setting_in_words(best),
    )


def setting_in_words(setting: Setting) -> str:
    return ", ".join(f"{name} = {value}" for name, value in setting.items())
