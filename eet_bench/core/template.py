"""The template: which parts the tree may use, how it chooses, and who is told."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, get_args

from eet_bench.core.brunner_munzel import BrunnerMunzel, PermutedBrunnerMunzel
from eet_bench.core.checks import (
    Balance,
    Bartlett,
    BrownForsythe,
    Kurtosis,
    ShapiroFrancia,
    ShapiroWilk,
    Size,
    Skew,
    Symmetry,
)
from eet_bench.core.effects import (
    A12,
    CliffsDelta,
    CohensDz,
    GlassDelta,
    HedgesG,
    OddsRatio,
    RankBiserial,
)
from eet_bench.core.hypothesis_tests import (
    Fisher,
    LogRank,
    MannWhitney,
    McNemar,
    PairedT,
    Sign,
    SignedRank,
    Student,
    Welch,
)
from eet_bench.core.parts import Check, EffectSize, Facts, HypothesisTest, Part, Precondition
from eet_bench.core.shift import HodgesLehmann
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.events import Events, PublicEvent

# (node, the names whose preconditions hold, in order; facts) -> the name to use
Selector = Callable[[str, Sequence[str], Facts], str]


def first_that_fits(node: str, eligible: Sequence[str], facts: Facts) -> str:
    return eligible[0]


class Template:
    """The decision tree of one study. A plug-in function is handed it, to change as it likes.

    Attributes:
        select: A function `(node, eligible, facts)` that gives the name to use, of those whose
            preconditions hold. The default takes the first.

    Example:
        >>> import eet_bench as eet
        >>> def plugin(template):
        ...     template.remove("student_t")
        >>> eet.compare([1, 2, 3, 5], [6, 7, 8, 11], plugins=[plugin]).test.name
        'welch_t'
    """

    def __init__(self) -> None:
        self.select: Selector = first_that_fits
        self._parts: dict[str, list[Part]] = {"test": [], "effect": []}  # By node.
        self._extra: list[tuple[str, Precondition]] = []
        self.events = Events()

    def add(self, part: Part, *, last: bool = False) -> None:
        """Offer a test, an effect size or a check.

        Args:
            part: An instance of a subclass of `HypothesisTest`, `EffectSize` or `Check`.
            last: Try it after those that are there. Otherwise it is tried first.

        Example:
            >>> import eet_bench as eet
            >>> def plugin(template):  # Student's test goes to the end of the queue.
            ...     student = template.candidates("test")[0]
            ...     template.remove(student.name)
            ...     template.add(student, last=True)
            >>> eet.compare([1, 2, 3, 5], [6, 7, 8, 11], plugins=[plugin]).test.name
            'welch_t'
        """
        if not isinstance(part, HypothesisTest | EffectSize | Check):
            fix = "Pass an instance of a subclass of HypothesisTest, EffectSize or Check."
            raise InputError("template.add", f"{part!r} is not a part of the tree.", fix)
        needed = ("name", "node", "findings") if isinstance(part, Check) else ("name",)
        for attribute in needed:
            if not getattr(part, attribute, None):
                what = f"{type(part).__name__} has no '{attribute}'."
                raise InputError("template.add", what, "Set it as a class attribute.")
        rivals = self._parts.setdefault(_node_of(part), [])
        if any(rival.name == part.name for rival in rivals):
            fix = f"Rename it, or first call template.remove('{part.name}')."
            raise InputError("template.add", f"'{part.name}' is already there.", fix)
        rivals.insert(len(rivals) if last else 0, part)

    def remove(self, name: str) -> None:
        """Take a test, an effect size or a check out.

        Args:
            name: Its name, as `eet list` shows it.

        Example:
            >>> import eet_bench as eet
            >>> plugin = lambda template: template.remove("student_t")
            >>> eet.compare([1, 2, 3, 5], [6, 7, 8, 11], plugins=[plugin]).test.name
            'welch_t'
        """
        self._check_known("template.remove", name)
        for parts in self._parts.values():
            parts[:] = [part for part in parts if part.name != name]

    def require(self, name: str, precondition: Precondition) -> None:
        """Add a precondition to a part that is already there.

        Args:
            name: The name of the part.
            precondition: What must hold, beside its own.

        Example:
            >>> import eet_bench as eet
            >>> never = eet.Precondition("a miracle", lambda facts: False)
            >>> plugin = lambda template: template.require("student_t", never)
            >>> eet.compare([1, 2, 3, 5], [6, 7, 8, 11], plugins=[plugin]).test.name
            'welch_t'
        """
        self._check_known("template.require", name)
        self._extra.append((name, precondition))

    def on(self, event: PublicEvent, callback: Callable[..., Any]) -> None:
        """Have a function called as the study goes on.

        Args:
            event: "run_finished", "look_taken" (an interim analysis), "test_chosen" or "verdict".
            callback: It gets the run's spec and result; or the comparison's names and the `Step`;
                or, for "verdict", the comparison.

        Example:
            >>> import eet_bench as eet
            >>> plugin = lambda template: template.on("verdict", lambda found: print(found.verdict))
            >>> _ = eet.compare(range(6), range(7, 13), plugins=[plugin])
            better
        """
        if event not in get_args(PublicEvent):
            fix = suggest(event, get_args(PublicEvent))
            raise InputError("template.on", f"there is no event '{event}'.", fix)
        self.events.on(event, callback)

    def emit(self, event: PublicEvent, *arguments: object) -> None:
        """For the package's own use: call the functions that wait for an event.

        Args:
            event: As in `on`.
            *arguments: What they get.
        """
        self.events.emit(event, *arguments)

    @property
    def check_nodes(self) -> list[str]:
        """The properties of the data that are checked, in order."""
        return [node for node in self._parts if node not in ("test", "effect")]

    def candidates(self, node: str) -> Sequence[Part]:
        """The parts at a node, in the order in which they are tried.

        Args:
            node: "test", "effect", or the node of a check.

        Example:
            >>> import eet_bench as eet
            >>> plugin = lambda template: print(template.candidates("effect")[0].name)
            >>> _ = eet.compare(range(6), range(7, 13), plugins=[plugin])
            hedges_g
        """
        return self._parts.get(node, ())

    def unmet(self, part: Part, facts: Facts) -> str:
        """For the package's own use: the first precondition that fails, or "" if all hold.

        Args:
            part: A test, an effect size or a check.
            facts: What is known so far.
        """
        extra = (rule for name, rule in self._extra if name == part.name)
        return next((rule.needs for rule in (*part.requires, *extra) if not rule.holds(facts)), "")

    def _check_known(self, where: str, name: str) -> None:
        names = [part.name for parts in self._parts.values() for part in parts]
        if name not in names:
            raise InputError(where, f"there is no part '{name}'.", suggest(name, names))


def _node_of(part: Part) -> str:
    if isinstance(part, Check):
        return part.node
    return "test" if isinstance(part, HypothesisTest) else "effect"


def standard_template(small_sample: int = 20) -> Template:
    """The paper's tree. Within a node, the part that assumes most comes first."""
    parts: Iterable[Part] = (
        Size(small_sample),
        *(
            check(subject)
            for subject in ("a", "b", "differences")
            for check in (ShapiroWilk, ShapiroFrancia)
        ),
        *(Bartlett(), BrownForsythe(), Skew(), Kurtosis(), Symmetry(), Balance()),
        *(Student(), Welch(), MannWhitney(), BrunnerMunzel(), PermutedBrunnerMunzel()),
        *(PairedT(), SignedRank(), Sign(), Fisher(), McNemar(), LogRank()),
        *(HedgesG(), GlassDelta(), CohensDz(), RankBiserial(), HodgesLehmann(), OddsRatio()),
        *(CliffsDelta(), A12()),
    )
    template = Template()
    for part in parts:
        template.add(part, last=True)
    return template
