"""Printing, asking, and turning errors into exit statuses."""

import json
import os
import shutil
import sys
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eet_bench.execution.attribution import machine_fault
from eet_bench.model.errors import InputError, StudyError
from eet_bench.model.steps import Ask, Question

if TYPE_CHECKING:
    from eet_bench.report.blocks import Block
    from eet_bench.report.findings import Findings

AsJson = Annotated[
    bool, typer.Option("--json", help="Print one JSON object, and nothing else, on stdout.")
]
Explain = Annotated[
    bool, typer.Option("--explain", help="Show the long answer, and every decision as a tree.")
]
Jobs = Annotated[int, typer.Option("--jobs", "-j", help="Workers; -1 is every core.")]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Set a key of [experiment], of the top level, or of the command's own table.",
    ),
]
Overrides = Annotated[
    list[str] | None, typer.Option("--override", metavar="NODE=CHOICE", help="Overrule a decision.")
]
Plugins = Annotated[
    list[str] | None, typer.Option("--plugin", metavar="FILE", help="Apply a plug-in.")
]

_GIST = "input.contents", "input.direction", "input.doubt"
_WIDEST = 110


class Interrupted(KeyboardInterrupt):
    """Its argument is the signal's name."""


@contextmanager
def command(hint: str = "") -> Iterator[None]:
    """Around a command's work. Whatever users' code prints meanwhile goes to stderr."""
    try:
        with _stdout_to_stderr():
            yield
    except InputError as error:
        say(str(error))
        raise typer.Exit(2) from None
    except StudyError as error:
        say(str(error))
        raise typer.Exit(1) from None
    except OSError as error:
        if not (fault := machine_fault(error)):
            raise
        say(f"The machine is at fault: {fault}. Put that right, and give the command again.")
        raise typer.Exit(1) from None
    except KeyboardInterrupt:
        say(f"Interrupted. {hint}".strip())
        raise typer.Exit(130) from None


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)  # For C code and child processes.
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def say(text: str) -> None:
    print(
        "".join(c if c.isprintable() or c == "\n" else " " for c in text),
        file=sys.stderr,
        flush=True,
    )


def print_json(data: object) -> None:
    from eet_bench.model.json import to_json

    print(json.dumps({"schema": 1} | to_json(data), indent=1, allow_nan=False))


def print_blocks(blocks: Iterable["Block"]) -> None:
    from eet_bench.report.formats.text import to_text

    width = min(shutil.get_terminal_size().columns, _WIDEST) if sys.stdout.isatty() else None
    print(to_text(blocks, width))


def show(findings: "Findings", folder: Path | None, *, as_json: bool, explain: bool) -> None:
    from eet_bench.report.blocks import Caution, Paragraph, walk
    from eet_bench.report.document import brief
    from eet_bench.report.formats.text import to_tree
    from eet_bench.report.sections.answer import title_of

    read = [step for step in findings.steps if step.node.startswith("input.")]
    gist = " ".join(x.reason for x in read if x.node in _GIST)
    reading = " ".join(x.reason for x in read if x.reason not in gist)
    gist = gist and f"Read: {gist}"
    trees = [to_tree(title_of(x), x.trace) for x in findings.comparisons] if explain else []
    if explain and findings.suite:
        pairs = (x for x in findings.suite.overall or () if x.trace)
        trees[:0] = [to_tree(f"{x.a} against {x.b}, overall", x.trace) for x in pairs]
    answer = brief(findings)
    if as_json:
        warnings = (f"Warning: {x.text}" for x in answer if isinstance(x, Caution))
        for text in filter(None, (gist, reading, *warnings, *trees)):
            say(text)
        print_json(findings.to_dict())
    else:
        opening = [Paragraph(gist), Paragraph("")] if gist else []
        print_blocks(
            [*opening, *(walk(answer) if explain else answer), Paragraph(""), Paragraph(reading)]
        )
        print(*(f"\n{tree}\n" for tree in trees), sep="", end="")
    if folder:
        sys.stdout.flush()
        say(f"\nReport: {folder / 'report.html'} (also report.tex and result.json)")


def keys_from(
    settings: Sequence[str] | None,
    overrides: Sequence[str] | None,
    plugins: Sequence[str] | None,
    **flags: Any,
) -> dict[str, Any]:
    from eet_bench.config.algorithms import merged
    from eet_bench.usercode.loading import names_a_file

    keys = {key: _toml_value(text) for key, text in _pairs_from(settings, "--set").items()}
    if overrides:
        keys["overrides"] = _pairs_from(overrides, "--override")
    if plugins:  # On a command line, a path is relative to where the user is.
        keys["plugins"] = [str(Path.cwd() / x) if names_a_file(x) else x for x in plugins]
    return merged(keys, _stated(flags))


def _stated(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Return those that were given. One that was not must not overrule --set."""
    return {
        key: _stated(value) if isinstance(value, dict) else value
        for key, value in flags.items()
        if value is not None
    }


def _pairs_from(items: Sequence[str] | None, flag: str) -> dict[str, str]:
    if bare := [item for item in items or () if "=" not in item]:
        raise InputError(flag, f"'{bare[0]}' has no value.", f"Write {flag} NAME=VALUE.")
    return {
        key.strip(): value.strip()
        for key, _, value in (item.partition("=") for item in items or ())
    }


def _toml_value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def asker(*, interactive: bool) -> Ask | None:
    """None in a batch job, which must never wait for an answer."""
    in_job = any(
        name in os.environ for name in ("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "JOB_ID")
    )
    if not interactive and (in_job or not (sys.stdin.isatty() and sys.stderr.isatty())):
        return None
    remembered: dict[str, str] = {}

    def ask(question: Question) -> str:
        if not interactive and question.node in remembered:
            return remembered[question.node]
        remembered[question.node] = _prompt(question)
        return remembered[question.node]

    return ask


def _prompt(question: Question) -> str:
    say(f"\n{question.text}")
    by_number: Mapping[str, str] = {str(n): option for n, option in enumerate(question.options, 1)}
    say("  " + "   ".join(f"{n}) {option}" for n, option in by_number.items()))
    while True:
        print(
            f"{question.node} [{question.default}]: ".replace(" []", ""),
            end="",
            file=sys.stderr,
            flush=True,
        )
        if not (line := sys.stdin.readline()):
            flag = (
                f"--{question.node[6:].replace('_', '-')} "
                if question.node.startswith("input.")
                else f"--override {question.node}="
            )
            raise InputError(
                question.node, "nobody is there to answer.", f"Give {flag}CHOICE instead."
            )
        answer = line.strip() or question.default
        starting = [option for option in question.options if answer and option.startswith(answer)]
        if answer in question.options or answer in by_number or len(starting) == 1:
            return answer if answer in question.options else by_number.get(answer) or starting[0]
        say("Type one of the names or numbers above.")
