"""What the checks of runs add to a study, and whether they ever accuse a shipped one."""

import tempfile
import time
import tomllib
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from unittest import mock

from benchmarks.generators import parts
from eet_bench.execution.clean_room import SHARED
from eet_bench.execution.referee import Referee
from eet_bench.folders.verifying import verify
from eet_bench.studies.kinds import kind_for
from eet_bench.studies.session import Session

CONFIGS = Path(__file__).parents[1] / "configs"
_TURNS = 8
_SHORTER = {"cec": {"budget": 5000, "runs": 5}}  # It would take hours.


def _seconds(*, checked: bool) -> float:
    """As `eet run` does it on two cores, with the start of the clean room."""
    SHARED.close()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if not checked:
            stack.enter_context(mock.patch.object(Referee, "admit", return_value=None))
            stack.enter_context(mock.patch.object(SHARED, "warm_up"))
        started = time.perf_counter()
        session = Session.prepare("run", CONFIGS / "suite.toml", {"runs": 51, "max_runs": 51})
        session.carry_out(folder, 2, isolate=True)
        return time.perf_counter() - started


def cost() -> None:
    ratios = []
    for turn in range(_TURNS):
        order = (True, False) if turn % 2 else (False, True)
        took = {checked: _seconds(checked=checked) for checked in order}
        ratios.append(took[True] / took[False])
        print(f"with the checks {took[True]:.1f} s, without {took[False]:.1f} s", flush=True)
    print(f"median ratio {median(ratios):.3f}, from {min(ratios):.3f} to {max(ratios):.3f}")


def false_alarms() -> None:
    print("config | solutions evaluated again | differences | notices on running and resuming")
    for config in sorted(CONFIGS.glob("*.toml")):
        kind, notices = kind_for(set(tomllib.loads(config.read_text("utf-8")))), list[str]()
        with tempfile.TemporaryDirectory() as folder:
            for _ in range(2):
                session = Session.prepare(kind, config, _SHORTER.get(config.stem, {}))
                session.plan.events.on("notice", notices.append)
                session.carry_out(folder, 2, isolate=True)
            found = verify(Path(folder), 1, 2)
        print(config.name, found.runs_revalued, found.differences, notices, sep=" | ", flush=True)


if __name__ == "__main__":
    parts(__doc__, cost=cost, false_alarms=false_alarms)
