"""Which mean suits which values (Fleming and Wallace, 1986; Smith, 1988)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.model.samples import Floats
from eet_bench.model.steps import Step

ValueKind = Literal["time", "rate", "ratio", "error", "score"]
Mean = Literal["geometric", "arithmetic", "harmonic", "total", "ranks"]

_RULES: dict[ValueKind, tuple[Mean, str]] = {
    "time": ("total", "Times and costs add up, so their total means something."),
    "rate": (
        "harmonic",
        "With equal work, the harmonic mean of rates is total work over total time.",
    ),
    "ratio": (
        "geometric",
        "Of normalised values, only the geometric mean gives one order on any baseline.",
    ),
    "error": (
        "geometric",
        "Errors differ by factors, and the geometric mean treats equal factors alike.",
    ),
    "score": (
        "ranks",
        "Scores on different problems need not share a unit, so only their order is used.",
    ),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """What the user has said about the summary."""

    kind: ValueKind | None = None
    baseline: str | None = None
    mean: Mean | None = None
    force: bool = False
    floor: float | None = None
    weights: Mapping[str, float] = field(default_factory=dict)  # By problem; 1 if left out.
    work: Mapping[str, float] = field(default_factory=dict)

    @property
    def natural(self) -> Mean:
        mean = _RULES[self.kind or "score"][0]
        return "arithmetic" if mean == "total" and self.weights else mean

    @property
    def unsound(self) -> bool:
        return self.kind == "ratio" and self.mean in ("arithmetic", "total", "harmonic")

    def check(self) -> None:
        if self.unsound and not self.force:
            raise InputError(
                "mean",
                f"the {self.mean} mean of normalised values is refused, because its winner "
                "depends on the baseline: of two machines that are each twice as fast on one "
                "problem, whichever is not the baseline scores 1.25.",
                "Leave mean out to get the geometric mean, total the raw values with kind "
                "'time', or set force to see it all the same.",
            )
        if self.work and self.kind != "rate":
            raise InputError("work", "amounts of work apply to rates only.", "Use weights instead.")


def choose_mean(request: Request, values: Floats) -> Step:
    """`values` holds every value that would go into the mean."""
    mean, reason = request.natural, _RULES[request.kind or "score"][1]
    rejected: list[tuple[str, str]] = []
    if request.kind is None:
        reason = "The kind of value was not given, so only the order on each problem is used."
    elif mean == "arithmetic":
        reason = "Times and costs add up, and the weights say how often each problem occurs."
    elif request.work:
        reason = (
            "The work differs, so this is total work over total time: a weighted harmonic mean."
        )
    if request.kind in ("ratio", "rate"):
        why = (
            "its order depends on the baseline"
            if request.kind == "ratio"
            else "it overstates rates"
        )
        rejected.append(("arithmetic", why))
    chosen = request.mean or mean
    if chosen != mean:
        reason = f"The user chose it over the {mean} summary that the rule gives."
    obstacle, needs_positive = "", chosen in ("geometric", "harmonic") or request.kind == "ratio"
    if chosen != "ranks" and not np.isfinite(values).all():
        obstacle = "some runs failed, never reached their target, or are infinite"
    elif chosen != "ranks" and needs_positive and (values <= 0).any():
        obstacle = "some values are zero or negative; a floor above 0 would allow it"
    if obstacle:
        rejected.append((chosen, obstacle))
        reason = f"Ranks are used, not the {chosen} summary: {obstacle}."
    return Step(
        node="mean",
        choice="ranks" if obstacle else chosen,
        reason=reason,
        evidence={"kind": request.kind or "not given"},
        rejected=tuple(entry for entry in rejected if obstacle or entry[0] != chosen),
        decided_by="config" if request.mean and not obstacle else "rule",
    )


def weighted_mean(mean: Mean, values: Floats, weights: Floats) -> Floats:
    """Over the first axis of `values`. `weights` may hold a row for each of many resamples."""
    shares = weights / weights.sum(axis=-1, keepdims=True)
    if mean == "geometric":
        return np.asarray(np.exp(shares @ np.log(values)))
    if mean == "harmonic":
        return np.asarray(1 / (shares @ (1 / values)))
    return np.asarray((weights if mean == "total" else shares) @ values)
