"""A dashboard's pages timed in Chromium, and the empty page that they are compared with."""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from statistics import median
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import sync_playwright

EMPTY_APP = """
import plotly.graph_objects as go
import streamlit as st

def chart():
    parts = st.session_state.setdefault("parts", st.query_params.to_dict())
    for number in range(int(parts.get("charts", 1))):
        st.plotly_chart(go.Figure(go.Scatter(y=[number, 3, 2])))
    for number in range(int(parts.get("tables", 0))):
        st.dataframe({"a": [number, 3, 2]})

other = st.Page(lambda: None, title="Other", url_path="more")
page = st.navigation([st.Page(chart, title="Empty"), other])
st.title(page.title)
page.run()
"""
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_ROUNDS = 9
_CHARTS_AND_TABLES = ("stPlotlyChart", "stDataFrame")
_LINKS = """() => [...document.querySelectorAll('a[href]:not([download])')]
    .filter(link => link.origin === location.origin && !link.hash).map(link => link.href)"""
_START_CLOCK = "addEventListener('click', event => window.began = event.timeStamp, true)"
_SECONDS_UNTIL_SHOWN = """words =>
    document.querySelector('[data-testid=stMain]').textContent.includes(words)
        && (performance.now() - window.began) / 1000"""
_SECONDS_UNTIL_DRAWN = """([left, words]) => {
    const all = selector => [...document.querySelectorAll(selector)];
    const shown = id => all(`[data-testid=${id}]`).filter(each => each.checkVisibility());
    const drawn = (all('h1')[0]?.textContent ?? left) !== left
        && all('[data-testid=stMain]')[0].textContent.includes(words)
        && all('[data-test-script-state=notRunning]').length
        && !all('[data-stale=true]').length
        && !shown('stSkeleton').length
        && shown('stPlotlyChart').every(chart => chart.querySelector('.main-svg .subplot'))
        && shown('stDataFrame').every(table => table.querySelector('canvas'));
    // Twice running, since one frame can fall between a placeholder and what replaces it.
    window.frames_drawn = drawn ? (window.frames_drawn ?? 0) + 1 : 0;
    if (window.frames_drawn < 2) return false;
    window.frames_drawn = 0;
    return (performance.now() - (window.began ?? 0)) / 1000;
}"""


@contextmanager
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        context = chromium.new_context(viewport={"width": 1400, "height": 1000})
        context.set_default_timeout(180_000)
        context.add_init_script(_START_CLOCK)
        yield context


def dashboard(source, port, *options):
    line = ["serve", source, "--port", str(port), *options]
    return _served(["-m", "raterlens_dashboard.cli", *line], port)


def empty_app(folder, port):
    (script := folder / "empty.py").write_text(EMPTY_APP)
    options = {
        "server.address": "127.0.0.1",
        "server.port": port,
        "server.headless": "true",
        "server.fileWatcherType": "none",
        "browser.gatherUsageStats": "false",
        "runner.postScriptGC": "false",
        "logger.level": "warning",
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    return _served(["-m", "streamlit", "run", script, *flags], port)


@contextmanager
def _served(arguments, port):
    address = f"http://127.0.0.1:{port}"
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL) as server:
        try:
            while not _answers(address):
                if server.poll() is not None:
                    raise SystemExit(f"The server for port {port} did not start.")
                time.sleep(0.05)
            yield address
        finally:
            server.kill()


def _answers(address):
    try:
        build_opener(ProxyHandler({})).open(f"{address}/_stcore/health").close()
    except OSError:
        return False
    return True


def open_tab(context, url):
    """The tab, and the seconds until its page was drawn."""
    tab = context.new_page()
    tab.goto(url, wait_until="commit")
    return tab, drawn(tab)


def first_visit(context, url):
    tab, seconds = open_tab(context, url)
    tab.close()
    return seconds


def warm_visits(*tabs):
    """Each tab's median seconds for a return. They take turns, as a machine's speed drifts."""
    rounds = [[_return(tab) for tab in tabs] for _ in range(_ROUNDS)]
    return [median(times) for times in zip(*rounds, strict=True)]


def _return(tab):
    """The seconds of a return by the Back button, which keeps the page's address."""
    tab.bring_to_front()
    own = title(tab)
    # The page that is left has no chart to take down, which would count against this one.
    elsewhere = "" if "/more" in tab.url else "[href*='/more']"
    tab.locator(f"[data-testid=stSidebarNavLink]{elsewhere}").first.click()
    drawn(tab, other_than=own)
    left = title(tab)
    tab.evaluate("window.began = performance.now(), history.back()")
    return drawn(tab, other_than=left)


def title(tab):
    return tab.locator("h1").first.text_content()


def parts(tab):
    """How many charts and how many tables the page shows."""
    return tuple(tab.locator(f"[data-testid={id_}]:visible").count() for id_ in _CHARTS_AND_TABLES)


def links(tab):
    """The addresses on the same server that the page and its menu lead to."""
    return tab.evaluate(_LINKS)


def start_clock(tab):
    tab.evaluate("window.began = performance.now()")


def shows(tab, words):
    """The seconds since the clock was started until the words are on the page."""
    # Looking at every frame would take much of a core from the server.
    return tab.wait_for_function(_SECONDS_UNTIL_SHOWN, arg=words, polling=50).json_value()


def drawn(tab, words="", other_than=""):
    """The seconds since the tab opened, or the last click, until a page with the words is whole."""
    seconds = tab.wait_for_function(_SECONDS_UNTIL_DRAWN, arg=[other_than, words]).json_value()
    if tab.get_by_test_id("stException").count():
        raise SystemExit(f"The page {title(tab)} failed.")
    return seconds
