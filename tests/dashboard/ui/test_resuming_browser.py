"""A visitor's own source outlasts their session, and is never swapped for another, in Chromium."""

import re
from functools import partial

import pytest
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg

from dashboard.cases import crossed, in_words
from dashboard.ui.test_browser import (  # noqa: F401
    PATIENCE,
    browser,
    expect_lead,
    go,
    open_on_demand,
    pick,
    ratings_count,
    send,
    serving,
    settle,
    unfold,
    upload,
    visiting,
)
from raterlens.simulate import DEMOS

MARKED = re.compile(r"ratings=\w+")


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory):  # noqa: F811
    """Its sessions end with their connections, as they otherwise do two minutes later."""
    folder = tmp_path_factory.mktemp("elsewhere")
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit/config.toml").write_text("[server]\ndisconnectedSessionTTL = 0\n")
    with serving(folder) as url:
        yield url


@pytest.fixture
def page(browser, address):  # noqa: F811
    with visiting(browser, address, []) as page:
        yield page


def test_an_upload_comes_back_after_a_reload_with_its_corrections_and_settings(page):
    go(page, "data")
    send(page, **{"mine.csv": in_words(crossed())})
    page.locator(".st-key-settings_upload input[type=file]").set_input_files(
        {
            "name": "saved.toml",
            "mimeType": "text/plain",
            "buffer": b'version = 1\nread.scale = ["tin", "zinc", "lead"]',
        }
    )
    expect_lead(page, "read 480 ratings")
    open_on_demand(page, "Analysis settings")
    pick(page, "Rasch estimation", "Joint, as in Facets")
    settle(page, "data")
    for _ in range(2):
        go(page, "overview")
        page.reload()
        expect(ratings_count(page)).to_have_text("480")
        go(page, "rasch")
        expect(page.get_by_test_id("stMain")).to_contain_text("joint estimation")
    expect(page.get_by_role("textbox", name="Ratings")).to_have_count(0)


def test_an_upload_comes_back_after_its_session_has_ended_offline(page):
    page.add_init_script(
        """window.WebSocket = class extends WebSocket {
            constructor(...given) { super(...given); (window.sockets ??= []).push(this); }
        }"""
    )
    page.reload()
    settle(page, "overview")
    upload(page, crossed(), "mine.csv")
    page.evaluate("sockets[0].close()")
    page.wait_for_function("sockets.length > 1 && sockets.at(-1).readyState == WebSocket.OPEN")
    go(page, "overview")
    expect(ratings_count(page)).to_have_text("480")


def test_a_link_gives_another_browser_neither_the_upload_nor_a_demo(page, browser):  # noqa: F811
    upload(page, crossed(), "mine.csv")
    go(page, "overview")
    expect(page).to_have_url(MARKED)
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE)
        other = context.new_page()
        other.goto(page.url)
        for _ in range(2):
            expect(other.get_by_text("Upload them again")).to_be_visible()
            expect(other.get_by_test_id("stMetric")).to_have_count(0)
            other.reload()
        other.get_by_role("link", name="Go to the Data page").click()
        send(other, **{"theirs.csv": crossed(responses=11)})
        expect_lead(other, "read 88 ratings")
    page.reload()
    expect(ratings_count(page)).to_have_text("480")


def test_going_back_to_before_an_upload_keeps_it_and_its_mark(page):
    upload(page, crossed(), "mine.csv")
    for name in ("data", "overview"):
        page.go_back()
        settle(page, name)
        expect(page).to_have_url(MARKED)
    expect(ratings_count(page)).to_have_text("480")


def test_a_chosen_demo_outlasts_a_reload(page):
    go(page, "data")
    pick(page, "Ratings simulated", DEMOS["panel"].title)
    expect_lead(page, f"read {len(DEMOS['panel'].ratings()):,} ratings")
    page.reload()
    expect_lead(page, f"read {len(DEMOS['panel'].ratings()):,} ratings")


def test_a_rater_s_link_opens_the_upload_in_this_tab_and_in_another(page):
    upload(page, crossed(), "mine.csv")
    go(page, "overview")
    link, other = page.get_by_role("link", name="Open A"), page.context.new_page()
    other.goto(link.get_attribute("href"))
    link.click()
    for tab in (page, other):
        expect(tab.locator(".st-key-lead")).to_contain_text("A needs a closer look")
    go(other, "overview")
    other.reload()
    expect(ratings_count(other)).to_have_text("480")


def test_a_browser_that_lags_behind_an_upload_does_not_bring_the_demo_back(page):
    runs = []

    def connect(socket):
        server = socket.connect_to_server()

        def relay(message):
            if BackMsg.FromString(message).HasField("rerun_script"):
                runs.append(partial(server.send, message))
            server.send(message)

        socket.on_message(relay)

    page.route_web_socket(re.compile("_stcore/stream"), connect)
    page.reload()
    settle(page, "overview")
    go(page, "data")
    runs.clear()
    send(page, **{"mine.csv": crossed()})
    expect_lead(page, "read 480 ratings")
    # Any click before the page was redrawn would send the controls as they then stood.
    runs[0]()
    page.wait_for_timeout(1000)
    settle(page, "data")
    go(page, "overview")
    expect(ratings_count(page)).to_have_text("480")
