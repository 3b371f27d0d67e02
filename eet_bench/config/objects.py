"""Python objects in a config: those of other libraries as plain values, and code by its name."""

import inspect
import os
import re
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from eet_bench.usercode.dependencies import is_library, statements
from eet_bench.usercode.loading import AS_OBJECT


class Unloaded:
    """Stands for a function or a class where a folder is opened without the user's code."""

    def __init__(self, use: str) -> None:
        self.use, self.__name__ = use, re.split("[:.]", use)[-1]


def as_use(use: object, where: str) -> object:
    """Return what a config would say for a problem of ioh, which no worker could be sent."""
    if not (_comes_from("ioh", use) and hasattr(use, "meta_data")):
        return use
    from eet_bench.problems.suites.ioh import use_for

    return use_for(use, where)


def as_space(space: Any) -> Any:
    """Return a space with each of Optuna's distributions as the table that means the same."""
    if isinstance(space, Mapping):
        return {name: as_space(entry) for name, entry in space.items()}
    if not _comes_from("optuna.distributions", space):
        return space
    if hasattr(space, "choices"):
        return {"choice": list(space.choices)}
    kind, usual_step = ("int", 1) if isinstance(space.low, int) else ("float", None)
    step = {} if space.step == usual_step else {"step": space.step}
    return {kind: [space.low, space.high], "log": space.log, **step}


def _comes_from(package: str, value: object) -> bool:
    return any(f"{x.__module__}.".startswith(f"{package}.") for x in type(value).__mro__)


def name_of(value: object, folder: Path) -> str | None:
    """Return what `use` would call a function or a class, if another process can load it."""
    if isinstance(value, Unloaded):
        return value.use
    if not (inspect.isclass(value) or inspect.isroutine(value)):
        return None
    module, name = sys.modules.get(getattr(value, "__module__", "")), value.__qualname__
    file = Path(getattr(module, "__file__", None) or "")
    with suppress(AttributeError, ValueError):  # It is local, or on another drive.
        if module is None or attrgetter(name)(module) is not value:
            return None
        if module.__name__ == "__main__" and not _is_safe_to_load(module, file, name):
            return None
        is_beside = file.resolve() == folder.resolve() / f"{module.__name__}.py"
        if is_library(module) or module.__package__ or is_beside:
            spec = module.__spec__  # Under `python -m`, only this has the module's name.
            return f"{spec.name if spec else module.__name__}:{name}"
        if file.suffix == ".py" and file.is_file():
            return f"{Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()}:{name}"
    return None


def _is_safe_to_load(script: ModuleType, file: Path, name: str) -> bool:
    """Whether loading the running script would define the name, and not start this study again."""
    if not (file.suffix == ".py" and file.is_file()):  # A notebook has no file.
        return False
    on_import = statements(file.read_bytes(), "module")
    lines = [
        line
        for frame, line in traceback.walk_stack(None)
        if frame.f_globals is vars(script) and frame.f_code.co_name == "<module>"
    ]
    runs_this = any(x.lineno <= n <= (x.end_lineno or 0) for x in on_import for n in lines)
    defined = {getattr(x, "name", "") for x in on_import}
    return bool(lines) and not runs_this and name.partition(".")[0] in defined


def with_objects(value: Any, make: Callable[[str], object]) -> Any:
    """Return a config's data with an object for each name of code that was given as one.

    Named in the usual way, it would have another identity and label than its stored runs have.
    """
    if isinstance(value, dict):
        return {key: with_objects(item, make) for key, item in value.items()}
    if isinstance(value, list):
        return [with_objects(item, make) for item in value]
    if isinstance(value, str) and value.startswith(AS_OBJECT):
        return make(value.removeprefix(AS_OBJECT))
    return value
