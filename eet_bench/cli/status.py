"""What `eet status` shows. It loads no statistics, so that it answers at once."""

from collections.abc import Iterator, Sequence

from eet_bench.execution.shards import ShardStatus
from eet_bench.folders.status import Status
from eet_bench.model.numbers import (
    count,
    delta_text,
    listing,
    setting_text,
    shortened,
    span,
)
from eet_bench.model.progress import TuningProgress
from eet_bench.report.blocks import Block, Caution, Paragraph, Table

_MOST_SHOWN = 32


def status_view(status: Status) -> Iterator[Block]:
    verdicts, total = [x.verdict for x in status.comparisons], len(status.comparisons)
    progress = (
        f"{total - verdicts.count('open')} of {count(total, 'comparison')}{_of(status)} finished"
    )
    if status.question == "best":
        progress = f"{verdicts.count('lost')} of {count(total, 'algorithm')} have lost"
    yield Paragraph(
        f"The study is {status.state}: {count(status.runs, 'run')} stored, and {progress}."
    )
    if status.runs_left[1]:
        yield Paragraph(f"Left: {span(status.runs_left, status.seconds_left, status.jobs)}.")
    if jobs := [f"{job} is {state}" for job, state in status.slurm_jobs.items()]:
        yield Paragraph(f"Of its jobs, {listing(shortened(jobs, 6))}.")
    if status.shards:
        yield from _shard_blocks(status)
    if status.failures:
        yield Caution(
            f"Failed runs: {listing([f'{n} {kind}' for kind, n in status.failures.items()])}."
        )
    if status.damaged:
        shown = "; ".join(shortened(status.damaged, 5))
        yield Caution(f"Damaged records, which are ignored: {shown}.")
    if status.tunings:
        yield _tunings(status.tunings, status.trials)
    if status.comparisons:
        yield _comparisons(status)


def _of(status: Status) -> str:
    return " of the defaults" if status.stage else ""


def _comparisons(status: Status) -> Table:
    return Table(
        caption=f"Each comparison{_of(status)}, as last analysed.",
        header=["problem", "A", "B", "verdict", "runs", "delta"],
        rows=[
            [
                x.problem or ("(overall)" if status.question == "overall" else ""),
                x.a,
                x.b,
                f"looks {x.verdict}"
                if status.is_exploratory and x.verdict in ("better", "worse", "equivalent")
                else x.verdict,
                str(x.runs),
                "" if x.delta is None else delta_text(x.delta),
            ]
            for x in (position.told_from(status.subject) for position in status.comparisons)
        ],
        align="llllrr",
    )


def _shard_blocks(status: Status) -> Iterator[Block]:
    shards = status.shards
    finished = sum(x.state == "finished" for x in shards)
    yield Paragraph(f"Shards: {finished:,} of {len(shards):,} finished.")
    if status.runs_left[1]:
        yield from map(Caution, unfinished_shards(shards))
    elif status.state == "stopped":
        yield Paragraph("Every run is there. `eet run` on this folder writes the reports.")
    shown = shards if len(shards) <= _MOST_SHOWN else [x for x in shards if x.state == "running"]
    if shown:
        yield Table(
            caption="Each shard." if shown is shards else "Shards that are running.",
            header=["shard", "state", "runs", "host"],
            rows=[
                [f"{x.index}/{x.count}", x.state, f"{x.runs:,}", x.host]
                for x in shown[:_MOST_SHOWN]
            ],
            align="llrl",
        )


def unfinished_shards(shards: Sequence[ShardStatus]) -> Iterator[str]:
    for state, opening in (
        ("missing", "Missing, or still in the queue"),
        ("stopped", "Stopped before the end"),
    ):
        if names := [f"{x.index}/{x.count}" for x in shards if x.state == state]:
            shown = listing(shortened(names, _MOST_SHOWN))
            yield (
                f"{opening}: shard{'s' if len(names) > 1 else ''} {shown}. The finishing "
                "pass makes whatever runs the shards have not."
            )


def _tunings(tunings: Sequence[TuningProgress], trials: int) -> Table:
    return Table(
        caption="Each tuning, with its best setting so far.",
        header=["algorithm", "tuning", "state", "trials", "best setting"],
        rows=[
            [
                x.algorithm,
                str(x.tuning),
                x.state,
                f"{x.trials} of {trials}",
                "" if x.best is None else setting_text(x.best) or "the default",
            ]
            for x in tunings
        ],
        align="lrlrw",
    )
