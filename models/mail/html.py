"""The text of an HTML body, with quoted mail as `>` lines."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

HTML_READ = 300_000
MAX_TAGS = 10_000
"""Deep nesting takes an HTML parser quadratic time."""
FORMATTING = re.compile(
    r"(?i)(?<=<)(/?)(?:[abisu]|big|code|em|font|nobr|small|str(?:ike|ong)|tt)\b"
)
"""An HTML parser copies each of these that is open into every later paragraph. Not so a span."""
UNSEEN = {"head", "script", "style", "template", "title", "-comment"}
BLOCKS = {
    "address", "article", "blockquote", "br", "dd", "div", "dt", "footer", "h1", "h2", "h3", "h4",
    "h5", "h6", "header", "hr", "li", "p", "pre", "section", "table", "tr",
}  # fmt: skip
QUOTE_CLASS = re.compile(r"\b(gmail_quote|yahoo_quoted|protonmail_quote)\b")
SIGNATURE_CLASS = re.compile(r"\b(gmail_signature|moz-signature)\b")
OUTLOOK_QUOTE = "divRplyFwdMsg"
"""Outlook does not wrap what it quotes: that is everything from this element on."""


def html_text(html: str) -> str:
    html = "<".join(html[:HTML_READ].split("<", MAX_TAGS)[:MAX_TAGS])
    html = FORMATTING.sub(r"\1span", html)
    lines: list[str] = []
    words: list[str] = []
    quoted = all_quoted = False

    def end_line() -> None:
        if line := " ".join("".join(words).split()):
            lines.append(f"> {line}" if quoted else "-- " if line == "--" else line)
        words.clear()

    # A node to visit with whether it is quoted, or None for the end of a block.
    stack: list[tuple[LexborNode | None, bool]] = [(LexborHTMLParser(html).root, False)]
    while stack:
        node, inside = stack.pop()
        if node is None:
            end_line()
        elif node.tag == "-text":
            quoted = inside or all_quoted
            first, *others = (node.text_content or "").split("\n")
            words.append(first)
            for other in others:
                if node.parent and node.parent.tag == "pre":
                    end_line()
                words.append(f" {other}")
        elif node.tag not in UNSEEN:
            if node.tag in BLOCKS:
                end_line()
                stack.append((None, inside))
                classes = node.attributes.get("class") or ""
                inside = inside or node.tag == "blockquote" or bool(QUOTE_CLASS.search(classes))
                all_quoted = all_quoted or (node.id or "").endswith(OUTLOOK_QUOTE)
                if SIGNATURE_CLASS.search(classes) and not inside and lines[-1:] != ["-- "]:
                    lines.append("-- ")
            elif node.tag in ("td", "th"):
                words.append(" ")
            stack.extend((child, inside) for child in reversed([*node.iter(include_text=True)]))
    end_line()
    return "\n".join(lines)
