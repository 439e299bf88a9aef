"""dbt docs of the example in a real browser, served on loopback."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.long
expect.set_options(timeout=30_000)

GRAPH = "#graph-viz-wrapper canvas >> nth=0"


@pytest.fixture(scope="module")
def address(documented):
    handler = partial(SimpleHTTPRequestHandler, directory=documented.root / "target")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def visit(browser, address):
    def overview(width):
        page = browser.new_page(viewport={"width": width, "height": 850})
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(address)
        return page

    yield overview
    for context in browser.contexts:
        context.close()


def graph_width(page):
    expect(page.get_by_text("Lineage Graph", exact=True)).to_be_in_viewport()
    return page.locator(GRAPH).bounding_box()["width"]


@pytest.mark.parametrize("width", [1280, 980], ids=["desktop", "a phone's desktop site"])
def test_the_overview_leads_to_the_graph_and_to_a_feed_in_words(visit, width):
    page = visit(width)
    page.get_by_role("link", name="Open the lineage graph").click()
    assert graph_width(page) > width / 2
    page.go_back()

    page.get_by_role("link", name="fct_work_orders").last.click()
    words = page.locator(".app-content [marked]").first
    expect(words).to_contain_text("fct_work_orders has one row for each work_order_id")
    expect(words).to_contain_text("the latest updated_at, then the highest ingest_id")
    expect(words).to_contain_text("the sums of revenue and direct_cost")
    expect(words.locator("li").nth(2)).to_have_text("rejected as NEGATIVE_REVENUE if revenue < 0")
    expect(words).not_to_contain_text("[declared]")
    box = words.bounding_box()
    assert box["x"] + box["width"] <= width


def test_every_link_of_the_overview_has_its_page(visit):
    page = visit(1280)
    links = page.locator(".app-content [marked] a[href^='#']")
    expect(links.first).to_be_visible()
    names = links.all_inner_texts()
    assert len(names) > 5
    for number, name in enumerate(names):
        links.nth(number).click()
        title = {"the mart": "revenue_by_month_and_region"}.get(name, name)
        expect(page.locator(".app-content h1:visible").first).to_contain_text(title)
        page.go_back()


def test_the_sample_sql_of_every_source_runs(visit, address, documented):
    page = visit(1280)
    sources = json.loads((documented.root / "target/manifest.json").read_text())["sources"]
    for id, source in sources.items():
        page.goto(f"{address}#!/source/{id}")
        sample = page.locator("pre", has_text=f".{source['identifier']}")
        expect(page.locator(".app-content h1:visible")).to_contain_text(f".{source['name']}")
        assert documented.rows(sample.inner_text()), id


def test_on_a_phone_the_menu_and_the_graph_are_in_reach(visit):
    """dbt's pages are 960 wide whatever the screen, so the words lie to the right of this one."""
    page = visit(390)
    for name in ("feeds", "technicians"):
        page.locator(".app-menu").get_by_text(name, exact=True).locator(
            "visible=true"
        ).first.click()
    expect(page.locator(".app-content")).to_contain_text("every version of each technician_id")
    page.locator(".launcher-btn").click()
    assert graph_width(page) > 200
