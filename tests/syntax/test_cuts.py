"""Cutting an edited text gives what cutting it afresh would."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from dfyaudit.syntax.changes import changed_part
from dfyaudit.syntax.cuts import cuts_in, scan

PIECES = [
    *("method ", "function ", "ghost ", "static ", "type", "by ", "old", "M", "@Test ", "{:", "}"),
    *(" ", "\n", ":", ">", "@", '"', '@"', "'", "\\"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(max_examples=500)
@given(texts, texts, texts, texts)
@example('@"\nmethod A\nmethod B\nmethod C\n', "", '"', "\nmethod D")
@example("method A method B ", "", "by ", "method C")
@example("method A type", " ", ":", " method C")
@example("method A ", " ", ">", "@Test method C")
def test_an_edit_is_cut_like_a_fresh_text(before, old, new, after):
    cuts_in(before + old + after)
    assert cuts_in(before + new + after) == list(scan(before + new + after))


@given(st.text("ab", max_size=6), st.text("ab", max_size=6))
def test_the_changed_part_is_all_that_differs_and_no_more(old, new):
    start, end = changed_part(old, new)
    old_part = old[start : end + len(old) - len(new)]
    assert new[:start] + old_part + new[end:] == old
    if old_part and start < end:
        assert old_part[0] != new[start]
        assert old_part[-1] != new[end - 1]
