import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dfyaudit.lsp import markdown

PIECES = [*"[]()<>`*_\\&!#~\"',. \n", "a", "a = ", "**", "``", "<b>", "&amp;", "[a](command:b)", "https://a.b", "<!--"]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
parser = MarkdownIt().enable("strikethrough")


def visible(text):
    return "".join(text.split()).replace("`", "")


@settings(derandomize=True, max_examples=500, deadline=None)
@given(texts)
def test_a_sentence_is_shown_as_written(sentence):
    _, inline, _ = parser.parse("Next: " + markdown.text(sentence))
    assert {token.type for token in inline.children} <= {"text", "code_inline"}
    assert visible("".join(token.content for token in inline.children)) == visible("Next:" + sentence)


@settings(derandomize=True, deadline=None)
@given(texts)
def test_nothing_breaks_out_of_a_block(source):
    (fence,) = parser.parse(markdown.block(f"{source}\n```\n{source}"))
    assert fence.content == f"{source}\n```\n{source}\n"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("accepts r = [] for s = [2, 1]; no", "accepts `r = []` for `s = [2, 1]`; no"),
        ("the body `r := [];` meets it", "the body `r := [];` meets it"),
        ("0 < x && x <= 2 * y", "0 < x && x <= 2 * y"),
        ("binds to is_sorted(r).", "binds to `is_sorted(r)`."),
        ('for s = "a  b"\n  only', 'for `s = "a  b"` only'),
        ("see https://example.com", "see `https://example.com`"),
    ],
)
def test_only_what_could_be_markup_becomes_code(sentence, expected):
    assert markdown.text(sentence) == expected


def test_a_message_holds_no_link():
    assert "](" not in markdown.without_links('s = "[click](command:quit)"')
