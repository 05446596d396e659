"""Users' text stays text in GitHub Markdown, LaTeX and CSV."""

import re

# GitHub makes mentions, issue links and emoji out of the rendered text, so a backslash does not
# stop them. Only a code span does. The same goes for addresses and mathematics.
_LIVE_ON_GITHUB = re.compile(r"[@$]|#\d|\bGH-\d|:[\w+-]+:|://|\bwww\.", re.IGNORECASE)
_MARKDOWN_MARK = re.compile(r"[\\`*\[\]|~#!]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")
_STARTS_A_BLOCK = re.compile(r"[-+=]|\d+[.)]")  # and means nothing later in a line
_HTML = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        # At the start of a row, these would be read as part of the line break before it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


def one_line(text: str) -> str:
    """Returns the text with single spaces for its line breaks and control characters."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())


def markdown(text: str) -> str:
    """Escapes text for a paragraph, heading, link or table cell on GitHub."""
    words = one_line(text).split(" ")
    return " ".join(
        word if place and _STARTS_A_BLOCK.fullmatch(word) else _markdown_word(word)
        for place, word in enumerate(words)
    )


def _markdown_word(word: str) -> str:
    if "|" in word:
        # A pipe inside a code span needs a backslash in a table, and must have none elsewhere.
        return r"\|".join(map(_markdown_word, word.split("|")))
    if _LIVE_ON_GITHUB.search(word):
        fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
        pad = " " if "`" in word else ""
        return f"{fence}{pad}{word}{pad}{fence}"
    if re.fullmatch(r"[-+]?\d[\d.,e+-]*\d|[-+]\d", word):
        return word
    if re.fullmatch(r"\d+[.)]", word):  # would start a list
        return f"{word[:-1]}\\{word[-1]}"
    return _MARKDOWN_MARK.sub(r"\\\g<0>", word).translate(_HTML)


def latex(text: str) -> str:
    """Returns text that LaTeX prints as it is."""
    return re.sub(r"-(?=-)", "-{}", one_line(text).translate(_LATEX))


def csv_cell(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
