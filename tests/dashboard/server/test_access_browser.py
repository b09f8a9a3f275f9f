"""Signing in, and what two visitors see of each other, in Chromium."""

from contextlib import ExitStack
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from dashboard.server.provider import providing, register
from dashboard.ui.test_browser import (  # noqa: F401
    PATIENCE,
    browser,
    go,
    open_on_demand,
    serving,
    settle,
    upload,
)
from raterlens.simulate import DEMOS

PASSWORD = "four unrelated wörds"
RATER = "R07 & Søn/+1"
DEEP_LINK = "/rater?name=R07+%26+S%C3%B8n%2F%2B1"


def serving_june(folder, *words, **variables):
    ratings = DEMOS["operational"].ratings().replace({"rater": {"R07": RATER}})
    ratings.to_csv(folder / "june.csv", index=False)
    return serving(folder, "june.csv", *words, **variables)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with serving_june(tmp_path_factory.mktemp("served"), RATERLENS_PASSWORD=PASSWORD) as url:
        yield url


@pytest.fixture
def arrive(browser):  # noqa: F811
    """Each arrival is another visitor. None may be made to ask anything of another host."""
    requested = []
    with ExitStack() as visitors:

        def arrival(url):
            context = browser.new_context(viewport={"width": 1400, "height": 1100})
            context.set_default_timeout(PATIENCE)
            page = visitors.enter_context(context).new_page()
            page.on("request", lambda request: requested.append(request.url))
            page.on("websocket", lambda socket: requested.append(socket.url))
            page.goto(url)
            return page

        yield arrival
    assert {urlsplit(url).hostname for url in requested} - {None} == {"127.0.0.1"}


def sign_in(page, typed=PASSWORD):
    page.get_by_label("Password").fill(typed)
    page.get_by_role("button", name="Sign in").click()
    return page


def download(page):
    go(page, "leaderboard")
    with page.expect_download() as started:
        page.locator("a.download").first.click()
    assert started.value.suggested_filename.endswith(".csv")
    return started.value


def expect_rater(page):
    settle(page, "rater")
    expect(page.locator(".st-key-lead")).to_contain_text(RATER)


def test_a_deep_link_waits_behind_the_password_and_outlasts_a_reload(arrive, address):
    page = sign_in(arrive(address + DEEP_LINK), "not the password")
    expect(page.get_by_role("alert")).to_have_text("That is not the password.")
    assert "june" not in page.content()
    assert not page.context.cookies()
    expect_rater(sign_in(page))
    assert page.url == address + DEEP_LINK
    assert "raterlens" not in page.evaluate("document.cookie")
    page.reload()
    expect_rater(page)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Password")).to_be_visible()
    assert page.goto(address + DEEP_LINK).status == 401


def test_a_download_needs_the_cookie_and_no_two_visitors_share_its_address(arrive, address):
    first, second = (sign_in(arrive(address)) for _ in range(2))
    other, url = download(second).url, download(first).url
    assert url != other
    assert "R01" in first.request.get(url).text()
    assert arrive(address).request.get(url).status == 401


def test_two_visitors_see_nothing_of_each_other(arrive, address):
    first, second = (sign_in(arrive(address)) for _ in range(2))
    ratings = DEMOS["classroom"].ratings()
    upload(first, ratings.assign(rater="Private " + ratings["rater"].astype(str)), "own.csv")
    settings = {
        "name": "mine.toml",
        "mimeType": "text/plain",
        "buffer": b"version = 1\n[analysis]\nmin_overlap = 17",
    }
    first.get_by_text("Save or load settings").click()
    first.locator(".st-key-settings_upload input[type=file]").set_input_files(settings)
    expect(first.get_by_text("is in use")).to_be_visible()
    go(second, "data")
    for page, overlap in ((first, "17"), (second, "10")):
        fold = open_on_demand(page, "Analysis settings")
        expect(fold.locator(".st-key-min_overlap input")).to_have_value(overlap)
    assert not any(word in second.content() for word in ("Private", "own.csv", "mine.toml"))
    assert b"Private" not in download(second).path().read_bytes()
    upload(second, ratings.assign(rater="Another " + ratings["rater"].astype(str)), "own.csv")
    assert b"Private" not in download(second).path().read_bytes()
    own = download(first).path().read_bytes()
    assert b"Private" in own
    assert b"Another" not in own


def test_a_link_carries_the_page_the_filters_the_period_and_the_rater(arrive, address):
    criterion = DEMOS["operational"].ratings()["criterion"].iloc[0]
    page = sign_in(arrive(f"{address}/?criterion={criterion}&period=Today"))
    settle(page, "overview")
    page.get_by_test_id("stMain").locator("a[href*='name=']").first.click()
    expect_rater(page)
    asked = parse_qs(urlsplit(page.url).query)
    assert asked == {"name": [RATER], "criterion": [criterion], "period": ["Today"]}
    expect_rater(colleague := sign_in(arrive(page.url)))
    expect(colleague.get_by_text(f"Only {criterion}")).to_be_visible()
    expect(colleague.locator(".st-key-lead")).to_have_text(
        page.locator(".st-key-lead").inner_text()
    )


def test_oidc_lets_in_only_those_on_the_list(arrive, tmp_path):
    with providing() as provider:
        register(tmp_path, provider.url)
        with serving_june(tmp_path, "--allow", "example.org") as url:
            page = arrive(url + DEEP_LINK)
            provider.token["email"] = "stranger@example.com"
            page.get_by_role("link", name="Sign in").click()
            expect(page.get_by_role("alert")).to_contain_text("not on the list")
            assert page.request.get(url).status == 401
            provider.token["email"] = "lead@example.org"
            page.get_by_role("link", name="Sign in").click()
            expect_rater(page)
            assert page.url == url + DEEP_LINK


def test_signing_out_clears_the_other_tabs_and_no_other_visitor(arrive, address):
    first, colleague = (sign_in(arrive(address + DEEP_LINK)) for _ in range(2))
    expect_rater(first)
    expect_rater(colleague)
    second = first.context.new_page()
    second.goto(address + DEEP_LINK)
    expect_rater(second)
    expect(second.locator(".st-key-live")).to_contain_text("Live")
    first.get_by_role("button", name="Sign out").click()
    expect(second.get_by_label("Password")).to_be_visible()
    assert not any(word in second.inner_text("html") for word in ("R07", "june", "Live", "401"))
    first.go_back()
    expect(first.get_by_label("Password")).to_be_visible()
    go(colleague, "leaderboard")
    expect_rater(sign_in(second))


def test_a_lost_connection_signs_nobody_out(arrive, address):
    expect_rater(page := sign_in(arrive(address + DEEP_LINK)))
    page.evaluate("window.isSamePage = true")
    with page.expect_event("requestfailed", lambda request: request.url.endswith("/visit")):
        page.context.set_offline(True)
    with page.expect_response("**/visit") as asked:
        page.context.set_offline(False)
    assert asked.value.ok
    expect_rater(page)
    assert page.evaluate("window.isSamePage")
