"""What one run may spend on one problem."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Budget:
    """It is false if there is no limit."""

    evaluations: int | None = None
    seconds: float | None = None  # Of CPU time.

    def __bool__(self) -> bool:
        return self.amount is not None

    @property
    def amount(self) -> float | None:
        """As a function or a program is told it."""
        return self.evaluations or self.seconds

    def __str__(self) -> str:
        if self.seconds:
            return f"{self.seconds:g} s of CPU time"
        return f"{self.evaluations:,} objective evaluations" if self else "no limit"


UNLIMITED = Budget()
