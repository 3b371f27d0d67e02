"""Search for an operator, tune the baseline as hard, and let the two meet on unseen problems."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from eet_bench.experimental.audit import require_some_result
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.sequential import Experiment, experiment, run_specs
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.generation.findings import DESIGNED, TREE, TRIAL_RUNS, Designed, Spent
from eet_bench.generation.grammar import Grammar
from eet_bench.generation.notation import formula
from eet_bench.generation.proposers import Guarded, ProposerClass
from eet_bench.generation.simplifier import simplified
from eet_bench.model.json import to_json
from eet_bench.model.notes import Note, listed
from eet_bench.model.numbers import count, listing
from eet_bench.model.procedures import Batch, Procedure, Wait, together
from eet_bench.model.runs import PILOT, RunResult
from eet_bench.model.seeds import derive_seed
from eet_bench.model.steps import Step
from eet_bench.sensitivity.candidates import Candidate
from eet_bench.sensitivity.effort import Effort
from eet_bench.sensitivity.proposals import Ask, Proposals
from eet_bench.sensitivity.space import Space
from eet_bench.sensitivity.tunable import UNTUNED
from eet_bench.sensitivity.tuner import Tuning, behind, sampling, search

_TITLES = {"gp": "Genetic programming", "random": "Random search"}


@dataclass(frozen=True, slots=True, kw_only=True)
class DesignStudy:
    baseline: str
    space: Space  # The baseline's.
    grammar: Grammar
    proposer: Callable[[], ProposerClass]  # Loads it, which a replay need not.
    proposer_name: str
    training: Sequence[ScoredProblem]
    held_out: Sequence[ScoredProblem]
    stopping: StoppingPlan
    effort: Effort  # Of the search, and again of the tuning.
    seed: int

    def run(self) -> Procedure[tuple[Designed, Experiment]]:
        """The experiment is the one on the held-out problems."""
        pilot = yield from self._pilot()
        proposing = {DESIGNED: self._expressions, self.baseline: self._settings}
        pattern = Candidate(
            algorithm="",
            setting={},
            problems=self.training,
            stage="",
            seed=self.seed,
            stream="search.1",
        )
        searched, tuned = yield from together(
            [
                search(replace(pattern, algorithm=name), make(), self.effort)
                for name, make in proposing.items()
            ]
        )
        settings = {DESIGNED: searched.winner, self.baseline: tuned.winner}
        unseen, seen = yield from together(
            [
                experiment(
                    [(DESIGNED, self.baseline)],
                    problems,
                    self.stopping if problems[1:] else replace(self.stopping, question="each"),
                    seed=self.seed,
                    stage=stage,
                    settings=settings,
                )
                for problems, stage in ((self.held_out, None), (self.training, "training"))
            ]
        )
        spent = {
            "pilot": pilot,
            "search": _results(searched),
            "tuning": _results(tuned),
            "validation": [
                x for done in (unseen, seen) for runs in done.runs.values() for x in runs
            ],
        }
        spent["total"] = [result for results in spent.values() for result in results]
        winner = [trial.setting for trial in searched.trials].index(searched.winner)
        tree = Grammar().checked(searched.winner[TREE], "the winner")
        before, after = (fmean(x.delta for x in done.comparisons) for done in (seen, unseen))
        found = Designed(
            improved="better"
            in [x.verdict for x in unseen.comparisons] + [x.verdict for x in unseen.overall],
            expression=tree,
            formula=formula(tree),
            baseline_params=tuned.winner,
            candidates=len(searched.trials),
            failed_candidates=sum(
                any(x.failed for x in trial.results) for trial in searched.trials
            ),
            training=seen.comparisons,
            training_delta=before,
            held_out_delta=after,
            gap=before - after,
            cost={stage: Spent.on(results) for stage, results in spent.items()},
            scores=searched.scores,
            winner=winner,
        )
        return found, unseen

    def steps(self) -> list[Step]:
        effort, proposer = self.effort, self.proposer_name
        names = {
            "baseline": self.baseline,
            "training": listed(x.name for x in self.training),
            "held_out": listed(x.name for x in self.held_out),
        }
        runs = count(effort.rounds * len(self.training), "run")
        first = count(effort.rungs[0], "run")
        searching = (
            f"{_TITLES.get(proposer, proposer)} proposed {count(effort.trials, 'expression')} of "
            f"at most {self.grammar.max_size} primitives, in batches of {effort.batch}. They raced "
            f"on {{training}} for exactly {runs}: those outside the best third after {first} on "
            "each problem were dropped, and the best met again at the end."
        )
        tuning = (
            f"{{baseline}} was tuned over {listing([x.name for x in self.space.parameters])} by "
            "the same race, with as many trials and runs. The new operator had {baseline}'s "
            "untuned settings, which were also the first trial."
        )
        validation = (
            "The verdicts come from fresh seeds on {held_out}, which neither saw. They are about "
            "this operator and this tuned setting: another search may find others."
        )
        searching, tuning, validation = (
            Note.of(x, **names) for x in (searching, tuning, validation)
        )
        return [
            Step(
                node="design.search",
                choice=proposer,
                reason=searching,
                evidence={"primitives": ", ".join(self.grammar.primitives)},
            ),
            Step(node="design.baseline", choice=effort.sampler_name, reason=tuning),
            Step(node="design.validation", choice="held_out", reason=validation),
        ]

    def _expressions(self) -> Proposals:
        seed, grammar = derive_seed(self.seed, "proposer"), self.grammar

        def start() -> Ask:
            proposer = Guarded(self.proposer(), grammar, seed)
            return lambda amount, tried, scores: [
                {TREE: to_json(simplified(x))}
                for x in proposer.propose(amount, [x[TREE] for x in tried], scores)
            ]

        return Proposals(
            start, self.proposer_name, list(grammar.primitives), grammar.max_size, seed
        )

    def _settings(self) -> Proposals:
        """The untuned one first: candidates run with it, and must not get the credit for that."""
        sampled = sampling(self.baseline, self.space, self.effort, self.seed, repeat=1)
        return behind([UNTUNED], sampled, "untuned first")

    def _pilot(self) -> Procedure[list[RunResult]]:
        """A broken problem should stop the study before the search. No value is looked at."""
        batches = [
            Batch(run_specs(self.seed, self.baseline, problem, range(1, TRIAL_RUNS + 1), PILOT, {}))
            for problem in (*self.training, *self.held_out)
        ]
        yield Wait(batches)
        require_some_result(batches)
        return [result for batch in batches for result in batch.results]


def _results(tuning: Tuning) -> list[RunResult]:
    return [result for trial in tuning.trials for result in trial.results]
