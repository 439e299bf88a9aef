"""The report in a real browser, clicked through as a controller would."""

import csv
from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.long

CUT_OFF = """() => [...document.querySelectorAll('.n, code, summary')].filter(cell => {
  const range = document.createRange();
  range.selectNodeContents(cell);
  const box = range.getBoundingClientRect();
  return box.width && (box.left < 0 || box.right > document.documentElement.clientWidth);
}).map(cell => cell.textContent)"""
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture
def opened(browser, troubled):
    """Gives pages, which must ask for nothing else and raise no error."""
    faults, pages = [], []

    def open_page(width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.goto(troubled.report.path.as_uri())
        page.on("request", lambda request: faults.append(request.url))
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


@pytest.mark.parametrize("width", [360, 1280])
def test_a_reader_goes_from_the_verdict_down_to_files_and_lines(opened, troubled, width):
    page = opened(width)
    expect(page.locator("h1")).to_have_text(troubled.report.verdict)
    page.get_by_role("link", name="See the delivery").first.click()
    short = page.locator("details:target")
    expect(short.locator("summary")).to_contain_text("work_orders_2026-04-09.csv")
    expect(short.get_by_text("SHA-256")).to_be_in_viewport()

    page.locator("nav").get_by_role("link", name="work_orders").click()
    expect(page.locator("#f-work_orders h2")).to_be_in_viewport()
    periods = page.locator("#periods-work_orders")
    expect(periods.locator("tr", has_text="WO-1002")).to_contain_text("300.00 → 340.00")
    periods.get_by_text("The files that its current rows come from").click()
    periods.get_by_role("link", name="work_orders_2026-03-08.csv").last.click()
    expect(page.locator("details:target").get_by_text("Received")).to_be_visible()
    expect(page.locator("details:target > summary")).to_be_in_viewport()

    page.locator("#rejects-work_orders summary", has_text="NEGATIVE_REVENUE").click()
    expect(page.locator("#rejects-work_orders tr", has_text="WO-1004")).to_be_visible()
    with page.expect_download() as download:
        page.locator("#rejects-work_orders .download").click()
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.DictReader(file)) == troubled.report.sheet("work_orders_rejects")

    page.get_by_role("button", name="Open all").click()
    assert page.locator("details:not([open])").count() == 0
    assert (page.evaluate(CUT_OFF), page.evaluate(OVERFLOW)) == ([], 0)
    assert page.title() == "The books of tieout"
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("width", [360, 1280])
def test_the_search_finds_keys_files_and_amounts(opened, width):
    page = opened(width)
    search, closed = page.get_by_role("searchbox"), page.locator("details:not([open])").count()
    search.fill("wo-1004")
    expect(page.locator("#rejects-work_orders .match")).to_be_visible()
    expect(page.locator("#f-technicians")).to_be_hidden()
    search.fill("4494.50")
    expect(page.locator(".match:visible").first).to_contain_text("4,494.50")
    search.fill("no such thing")
    expect(page.get_by_role("status")).to_contain_text("None found")
    search.fill("")
    assert page.locator("details:not([open])").count() == closed

    search.fill("2026-03-09.csv")
    page.locator("#periods-work_orders .match a").click()
    expect(search).to_have_value("")
    expect(page.locator("details:target").get_by_text("SHA-256")).to_be_in_viewport()


def test_it_follows_a_dark_theme_prints_light_and_reads_without_its_script(opened):
    page = opened(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 30)")
    received, published = (
        page.locator(f"#flow-work_orders rect.{name}").bounding_box()["width"]
        for name in ("received", "published")
    )
    assert 100 < published <= received
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("nav")).to_be_hidden()

    plain = opened(java_script_enabled=False)
    expect(plain.get_by_role("searchbox")).to_be_hidden()
    plain.locator("#rejects-work_orders summary", has_text="NEGATIVE_REVENUE").click()
    expect(plain.locator("#rejects-work_orders tr", has_text="WO-1004")).to_be_visible()
