"""Instances that an external program reads for itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from eet_bench.adapters.problems.base import ProblemSource


@dataclass(frozen=True, kw_only=True)
class ExternalInstances(ProblemSource):
    instances: tuple[str, ...]
    file_hashes: tuple[str, ...]
    params: Mapping[str, Any]

    def build(self, run: int) -> SimpleNamespace:
        index = (run - 1) % len(self.instances)
        own = {"instance": self.instances[index], "instance_id": index + 1}
        return SimpleNamespace(**{**self.params, **own})

    @property
    def has_instances(self) -> bool:
        return len(self.instances) > 1
