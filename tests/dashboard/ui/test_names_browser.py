"""Names that look like markup or formulas, served and seen on every page in Chromium."""

import csv
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from dashboard.cases import PAGES
from dashboard.ui.test_browser import (  # noqa: F401
    A_TRY,
    browser,
    button,
    expect_lead,
    go,
    open_figures,
    open_on_demand,
    open_tab,
    pick,
    saved_by,
    send,
    serving,
    settle,
    unfold,
    until_it_takes,
    visiting,
)
from raterlens.simulate import Design, Fault, simulate

IMAGE, SCRIPT = "![x](/fetched)", "<img src=/fetched onerror=window.ran=1>"
RATERS = [IMAGE, SCRIPT, "=1+1", "../x", ":red[x]", "$a$", "007", "7", "<b>x</b>&lt;"]
CRITERIA, TASKS, TEAMS = [IMAGE, "=1+1"], [":red[x]", "$a$"], ["@SUM(1)", "<b>x</b>"]
FILE = "![x](fetched) :red[x] $a$ <img src=fetched>.csv"
MARKUP = "img, .katex, [href*=fetched]:not([href*='name=']), .stMarkdownColoredText"
FOLDS = {
    "daily": ["The daily table"],
    "validity": ["Each rater's figures", "Each key's figures"],
    "machines": ["The figures"],
    "reliability": ["MIC, DAF"],
    "clusters": ["How alike each pair scores", "Each rater's cluster", "The evidence"],
    "leaderboard": ["How sure the ranks are"],
    "linking": ["Linked groups"],
    "candidates": ["Each paper"],
    "rasch": ["Each rater's averages"],
}


def awkward_day():
    """Five raters have a flag, so that their names reach the sentences."""
    kinds = ("severe", "machine", "lenient", "erratic", "central")
    design = Design(
        responses=600,
        raters=len(RATERS),
        criteria=tuple(CRITERIA),
        tasks=tuple(TASKS),
        teams=2,
        validity=10,
        pace=60,
        faults=tuple(Fault(kind, number) for number, kind in enumerate(kinds, 1)),
    )
    frame = simulate(design).ratings
    for key, names in (("rater", RATERS), ("team", TEAMS)):
        frame[key] = pd.Index(names)[pd.factorize(frame[key], sort=True)[0]]
    return frame.assign(response="=1+1 " + IMAGE + frame["response"].astype(str))


@pytest.fixture
def page(browser, tmp_path):  # noqa: F811
    awkward_day().to_csv(tmp_path / FILE, index=False)
    with serving(tmp_path, FILE) as address, visiting(browser, address, [], height=2400) as page:
        yield page
        assert page.evaluate("window.ran") is None


def assert_shows(where, *names):
    """Word joiners, which stop Markdown, cannot be seen."""

    def attempt():
        text = where.text_content().replace("\N{WORD JOINER}", "")
        assert not [name for name in names if name not in text], text[:300]

    until_it_takes(attempt)


def assert_no_markup(page):
    expect(page.get_by_test_id("stMain").locator(MARKUP)).to_have_count(0)


def assert_no_formula_is_downloaded(page):
    offers = page.locator("a.download").all()
    for offer in offers:
        if offer.is_visible() and re.search("Download( all| the flags|$)", offer.inner_text()):
            with saved_by(offer).open(encoding="utf-8-sig", newline="") as file:
                cells = {cell for row in csv.reader(file) for cell in row}
            assert not [cell for cell in cells if re.match(r"\s*([=+@]|-[^\d])", cell)]
            yield from cells


def assert_tooltip_names_a_rater(page):
    dot = page.locator(".js-plotly-plot .point").first

    def attempt():
        dot.hover(force=True)
        tip = page.locator(".hovertext > text.nums").text_content(timeout=A_TRY)
        assert tip.rpartition(": ")[0] in RATERS

    until_it_takes(attempt)


def show_teams(page):
    page.get_by_text("By team").click()
    expect(page.locator("td", has_text=TEAMS[0])).to_have_count(1, timeout=A_TRY)


def test_names_show_as_typed_and_run_and_fetch_nothing(page):
    main, cells = page.get_by_test_id("stMain"), set()
    short = [name for name in RATERS if name != SCRIPT]
    for name in PAGES:
        go(page, name)
        for title in FOLDS.get(name, ()):
            open_figures(page, title)
        assert_shows(main, FILE)
        if name in ("overview", "daily", "leaderboard", "rater", "validity", "reliability"):
            assert_shows(main, *RATERS)
        if name in ("daily", "leaderboard", "linking", "reliability", "clusters", "rasch"):
            charts = main.locator(".js-plotly-plot:visible")
            assert_shows(charts.last if name == "daily" else charts.first, *short)
        if name in ("queue", "candidates"):
            assert_shows(main, f"=1+1 {IMAGE}E")
        assert_no_markup(page)
        cells.update(assert_no_formula_is_downloaded(page))
        if name == "leaderboard":
            assert_tooltip_names_a_rater(page)
        if name == "daily":
            until_it_takes(lambda: show_teams(page))
            assert_shows(main, *TEAMS)
            settle(page, name)
            cells.update(assert_no_formula_is_downloaded(page))
        for tab in main.get_by_role("tab").all_inner_texts()[1:]:
            open_tab(page, name, tab)
            assert_no_markup(page)
            cells.update(assert_no_formula_is_downloaded(page))
        if name == "data":
            unfold(page, "Correct how it is read", button(page, "Read it this way"))
            main.get_by_role("tab", name="Scores").click()
            assert_shows(main, *(f"Own scale for {owner}" for owner in CRITERIA + TASKS))
        assert_no_markup(page)
    assert {"'=1+1", "'@SUM(1)", SCRIPT, "007"} <= cells

    go(page, "rater")
    for rater in (IMAGE, SCRIPT, ":red[x]"):
        pick(page, "Rater", rater)
        assert_shows(page.locator(".st-key-lead"), rater)
        settle(page, "rater")
        open_tab(page, "rater", "Beside partners")
        assert_shows(main, *CRITERIA, *TASKS)
        assert_no_markup(page)
    open_on_demand(page, "Filters")
    pick(page, "Criterion", IMAGE)
    page.keyboard.press("Escape")
    assert_shows(main, f"Only {IMAGE}")

    go(page, "data")
    send(page, **{FILE: pd.DataFrame(columns=["x", IMAGE, SCRIPT, "$a$"], data=[[*"abcd"]])})
    expect_lead(page, "has a question")
    page.get_by_test_id("stSidebarNav").get_by_text("Overview").click()
    assert_shows(main.get_by_test_id("stAlert"), IMAGE, SCRIPT, "$a$")
    assert_no_markup(page)
