"""The README and docs/, taken apart for the tests beside this."""

from typing import NamedTuple

from markdown_it import MarkdownIt

from hyperdrive.usage import ROOT

PAGES = {
    str(path.relative_to(ROOT)): path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
TOKENS = {page: MarkdownIt().enable("table").parse(text) for page, text in PAGES.items()}


class Code(NamedTuple):
    page: str
    line: int
    text: str
    language: str = ""

    def __str__(self):
        return f"{self.page}:{self.line}"


def tokens(kind):
    return [(page, token) for page, found in TOKENS.items() for token in found if token.type == kind]


BLOCKS = [
    Code(page, token.map[0] + 1, token.content, token.info) for page, token in tokens("fence") + tokens("code_block")
]
# Paragraphs, headings and cells as they are written, and the `code` in them.
PROSE = [Code(page, token.map[0] + 1, token.content.replace("\n", " ")) for page, token in tokens("inline")]
SPANS = [
    Code(page, token.map[0] + 1, child.content)
    for page, token in tokens("inline")
    for child in token.children
    if child.type == "code_inline"
]


def blocks(*languages):
    return [block for block in BLOCKS if block.language in languages]


def shell_lines():
    for block in blocks("sh", "console"):
        for line in block.text.replace("\\\n", "").splitlines():
            if block.language == "sh" or line.startswith("$ "):
                yield block._replace(text=line.removeprefix("$ "))
