"""An algorithm, as a tuning knows it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from eet_bench.model.runs import Setting
from eet_bench.sensitivity.space import Space

UNTUNED: Setting = {}  # Nothing is laid over the algorithm's own parameters.


@dataclass(frozen=True, slots=True, kw_only=True)
class Tunable:
    name: str
    space: Space  # It may be empty.
    # The untuned values, as far as they are known. They may lie outside the space.
    default: Setting = field(default_factory=dict)
    in_effect: Setting = field(default_factory=dict)  # Those of its other parameters too.
    starts: Sequence[Setting] = ()
    deterministic: bool = False

    def values_in(self, setting: Setting) -> Setting:
        return setting or self.default

    def as_given(self, setting: Setting) -> Setting:
        """Return its values as the user wrote them."""
        return self.space.as_given(self.values_in(setting))
