"""What is kept, in Chromium: two leaders, a killed server, a full disk and a later version."""

import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect

from dashboard.cases import crossed
from dashboard.ui.test_browser import (  # noqa: F401
    A_TRY,
    browser,
    button,
    go,
    open_on_demand,
    ratings_count,
    settle,
    until_it_takes,
    upload,
    visiting,
    wait_until_listening,
)
from raterlens import Settings, Standards
from raterlens_dashboard.workspace.config import Config
from raterlens_dashboard.workspace.store import folder

NOTE = "![x](/fetched) **see** <img src=/fetched>"


@contextmanager
def running(*source):
    """The server's process and address. It ends as by `kill -9`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "raterlens_dashboard.cli", "serve", "--port", str(port)]
    with subprocess.Popen([*command, *source], stdout=subprocess.DEVNULL) as server:
        try:
            wait_until_listening(server, port)
            yield server, f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.fixture
def programme(source):
    crossed().to_csv(source, index=False)
    return folder.of_source(Config((str(source),)))


def figure(page, name):
    return page.get_by_role("spinbutton", name=name)


def type_in(page, name, value):
    figure(page, name).fill(value)
    page.keyboard.press("Enter")


def press(target, shows):
    def attempt():
        if not shows.is_visible():
            target.click(timeout=A_TRY)
        expect(shows).to_be_visible(timeout=3 * A_TRY)

    until_it_takes(attempt)


def write_entry(page, action, note):
    press(page.get_by_role("link", name="Open A"), page.get_by_text("Log what you did"))
    settle(page, "rater")
    open_on_demand(page, "Log what you did")
    page.get_by_text(action, exact=True).click()
    page.get_by_role("textbox", name="Note").fill(note)
    button(page, "Add to the log").click()


def test_two_leaders_see_each_other_s_changes_and_overwrite_none(browser, programme, source):  # noqa: F811
    with (
        running(source) as (_, address),
        visiting(browser, address, []) as first,
        visiting(browser, address, []) as second,
    ):
        write_entry(first, "Retrained", NOTE)
        expect(second.get_by_text("1 flag is in hand")).to_be_visible()
        expect(first.locator("td", has_text=NOTE)).to_be_attached()
        for page in (first, second):
            go(page, "standards")
        figure(first, "Same score").fill("57")
        figure(second, "Within one step").fill("90")
        for page in (first, second):
            page.keyboard.press("Enter")
        expect(figure(first, "Within one step")).to_have_value("90")
        expect(figure(second, "Same score")).to_have_value("57")
    assert programme.settings().standards == Standards(exact=0.57, exact_or_adjacent=0.9)


def test_a_kept_upload_outlives_a_killed_server_and_is_listed_for_its_browser_alone(browser):  # noqa: F811
    with running() as (server, address), visiting(browser, address, []) as page:
        upload(page, crossed(), "mine.csv")
        page.get_by_role("textbox", name="Name of the programme").fill("June")
        press(button(page, "Keep as a programme"), page.get_by_text("June is kept"))
        settle(page, "data")
        go(page, "standards")
        type_in(page, "Same score", "57")
        expect(page.locator(".st-key-lead")).to_contain_text("every standard")
        settle(page, "standards")
        go(page, "overview")
        write_entry(page, "Paused", "Back on Monday")
        expect(page.get_by_text("A was paused")).to_be_visible()
        settle(page, "rater")
        cookies = page.context.cookies()
        server.kill()
    with running() as (_, address), visiting(browser, address, []) as page:
        go(page, "data")
        expect(button(page, "Open June")).to_have_count(0)
        page.context.add_cookies([cookie for cookie in cookies if cookie["expires"] > 0])
        page.reload()
        press(button(page, "Open June"), page.get_by_text("June is kept"))
        settle(page, "data")
        go(page, "standards")
        page.reload()
        expect(figure(page, "Same score")).to_have_value("57")
        go(page, "overview")
        expect(page.get_by_text("1 flag is in hand")).to_be_visible()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a running process")
def test_a_full_disk_is_said_and_loses_neither_the_log_nor_the_note(browser, programme, source):  # noqa: F811
    import resource

    with running(source) as (server, address), visiting(browser, address, []) as page:
        # As on a full disk, the server can read every file and add a byte to none.
        usual = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        write_entry(page, "Retrained", "A long talk")
        expect(page.get_by_role("alert").filter(has_text="not saved")).to_contain_text("is full")
        settle(page, "rater")
        assert programme.log() == ()
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, usual)
        button(page, "Add to the log").click()
        expect(page.get_by_text("A was retrained")).to_be_visible()
        expect(page.get_by_text("not saved")).to_have_count(0)
        go(page, "standards")
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        type_in(page, "Same score", "57")
        expect(page.get_by_text("not saved")).to_be_visible()
        expect(figure(page, "Same score")).to_have_value("")
    assert [entry.note for entry in programme.log()] == ["A long talk"]
    assert programme.settings() == Settings()


def test_a_later_version_s_workspace_is_named_and_left_alone(browser, programme, source):  # noqa: F811
    programme.create("Later", Settings())
    with closing(sqlite3.connect(programme.path)) as database:
        database.execute("PRAGMA user_version = 99")
    held = programme.path.read_bytes()
    with running(source) as (_, address), visiting(browser, address, []) as page:
        expect(ratings_count(page)).to_have_text("480")
        go(page, "standards")
        type_in(page, "Same score", "57")
        expect(page.locator(".st-key-lead")).to_contain_text("every standard")
        expect(page.get_by_text("needs a later RaterLens")).to_be_visible()
    assert programme.path.read_bytes() == held
