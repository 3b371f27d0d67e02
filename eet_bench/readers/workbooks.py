"""xlsx, xls and ods."""

import io
import re
import zipfile
import zlib
from typing import Any

from eet_bench.model.errors import InputError, suggest
from eet_bench.readers.cells import as_cell
from eet_bench.readers.doubts import DoubtError, answers_for
from eet_bench.readers.framing import NoTableError, frame
from eet_bench.readers.options import LARGEST_FILE, MOST_CELLS, Reading
from eet_bench.readers.rows import tidy_rows
from eet_bench.readers.table import Table

_DAMAGED = "the workbook is damaged, cut short or protected by a password."
_RESAVE = "Open it and save it again, or save it as CSV."


def read_workbook(content: bytes, source: str, title: str, reading: Reading) -> list[Table]:
    sheets = _sheets(content, source)
    if (wanted := reading.options.sheet) is not None:
        if wanted not in sheets:
            raise InputError(source, f"there is no sheet '{wanted}'.", suggest(wanted, sheets))
        sheets = {wanted: sheets[wanted]}
    tables: dict[str, Table] = {}
    for name, content_rows in sheets.items():
        where = f"{source}, sheet {name}" if len(sheets) > 1 else source
        rows = tidy_rows([(n, [*map(as_cell, x)]) for n, x in enumerate(content_rows, 1)], where)
        try:
            tables[name] = frame(rows, where, name if len(sheets) > 1 else title, reading)
        except NoTableError:
            reading.ignore(source, f"sheet {name}", "held no results", "sheet")
    if not tables:
        fix = "If they are formulas, open the workbook and save it again."
        raise NoTableError(source, "no sheet holds numbers.", fix)
    one_sample_each = all(len(table.columns) == 1 for table in tables.values())
    if len(tables) > 1 and not (reading.options.files or one_sample_each):
        meanings = {x: f"the sheets are {x}" for x in ("problems", "algorithms", "batches")}
        answers = answers_for("sheet", dict.fromkeys(tables, "")) + answers_for("files", meanings)
        raise DoubtError(source, "several sheets hold numbers.", answers)
    reading.titles += tables
    return list(tables.values())


def _sheets(content: bytes, source: str) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if content.startswith(b"PK"):
        _refuse_if_huge(content, source)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = [x.name for x in book.sheets_metadata if x.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in shown}
        return {name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items()}
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # A panic in the library's Rust code is not an Exception.
        raise InputError(source, _DAMAGED, _RESAVE) from None


def _refuse_if_huge(content: bytes, source: str) -> None:
    """A tiny file can describe billions of cells, and the library would allocate them all."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            huge = sum(member.file_size for member in archive.infolist()) > LARGEST_FILE
            parts = [] if huge else [name for name in archive.namelist() if name.endswith(".xml")]
            area = sum(_xlsx_area(archive.read(name)) for name in parts)
            area += _ods_area(archive.read("content.xml")) if "content.xml" in parts else 0
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError):
        raise InputError(source, _DAMAGED, _RESAVE) from None
    if huge or area > MOST_CELLS:
        what = f"it expands past the limit of {LARGEST_FILE // 2**20:,} MB or {MOST_CELLS:,} cells."
        raise InputError(source, what, "Delete stray cells far from the table, or save it as CSV.")


def _xlsx_area(xml: bytes) -> int:
    filled = rb"""<(?:\w+:)?c\s(?:[^>]*\s)?r=["']([A-Za-z]{1,7})(\d{1,10})["'](?:[^>]*[^/>])?>"""
    height, letters = 0, b""
    for match in re.finditer(filled, xml):
        height = max(height, int(match[2]))
        letters = max(letters, match[1].upper(), key=lambda x: (len(x), x))
    return height * sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _ods_area(xml: bytes) -> int:
    area = height = width = rows = columns = 0
    for match in re.finditer(rb"<\w+:(table|table-row|(?:covered-)?table-cell)(\s[^>]*)?/?>", xml):
        attributes = match[2] or b""
        repeated = re.search(rb"""repeated=["'](\d{1,18})""", attributes)
        times = int(repeated[1]) if repeated else 1
        if match[1] == b"table":
            area, height, width, rows = area + height * width, 0, 0, 0
        elif match[1] == b"table-row":
            rows, columns = rows + times, 0
        else:
            columns += times
            if b"value" in attributes:
                height, width = rows, max(width, columns)
    return area + height * width
