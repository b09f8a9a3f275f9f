"""What a visitor waits for: any page, and a new rating on a page that is open."""

from urllib.parse import urlsplit

import pandas as pd

import browsing
import live
from features import MOST_FOR_A_VISIT, keep_a_log
from measuring import Check, in_time

MOST_DELAY = 5
_APPENDS = 3


def every_page(context, address, empty):
    """The first and warm checks of each page that a link leads to, from the opening page on."""
    browsing.first_visit(context, f"{address}/reports")
    found, seen = {"/": address}, set()
    while path := next((path for path in found if path not in seen), None):
        seen.add(path)
        tab, first = browsing.open_tab(context, found[path])
        # Timed afresh beside each page, as a machine's speed drifts.
        with tab:
            unit = browsing.first_visit(context, empty)
            for link in browsing.links(tab):
                # The longer address names a rater, without whom their page is bare.
                own = urlsplit(link).path
                found[own] = max(found.get(own, ""), link, key=len)
            title, (charts, tables) = browsing.title(tab), browsing.parts(tab)
            alike = f"{empty}/?charts={max(charts, 1)}&tables={tables}"
            with browsing.open_tab(context, alike)[0] as other:
                warm = browsing.warm_visits(tab, other)
        yield tuple(in_time(title, *pair, MOST_FOR_A_VISIT) for pair in ((first, unit), warm))


def summary(label, checks):
    """The slowest page's check, which names every page that misses."""
    worst = max(checks, key=lambda check: check.found)
    missed = [f"{check.label} {check.found:.1f}" for check in checks if not check.is_met]
    detail = f"{worst.label}, {worst.detail}; {len(checks) - len(missed)} of {len(checks)} met"
    return worst._replace(label=label, detail="; ".join([detail, *missed]))


def delay(context, port):
    """From a rating's arrival in the file until the Overview shows the new count."""
    with live.served(1_000_000, port) as day:
        tab, _ = browsing.open_tab(context, f"http://{day.address}")
        yield _appends("A million ratings", tab, day)
        keep_a_log(day.path, pd.read_csv(day.path, usecols=["rater", "time"]))
        tab.reload()
        yield _appends("The same, with a log to follow up", tab, day)


def _appends(label, tab, day):
    browsing.drawn(tab, f"{day.count:,}")
    shown, whole = [], []
    for turn in range(_APPENDS):
        # The ratings arrive at different points between two of the page's looks.
        tab.wait_for_timeout(1000 * (1 + turn / _APPENDS))
        browsing.start_clock(tab)
        day.add(40)
        shown.append(browsing.shows(tab, f"{day.count:,}"))
        whole.append(browsing.drawn(tab))
    detail = f"the worst of {_APPENDS}; the whole page is new after {max(whole):.1f} s"
    return Check(label, max(shown), MOST_DELAY, "s", detail)
