"""Problems that the harness only names: a program's instances, or values for a function."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eet_bench.adapters.dependencies import Dependencies
from eet_bench.adapters.optimizers.program import files_among
from eet_bench.adapters.problems.base import ProblemSource
from eet_bench.adapters.recording import Attributes


@dataclass(frozen=True, kw_only=True)
class ExternalInstances(ProblemSource):
    instances: tuple[str, ...]
    params: Mapping[str, Any]
    folder: Path

    def build(self, instance: int) -> Attributes:
        own = {"instance": self.instances[instance], "instance_id": instance + 1}
        return Attributes(**{**self.params, **own})

    def description(self) -> dict[str, object]:
        return {"params": dict(self.params)}

    def family(self) -> object:
        return self.description(), self.instances

    @property
    def instance_names(self) -> tuple[str, ...]:
        return self.instances

    def instance_files(self) -> Dependencies:
        files = Dependencies()
        for name, path in files_among(self.instances, self.folder).items():
            files.add_data(path, name)
        return files
