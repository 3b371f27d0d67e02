"""Text with a point on each line, in which an empty line or a comment ends a set."""

import io
import re
from contextlib import suppress

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.model.samples import Floats
from eet_bench.readers.options import Reading
from eet_bench.readers.sources import JMETAL_FRONT, File

_NUMBERS_ALONE = re.compile(r"[-+.eE\d\s]*")
_COMMENT = re.compile(r"(?m)^[ \t]*#.*")
_BREAK = re.compile(r"\d\s*\n[ \t]*(#.*)?\n\s*[-+.\d]")
_FIRST_CHARACTERS = 2**18


def point_sets(file: File, reading: Reading) -> list[Floats] | None:
    """Return None if the file is of another kind."""
    import moocore

    if (content := file.content()).startswith((b"PK", b"\xd0\xcf", b"\x93NUMPY")):
        return None
    text, is_jmetal = reading.text(content, str(file.path)), JMETAL_FRONT.fullmatch(file.path.name)
    text = _COMMENT.sub("", text.replace(",", " ") if is_jmetal else text)
    if is_jmetal and not text.strip():  # The run found nothing feasible.
        return [np.zeros((0, 0))]
    if not (is_jmetal or (text.strip() and _NUMBERS_ALONE.fullmatch(text))):
        return None
    rows = np.array([[np.nan, 0]])
    with suppress(ValueError, moocore.ReadDatasetsError):
        np.loadtxt(io.StringIO(text))  # It objects quietly, where moocore would print.
        rows = moocore.read_datasets(io.StringIO(f"{text}\n"))
    if not np.isfinite(rows).all():
        what = "its lines do not all have the same number of finite values."
        raise InputError(str(file.path), what, "Check for a line that is cut short, or is text.")
    return np.split(rows[:, :-1], np.flatnonzero(np.diff(rows[:, -1])) + 1)


def refuse_fronts(file: File, content: bytes, reading: Reading) -> None:
    """Taken for a table of runs, a file of fronts would give a verdict on nothing."""
    head = content[:_FIRST_CHARACTERS].decode("latin-1").replace("\r", "").replace("\0", "")
    if JMETAL_FRONT.fullmatch(file.path.name) or (
        _BREAK.search(head) and _are_fronts(file, reading)
    ):
        what = "it seems to hold fronts: a point on each line, not a run."
        raise InputError(
            str(file.path), what, "Give --fronts. If they are runs, give --layout columns."
        )


def _are_fronts(file: File, reading: Reading) -> bool:
    import moocore

    try:
        sets = point_sets(file, Reading(reading.options)) or []
    except InputError:
        return False
    several = [x for x in sets if min(x.shape) > 1]
    return len(several) > 1 and bool(
        np.mean([moocore.is_nondominated(x, keep_weakly=True).mean() for x in several]) > 0.9
    )
