"""One self-contained HTML file. Its one script sorts tables, and nothing else needs it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib import resources
from urllib.parse import quote

from eet_bench.report import blocks as b
from eet_bench.report.references import SOURCES

_WIDTH_OF_0 = "ch-width 0.5"  # In Times.
_SIGNS = {"+": " + ", "-": " &minus; ", "*": " &middot; ", "/": " / "}


def to_page(title: str, blocks: Iterable[b.Block], svgs: Mapping[str, bytes]) -> str:
    style, script = (
        resources.files(__package__).joinpath(f"report.{x}").read_text("utf-8")
        for x in ("css", "js")
    )
    sections: list[tuple[b.Heading, list[b.Block]]] = []
    for block in blocks:
        if isinstance(block, b.Heading):
            sections.append((block, []))
        else:
            sections[-1][1].append(block)
    sections = [x for x in sections if x[1]]
    links = "".join(f'<a href="#part{n}">{_text(x.text)}</a>' for n, (x, _) in enumerate(sections))
    body = "\n".join(
        f'<details class="part" id="part{n}"{" open" if x.is_open else ""}>'
        f"<summary>{_block(x, svgs)}</summary>\n{to_html(own, svgs)}\n</details>"
        for n, (x, own) in enumerate(sections)
    )
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<link rel="icon" href="data:,">\n<title>{_text(title)}</title>\n'
        f"<style>\n{style}</style>\n"
        f'</head>\n<body>\n<h1>{_text(title)}</h1>\n<nav aria-label="Contents">{links}</nav>\n'
        f"{body}\n<script>\n{script}</script>\n</body>\n</html>\n"
    )


def to_html(blocks: Iterable[b.Block], svgs: Mapping[str, bytes]) -> str:
    return "\n".join(_block(block, svgs) for block in blocks)


def _text(text: str) -> str:
    return escape(b.printable(text), quote=False)


def _block(block: b.Block, svgs: Mapping[str, bytes]) -> str:
    match block:
        case b.Heading(text):
            return f"<h2>{_text(text)}</h2>"
        case b.Paragraph(text, lead):
            return f'<p class="lead">{_text(text)}</p>' if lead else f"<p>{_text(text)}</p>"
        case b.Caution(text):
            return f'<p class="caution"><b>Warning.</b> {_text(text)}</p>'
        case b.Listing(text):
            return f"<pre>{escape(text)}</pre>"
        case b.Formula():
            symbols = (
                f"<i>{name}</i>{f'<sub>{index}</sub>' if index else ''}"
                if name
                else _SIGNS.get(sign, sign)
                for name, index, sign in block.tokens
            )
            return f'<p class="formula">{"".join(symbols)}</p>'
        case b.Cited(paragraphs):
            texts = (
                "".join(f" ({SOURCES[x.key].short})" if isinstance(x, b.Cite) else x for x in parts)
                for parts in paragraphs
            )
            body = "".join(f"<p>{_text(text)}</p>\n" for text in texts)
            items = "".join(f"<li>{_text(str(SOURCES[key]))}</li>" for key in block.keys)
            return f'{body}<ul class="references">{items}</ul>'
        case b.Fold(title, inner):
            return f"<details><summary>{_text(title)}</summary>\n{to_html(inner, svgs)}\n</details>"
        case b.Figure():
            source = "data:image/svg+xml," + quote(_minified(svgs[block.name]), safe=" '=/:;,()")
            image = f'<img alt="{escape(block.caption)}" src="{source}">'
            kind = "" if block.wide else " class=narrow"
            return f"<figure{kind}>{image}<figcaption>{_text(block.caption)}</figcaption></figure>"
        case b.Table():
            return _table(block)


def _minified(svg: bytes) -> str:
    """matplotlib writes six decimals, and repeats a style on every marker."""

    def shorten(tag: re.Match[str]) -> str:
        return (
            re.sub(r"(\.\d\d)\d+", r"\1", " ".join(tag[0].split()))
            .replace("'", "&apos;")
            .replace('"', "'")
        )

    def share_style(markers: re.Match[str]) -> str:
        return f"<g{markers[1]}>{markers[0].replace(markers[1], '')}</g>"

    text = re.sub(r"(?s)<metadata>.*?</metadata>|^.*?(?=<svg)", "", svg.decode())
    # A browser may lack the font that the layout was made for. This shrinks a larger one to fit.
    text = text.replace("<svg ", f'<svg style="font-size-adjust: {_WIDTH_OF_0}" ', 1)
    text = re.sub(r"<[^>]+>", shorten, re.sub(r">\s+<", "><", text))
    return re.sub(r"<use [^>]*?( style='[^']*')/>(?:<use [^>]*?\1/>)+", share_style, text)


def _table(table: b.Table) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        parts = []
        for cell, way in zip(cells, table.align, strict=True):
            text = f"<b>{_text(cell)}</b>" if isinstance(cell, b.Best) else _text(cell)
            parts.append(f"<{tag}>{text}" if way == "l" else f"<{tag} class={way}>{text}")
        return f"<tr>{''.join(parts)}"  # The end tags are optional, and a sixth of a large page.

    caption = f"<figcaption>{_text(table.caption_with('Bold'))}</figcaption>"
    body = "\n".join(row(cells, "td") for cells in table.rows)
    totals = "".join(row(cells, "td") for cells in table.footer)
    footer = f"<tfoot>{totals}</tfoot>" if totals else ""
    spans = table.spans(range(len(table.groups)))
    above = "".join(f'<th colspan={n} style="text-align:center">{_text(x)}' for x, n in spans)
    return (
        f'<figure>{caption if table.caption else ""}<div class="scroll"><table>'
        f"<thead>{above and f'<tr>{above}'}{row(table.header, 'th')}</thead>\n"
        f"<tbody>{body}</tbody>{footer}</table></div></figure>"
    )
