"""Every page: the question that it answers, what it needs, and where it stands."""

from dataclasses import dataclass
from typing import Literal

from raterlens import Ratings, Settings
from raterlens_dashboard.views import needs
from raterlens_dashboard.views.needs import LIVE, ORDER, Need

Place = Literal["menu", "Results", "Raters", "Audit", "In depth"]
"""The menu, or a heading on its last page."""


@dataclass(frozen=True)
class Page:
    title: str
    icon: str
    place: Place
    needs: tuple[Need, ...] = ()
    question: str = ""
    of_teams: str = "This page shows all teams"
    """What the page says when some teams are chosen."""
    is_filtered: bool = True
    """Whether the period, tasks and criteria that are chosen apply to it."""


# fmt: off
PAGES = {
    "overview": Page("Overview", "space_dashboard", "menu"),
    "queue": Page(
        "Review queue", "low_priority", "menu", (LIVE, needs.UNKEYED), of_teams="Only {}"),
    "leaderboard": Page("Leaderboard", "leaderboard", "menu", (LIVE,), of_teams="Table: only {}"),
    "machines": Page(
        "Rating machines", "content_copy", "menu",
        (LIVE, ORDER, needs.POINTS, needs.SHARED_OR_ENGINE)),
    "reliability": Page("Reliability", "target", "menu", (LIVE, needs.SHARED_OR_REREAD)),
    "clusters": Page("Clusters", "hub", "menu", (LIVE, ORDER, needs.TRIAD)),
    "data": Page("Data", "database", "menu", is_filtered=False),
    "more": Page("Reports and more", "apps", "menu"),
    "reports": Page(
        "Reports", "summarize", "Results", (LIVE,),
        "What can I hand to a board, an analyst or a rater?"),
    "candidates": Page(
        "Candidates", "school", "Results", (LIVE,),
        "What are the final scores, and who passes?"),
    "daily": Page(
        "Daily figures", "monitoring", "Results", (LIVE,),
        "How is the day going?"),
    "rater": Page(
        "One rater", "person", "Raters", (LIVE,),
        "What do I say to this person?"),
    "validity": Page(
        "Validity papers", "key", "Raters", (LIVE, needs.KEYS),
        "Do scores match those agreed in advance?"),
    "standards": Page(
        "Standards", "rule", "Raters", (needs.OPEN,),
        "Who meets the programme's thresholds?"),
    "engines": Page(
        "Engines", "smart_toy", "Audit", (LIVE, ORDER, needs.ENGINE),
        "May an automated scorer score for us?"),
    "fairness": Page(
        "Fairness", "balance", "Audit", (LIVE, ORDER, needs.GROUPS),
        "Was any group of candidates treated unfairly?"),
    "compare": Page(
        "Compare years", "compare_arrows", "Audit", (),
        "Has the standard moved since last time?", is_filtered=False),
    "rasch": Page(
        "Rasch", "straighten", "In depth", (LIVE, ORDER, needs.POINTS, needs.SHARED),
        "Who is harsh, and does the scale work?"),
    "linking": Page(
        "Linking", "link", "In depth", (LIVE, ORDER, needs.COLLEAGUE),
        "Do raters share enough work to be compared?"),
}
# fmt: on
"""By the name of its script in `app_pages`, which is also its address."""
_PARTS = {
    "trends, periods and pace": (LIVE, needs.TIMES),
    "the figures by team": (LIVE, needs.TEAMS),
    "the figures on back-reads": (LIVE, needs.BACK_READS),
    "the results of qualifying": (LIVE, needs.SETS),
}
"""What else more data would add to the pages."""
_NEEDS = frozenset[Need]().union(*(page.needs for page in PAGES.values()), *_PARTS.values())


def met(ratings: Ratings, settings: Settings) -> frozenset[Need]:
    """The needs that these ratings meet."""
    offer = needs.offer(ratings, settings)
    return frozenset(need for need in _NEEDS if need.is_met(offer))


def filled(have: frozenset[Need], place: Place) -> list[str]:
    """The pages in this place whose needs are met."""
    return [name for name, page in PAGES.items() if page.place == place and have >= {*page.needs}]


def locked(have: frozenset[Need]) -> dict[tuple[str, str], list[str]]:
    """The pages and parts that are left out, under the name and advice of the first need unmet."""
    found: dict[tuple[str, str], list[str]] = {}
    for title, own in ({page.title: page.needs for page in PAGES.values()} | _PARTS).items():
        if lacking := [need for need in own if need not in have]:
            found.setdefault((lacking[0].name, lacking[0].how), []).append(title)
    return found
