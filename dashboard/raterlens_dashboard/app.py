"""The dashboard's entry script: navigation, the sidebar, and the heading of every page."""

from pathlib import Path

import streamlit as st

from raterlens import listed
from raterlens_dashboard.ui import account, downloads, elements, live, menu, programme, session
from raterlens_dashboard.ui.sidebar import Selection
from raterlens_dashboard.views.common import sentences
from raterlens_dashboard.views.needs import ORDER
from raterlens_dashboard.views.pages import PAGES, Page
from raterlens_dashboard.workspace.sources import DemoSource

ASSETS = Path(__file__).parent / "assets"


def name_filters(page: Page, selection: Selection) -> None:
    period, chosen = selection.period.words, selection.tasks + selection.criteria
    if (period or chosen) and not page.is_filtered:
        elements.badge("This page ignores the filters", "filter_alt_off")
        return
    if period:
        elements.badge(period, "schedule")
    if chosen:
        elements.badge(f"Only {listed(chosen, most=3)}", "filter_alt")
    if selection.teams:
        elements.badge(page.of_teams.format(listed(selection.teams, most=3)), "groups")


def open_under_heading(page: Page) -> None:
    heading = st.container(horizontal=True, vertical_alignment="center")
    heading.title(page.title, anchor=False)
    view = session.open_view()
    menu.fit_to_view()
    account.offer_sign_out()
    badges = heading.container(horizontal=True, vertical_alignment="center", width="content")
    with badges:
        if view.selection:
            name_filters(page, view.selection)
        if isinstance(view.source, DemoSource):
            st.badge("Demo: simulated ratings", icon=":material/science:", color="violet")
        elif view.source:
            elements.badge(view.source.name, "description", "gray")
    live.indicate(badges)
    programme.watch()


def run_left_out(page: Page, script: st.Page) -> None:
    """A page that the ratings cannot fill says why, and then where to see what it would take."""
    # The script may end the run, so what follows it is drawn first.
    own = st.container()
    elements.link("more", "See what more data would unlock")
    with own:
        if ORDER in page.needs and ORDER not in menu.needs_met():
            elements.lead(sentences.reason(session.study().result, "mean"))
        else:
            script.run()


# Unless a local icon is set before navigation, the browser fetches the page's from the internet.
st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=250)
name, script = menu.draw()
page = PAGES[name]
st.set_page_config(page_title=f"{page.title} · RaterLens")
st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=str(ASSETS / "icon.svg"))
st.html(ASSETS / "style.css")
account.watch_visit()

with downloads.page_run():
    open_under_heading(page)
    if (have := menu.needs_met()) and not have >= {*page.needs}:
        run_left_out(page, script)
    else:
        script.run()
