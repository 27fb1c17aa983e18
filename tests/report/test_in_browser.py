"""The HTML report in headless Chromium."""

from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright

from scripts.check_report import chromium_path, faults_of
from tests.report.made_up_runs import HOSTILE, KINDS, as_html, make_run


@pytest.fixture(scope="module")
def browser(need):
    chromium = chromium_path()
    need(chromium, "needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    """Open a result's report with no network, and fail if it asks for anything or logs an error."""
    page, path, trouble = browser.new_page(offline=True), tmp_path / "report.html", []
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error.message))

    def opened(result):
        path.write_text(as_html(result), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert trouble == []


@pytest.mark.parametrize("kind", KINDS)
def test_it_stands_alone_and_runs_none_of_the_users_text(opened, kind):
    page = opened(make_run(kind, HOSTILE, word=HOSTILE[0]))
    assert HOSTILE[0] in page.inner_text("main")
    assert page.evaluate("window.broken") is None
    assert page.locator("svg:visible").count()
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


def test_columns_sort_both_ways_with_undefined_figures_last(opened):
    result = make_run("multilabel", 25, size=24)
    table = opened(result).locator("figure", has_text="by model").locator("table")
    figures = [entry["break_even"] for entry in result.models[0].metrics["categories"].values()]
    defined = [f"{100 * value:.1f}" for value in sorted(value for value in figures if value is not None)]
    assert 0 < len(defined) < 25

    def sorted_by(column):
        table.locator("th").nth(column).click()
        return [
            text.split()[0] for text in table.locator(f"tbody td:nth-child({column + 1})").all_inner_texts()
        ]

    assert sorted_by(2) == defined[::-1] + ["–"] * (25 - len(defined))
    assert sorted_by(2) == defined + ["–"] * (25 - len(defined))
    assert sorted_by(0) == list(result.dataset.target.categories)


def test_tabs_start_at_the_best_model_and_switch(opened):
    section = opened(make_run("multiclass")).locator("section", has_text="Confusion matrix")
    assert section.locator("h3:visible").first.inner_text() == "Confusion matrix of thing m1"
    section.get_by_role("button", name="thing m0").click()
    assert section.locator("h3:visible").first.inner_text() == "Confusion matrix of thing m0"


def test_the_matrix_of_218_classes_fits_the_page(opened):
    section = opened(make_run("multiclass", 218, 3000)).locator("section", has_text="Confusion matrix")
    room = section.bounding_box()["width"]
    assert 200 < section.locator("svg").first.bounding_box()["width"] <= room


LONG_NAMES = tuple(
    f"card_payment_wrong_exchange_rate_for_{what}" for what in ("cash", "card", "gift", "loan")
)
MANY_NAMES = tuple(f"Bacteria; Firmicutes; Bacillales; Bacillaceae; Bacillus sp. {n}" for n in range(77))


@pytest.mark.parametrize(
    "kind, categories",
    [*((kind, LONG_NAMES) for kind in KINDS), ("multiclass", 2), ("multiclass", MANY_NAMES)],
    ids=[*KINDS, "two classes", "many classes"],
)
def test_no_text_is_clipped_or_overlaps_on_a_laptop_or_a_phone(opened, tmp_path, kind, categories):
    page = opened(make_run(kind, categories, 800, models=4))
    assert faults_of(page, tmp_path / "report.html") == []


@pytest.mark.parametrize(
    "style, fault",
    [
        ("h1 { width: 40px; overflow: hidden; white-space: nowrap }", "clipped"),
        ("h1 { margin-bottom: -30px }", "overlapping"),
        ("figcaption { font-size: 6px !important }", "too small"),
    ],
)
def test_that_check_finds_what_it_looks_for(opened, tmp_path, style, fault):
    page, path = opened(make_run("regression")), tmp_path / "report.html"
    path.write_text(path.read_text("utf-8").replace("</head>", f"<style>{style}</style></head>"), "utf-8")
    assert any(f"phone: {fault}" in line for line in faults_of(page, path))


def test_each_figure_saves_as_an_svg_with_its_heading_and_legend(opened):
    page = opened(make_run("multiclass", 2))
    assert page.locator("button.save").count() == page.locator("svg").count()
    with page.expect_download() as saving:
        page.locator("figure", has_text="ROC curves for").get_by_role("button", name="Save as SVG").click()
    assert saving.value.suggested_filename.startswith("roc-curves-for-c00")
    root = ElementTree.parse(saving.value.path()).getroot()
    words = " ".join(root.itertext())
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    assert "ROC curves for" in words and "thing m1 (area" in words and "False positive rate" in words
    assert "var(--" not in ElementTree.tostring(root, "unicode")  # the page's colours would not go with it
