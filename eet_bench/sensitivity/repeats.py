"""One whole tuning with its validation, which is the study's unit of work and of evidence."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Literal

from eet_bench.experimental.audit import BrokenAlgorithmError
from eet_bench.experimental.copies import ignores_its_seed
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.screening import ByProblem
from eet_bench.model.notes import on_problem
from eet_bench.model.procedures import Procedure, together
from eet_bench.model.progress import TuningProgress
from eet_bench.model.runs import RunResult, Setting
from eet_bench.model.seeds import digest
from eet_bench.sensitivity.block_search import BlockSearch
from eet_bench.sensitivity.candidates import Candidate, scored, shuffled
from eet_bench.sensitivity.effort import Effort
from eet_bench.sensitivity.tunable import UNTUNED, Tunable
from eet_bench.sensitivity.tuner import Tuning, behind, sampling, search
from eet_bench.sensitivity.validation import validate

# The winner, the default, and the best that the search had found by itself at each checkpoint.
Side = Literal["tuned", "untuned", "early", "late", "unaided"]
INCUMBENTS: tuple[Side, ...] = ("early", "late", "unaided")
_HOPELESS_TRIALS = 40  # If these and the default all fail, the fault is not in the settings.


@dataclass(frozen=True)
class Repeat:
    tuning: Tuning | None  # None if the algorithm has no space.
    validated: Mapping[Side, Sequence[Candidate]]  # By side. A candidate for each problem.
    candidates: Sequence[Candidate]  # Those that had any run.
    had_head_start: bool  # A setting that the user gave has beaten all that the search found.

    @property
    def winner(self) -> Setting:
        return self.tuning.winner if self.tuning else UNTUNED

    @cached_property
    def tuned(self) -> ByProblem:
        """The winner's fresh runs."""
        return self.block("tuned")

    @cached_property
    def untuned(self) -> ByProblem:
        return self.block("untuned")

    def block(self, side: Side, measure: int = 0) -> ByProblem:
        """`measure` is a place in the config's list."""
        under = (
            replace(x, problems=[x.problems[0].others[measure - 1]]) if measure else x
            for x in self.validated[side]
        )
        return {problem: runs for x in under for problem, runs in scored([x]).items()}


@dataclass(frozen=True, slots=True, kw_only=True)
class Repeater:
    training: Sequence[ScoredProblem]
    held_out: Sequence[ScoredProblem]
    effort: Effort
    seed: int
    hides_given: bool = False  # From the sampler, so that they are no head start in a comparison.
    report: Callable[[TuningProgress], None] = lambda progress: None

    @property
    def judged(self) -> Sequence[ScoredProblem]:
        return self.held_out or self.training

    def repeat(self, tunable: Tunable, number: int) -> Procedure[Repeat]:
        effort, tuning = self.effort, None
        if tunable.space.parameters:
            tuning = yield from self.search(tunable, number)
            self._note(tunable, number, "validating", tuning)
        winner = tuning.winner if tuning else UNTUNED
        settings: dict[Side, Setting] = {"untuned": UNTUNED, "tuned": winner}
        for side, trials in reversed([*zip(INCUMBENTS, effort.checkpoints, strict=True)]):
            is_followed = self.hides_given or effort.samples
            settings[side] = tuning.incumbent_at(trials) if tuning and is_followed else winner
        values = {side: tunable.values_in(x) for side, x in settings.items()}
        # Equal settings share their runs, which the first of their sides makes.
        makers = {side: next(k for k in values if values[k] == x) for side, x in values.items()}
        patterns = {
            side: Candidate(
                algorithm=tunable.name,
                setting=setting,
                problems=self.judged,
                stage=f"{side}.{number}",
                seed=self.seed,
            )
            for side, setting in settings.items()
        }
        at_home = self.training if self.held_out and effort.validates_on_training else ()
        distinct = list(dict.fromkeys(makers.values()))
        trained, *made = yield from together(
            [
                validate(replace(patterns["tuned"], problems=at_home), effort, whole=False),
                *(validate(patterns[side], effort, whole=True) for side in distinct),
            ]
        )
        if tuning:
            self._note(tunable, number, "finished", tuning)
        sides = {side: made[distinct.index(maker)] for side, maker in makers.items()}
        sides["tuned"] = [*sides["tuned"], *trained]
        everyone = [*(tuning.trials if tuning else ()), *trained, *chain.from_iterable(made)]
        return Repeat(tuning, sides, everyone, makers["unaided"] != makers["tuned"])

    def search(self, tunable: Tunable, number: int) -> Procedure[Tuning]:
        effort, name, stream = self.effort, tunable.name, f"search.{number}"
        given = [UNTUNED, *tunable.starts]
        pattern = Candidate(
            algorithm=name,
            setting=UNTUNED,
            problems=self.training,
            stage=stream,
            seed=self.seed,
            stream=stream,
            numbering=shuffled(self.training, self.seed, name, stream),
        )

        is_proven = False

        def watch(tuning: Tuning) -> None:
            nonlocal is_proven
            self._note(tunable, number, "searching", tuning)
            if number == 1 and len(tuning.trials) >= _HOPELESS_TRIALS and not is_proven:
                is_proven = True
                self.require_some_result(tuning.trials)

        self._note(tunable, number, "searching", Tuning())
        if effort.sampler_name == "model":
            return BlockSearch(pattern, tunable, effort, hides_given=self.hides_given).run(watch)
        proposals = sampling(name, tunable.space, effort, self.seed, number, given, tunable.default)
        if self.hides_given:
            proposals = behind(
                given, sampling(name, tunable.space, effort, self.seed, number), *given
            )
        return search(pattern, proposals, effort, given=len(given), watch=watch)

    def require_some_result(self, candidates: Sequence[Candidate]) -> None:
        """Stop the study if on some problem no run of these, all of one algorithm, finished."""
        tried, finished = dict[str, RunResult](), set[str]()
        for candidate in candidates:
            for column, problem in enumerate(candidate.problems):
                tried.setdefault(problem.name, candidate.rounds[0][column])
                if any(not row[column].failed for row in candidate.rounds):
                    finished.add(problem.name)
        if hopeless := [name for name in tried if name not in finished]:
            name, first = hopeless[0], tried[hopeless[0]]
            specs = [
                s for x in candidates for s in x.specs(range(len(x.rounds))) if s.problem == name
            ]
            raise BrokenAlgorithmError(
                f"All {len(specs)} runs of '{specs[0].algorithm}'{on_problem(name)} failed, "
                "whatever the setting, so the study has stopped. The first error:\n\n"
                f"{first.error.rstrip() or first.cause}",
                specs,
            )

    def require_use_of_seed(self, tunable: Tunable, repeats: Sequence[Repeat]) -> None:
        """Stop the study if no setting has any randomness. Its fresh runs would all be copies."""
        by_setting = defaultdict(list)
        for x in (x for repeat in repeats for x in repeat.candidates if x.rounds):
            by_setting[digest(x.setting, [problem.name for problem in x.problems])].append(x)
        groups = (
            ([row[column] for x in own for row in x.rounds], sample, own[0].problems[column])
            for own in by_setting.values()
            for column, sample in enumerate(scored(own).values())
        )
        if not tunable.deterministic and ignores_its_seed(groups):
            raise BrokenAlgorithmError(
                f"'{tunable.name}' gives the same run under different seeds, so a tuning would "
                "fit that one run. Draw its randomness from the seed. If it has none, say "
                "deterministic = true."
            )

    def _note(self, tunable: Tunable, number: int, state: str, tuning: Tuning) -> None:
        best = tunable.values_in(tuning.winner) if tuning.trials else None
        self.report(
            TuningProgress(
                algorithm=tunable.name,
                tuning=number,
                state=state,
                trials=tuning.progress,
                best=best,
            )
        )
