"""minionpy's compiled optimisers."""

from collections.abc import Iterable

from eet_bench.adapters.optimizers.minion import OPTIONS, MinionOptimizer
from eet_bench.config.providers import Provider, Role


class Minion(Provider):
    def names(self, role: Role) -> Iterable[str]:
        return OPTIONS if role == "algorithm" else ()

    def get(self, name: str, role: Role, where: str) -> MinionOptimizer:
        return MinionOptimizer(self.known(name, role, where))


PROVIDER = Minion("minion")
