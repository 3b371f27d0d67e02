"""Plain text, for the terminal."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from eet_bench.model.numbers import number, p_text
from eet_bench.model.steps import Step
from eet_bench.report.blocks import Best, Block, Caution, Formula, Paragraph, Table, printable

_MOST_ROWS = 120


def to_text(blocks: Iterable[Block], width: int | None = None) -> str:
    """Lines are wrapped only if a width is given. Then a verdict stands apart from its details."""

    def wrapped(text: str, first: str = "", rest: str = "") -> str:
        text = printable(text).replace("\u2212", "-")
        if width is None:
            return first + text
        return textwrap.fill(
            text, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
        )

    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Table):
            more = len(block.rows) - _MOST_ROWS
            lines += [
                "",
                wrapped(block.caption_with("*")),
                *_table(replace(block, rows=block.rows[:_MOST_ROWS])),
                *([f"  The report has {more:,} more rows."] if more > 0 else []),
                "",
            ]
        elif isinstance(block, Caution):
            lines.append(wrapped(block.text, "  Warning: ", "    "))
        elif isinstance(block, Formula):
            lines.append(wrapped(block.text, "    ", "    "))
        elif isinstance(block, Paragraph) and block.lead and width:
            claim, *details = re.split(r"(?<=\)\.) ", block.text, maxsplit=1)
            lines += [wrapped(claim, rest="  "), *(wrapped(x, "  ", "  ") for x in details)]
        elif isinstance(block, Paragraph):
            lines.append(wrapped(block.text, rest="  "))
    return "\n".join(lines).replace("\n\n\n", "\n\n").strip("\n")


def _width(text: str) -> int:
    visible = (c for c in text if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def _cell(cell: str) -> str:
    text = printable(cell).replace("\u2212", "-")
    return f"*{text}" if isinstance(cell, Best) else text


def _table(table: Table) -> Iterator[str]:
    rows = [
        [_cell(cell) for cell in row] for row in (table.flat_header, *table.rows, *table.footer)
    ]
    widths = [max(_width(row[column]) for row in rows) for column in range(len(table.header))]
    for index, row in enumerate(rows):
        if index == 1 or (table.footer and index == len(rows) - len(table.footer)):
            yield "  " + "  ".join("-" * width for width in widths)
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = (
            gap + cell if way == "r" else cell + gap
            for cell, gap, way in zip(row, gaps, table.align, strict=True)
        )
        yield ("  " + "  ".join(cells)).rstrip()


def to_tree(title: str, steps: Sequence[Step]) -> str:
    lines = [title]
    for index, step in enumerate(steps):
        last = index == len(steps) - 1
        who = f" (by {step.decided_by})" if step.decided_by != "rule" else ""
        lines.append(f"{'└' if last else '├'}─ {step.node}: {step.choice}{who}")
        leaves = [*(f"rejected {name}: it {why}" for name, why in step.rejected), step.reason]
        if step.evidence:
            leaves.append(evidence_text(step))
        stem = "   " if last else "│  "
        lines += [f"{stem}{'└' if leaf is leaves[-1] else '├'}─ {leaf}" for leaf in leaves]
    return "\n".join(map(printable, lines))


def evidence_text(step: Step) -> str:
    def text(key: str, value: object) -> str:
        if not isinstance(value, float):
            return str(value)
        return p_text(value) if key in ("p_value", "equivalence_p") else number(value)

    return ", ".join(f"{key} {text(key, value)}" for key, value in step.evidence.items())
