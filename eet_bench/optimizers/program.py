"""An external program, started from an argument list and never through a shell."""

import math
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from eet_bench.model.budget import PROGRAM_START_UP
from eet_bench.model.errors import InputError
from eet_bench.model.runs import RunFailedError, RunResult
from eet_bench.optimizers.arguments import arguments_for
from eet_bench.optimizers.base import Optimizer, Task, flatten
from eet_bench.optimizers.program_output import Output
from eet_bench.usercode.dependencies import Dependencies, content_hash, is_executable, is_program

_NUMBER = re.compile(
    r"(?<![\w.])[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[ed][-+]?\d+)?|inf(?:inity)?|nan)(?!\w)", re.I
)
_SHELL_SAYS_KILLED = re.compile(r"(^|\d )Killed($|  )", re.MULTILINE)
_THREADED = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR", "NUMBA")
_OF_SOLVERS = (10, 20, 30)  # The exit statuses with which SAT solvers and their kin answer.
_SHOWN_OUTPUT = 2000
_DRAIN_SECONDS = 1.0


_TICK_SECONDS = 0.05


@dataclass(frozen=True, kw_only=True)
class Program(Optimizer):
    command: tuple[str, ...]
    pattern: str | None  # Its first group, at its last match, is the result.
    switches: Mapping[str, str]  # From an irace file: what precedes each parameter's value.
    irace: bool
    verbatim: frozenset[str] = frozenset()  # Categories such as 1.0, which R would print as 1.
    exit_codes: tuple[int, ...] = (0,)  # Those that mean success.
    bound_digits: int | None = None  # If given, it is told its limit, and keeps to that itself.
    reports_time: bool = False  # After its result, and perhaps in other units than seconds.
    folder: Path

    @property
    def start_up(self) -> float:
        return PROGRAM_START_UP if self.bound_digits is None else math.inf

    @property
    def counted(self) -> bool:
        return False

    def description(self) -> dict[str, object]:
        files = Dependencies()
        if self.command[0] != "{python}":
            path = Path(find_program(self.command[0], self.folder, "command"))
            files.add_program(path, self.command[0])
        for word, path in files_among(self.command[1:], self.folder).items():
            if is_program(path):
                files.add_program(path, word)
            else:
                files.add_data(path, word, may_be_output=True)
        for module in (
            name
            for flag, name in pairwise(self.command)
            if flag == "-m" and "python" in self.command[0]
        ):
            for ending in (".py", "/__main__.py"):
                if (path := self.folder / (module.replace(".", "/") + ending)).is_file():
                    files.add_python(path, self.folder, "script")
            files.add_import(module, self.folder)
        return {
            "command": self.command,
            "pattern": self.pattern,
            "switches": dict(self.switches),
            "irace": self.irace,
            "exit_codes": None if self.exit_codes == (0,) else self.exit_codes,
            "verbatim": sorted(self.verbatim) if self.irace and self.verbatim else None,
            "bound_digits": self.bound_digits,
            "reports_time": self.reports_time or None,
            "needs": files,
        }

    @property
    def implementation(self) -> str:
        path = None if (self.folder / self.command[0]).is_file() else shutil.which(self.command[0])
        return (
            f"the program {Path(path).name} ({_version_of(path)})"
            if path
            else "an external program"
        )

    def check(self, task: Task) -> None:
        where = task.where.removesuffix(".params")
        if task.is_counted and not isinstance(task.instance, str):
            what = f"a program cannot evaluate {task.problem}, which lives in Python."
            raise InputError(where, what, 'Give the problem as instance = "path or name" instead.')
        if os.name == "nt" and task.needs_cpu_time:
            what = "Windows does not tell the CPU time of a program that has ended."
            raise InputError(where, what, 'Use measure = "seconds", with a timeout.')
        self._arguments(task)
        has_seed = any("{seed}" in argument for argument in self.command)
        if not (has_seed or task.is_only_timed or task.deterministic):
            fix = (
                "Put {seed} among its arguments, so that runs differ and can be repeated. If it "
                "has no randomness, say deterministic = true."
            )
            raise InputError(where, "the command is not given the seed.", fix)
        text = " ".join(self.command)
        for name in flatten(task.params):
            if "{params}" not in self.command and f"{{{name}}}" not in text:
                what = f"the command never receives the parameter '{name}'."
                raise InputError(where, what, f'Put "{{{name}}}" or "{{params}}" in it.')

    def settings(self, task: Task) -> dict[str, object]:
        return {"use": shlex.join(self.command)} | flatten(task.params)

    def run(self, task: Task) -> float | RunResult:
        arguments = self._arguments(task)
        try:
            process = subprocess.Popen(
                arguments,
                cwd=self.folder,
                env=steady_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise self._failure(
                f"The program could not start: {error.strerror}.", arguments
            ) from None
        assert process.stdout is not None
        assert process.stderr is not None
        both = Output(process.stdout, self.pattern), Output(process.stderr)
        limit = task.budget.with_overtime(self.start_up) or math.inf
        cap = (self.bound_digits is None and task.cap) or math.inf
        try:
            with limited(process.pid, min(limit, cap)) as was_ended:
                code = process.wait()
        finally:
            process.kill()  # If Ctrl-C ended the wait.
        if was_ended.is_set() and cap < limit:
            return RunResult(status="capped")
        if was_ended.is_set():
            raise RunFailedError(f"It overran its budget of {task.budget}.", status="timeout")
        # What it left running may yet print the result, unless it has failed.
        has_failed = code not in self.exit_codes
        both[0].wait(_DRAIN_SECONDS if has_failed else None)
        if has_failed:
            what = how_it_ended(code)
            what += " If that means success, add it to exit_codes." if code in _OF_SOLVERS else ""
            raise self._failure(what, arguments, both, killed=was_killed(code))
        text, time = self._read(both[0].result_line())
        if self.reports_time and not (text and time):
            what = (
                "The program must print two numbers on its last line: a cost, and a time above 0."
            )
            raise self._failure(what, arguments, both)
        if task.is_only_timed and not (self.pattern or time) and (code or text is None):
            return RunResult(status="ok")
        if text is None:
            expected = (
                f"match for {self.pattern!r}" if self.pattern else "single number on its last line"
            )
            what = f"The program's output has no {expected}. Print one, or set pattern to a regex."
            raise self._failure(what, arguments, both)
        both[1].wait(_DRAIN_SECONDS)
        if math.isnan(value := float(text)):
            return value
        result = RunResult(status="ok", value=value, printed=text, cpu_seconds=time)
        bound, most = self._bound(task), task.budget.seconds or math.inf
        if task.is_only_timed and time and max(time, value) >= (bound or math.inf):
            is_capped = max(bound or 0, value) < most  # A cost beyond the limit is a penalty.
            result.status = "capped" if is_capped else "timeout"
        if _SHELL_SAYS_KILLED.search(both[1].tail[-_SHOWN_OUTPUT:]):
            result.error, result.killed = "A process that it started was killed by SIGKILL.", True
        return result

    def _read(self, line: str) -> tuple[str | None, float | None]:
        """Return the result as it was printed, and the time if the program reports that."""
        numbers = [x.lower().replace("d", "e") for x in _NUMBER.findall(line)]
        if self.reports_time and len(numbers) == 2 and 0 < float(numbers[1]) < math.inf:
            return numbers[0], float(numbers[1])
        is_result = len(numbers) == 1 or (self.irace and len(numbers) == 2)
        return numbers[0] if is_result else None, None

    def _bound(self, task: Task) -> float | None:
        """Return the limit that it is told: a cap is rounded up, as irace does."""
        if self.bound_digits is None or not task.budget.seconds:
            return None
        unit = 10**self.bound_digits
        cap = math.ceil(round(task.cap * unit, 6)) / unit if task.cap else math.inf
        return min(float(task.budget.seconds), cap)

    def _arguments(self, task: Task) -> list[str]:
        program = find_program(self.command[0], self.folder, task.where.removesuffix(".params"))
        texts = {name: str(x) for name, x in task.params.items() if name in self.verbatim}
        task = replace(task, params={**task.params, **texts})
        words, bound = self.command[1:], self._bound(task)
        return [program, *arguments_for(task, words, self.switches, bound, irace=self.irace)]

    def _failure(
        self,
        what: str,
        arguments: list[str],
        streams: Sequence[Output] = (),
        *,
        killed: bool = False,
    ) -> RunFailedError:
        for stream in streams:
            stream.wait(_DRAIN_SECONDS)
        output = "".join(stream.tail for stream in streams)
        return RunFailedError(
            f"{what}\nTo run it again, in {self.folder}:\n  {shlex.join(arguments)}\n"
            f"Its output:\n{output[-_SHOWN_OUTPUT:].rstrip() or '(none)'}",
            killed=killed,
        )


@cache
def _version_of(installed: str) -> str:
    """As it says itself, or else by its checksum."""
    with suppress(OSError, subprocess.SubprocessError), TemporaryDirectory() as empty:
        asked = subprocess.run(
            [installed, "--version"],
            cwd=empty,
            input=b"",
            capture_output=True,
            timeout=2,
            check=True,
        )
        if number := re.search(rb"\d+(\.\d+)+|^\w*\d\w*$", asked.stdout[:200].strip()):
            return f"version {number[0].decode()}"
    return f"SHA-256 {content_hash(Path(installed), 'data')[:12]}"


def steady_environment(hash_seed: int = 0) -> dict[str, str]:
    """This process's, with one thread for each library and a fixed order in Python's sets."""
    threads = {f"{library}_NUM_THREADS": "1" for library in _THREADED}
    return os.environ | threads | {"VECLIB_MAXIMUM_THREADS": "1", "PYTHONHASHSEED": str(hash_seed)}


def find_program(name: str, folder: Path, where: str) -> str:
    beside = folder / name
    if beside.is_file():
        if not is_executable(beside):
            fix = f'Run chmod +x on it, or name its interpreter first, as in ["python", "{name}"].'
            raise InputError(where, f"{name} is not executable.", fix)
        return str(beside.absolute())
    if name == "{python}":
        return sys.executable
    if found := shutil.which(name):
        return found
    raise InputError(where, f"there is no program '{name}'.", f"Looked in {folder} and on PATH.")


def files_among(words: Iterable[str], folder: Path) -> dict[str, Path]:
    # Not Path.is_file, which raises on a word that is too long.
    return {x: folder / x for x in words if os.path.isfile(folder / x)}  # noqa: PTH113


def how_it_ended(code: int) -> str:
    if code >= 0:
        return f"The process exited with status {code}."
    name = {member.value: member.name for member in signal.Signals}.get(-code, f"signal {-code}")
    cause = ", perhaps for lack of memory" if name == "SIGKILL" else ""
    return f"The process was killed by {name}{cause}."


def was_killed(code: int) -> bool:
    """Whether a signal that people and batch systems send ended it. Shells add 128 to those."""
    sent = ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGUSR1", "SIGUSR2")
    numbers = {getattr(signal, name) for name in sent if hasattr(signal, name)}
    return -code in numbers or code - 128 in numbers or code - 256 in {-n for n in numbers}


@contextmanager
def limited(pid: int, seconds: float) -> Iterator[threading.Event]:
    """Kill the process and its descendants once they have used so much. The event says so."""
    ended, killed = threading.Event(), threading.Event()

    def watch(limit: float) -> None:
        pause = limit  # A run that ends in time is never looked at, so its time is its own.
        while not ended.wait(pause):
            with suppress(psutil.Error):
                tree = [root := psutil.Process(pid), *root.children(recursive=True)]
                if (used := sum(sum(x.cpu_times()[:4]) for x in tree)) > limit:
                    killed.set()
                    for process in tree:
                        with suppress(psutil.Error):
                            process.kill()
                pause = max(limit - used, _TICK_SECONDS)

    if seconds < math.inf:
        threading.Thread(target=watch, args=(seconds,), daemon=True).start()
    try:
        yield killed
    finally:
        ended.set()
