"""What a run has spent of its budget."""

import math
import sys
import threading

from eet_bench.model.budget import FUNCTION_START_UP, Budget
from eet_bench.model.runs import BudgetSpent
from eet_bench.problems.clock import cpu_time

_LONG_SILENCE = 0.25  # Of a budget in seconds.


class Meter:
    """Evaluations are claimed before they are made, so that threads cannot overdraw.

    Under a budget in seconds, those that end late are not counted. A batch is then granted in
    parts, each of which should take at most half of the time that is left.
    """

    def __init__(self, budget: Budget) -> None:
        self.lock = threading.Lock()  # Also guards whatever is noted of the evaluations.
        self.evaluations = 0
        self.seconds = budget.seconds
        self.limit = budget.evaluations or math.inf
        self._deadline = budget.seconds or math.inf
        self._overtime = budget.with_overtime(FUNCTION_START_UP) or math.inf
        self._claimed = 0
        self.charged = 0.0  # For partial evaluations.
        self._credit = 0.0  # What is left of the evaluation that the last charge began.
        self._started = self._claimed_at = self._counted_at = self._seen_at = cpu_time()
        self._seconds_each = math.inf
        self._is_time_up = False

    @property
    def spent(self) -> float:
        """The share of the budget, from 0 to 1."""
        if not self.seconds:
            return self.evaluations / self.limit
        return 1.0 if self._is_time_up else min((self._seen_at - self._started) / self.seconds, 1.0)

    @property
    def expected(self) -> int | None:
        """The evaluations that the budget allows. For one in seconds, an estimate."""
        if not self.seconds:
            return None if self.limit == math.inf else int(self.limit)
        if not self.evaluations:
            return sys.maxsize
        return math.ceil(self.evaluations / max(self.spent, 1e-9))

    def claim(self, wanted: int) -> int:
        """Return how many of them may be made now. If none, end the run."""
        with self.lock:
            room = self._room_in_time() if self.seconds else self.limit - self._claimed
            if room <= 0:
                raise BudgetSpent
            granted = wanted if wanted <= room else int(room)
            self._claimed += granted
        return granted

    def elapsed(self) -> float:
        """Return the CPU seconds so far. Of a timed run, when the last evaluation counted."""
        return round((self._counted_at if self.seconds else cpu_time()) - self._started, 6)

    def charge(self, amount: float) -> None:
        """Count an evaluation for each one that is begun, so that no budget is overdrawn."""
        with self.lock:
            if self.seconds:
                if not self._room_in_time():
                    raise BudgetSpent
                self._seen_at = self._claimed_at
            needed = max(math.ceil(amount - self._credit - 1e-9), 0)
            granted = int(min(needed, self.limit - self._claimed))
            self._claimed += granted
            self.evaluations += granted
            self.charged += min(amount, granted + self._credit)
            self._credit += granted - amount
            if granted < needed:
                raise BudgetSpent

    def allow_overtime(self) -> None:
        """Give a run's final solution the allowance that a result which it reports itself has."""
        self._deadline = self._overtime

    def release(self, claimed: int) -> None:
        """Give back a claim whose evaluation raised."""
        with self.lock:
            self._claimed -= claimed

    def count(self, made: int) -> int:
        """Count them, or end the run if they are late. Return the count before them.

        The caller holds the lock.
        """
        if self.seconds:
            now = cpu_time()
            if now - self._started > self._deadline:
                self._is_time_up = True
                raise BudgetSpent
            self._counted_at = self._seen_at = now
            self._seconds_each = max(now - self._claimed_at, 1e-6) / max(made, 1)
        self.evaluations += made
        return self.evaluations - made

    def _room_in_time(self) -> int:
        assert self.seconds
        self._claimed_at = now = cpu_time()
        is_late = now - self._started >= self.seconds
        if is_late and now - self._counted_at > _LONG_SILENCE * self.seconds:
            self.allow_overtime()  # It has searched by its own means, and now brings the result.
        left = self._deadline - (now - self._started)
        self._is_time_up |= left <= 0
        return 0 if self._is_time_up else max(int(left / 2 / self._seconds_each), 1)
