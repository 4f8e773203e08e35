"""The HTML page, in Chromium."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from cli.reports import declaration, file, finding, report
from dfyaudit.cli.formats import render
from dfyaudit.report import Evidence, Related, Witness

MARKUP = """"'><img src=x onerror=alert(1)></script><script>alert(2)</script>{{7*7}}&amp;"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, folder):
    """Opens a report, and fails the test if the page loads anything else, raises an error or opens a dialog."""
    page, path, surprises = browser.new_page(), folder / "report.html", []
    page.on("request", lambda request: request.url == path.as_uri() or surprises.append(request.url))
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda surprise: surprises.append(surprise))

    def open_report(*files):
        path.write_text(render(report(*files), "html"), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert not surprises


def names(page):
    return page.locator(".summary button").all_inner_texts()


def test_a_finding_is_shown_in_its_source_with_its_witness(visit):
    page = visit(file(declaration(), finding(witness=Witness({"x": "1"}, {"y": "2"}, {"y": "0"}))))
    assert page.locator("pre").inner_text().startswith("method Double(x: int) returns (y: int)\n  ensures true\n{")
    assert page.locator("mark").inner_text() == "ensures true"
    assert page.locator(".witness code").all_inner_texts() == ["x = 1", "y = 2", "y = 0"]
    page.locator(".summary").click()
    assert page.locator("pre").is_hidden()


def test_the_funnel_is_drawn_to_scale(visit):
    verdicts = [("fail", "pass", "pass"), ("pass", "fail", "fail"), ("pass", "pass", "fail"), ("pass", "pass", "pass")]
    page = visit(file(*(declaration(*each) for each in verdicts)))
    heights = [bar.bounding_box()["height"] for bar in page.locator("svg rect:not(.whole)").all()]
    assert [4 * height / heights[0] for height in heights] == pytest.approx([4, 3, 2, 1])
    assert page.locator(".count b").all_inner_texts() == ["4", "3", "2", "1"]


def test_markup_in_names_strings_and_paths_stays_text(visit):
    Path("double.dfy").write_text(f"\n  ensures {MARKUP}")
    related = Related(path=MARKUP, message=MARKUP, line=1, column=1, end_line=1, end_column=2)
    hostile = finding(message=MARKUP, declaration=MARKUP, witness=Witness({MARKUP: MARKUP}), related=(related,))
    named = declaration(name=MARKUP, evidence=Evidence(next_step=MARKUP))
    page = visit(file(named, hostile), file(path=MARKUP, problem=MARKUP))
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    for part in (".problems", ".summary button", ".path", ".message", "pre", ".witness", ".related", ".evidence"):
        assert any(MARKUP in shown for shown in page.locator(part).all_text_contents()), part


def test_two_thousand_files_sort_and_filter(visit):
    def program(number):
        if number % 100 == 99:
            return file(declaration(name=f"M{number}"), finding(declaration=f"M{number}"), path=f"{number}.dfy")
        return file(declaration("pass", "pass", "pinned", name=f"M{number}"), path=f"{number}.dfy")

    page = visit(*map(program, range(2000)))
    assert page.locator("#shown").inner_text() == "Showing 100 of 2,000"
    assert names(page)[:2] == ["M99", "M199"]
    page.get_by_role("button", name="File").click()
    assert names(page)[:3] == ["M0", "M1", "M2"]
    page.get_by_role("button", name="File").click()
    assert names(page)[:2] == ["M1999", "M1998"]
    page.locator("#more").click()
    assert len(names(page)) == 600
    page.select_option("[name=bound]", "fail")
    assert len(names(page)) == 20
    page.fill("[name=words]", "NOTHING m129")
    assert names(page) == ["M1299"]
    page.select_option("[name=captured]", "pinned")
    assert page.locator("#shown").inner_text() == "Nothing matches."


def test_findings_outside_any_declaration_have_a_row(visit):
    page = visit(file(declaration(), finding("syntax-error", "error", declaration=None)), file(path="empty.dfy"))
    assert names(page) == ["the file", "Double", "the file"]
    page.select_option("[name=codes]", "syntax-error")
    assert page.locator(".message").all_inner_texts() == ["It says nothing"]
