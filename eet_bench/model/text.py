"""Text as people's programs save it."""

import codecs

from eet_bench.model.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(content: bytes, where: str) -> str:
    """UTF-8, UTF-16 or Windows-1252, with \\n for newlines.

    A detector would mislabel short files.
    """
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), "utf-8-sig")
    head = content[:200]
    if encoding == "utf-8-sig" and len(head) > 1 and head.count(0) > len(head) / 3:
        encoding = "utf-16-be" if head[::2].count(0) > head[1::2].count(0) else "utf-16-le"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8-sig":
            what = "it is cut short, or is not a text file."
            raise InputError(where, what, "Save it again as UTF-8 text.") from None
        text = content.decode("cp1252", errors="replace")
    text = text.rstrip("\x1a\x00")
    sample = text[:4096]
    if "\x00" in text or sum(c < " " and c not in "\t\n\r\f" for c in sample) > len(sample) / 50:
        raise InputError(where, "it is not a text file.", "Save it as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
