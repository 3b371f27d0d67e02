"""What the default and the tuned verdict say together."""

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.model.numbers import delta_range


def conclusion(default: ComparisonRecord, tuned: ComparisonRecord, repeats: int) -> str:
    sentence = _sentence(default, tuned, repeats)
    return f"On {default.problem}: {sentence}" if default.problem else sentence


def _winner_and_loser(comparison: ComparisonRecord) -> tuple[str, str] | None:
    order = {"better": (comparison.a, comparison.b), "worse": (comparison.b, comparison.a)}
    return order.get(comparison.verdict)


def _sentence(default: ComparisonRecord, tuned: ComparisonRecord, repeats: int) -> str:
    before, after = _winner_and_loser(default), _winner_and_loser(tuned)
    if [step.choice for step in default.trace if step.node.startswith("look.")][-1] != "stop":
        return (
            "The comparison of the defaults needs runs that this folder lacks, so nothing is "
            "concluded yet."
        )
    remainder = f"delta {delta_range(tuned.delta_ci)} over {repeats} tunings"
    if before and after:
        if before == after:
            return f"{before[0]}'s advantage is real: it remains when {before[1]} is tuned as well."
        return (
            f"{before[0]} wins only through its defaults: once both are tuned, {after[0]} is "
            "better."
        )
    if after:
        return f"{after[0]} is better than {after[1]}, but this shows only once both are tuned."
    if before:
        disappears = f"{before[0]}'s advantage disappears once {before[1]} is tuned as well"
        if tuned.verdict == "equivalent":
            return f"{disappears}: it came from better defaults."
        low, high = tuned.delta_ci
        if high < default.delta_ci[0] or low > default.delta_ci[1]:
            return f"{disappears}: it has shrunk to what cannot be told from none ({remainder})."
        return (
            f"{before[0]}'s advantage at the defaults is not confirmed once {before[1]} is tuned "
            "as "
            f"well ({remainder}). More repeats would show whether any remains."
        )
    if tuned.verdict == "equivalent":
        return f"Once both are tuned, {tuned.a} and {tuned.b} are equivalent."
    return f"Neither {tuned.a} nor {tuned.b} is shown to be better, tuned or not ({remainder})."
