"""Whom a table leader should see next."""

from raterlens.analysis import Analysis
from raterlens.findings import listed
from raterlens_dashboard import standards, tables
from raterlens_dashboard.sentences import who


def see_next(result: Analysis) -> str:
    """Flags that go on, the best evidenced first, and then missed standards."""
    flagged = tables.flagged_names(tables.ongoing(result.flags))
    names = [who(name) for name in dict.fromkeys([*flagged, *standards.missing(result)])]
    if len(names) < 2:
        return f"See {names[0]} next." if names else ""
    return f"See {names[0]} first, then {listed(names[1:], most=8)}."
