"""A hash of a live Python object, such as a closure, that is the same in every process.

It is the hash of a pickle, so it sees all that a worker would be sent, and sees each object once.
That pickle is never loaded. It leaves out what differs from process to process, and has the
user's functions, classes and modules as they are in memory, not by their names.
"""

import ctypes
import hashlib
import io
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
import numpy as np

from eet_bench.model.seeds import digest
from eet_bench.usercode.dependencies import content_hash, is_library
from eet_bench.usercode.loading import Reference

_CLASS_NOISE = {"__module__", "__doc__", "__dict__", "__weakref__", "__firstlineno__", "_abc_impl"}
_CLASS_NOISE |= {"__slotnames__", "__static_attributes__", "__annotations__"}
_LOCKS = type(threading.Lock()), type(threading.RLock())
_ADDRESS = re.compile(r"0x[0-9a-f]+")
_PROTOCOL = 4
_MADE_AT_RUN_TIME = 1 << 9  # Among the flags of a class.


@dataclass(frozen=True, slots=True)
class Fingerprint:
    hash: str
    modules: list[ModuleType]  # Those that it came from or refers to.
    unreadable: list[str]  # The kinds of the things in it whose state is hidden.


def fingerprint(value: object, *, as_it_runs: bool = False) -> Fingerprint:
    """With `as_it_runs`, it also sees what caches hold, and the variables behind a reference."""
    hashed = hashlib.sha256()
    pickler = _Describer(SimpleNamespace(write=hashed.update), as_it_runs=as_it_runs)
    try:
        pickler.dump(value)
    except Exception:  # Such as a chain of objects too long to follow.
        pickler.unreadable.add("structure")
    return Fingerprint(hashed.hexdigest()[:32], list(pickler.modules), sorted(pickler.unreadable))


def data_hash(*parts: object) -> str:
    """Of plain values and arrays of numbers. Stored runs are filed under it: never change it."""
    return digest(
        [
            [x.shape, hashlib.sha256(x.astype("<f8").tobytes()).hexdigest()]
            if isinstance(x, np.ndarray)
            else x
            for x in parts
        ]
    )


class _Describer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: object, *, as_it_runs: bool) -> None:
        super().__init__(file, _PROTOCOL)
        self._as_it_runs = as_it_runs
        self.modules: dict[ModuleType, None] = {}  # A dict, for its order.
        self.unreadable: set[str] = set()
        self._texts: dict[str | bytes, str | bytes] = {}

    def persistent_id(self, value: Any) -> object:
        """Whether equal values are also one object is an accident, and so is a set's order."""
        kind = type(value)
        if kind is str or kind is bytes:
            return self._texts.setdefault(value, value)
        if kind is tuple:
            return ["tuple", *value]
        if kind is set or kind is frozenset:
            return ["set", *sorted(value, key=lambda item: _ADDRESS.sub("", repr(item)))]
        if isinstance(value, np.dtype):
            return ["dtype", repr(value)]
        if isinstance(value, type | FunctionType):
            module = sys.modules.get(value.__module__ or "builtins")
            if module is not None:
                self.modules[module] = None
                if is_library(module) and _is_defined_in(module, value):
                    return [module.__name__, value.__qualname__]
        return None

    def reducer_override(self, value: Any) -> object:
        # As the state of a blank object, which pickle has noted by the time that a cycle closes.
        return object, (), self._state_of(value)

    def _state_of(self, value: Any) -> object:
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, value.co_varnames, value.co_consts
        if isinstance(value, type):
            return value.__bases__, {k: x for k, x in vars(value).items() if k not in _CLASS_NOISE}
        if isinstance(value, ModuleType):
            self.modules[value] = None
            return value.__name__
        if isinstance(value, Reference) and self._as_it_runs:
            return [value.load()]
        if isinstance(value, Reference):
            return value.title, sorted(x.hash for x in value.dependencies.files.values())
        if isinstance(value, _LOCKS) or (isinstance(value, io.IOBase) and _is_output(value)):
            return "inert"
        try:
            return self._instance(value)
        except Exception:
            self.unreadable.add(type(value).__name__)
            return type(value)

    def _instance(self, value: Any) -> object:
        kind = type(value)
        if isinstance(value, ctypes.CDLL):
            path = Path(value._name or "")
            return content_hash(path, "data") if path.is_file() else value._name
        if hasattr(kind, "_described_by"):  # One of ours that must not travel.
            return value._described_by()
        # A cache or a compiler around a function: what it has gathered so far is no change.
        wrapped = getattr(value, "__dict__", {}).get("__wrapped__")
        if wrapped is not None and is_library(sys.modules[kind.__module__]):
            is_cache = self._as_it_runs and hasattr(value, "cache_info")
            return (value.cache_info().currsize, wrapped) if is_cache else (kind, wrapped)
        reduce = self.dispatch_table.get(kind)
        reduced = reduce(value) if reduce else value.__reduce_ex__(_PROTOCOL)
        if isinstance(reduced, str):  # It goes by this name.
            return kind, getattr(value, "__module__", None), reduced, wrapped
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]

    def _function(self, function: FunctionType) -> object:
        closure = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # A variable that is not assigned yet.
                closure.append(cell.cell_contents)
        own = function.__defaults__, function.__kwdefaults__, vars(function), closure
        home = sys.modules.get(function.__globals__.get("__name__", ""))
        if home is not None and is_library(home):
            return home, function.__code__.co_qualname, own
        names = list(dict.fromkeys(names_in(function.__code__)))
        used = {name: function.__globals__[name] for name in names if name in function.__globals__}
        return function.__code__, own, used, _attributes([*used.values(), *closure], names)


def _attributes(values: list[Any], names: list[str]) -> list[tuple[str, object]]:
    """What these names stand for in the user's modules among the values, as in `helper.SCALE`."""
    found, seen = [], set()
    for value in values:  # It grows, since a module may hold another.
        if isinstance(value, ModuleType) and not is_library(value) and value not in seen:
            seen.add(value)
            members = [(name, vars(value)[name]) for name in names if name in vars(value)]
            found += members
            values += [member for _, member in members]
    return found


def _is_defined_in(module: ModuleType, value: type | FunctionType) -> bool:
    """And not made by a call, whose arguments it may hold."""
    if isinstance(value, type) and not value.__flags__ & _MADE_AT_RUN_TIME:
        return True
    with suppress(AttributeError):
        return attrgetter(value.__qualname__)(module) is value
    return False


def _is_output(file: io.IOBase) -> bool:
    return file.closed or not file.readable() or id(file) in map(id, (sys.stdout, sys.stderr))


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)
