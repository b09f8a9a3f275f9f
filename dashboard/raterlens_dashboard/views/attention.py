"""Who needs attention: statuses, flags, and the papers to back-read."""

import pandas as pd

from raterlens import Analysis, listed
from raterlens_dashboard.views import standards
from raterlens_dashboard.views.common.export import Export
from raterlens_dashboard.views.common.glossary import PAST, Term, flag_name
from raterlens_dashboard.views.common.sentences import who

BACK_READS = (
    "These checks will settle the most doubt. Being on the list is no finding against anyone."
)
FLAG_CAUTION = "A flag is a reason to look at someone's work, not a finding against them."
WITH_VERDICT = ("flagged", "fine")


def see_next(result: Analysis, flags: pd.DataFrame | None = None) -> str:
    """Whom to see next: those with current flags, best evidenced first, then missed standards."""
    current = ongoing(result.flags)
    flagged, named = flagged_names(current if flags is None else flags), flagged_names(current)
    missing = [name for name in standards.missing(result) if name not in named]
    parts = []
    if flagged:
        first, *rest = map(who, flagged)
        parts.append(f"See {first} first, then {listed(rest)}." if rest else f"See {first} next.")
    if missing:
        parts.append(f"{standards.who_misses(missing)} a standard.")
    return " ".join(parts)


def pool(result: Analysis) -> str:
    """How many raters need attention, and how many cannot be judged yet."""
    status = result.raters["status"]
    flagged, fine = (status == "flagged").sum(), (status == "fine").sum()
    unknown, exempt = (status == "too few to tell").sum(), (status == "not judged").sum()
    if len(status) == 1 and not flagged:
        return "There is only one rater, so there is nobody to compare their scores with."
    if not result.raters["checked"].any():
        return "No response was read by two raters, so the raters cannot be compared."
    if result.ratings.settings.read.positions:
        return "The scores come from positions, not named people, so nobody is judged."
    if exempt == len(status):
        return "Nobody is judged: among fewer than three raters, scores cannot show who is off."
    if not flagged + fine:
        return "These ratings give too little evidence to judge any rater."
    rest = f"; for {unknown:,} there is too little evidence to tell" if unknown else ""
    rest += f"; {exempt:,} {'is' if exempt == 1 else 'are'} not judged" if exempt else ""
    if back := len(recovered(result.flags, status)):
        rest = (
            f"; {back:,} had a fault earlier and {'has' if back == 1 else 'have'} come back{rest}"
        )
        if not flagged:
            return f"None of the {len(status):,} raters needs a closer look now{rest}."
    if not flagged:
        return f"None of the {len(status):,} raters is flagged{rest}."
    verb = "needs" if flagged == 1 else "need"
    return f"{flagged:,} of {len(status):,} raters {verb} a closer look{rest}."


def next_step(result: Analysis, flags: pd.DataFrame, action: str, otherwise: str) -> str:
    """What a table leader does next. Only a flag, never a place in a table, singles anyone out."""
    if names := flagged_names(ongoing(flags)):
        verb = "is" if len(names) == 1 else "are"
        return f"{action.format(listed(map(who, names)))}, who {verb} flagged."
    if result.raters["status"].isin(WITH_VERDICT).any():
        return otherwise
    if len(result.advice):
        return 'Linking, under "Reports and more", names the reads that would tell more.'
    return "These ratings give no ground to act on anyone."


def flagged_names(flags: pd.DataFrame) -> list[str]:
    """The raters whom these flags name, partners included, in the flags' order."""
    return list(_involved(flags)["rater"].unique())


def ever_flagged(result: Analysis) -> list[str]:
    """The raters whom any flag names, whether or not it has ended."""
    return flagged_names(result.flags)


def ended(result: Analysis) -> pd.DataFrame:
    """The flags that have ended."""
    return result.flags.dropna(subset="ended")


def ongoing(flags: pd.DataFrame) -> pd.DataFrame:
    """The flags that have not ended."""
    return flags[flags["ended"].isna()]


def kinds(flags: pd.DataFrame) -> pd.Series:
    """Each flag's kind. A fault that has ended is a kind of its own."""
    return flags["kind"].where(flags["ended"].isna(), PAST + flags["kind"])


def recovered(flags: pd.DataFrame, status: pd.Series) -> list[str]:
    """Raters who had a fault earlier, and are fine now."""
    return [name for name in flagged_names(flags.dropna(subset="ended")) if status[name] == "fine"]


def to_back_read(result: Analysis, papers: int) -> pd.DataFrame:
    """The papers that a leader should check next, with the reason for each."""
    table = result.to_back_read(papers).rename(columns={"reason": "why_checked"})
    return table if result.ratings.task.size > 1 else table.drop(columns="task")


def concerns(flags: pd.DataFrame) -> pd.Series:
    """What each flagged rater is flagged as, in words."""
    involved = _involved(flags.assign(kind=kinds(flags))).drop_duplicates()
    return involved["kind"].map(flag_name).groupby(involved["rater"]).agg(", ".join).astype("str")


def _involved(flags: pd.DataFrame) -> pd.DataFrame:
    """A row per flag and rater: a flag on a pair concerns both."""
    partners = flags.dropna(subset="partner").assign(rater=lambda pairs: pairs["partner"])
    return pd.concat([flags, partners]).sort_index(kind="stable")[["rater", "kind"]]


def _flags_in_words(_: Analysis, flags: pd.DataFrame) -> pd.DataFrame:
    return flags.assign(kind=kinds(flags).map(flag_name))


TERMS = {
    "anchor": Term("Anchor papers", "Examples that show what each score looks like.", "text"),
    "back_read": Term("Back-read", "A leader's check of a score already given.", "text"),
    "status": Term("Status", "A flag is a reason to look at the work, not a verdict.", "text"),
    "concerns": Term("Flagged as", "What the rater's flags are about.", "text"),
    "kind": Term("Flag", "What the flag is about.", "text"),
    "message": Term("What was found", "The finding or the advice, in a sentence.", "text"),
    "why_checked": Term("Why", "Why this rater's work is worth checking now.", "text"),
    "scope": Term("Confined to", "The one criterion or task that the flag concerns.", "text"),
    "size": Term("Size", "How large the difference is, in the unit beside it."),
    "unit": Term("Unit", "What the size is measured in.", "text"),
    "evidence": Term("Evidence", "Standard errors beyond what sound raters show.", "tenths"),
    "began": Term("Began", "About when the fault began; blank if it was always there.", "text"),
    "ended": Term("Ended", "About when the fault ended; blank while it goes on.", "text"),
    "verdicts_converged": Term(
        "Verdicts converged", "Whether the model behind the verdicts settled.", "text"
    ),
}
FLAG_NAMES = {
    "machine": "Agrees too well",
    "severe": "Scores low",
    "lenient": "Scores high",
    "central": "Keeps to the middle",
    "erratic": "Inconsistent",
    "halo": "Criteria too alike",
    "apart": "Judges something else",
    "criterion_bias": "Off on one criterion",
    "task_bias": "Off on one task",
    "drift": "Drifting",
    "extreme": "Keeps to the ends",
    "reversed": "Scores backwards",
    "hasty": "Reads too fast",
}
EXPORTS = {
    "flags": Export(
        "Flags",
        "Reasons to look at someone's work, the best evidenced first.",
        worded=_flags_in_words,
    ),
    "to_back_read": Export(
        "Back-read next", "The papers that a leader should check next.", {"reason": "why_checked"}
    ),
}
