"""irace's parameter files: name "switch" type (domain) | condition."""

import re
from dataclasses import dataclass, field

from eet_bench.model.errors import InputError
from eet_bench.sensitivity.conditions import Condition, parse_condition
from eet_bench.sensitivity.space import Parameter

_QUOTED = r""""[^"]*"|'[^']*'"""
_LINE = re.compile(
    rf"""(?P<name>[\w.]+)\s+(?P<switch>{_QUOTED})\s+(?P<type>[cori])(?P<log>\s*,\s*log)?\s*"""
    rf"""\((?P<domain>(?:{_QUOTED}|[^)"'])*)\)\s*(?:\|(?P<condition>.*))?"""
)
_FORM = (
    'Write it as: name "switch" type (values) | condition, where type is c, o, i, r, i,log or '
    "r,log."
)


@dataclass(slots=True)
class IraceFile:
    parameters: list[Parameter] = field(default_factory=list)
    forbidden: list[Condition] = field(default_factory=list)
    switches: dict[str, str] = field(default_factory=dict)


def parse_irace(text: str, file: str) -> IraceFile:
    found, section = IraceFile(), ""
    for number, raw in enumerate(text.split("\n"), start=1):
        line = re.sub(rf"({_QUOTED})|#.*", lambda match: match[1] or "", raw).strip()
        where = f"{file}, line {number}"
        if line in ("[forbidden]", "[global]"):
            section = line
        elif not line or (section == "[global]" and re.fullmatch(r"digits\s*=\s*\d+", line)):
            continue
        elif section == "[forbidden]":
            found.forbidden.append(parse_condition(line, where))
        elif match := _LINE.fullmatch(line):
            if match["name"] in found.switches:
                raise InputError(where, f"'{match['name']}' is defined twice.", "Remove one.")
            found.switches[match["name"]] = match["switch"][1:-1]
            found.parameters.append(_parameter(match, where))
        else:
            raise InputError(where, f"{line[:60]!r} is not a parameter.", _FORM)
    if not found.parameters:
        raise InputError(file, "it defines no parameter.", _FORM)
    return found


def _parameter(match: re.Match[str], where: str) -> Parameter:
    words = [word.strip() for word in re.findall(rf"(?:{_QUOTED}|[^,\"'])+", match["domain"])]
    text = (match["condition"] or "").strip()
    condition = None if match["condition"] is None else parse_condition(text, where)
    name = match["name"]
    if match["type"] in "co":
        choices = tuple(_choice(word) for word in words if word)
        return Parameter(
            name=name,
            kind="choice",
            choices=choices,
            condition=condition,
            condition_text=text,
            where=where,
        )
    try:
        low, high = (float(word.strip("\"'")) for word in words)
    except ValueError:
        what = f"the range ({match['domain'][:40]}) is not two numbers."
        fix = (
            "For a range that depends on another parameter, give its widest ends and a "
            "[forbidden] rule."
        )
        raise InputError(where, what, fix) from None
    return Parameter(
        name=name,
        kind="int" if match["type"] == "i" else "float",
        low=low,
        high=high,
        log=bool(match["log"]),
        condition=condition,
        condition_text=text,
        where=where,
    )


def _choice(word: str) -> object:
    """A number where it reads back as written, so that functions get numbers and programs text."""
    if word[0] in "\"'":
        return word[1:-1]
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,14})", word):
        return int(word)
    return (
        float(word)
        if re.fullmatch(r"-?[0-9]+\.[0-9]+", word) and str(float(word)) == word
        else word
    )
