"""Whom a table leader should see next."""

from raterlens.analysis import Analysis
from raterlens.findings import listed
from raterlens_dashboard import standards, tables
from raterlens_dashboard.sentences import who

BACK_READS = (
    "These checks will settle the most doubt. Being on the list is no finding against anyone."
)


def see_next(result: Analysis) -> str:
    """Flags that go on, the best evidenced first, and then missed standards."""
    flagged = tables.flagged_names(tables.ongoing(result.flags))
    missing = [name for name in standards.missing(result) if name not in flagged]
    parts = []
    if flagged:
        first, *rest = map(who, flagged)
        parts.append(f"See {first} first, then {listed(rest)}." if rest else f"See {first} next.")
    if missing:
        parts.append(f"{standards.who_misses(missing)} a standard.")
    return " ".join(parts)
