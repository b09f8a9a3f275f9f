"""The sentences and tables on whether the standard has moved since an earlier administration."""

import pandas as pd

from raterlens import Comparison, counted
from raterlens_dashboard.views.common.glossary import STATUSES, Style, Term

QUESTION = "Has the standard moved since last time?"
HOW = (
    "A shift shows only on old responses that were scored again, under the same identifiers. "
    "A change in the mean score says nothing of it, as the candidates change too."
)
_SENSES = {"common": "scored_again", "shift": "standard_shift", "mark": "passing_mark"}


def lead(found: Comparison) -> str:
    """How far the standard has moved, or why that cannot be told."""
    if pd.isna(found.shift):
        few = f"Only {counted(found.common, 'old response')}" if found.common else "No old response"
        return (
            f"{few} can be seen to have been scored again, so a change of standard cannot be told "
            "from a change in the candidates."
        )
    low, high = found.shift_low, found.shift_high
    grounds = f"on {found.common:,} old responses that were scored again"
    if low <= 0 <= high:
        return (
            f"No shift of the standard shows {grounds} (95% interval {low:+z.2f} to {high:+z.2f})."
        )
    side = "harsher" if found.shift < 0 else "more lenient"
    least, most = sorted([abs(low), abs(high)])
    return (
        f"The standard is {abs(found.shift):.2f} points {side} than before, {grounds} "
        f"(95% interval {least:.2f} to {most:.2f})."
    )


def cohort(found: Comparison) -> str:
    """How the mean score changed, and how much of that is the candidates' own."""
    if pd.isna(found.change):
        return ""
    went = "fallen" if found.change < 0 else "risen"
    change = f"The mean score has {went} by {abs(found.change):.2f} points"
    if pd.isna(found.cohort):
        return f"{change}, which may be the raters, the candidates or both."
    if found.cohort_low <= 0 <= found.cohort_high:
        return f"{change}. Apart from the standard, the new work is not clearly stronger or weaker."
    size, side = f"{abs(found.cohort):.2f}", "weaker" if found.cohort < 0 else "stronger"
    return f"{change}. Apart from the standard, the new work is {size} points {side}."


def in_finals(found: Comparison) -> str:
    """The shift in the terms of a pass mark; empty unless the rule adds or weighs scores."""
    rule = found.later.settings.finals
    is_plain = rule.scored_as == "mean" and rule.reads_added == 1 and not rule.weights
    if is_plain or pd.isna(found.final_shift):
        return ""
    return (
        "These are points of a single score. In a candidate's final score, the shift comes to "
        f"{found.final_shift:+z.2f}."
    )


def passes(found: Comparison, mark: float | None) -> str:
    """What the shift does to the pass rate; empty without a mark or a shift."""
    if mark is None or (row := found.pass_rates(mark).iloc[0]).isna().any():
        return ""
    return (
        f"At a pass mark of {mark:g}, {row['pass_now']:.1%} pass now, against "
        f"{row['pass_then']:.1%} before. Under the earlier standard about "
        f"{row['pass_unmoved']:.1%} would ({row['pass_now'] - row['pass_effect_high']:.1%} to "
        f"{row['pass_now'] - row['pass_effect_low']:.1%})."
    )


def advice(found: Comparison) -> str:
    """How many more old responses to have scored again; empty if there are enough."""
    if not found.to_add:
        return ""
    return (
        f"To know the shift to a tenth of a standard deviation, have about {found.to_add:,} "
        f"{'more ' * bool(found.common)}old responses scored again. Pick them at random, keep "
        "their identifiers, and mix them unseen into everyone's work."
    )


def findings(found: Comparison, mark: float | None) -> list[str]:
    """The sentences that follow the lead."""
    return list(filter(None, (cohort(found), in_finals(found), passes(found, mark), advice(found))))


def reading_notes(found: Comparison) -> list[str]:
    """What was set aside or assumed in reading each source."""
    years = {"Earlier": found.earlier, "Later": found.later}
    return [f"{year}: {note}" for year, ratings in years.items() for note in ratings.notes]


def identifiers(text: str) -> list[str]:
    """The responses in a list that has one on each line."""
    return list(filter(None, map(str.strip, text.splitlines())))


def tables(found: Comparison, mark: float | None) -> dict[str, pd.DataFrame]:
    """Each table that has something in it, by its title."""
    criteria = found.criteria.dropna().drop(columns="shift_se")
    rates = found.pass_rates(mark).dropna(subset="pass_now")
    statuses = {key: found.raters[key].map(STATUSES) for key in ("status_then", "status_now")}
    every = {
        "Shift by criterion": criteria.rename(index={"": "The score"}),
        "Pass rates": rates.dropna(axis=1, how="all"),
        "Returning raters": found.raters.assign(**statuses).sort_values("own_shift", kind="stable"),
    }
    return {
        title: table.rename(columns=_SENSES).rename_axis(index=lambda k: _SENSES.get(k, k))
        for title, table in every.items()
        if len(table)
    }


def _then_and_now(key: str, label: str, meaning: str, style: Style) -> dict[str, Term]:
    return {
        f"{key}_{when}": Term(f"{label} {when}", f"{meaning}, in the {year} ratings.", style)
        for when, year in (("then", "earlier"), ("now", "later"))
    }


TERMS = {
    "returning_rater": Term("Rater", "A name that is in both years.", "text"),
    "scored_again": Term("Scored again", "Old responses that were scored in both years.", "count"),
    "standard_shift": Term("Shift", "Points more (+) or less (-) for the same work.", "signed"),
    "shift_low": Term("Shift, from", "The lower end of the 95% interval.", "signed"),
    "shift_high": Term("Shift, to", "The upper end of the 95% interval.", "signed"),
    "passing_mark": Term("Pass mark", "The lowest final score that passes.", "score"),
    **_then_and_now("pass", "Pass", "The share that reaches the mark", "share"),
    "pass_unmoved": Term(
        "Would pass", "The share of the new work that the earlier standard would pass.", "share"
    ),
    "pass_effect": Term("Due to the shift", "Pass now, less would pass.", "share"),
    "pass_effect_low": Term("Effect, from", "At the shift's lower end.", "share"),
    "pass_effect_high": Term("Effect, to", "At the shift's upper end.", "share"),
    **_then_and_now("responses", "Responses", "Those that the rater scored", "count"),
    **_then_and_now("level", "Level", "Points above (+) or below (-) the usual rater", "signed"),
    "own_shift": Term("Own shift", "The change in level, plus the pool's shift.", "signed"),
    **_then_and_now("exact", "Exact", "Scores equal to a partner's", "share"),
    **_then_and_now("status", "Status", "The verdict", "text"),
}
