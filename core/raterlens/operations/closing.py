"""One row a rater at the close of scoring, for deciding whom to invite back."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from raterlens.log import Entry, flag_kind, standing
from raterlens.operations.compliance import compliance
from raterlens.operations.follow_up import (
    GOOD_OUTCOMES,
    FollowUp,
    answered,
    follow_up,
    in_order,
    naming,
)
from raterlens.operations.qualifying import qualifying
from raterlens.operations.rolling import rolling
from raterlens.overview import overview
from raterlens.topics import Context

_FIGURES = ["status", "checked", "typical_error", "level", "exact", "validity_exact"]
_STANDARDS = {"meets": "met", "misses": "missed", "too few to tell": "open"}
_ENDINGS = {"new": "not answered", "in hand": "in hand", "continues": "continues", "ended": "ended"}


def at_close(context: Context, log: tuple[Entry, ...]) -> pd.DataFrame:
    """Each rater's `reads`, accuracy, standards met, missed and open, `flags` and `last_action`.

    `qualification` is their result on qualification sets, and `rolling_stops` how often the rolling
    rule stopped them. Those who only took sets, or gave only condition codes, have a row too.

    `flags` pairs each kind with how it ended: "not answered", "in hand", "continues", "ended",
    "cleared", "not seen again" or, for one that only the log remembers, "no longer flagged".
    """
    ratings, followed = context.ratings, follow_up(context, log)
    table = overview(context).raters[_FIGURES].copy()
    reads = ratings.reads_by(ratings.rater.codes, ratings.rater.size)
    table.insert(1, "reads", pd.Series(reads, ratings.rater.labels))
    standards = compliance(context).standards
    for verdict, word in _STANDARDS.items():
        counts = (standards["verdict"] == verdict).groupby(standards["rater"]).sum()
        table[f"standards_{word}"] = counts.astype(float)
    answers = answered(in_order(log, ratings))
    flagged = {*followed.flags["rater"], *followed.flags["partner"], *answers}
    endings = [
        tuple(_endings(name, followed, sorted(answers.get(name, ())))) if name in flagged else ()
        for name in table.index
    ]
    table = _with_rules(table.assign(flags=pd.Series(endings, table.index)), context)
    entries = sorted(standing(log), key=lambda entry: ratings.on_own_clock(entry.time))
    return table.assign(last_action=pd.Series({e.rater: e.action for e in entries}, dtype="str"))


def _with_rules(table: pd.DataFrame, context: Context) -> pd.DataFrame:
    """The table with what the sets and the rolling rule found, and those who gave no score."""
    sets, stopped = qualifying(context).standings.set_index("rater"), rolling(context).rolling
    coders = pd.Index(context.ratings.every_code.get("rater", []), dtype="str", name="rater")
    if len(others := sets.index.append(coders).unique().difference(table.index)):
        unscored = {"status": "not judged", "reads": 0, "checked": 0, "flags": [()] * len(others)}
        table = pd.concat([table, pd.DataFrame(unscored, others)])
    return table.assign(
        qualification=sets.loc[sets["kind"] == "qualification", "result"].astype("str"),
        rolling_stops=stopped.raters["stops"] if stopped else np.nan,
    )


def _endings(name: str, followed: FollowUp, concerns: list[str]) -> Iterator[tuple[str, str]]:
    flags, outcome = naming(followed.flags, name), followed.actions["outcome"].get(name)
    for kind, state in zip(flags["kind"], flags["state"], strict=True):
        yield kind, outcome if state == "in hand" and outcome in GOOD_OUTCOMES else _ENDINGS[state]
    for concern in concerns:
        if concern not in flags["concern"].array:
            yield flag_kind(concern), "no longer flagged"
