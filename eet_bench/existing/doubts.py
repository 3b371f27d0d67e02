"""A doubt is two readings. Both are analysed, and the user is asked only if the verdicts differ."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from eet_bench.model.errors import InputError
from eet_bench.model.numbers import listing
from eet_bench.model.steps import Ask, Question, Step
from eet_bench.readers.doubts import Answer, DoubtError

T = TypeVar("T")
Answers = Sequence[Answer]

_MOST_WEIGHED = 4  # Each further doubt doubles the readings, so the next one is simply asked.
_MOST_FORESEEN = 3


@dataclass(frozen=True, slots=True)
class Settled(Generic[T]):
    case: T
    steps: Sequence[Step]  # How each doubt was settled.
    verdicts: object = None  # Only if there were doubts to weigh.


def settled(
    prepare: Callable[[Answers], T],
    verdicts_of: Callable[[T], object] | None,
    ask: Ask | None = None,
    *,
    in_python: bool = False,
) -> Settled[T]:
    """Return the input, read so that no other reading of it would give other verdicts.

    `prepare` reads it with the answers as further options, and raises a doubt that they leave.
    Without `verdicts_of`, nothing is analysed, and the cautious readings are taken for now.
    """
    answers, asked = list[Answer](), list[Step]()
    while True:
        try:
            outcome = _weighed(prepare, verdicts_of, answers, ())
        except DoubtError as doubt:
            if not (answer := ask and _asked(doubt, ask, answers)):
                further = _foreseen(doubt, prepare, answers)
                raise _refusal([doubt, *further], in_python=in_python) from None
            answers.append(answer)
            node, reason = f"input.{answer.option}", f"The answer was {answer.flag}."
            asked.append(Step(node=node, choice=answer.flag, reason=reason, decided_by="prompt"))
        else:
            return replace(outcome, steps=[*asked, *outcome.steps])


def _weighed(
    prepare: Callable[[Answers], T],
    verdicts_of: Callable[[T], object] | None,
    answers: Answers,
    assumed: Answers,
) -> Settled[T]:
    """Try every combination of readings, since two doubts may matter only together."""
    try:
        case = prepare([*answers, *assumed])
    except DoubtError as error:
        doubt = error
    else:
        return Settled(case, (), verdicts_of(case) if verdicts_of and assumed else None)
    if not doubt.is_weighed or len(assumed) == _MOST_WEIGHED:
        raise doubt
    cautious, *others = doubt.answers
    outcome = _weighed(prepare, verdicts_of, answers, [*assumed, cautious])
    for other in others if verdicts_of else ():
        try:
            verdicts = _weighed(prepare, verdicts_of, answers, [*assumed, other]).verdicts
        except InputError:
            raise doubt from None
        if verdicts != outcome.verdicts:
            raise doubt
    flags = listing([x.flag for x in others])
    then = (
        f"the verdicts are the same with {flags}"
        if verdicts_of
        else f"a comparison also tries {flags}"
    )
    reason = f"Read as with {cautious.flag}, since {doubt.what.removesuffix('.')}; {then}."
    step = Step(node="input.doubt", choice=cautious.flag, reason=reason)
    return replace(outcome, steps=[step, *outcome.steps])


def _asked(doubt: DoubtError, ask: Ask, earlier: Answers) -> Answer | None:
    """Return None if nobody answers, or if the answer has already failed to settle it."""
    options = {x.option for x in doubt.answers}
    are_values = len(options) == 1 and all(isinstance(x.value, str) for x in doubt.answers)
    by_label = {x.value if are_values else x.flag.lstrip("-"): x for x in doubt.answers}
    node = f"input.{doubt.answers[0].option}"
    if times := sum(x.option in options for x in earlier):  # A terminal remembers by the node.
        node += f".{times + 1}"
    question = Question(node=node, text=str(doubt), options=tuple(by_label), default="")
    with suppress(InputError):
        answer = by_label[ask(question)]
        return None if answer in earlier else answer
    return None


def _foreseen(
    doubt: DoubtError, prepare: Callable[[Answers], object], answers: Answers
) -> Iterator[DoubtError]:
    """The questions that follow the first answer, so that one refusal names all the flags."""
    seen = {doubt.answers[0].option}
    for _ in range(_MOST_FORESEEN):
        answers = [*answers, doubt.answers[0]]
        try:
            prepare(answers)
        except DoubtError as following:
            doubt = following
        except InputError:
            return
        if doubt.answers[0].option in seen:
            return
        seen.add(doubt.answers[0].option)
        if not doubt.is_weighed:
            yield doubt


def _refusal(doubts: Sequence[DoubtError], *, in_python: bool) -> InputError:
    first, *further = doubts
    lines = [first.fix, *(f"After that: {x.what} {x.fix}" for x in further)]
    if in_python:
        keywords = (f"{x.option}={x.value!r}" for x in first.answers)
        lines.insert(1, f"In Python: {' or '.join(keywords)}.")
    what = f"{first.what} The verdict depends on it." if first.is_weighed else first.what
    return InputError(first.where, what, "\n  ".join(lines))
