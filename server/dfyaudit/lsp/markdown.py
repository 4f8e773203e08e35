"""Markdown in which the user's text stays text.

Whatever could be taken for markup goes into a code span. Backslashes would do for VS Code, but Neovim shows them.
"""

from __future__ import annotations

import re

# A word runs on through a code span, a string or brackets, so that `s = [2, 1]` is kept in one piece.
_WORD = re.compile(r'(?:\w+ = (?=["[]))?(?:`[^`]+`|"(?:\\.|[^"\\]){0,200}"|\[(?:[^][]|\[[^][]*\]){0,200}\]|\S)+')
_PUNCTUATED = re.compile(r"(\(?)(.+?)([.,;:)]?[.,;:]?)")
_MARKUP = re.compile(r"[][\\`*_<>&~$@]|://|www\.|  ")
_OPERATOR = re.compile(r"[<>=&*]+")


def text(sentence: str) -> str:
    """One line's worth, to follow something else on its line. The sentence's own code spans are kept."""
    return _WORD.sub(lambda word: _word(word[0]), _on_one_line(sentence))


def code(source: str) -> str:
    source = _on_one_line(source)
    fence, padding = _fence(source, 1), " " * ("`" in source)
    return f"{fence}{padding}{source}{padding}{fence}"


def block(source: str) -> str:
    fence = _fence(source, 3)
    return f"{fence}dafny\n{source}\n{fence}"


def without_links(message: str) -> str:
    """Messages and progress are plain text by the protocol, yet VS Code makes links of `[label](command:...)`."""
    return message.replace("](", "] (")


def _on_one_line(source: str) -> str:
    """Spaces alone are left as they are, since they may be inside a string."""
    return re.sub(r"\s+", lambda space: space[0] if set(space[0]) == {" "} else " ", source).strip()


def _word(word: str) -> str:
    parts = _PUNCTUATED.fullmatch(word)
    if not parts or not _MARKUP.search(word) or _OPERATOR.fullmatch(word):
        return word
    before, core, after = parts.groups()
    if quoted := re.fullmatch(r"`([^`]*[^`\s][^`]*)`", core):
        return before + code(quoted[1]) + after
    if after.startswith(")") and core.count("(") > core.count(")"):
        core, after = core + ")", after[1:]
    return before + code(core) + after


def _fence(source: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", source))])
