"""The sidebar on small screens, in Chromium."""

import pytest
from playwright.sync_api import expect

from dashboard.cases import MENU
from dashboard.ui.test_browser import PATIENCE, address, browser, go, open_on_demand, settle  # noqa: F401

IS_ON_TOP = """link => {
    const box = link.getBoundingClientRect();
    return [box.top + 2, box.bottom - 2].every(
        y => link.contains(document.elementFromPoint(box.left + box.width / 2, y)));
}"""


@pytest.mark.parametrize("query", ["", "?period=Today"])
@pytest.mark.parametrize(("width", "height", "touch"), [(1366, 680, False), (820, 740, True)])
def test_the_filters_cover_no_page_of_the_menu(browser, address, width, height, touch, query):  # noqa: F811
    with browser.new_context(viewport={"width": width, "height": height}, has_touch=touch) as tab:
        tab.set_default_timeout(PATIENCE)
        page = tab.new_page()
        page.goto(address + query)
        settle(page, "overview")
        links = page.get_by_test_id("stSidebarNavLink")
        expect(links).to_have_count(len(MENU))
        assert [link.inner_text() for link in links.all() if not link.evaluate(IS_ON_TOP)] == []
        period = page.get_by_role("combobox", name="Period")
        if not query:
            expect(period).to_have_count(0)
            open_on_demand(page, "Filters")
        expect(period).to_be_in_viewport(ratio=1)


def test_a_filter_holds_while_it_is_folded_away(browser, address):  # noqa: F811
    with browser.new_context() as tab:
        tab.set_default_timeout(PATIENCE)
        page = tab.new_page()
        page.goto(f"{address}?criterion=Language")
        settle(page, "overview")
        page.locator("summary", has_text="Filters").click()
        expect(page.get_by_role("combobox", name="Criterion")).to_be_hidden()
        for name in ("leaderboard", "clusters"):
            go(page, name)
            expect(page.get_by_test_id("stMain")).to_contain_text("Only Language")
            assert page.url.endswith(f"{name}?criterion=Language")
