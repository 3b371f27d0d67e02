"""Our own optimisers and operators."""

from collections.abc import Iterable

from eet_bench.optimizers.builtin.names import ALGORITHMS, BUILT_IN, OPERATORS
from eet_bench.optimizers.builtin.optimizer import BuiltinOptimizer
from eet_bench.problems.provider import Provider, Role
from eet_bench.usercode.loading import Reference


class Own(Provider):
    def names(self, role: Role) -> Iterable[str]:
        return {"algorithm": ALGORITHMS, "operator": tuple(OPERATORS), "problem": ()}[role]

    def get(self, name: str, role: Role, where: str) -> object:
        own = self.known(name, role, where)
        if role == "algorithm":
            return BuiltinOptimizer(own)
        return Reference(
            text=f"eet:{name}",
            name=own,
            module=OPERATORS[own].module,
            dependencies=BUILT_IN,
            title=f"eet:{own}",
        )


PROVIDER = Own("eet")
