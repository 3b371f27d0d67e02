"""What parts the cells of a text. csv.Sniffer would split at a decimal comma."""

import re

from eet_bench.readers import cells
from eet_bench.readers.options import Reading

SNIFFED_LINES = 80
_SNIFFED_CHARACTERS = 2**18
_QUOTED = re.compile(r'(?<![^\s,;|])"((?:[^"]|"")*+)"')


def delimiter_of(text: str, source: str, reading: Reading) -> str:
    head = re.sub(r"(?m)^[#%] .*", "", text[:_SNIFFED_CHARACTERS])
    head = _QUOTED.sub(lambda cell: "0" if cells.is_number(cell[1][:99]) else "x", head)
    lines = [line for line in head.split("\n", 1000)[:1000] if line.strip()][:SNIFFED_LINES]
    if delimiter := next((x for x in "\t;|" if _parts_numbers(x, lines)), None):
        return " " if delimiter == "\t" and _tabs_only_align(lines[-1].strip()) else delimiter
    words = [line.split() for line in lines]
    first = next((i for i, row in enumerate(words) if any(map(cells.is_number, row))), None)
    if first is None or _commas_part_cells(words, first):
        return ","
    body = [" ".join(row) for row in words[first:]]
    if not any(" " in x for x in body[1:]) or all(cells.is_number(x) and "," in x for x in body):
        return _one_column_or_commas(body, first > 0, source, reading)
    return " "


def _parts_numbers(delimiter: str, lines: list[str]) -> bool:
    """It may merely be part of a name, in which case no number stands between two of them."""
    having = [line for line in lines if delimiter in line]
    is_common = len(having) > len(lines) / 2 or (
        len(having) > 2 and delimiter in "".join(lines[:3])
    )
    return is_common and any(cells.is_number(x) for line in having for x in line.split(delimiter))


def _tabs_only_align(line: str) -> bool:
    """Or are mixed with spaces. Both then just part the values."""
    between_tabs = filter(None, line.split("\t"))
    return all(map(cells.is_number, line.split())) and not all(map(cells.is_number, between_tabs))


def _commas_part_cells(words: list[list[str]], first: int) -> bool:
    """Some comma cannot be that of a number. Line `first` is the first that has a number."""
    has_commas = [any("," in x and not cells.is_number(x) for x in row) for row in words]
    return (
        sum(has_commas) > len(words) / 2
        or any(has_commas[first:])
        or any(word.endswith(",") for row in words[first:] for word in row)
        or any(re.search(r"\S,\S", x) and not cells.is_number(x) for x in words[max(first - 1, 0)])
    )


def _one_column_or_commas(lines: list[str], has_header: bool, source: str, reading: Reading) -> str:
    """Is "1,5" one value, or two?"""
    if not any("," in line for line in lines):
        return "\t" if len(lines) > 1 else " "
    leading = [line.split(",")[0] for line in lines if "," in line]
    numbered = len(lines) > 2 and leading in (
        [str(n + s) for n in range(len(lines))] for s in (0, 1)
    )
    one_value = has_header or reading.several_files or reading.options.decimal == "comma"
    if not (one_value or numbered) and all(re.fullmatch(r"-?\d+(,\d+)?", x) for x in lines):
        meanings = {"comma": "it is one", "point": "they are two"}
        one_value = (
            reading.settle("decimal", source, f"'{lines[0]}' could be one value or two.", meanings)
            == "comma"
        )
    return "\t" if one_value and (has_header or not numbered) and len(lines) > 1 else ","
