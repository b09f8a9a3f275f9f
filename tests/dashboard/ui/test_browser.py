"""Every page in Chromium, against the server that `raterlens serve` starts."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import TimeoutError as Impatient
from playwright.sync_api import expect, sync_playwright

import raterlens
from dashboard.cases import MENU, PAGES, TITLES, crossed, in_words, scoring_day
from raterlens.simulate import DEMOS

DEMO = DEMOS["operational"].ratings()
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    # Nothing leaves the machine, even if a page asks. The request still fails the test.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
CHARTS = {
    "leaderboard": 1,
    "candidates": 0,
    "linking": 1,
    "machines": 2,
    "reliability": 1,
    "clusters": 1,
    "rasch": 1,
}
PATIENCE = 60_000
A_TRY = 3_000
WORDS = re.compile(r"\w")


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        give_up = pytest.fail if os.environ.get("RATERLENS_REQUIRE_BROWSER") else pytest.skip
        give_up("Chromium is not installed")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@contextmanager
def serving(folder, *source, **variables):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "raterlens_dashboard.cli", "serve", "--port", str(port)]
    with subprocess.Popen([*command, *source], cwd=folder, env=os.environ | variables) as server:
        try:
            wait_until_listening(server, port)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("elsewhere")) as url:
        yield url


def wait_until_listening(server, port):
    deadline = time.monotonic() + PATIENCE / 1000
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail("The server did not start")


@contextmanager
def visiting(browser, address, requested, height=1000):
    """A new visitor, who must meet no script error and ask nothing of any other address."""
    errors, size = [], {"width": 1400, "height": height}
    with browser.new_context(base_url=address, viewport=size) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("request", lambda request: requested.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto("/")
        settle(page, "overview")
        yield page
    assert not errors
    assert not [url for url in requested if url.endswith("/fetched")]
    origins = {urlsplit(url).netloc for url in requested if url.startswith("http")}
    assert origins == {urlsplit(address).netloc}


@pytest.fixture
def requested():
    return []


@pytest.fixture
def page(browser, address, requested):
    with visiting(browser, address, requested) as page:
        yield page


def settle(page, name):
    expect(page.get_by_role("heading", level=1)).to_have_text(TITLES[name])
    expect(page.locator(".st-key-lead")).to_be_visible()
    come_to_rest(page)


def come_to_rest(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.locator("[data-stale=true]")).to_have_count(0)
    expect(page.get_by_test_id("stException")).to_have_count(0)


def go(page, name):
    if name not in MENU:
        go(page, "more")
    place = page.get_by_test_id("stSidebarNav" if name in MENU else "stMain")
    place.get_by_role("link").get_by_text(TITLES[name], exact=True).click()
    settle(page, name)
    # Their charts depend on times, keys and the standards that are set.
    if name not in ("daily", "validity", "standards"):
        expect(page.locator(".js-plotly-plot:visible")).to_have_count(CHARTS.get(name, 0))


def send(page, **frames):
    files = [
        {"name": name, "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
        for name, frame in frames.items()
    ]
    page.locator("[class*=st-key-upload] input[type=file]").set_input_files(files)


def expect_lead(page, text):
    expect(page.locator(".st-key-lead")).to_contain_text(text)
    settle(page, "data")


def upload(page, frame, name):
    go(page, "data")
    send(page, **{name: frame})
    expect_lead(page, f"read {len(frame):,} ratings")


def table_file(page, which=0):
    """The name and the rows of a table's download, as text."""
    offer = page.locator("[class*=st-key-under-table]").get_by_role("button", name="Download")
    download = started_by(offer.nth(which))
    return download.suggested_filename, pd.read_csv(download.path(), dtype="str")


def downloaded(page, name):
    return saved_by(button(page, name))


def saved_by(offer):
    return started_by(offer).path()


def started_by(offer):
    def attempt():
        with offer.page.expect_download(timeout=5 * A_TRY) as download:
            offer.click(timeout=A_TRY)
        return download.value

    return until_it_takes(attempt)


def until_it_takes(attempt):
    """A click is lost if the page moves or redraws under it, so it is repeated until it shows."""
    deadline = time.monotonic() + PATIENCE / 1000
    while True:
        try:
            return attempt()
        except (AssertionError, Impatient):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def pick(page, box, option):
    """By typing, since a list that a click opens closes again if the page is still scrolling."""
    field = page.get_by_role("combobox", name=box)

    def attempt():
        field.click(timeout=A_TRY)
        field.fill(option, timeout=A_TRY)
        page.get_by_role("option", name=option, exact=True).click(timeout=A_TRY)

    until_it_takes(attempt)


def unfold(page, title, inside):
    def attempt():
        if not inside.is_visible():
            page.locator("summary", has_text=title).click(timeout=A_TRY)
        expect(inside).to_be_visible(timeout=A_TRY)

    until_it_takes(attempt)


def open_on_demand(page, title):
    """The fold, opened. Its parts come from the server, and a second click would close it again."""
    fold = page.get_by_test_id("stExpander").filter(has=page.locator("summary", has_text=title))
    unfold(page, title, fold.locator("details[open]"))
    return fold


def open_figures(page, title):
    """Opens the tables or the further charts behind a chart."""
    fold = open_on_demand(page, title)
    expect(fold.locator("[data-testid=stDataFrame], .js-plotly-plot").first).to_be_visible()
    come_to_rest(page)


def open_tab(page, name, title):
    def attempt():
        page.get_by_role("tab", name=title).click(timeout=A_TRY)
        expect(page.get_by_role("tabpanel", name=title)).to_contain_text(WORDS, timeout=A_TRY)

    until_it_takes(attempt)
    expect(page.get_by_role("heading", level=1)).to_have_text(PAGES[name])
    come_to_rest(page)


def button(page, name):
    return page.get_by_role("button", name=name)


def ratings_count(page):
    return page.get_by_test_id("stMetricValue").first


def test_every_page_of_the_demo_draws(page):
    for name in PAGES:
        go(page, name)
        main = page.get_by_test_id("stMain")
        expect(main).to_contain_text("Demo: simulated ratings")
        assert not re.search(r"\b(nan|NaN|undefined|None(?! of))\b", main.inner_text()), name
    go(page, "rasch")
    for tab, axis in (("Variable map", "Logits"), ("Category curves", "Chance of the score")):
        open_tab(page, "rasch", tab)
        expect(page.locator(".js-plotly-plot:visible")).to_contain_text(axis)


def test_every_address_opens_its_page_with_its_filter_whatever_the_menu_holds(page):
    upload(page, crossed(("A", "B")), "two.csv")
    entries = page.get_by_test_id("stSidebarNavLink")
    expect(entries).to_have_count(len(MENU) - 1)
    mark = urlsplit(page.url).query
    for name in ("clusters", "validity", "engines", "fairness", "compare", "rasch"):
        page.goto(f"/{name}?{mark}&criterion=Ideas")
        settle(page, name)
        said = "This page ignores the filters" if name == "compare" else "Only Ideas"
        expect(page.get_by_test_id("stMain")).to_contain_text(said)
        expect(entries).to_have_count(len(MENU) - 1)
        assert mark in page.url


def test_the_opening_page_finds_faults_without_plotly(page):
    expect(page.locator(".st-key-lead")).to_contain_text("a closer look")
    expect(page.get_by_text("Agrees too well").first).to_be_visible()
    assert page.locator(".js-plotly-plot").count() == 0


def test_a_filter_holds_across_pages_and_in_a_link(page):
    filtered = f"{(DEMO['criterion'] == 'Language').sum():,}"
    open_on_demand(page, "Filters")
    pick(page, "Criterion", "Language")
    page.keyboard.press("Escape")
    expect(ratings_count(page)).to_have_text(filtered)
    go(page, "leaderboard")
    expect(page).to_have_url(re.compile(r"leaderboard\?criterion="))
    page.reload()
    settle(page, "leaderboard")
    go(page, "overview")
    expect(ratings_count(page)).to_have_text(filtered)


def test_the_leaderboard_is_searched_and_downloaded(page):
    upload(page, crossed(("Anna", "B", "C", "=1+1")), "four.csv")
    go(page, "leaderboard")
    rows = page.get_by_test_id("stDataFrame").locator("tbody tr")
    expect(rows).to_have_count(4)
    name, saved = table_file(page)
    assert name == "leaderboard-summary.csv"
    assert set(saved["Rater"]) == {"Anna", "B", "C", "'=1+1"}
    assert list(saved["Rank"]) == list("1234")
    assert list(saved) == page.get_by_test_id("stDataFrame").locator("th").all_text_contents()
    page.get_by_role("textbox", name="Find a rater").fill("ann")
    expect(rows).to_have_count(1)
    settle(page, "leaderboard")
    name, saved = table_file(page)
    assert (name, list(saved["Rater"])) == ("leaderboard-summary_matching-ann.csv", ["Anna"])


def test_a_tab_downloads_its_own_table_and_names_the_filter(page):
    page.goto("/reliability?criterion=Ideas")
    settle(page, "reliability")
    open_figures(page, "MIC, DAF")
    open_tab(page, "reliability", "Triads")
    name, saved = table_file(page)
    assert name == "triads_only-ideas.csv"
    assert list(saved)[:2] == ["Rater", "Triads"]


def test_on_a_tablet_nothing_covers_a_button_and_names_stay_in_view(browser, address):
    size = {"width": 820, "height": 1180}
    with browser.new_context(base_url=address, viewport=size, has_touch=True) as context:
        page = context.new_page()
        page.goto("/reliability")
        settle(page, "reliability")
        open_figures(page, "MIC, DAF")
        grid = page.get_by_test_id("stDataFrame")
        scroller = grid.locator(".dvn-scroller")
        grid.hover()
        expect(page.locator(".stElementToolbar:visible")).to_have_count(0, timeout=A_TRY)
        assert scroller.evaluate("box => (box.scrollLeft = 1000, box.scrollLeft)") > 80
        click_first_name(page)


def test_numbered_raters_label_their_own_rows_of_the_heatmap(page):
    upload(page, crossed(tuple("012345")), "numbered.csv")
    go(page, "clusters")
    open_figures(page, "How alike each pair scores")
    tree, heatmap = page.locator(".js-plotly-plot").all()

    def left_to_right(chart):
        labels = chart.locator("g.xtick")
        expect(labels).to_have_count(6)
        ticks = sorted(labels.all(), key=lambda tick: tick.bounding_box()["x"])
        return [tick.text_content() for tick in ticks]

    assert left_to_right(heatmap) == left_to_right(tree) != list("012345")


def test_a_gate_holds_while_its_fold_is_closed(page):
    page.goto("/engines?ratings=engines")
    settle(page, "engines")
    lead, gate = page.locator(".st-key-lead"), page.get_by_role("spinbutton", name="QWK, at least")
    expect(lead).to_contain_text("essay-engine may replace")
    unfold(page, "Change your gates", gate)
    gate.fill("0.95")
    page.keyboard.press("Enter")
    expect(lead).not_to_contain_text("essay-engine may replace")
    come_to_rest(page)
    page.locator("summary", has_text="Change your gates").click()
    expect(page.get_by_test_id("stMain").locator("input[type=number]")).to_have_count(0)
    come_to_rest(page)
    expect(lead).not_to_contain_text("essay-engine may replace")
    unfold(page, "Change your gates", gate)
    expect(gate).to_have_value("0.95")


def test_the_filters_stay_in_view_on_a_laptop_and_terms_need_no_pointer(page):
    page.set_viewport_size({"width": 1366, "height": 680})
    last = page.get_by_test_id("stSidebarNavLink").last
    filters = page.get_by_test_id("stSidebarUserContent")
    box = last.bounding_box()
    assert box["y"] + box["height"] <= filters.bounding_box()["y"] + 1
    page.set_viewport_size({"width": 1366, "height": 650})
    open_on_demand(page, "Filters")
    for name in ("Period", "Task", "Criterion"):
        expect(page.get_by_role("combobox", name=name)).to_be_in_viewport(ratio=1)
    go(page, "rasch")
    go(page, "leaderboard")
    button(page, "What the columns mean").click()
    expect(page.get_by_text("The worst rank that the evidence leaves open")).to_be_visible()


def click_first_name(page):
    """The grid is a canvas, so the button is found by its place."""
    grid = page.get_by_test_id("stDataFrame").first

    def attempt():
        if "/rater" not in page.url:
            grid.hover(position={"x": 24, "y": 52}, timeout=A_TRY)
            grid.click(position={"x": 22, "y": 52}, delay=200, timeout=A_TRY)
        expect(page).to_have_url(re.compile("/rater"), timeout=A_TRY)

    until_it_takes(attempt)
    settle(page, "rater")


def test_a_name_in_a_table_opens_that_rater_of_an_upload(page):
    upload(page, crossed(('["x", "y&b"]', "007", "7", "D")), "names.csv")
    go(page, "leaderboard")
    page.get_by_role("textbox", name="Find a rater").fill("&")
    expect(page.get_by_test_id("stDataFrame").locator("tbody tr")).to_have_count(1)
    click_first_name(page)
    expect(page.locator(".st-key-lead")).to_contain_text('["x", "y&b"] needs a closer look')
    page.reload()
    expect(page.locator(".st-key-lead")).to_contain_text('["x", "y&b"] needs a closer look')


def test_a_flag_leads_to_a_page_that_a_link_reopens(page):
    page.get_by_role("link", name="Open R07").click()
    expect(page).to_have_url(re.compile(r"rater\?name=R07"))
    page.reload()
    lead = page.locator(".st-key-lead")
    expect(lead).to_contain_text("R07 needs a closer look")
    settle(page, "rater")
    pick(page, "Rater", "R04")
    expect(lead).to_contain_text("R04 needs")
    page.go_back()
    expect(lead).to_contain_text("R07 needs")
    page.goto("/rater?name=R7")
    expect(lead).to_contain_text("no rater named R7")


def test_a_click_follows_the_sorting_and_keeps_the_filter(page):
    page.goto("/leaderboard?criterion=Ideas")
    settle(page, "leaderboard")
    grid = page.get_by_test_id("stDataFrame")
    first = grid.locator("tbody tr td").first
    expect(first).not_to_contain_text("R01")

    def sort_by_name():
        grid.click(position={"x": 20, "y": 18}, delay=200)
        expect(first).to_contain_text("R01", timeout=A_TRY)

    until_it_takes(sort_by_name)
    click_first_name(page)
    expect(page.locator(".st-key-lead")).to_contain_text("R01 ")
    expect(page).to_have_url(re.compile("criterion=Ideas"))


def test_a_flag_s_link_keeps_the_filter(page):
    page.goto("/?task=Argument")
    page.get_by_role("link", name="Open R07").click()
    settle(page, "rater")
    expect(page.get_by_test_id("stMain")).to_contain_text("Only Argument")


def test_a_file_is_corrected_and_its_settings_serve_tomorrow(page):
    frame = in_words(crossed(criteria=("Ideas",))).drop(columns="criterion")
    frame.columns = ["kappa", "lambda", "omega"]
    go(page, "data")
    send(page, **{"today.csv": frame})
    expect_lead(page, "has a question")
    expect(page.get_by_role("combobox", name="Pick the grades")).to_be_visible()
    settle(page, "data")
    for grade in ("tin", "zinc"):
        pick(page, "Pick the grades", grade)
    # The note comes and goes only once the server has heard of each pick.
    left_out = page.get_by_text("Not picked")
    expect(left_out).to_contain_text("lead")
    pick(page, "Pick the grades", "lead")
    page.keyboard.press("Escape")
    expect(left_out).to_have_count(0)
    settle(page, "data")
    page.get_by_role("button", name="Use this order").click()
    expect_lead(page, "tin < zinc < lead")
    unfold(page, "Save or load settings", button(page, "Download these settings"))
    saved = downloaded(page, "Download these settings").read_bytes()
    assert len(raterlens.read(frame, settings=raterlens.load_settings(saved))) == 240

    page.goto("/data")
    expect_lead(page, "RaterLens read")
    unfold(page, "Save or load settings", button(page, "Download these settings"))
    file = {"name": "saved.toml", "mimeType": "text/plain", "buffer": saved}
    page.locator(".st-key-settings_upload input[type=file]").set_input_files(file)
    expect(page.get_by_text("is in use")).to_be_visible()
    settle(page, "data")
    send(page, **{"tomorrow.csv": frame[:200]})
    expect_lead(page, "read 200 ratings of 50 responses by 4 raters")


def test_several_uploads_are_read_together_and_nothing_is_lost(page):
    frame = crossed().astype({"score": str})
    frame.loc[3, "score"] = "99"
    go(page, "data")
    send(page, **{"monday.csv": frame[:200], "tuesday.csv": frame[200:]})
    expect_lead(page, "read 479 ratings")
    expect(page.locator("td", has_text="5 (monday)")).to_have_count(1)
    aside = pd.read_csv(downloaded(page, "Download all that was set aside"))
    assert aside[["line", "score"]].to_numpy().tolist() == [[5, 99]]


def test_the_template_and_the_specification_read_back(page):
    upload(page, crossed(), "scores.csv")
    with pytest.raises(raterlens.EmptyError, match="only its examples"):
        raterlens.read(downloaded(page, "template workbook"))
    go(page, "rasch")
    unfold(page, "Compare with Facets", button(page, "Download Table 7"))
    assert "Rater Measurement Report" in downloaded(page, "Download Table 7").read_text()
    assert len(raterlens.read(downloaded(page, "Download the specification"))) == 480


def test_a_period_holds_across_pages_and_in_a_link(page):
    everything = f"{len(DEMO):,}"
    recent = f"{(DEMO['time'] >= DEMO['time'].max() - pd.Timedelta(hours=1)).sum():,}"
    open_on_demand(page, "Filters")
    pick(page, "Period", "Last hour")
    expect(ratings_count(page)).to_have_text(recent)
    go(page, "daily")
    page.reload()
    expect(page.get_by_test_id("stMain")).to_contain_text("last hour up to the newest rating")
    go(page, "overview")
    expect(ratings_count(page)).to_have_text(recent)
    pick(page, "Period", "A range")
    expect(ratings_count(page)).to_have_text(everything)
    page.locator(".st-key-since").get_by_role("spinbutton", name="hour").press_sequentially("11")
    page.get_by_role("heading", level=1).click()
    main, since = page.get_by_test_id("stMain"), re.compile(r"From 20\S+ 11")
    expect(main).to_contain_text(since)
    go(page, "queue")
    expect(main).to_contain_text(since)
    page.reload()
    expect(main).to_contain_text(since)


def test_a_scoring_day_is_drawn_searched_and_downloaded(page):
    upload(page, scoring_day(), "day.csv")
    charts = page.locator(".js-plotly-plot:visible")
    go(page, "validity")
    expect(charts).to_have_count(4)
    go(page, "daily")
    expect(charts).to_have_count(5)
    open_figures(page, "The daily table")
    page.get_by_text("By team").click()
    expect(page.get_by_test_id("stDataFrame").locator("tbody tr")).to_have_count(2)
    settle(page, "daily")
    name, saved = table_file(page)
    assert (name, len(saved["Team"])) == ("daily-figures-by-team.csv", 2)
    go(page, "queue")
    first = page.get_by_test_id("stDataFrame").locator("tbody td").first.text_content()
    page.get_by_role("textbox", name="Find a response").fill(first)
    expect(page.get_by_test_id("stDataFrame").locator("tbody tr")).to_have_count(1)
    go(page, "overview")
    page.get_by_role("link", name="Open R05").click()
    expect(charts.first).to_contain_text("Flagged earlier")


def test_standards_and_the_pass_mark_go_into_the_settings_file(page):
    go(page, "queue")
    page.get_by_role("spinbutton", name="Pass mark").fill("3.5")
    page.keyboard.press("Enter")
    page.get_by_role("textbox", name="Find a response").fill("pass mark")
    expect(page.locator("td", has_text="Close to the pass mark").first).to_be_attached()
    go(page, "candidates")
    expect(page.get_by_role("spinbutton", name="Pass mark")).to_have_value("3.5")
    go(page, "standards")
    expect(page.locator(".js-plotly-plot")).to_have_count(0)
    page.get_by_text("Rasch fit", exact=True).click()
    expect(page.locator(".st-key-lead")).to_contain_text("every standard")
    page.get_by_role("spinbutton", name="Same score").fill("57")
    page.keyboard.press("Enter")
    expect(page.locator(".js-plotly-plot")).to_contain_text("Same score")
    open_figures(page, "Each rater's figures")
    expect(page.locator("th", has_text="Same score")).to_have_count(1)
    go(page, "overview")
    go(page, "standards")
    expect(page.get_by_role("spinbutton", name="Same score")).to_have_value("57")
    saved = raterlens.load_settings(downloaded(page, "Download these settings"))
    assert (saved.pass_mark, saved.standards) == (3.5, raterlens.Standards(("rasch",), exact=0.57))


def test_a_download_holds_the_figure_that_its_click_commits(page):
    go(page, "standards")
    # The first figure lengthens the sentence above, which moves the button while it is pressed.
    offer = button(page, "Download these settings")
    for figure in (55, 61):
        page.get_by_role("spinbutton", name="Same score").fill(str(figure))
        with page.expect_download() as download:
            offer.click(delay=300)
        assert raterlens.load_settings(download.value.path()).standards.exact == figure / 100
        settle(page, "standards")


def test_a_download_s_address_outlasts_a_new_run_of_its_page_but_not_the_page(page):
    go(page, "standards")
    address = button(page, "Download these settings").get_attribute("href")
    page.get_by_role("spinbutton", name="Same score").fill("57")
    page.keyboard.press("Enter")
    expect(page.locator(".js-plotly-plot")).to_be_visible()
    settle(page, "standards")
    assert raterlens.load_settings(page.request.get(address).body()).standards.exact == 0.57
    go(page, "leaderboard")
    go(page, "overview")
    assert page.request.get(address).status == 404
