"""The verdicts on raters, with a flag for each leader whose back-reads stand apart."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from raterlens.frames import blank
from raterlens.operations.back_reading import back_reading
from raterlens.topics import Context, topic
from raterlens.verdicts.flags import OFF_AS_LEADER, Flag, flag_table
from raterlens.verdicts.topic import Verdicts, verdicts
from raterlens.wording import in_points


@topic(Verdicts, verdicts.progress)
def all_verdicts(context: Context) -> Verdicts:
    """`verdicts`, with those on leaders. A back-read replaces a score, so their level matters."""
    found = verdicts(context)
    if (apart := leaders_who(context, "scores lower", "scores higher")).empty:
        return found
    rows = apart.reset_index().to_dict("records")
    flags = pd.concat([found.flags, flag_table([_flag(row) for row in rows])])
    flags = flags.iloc[np.lexsort((-flags["evidence"], flags["ended"].notna()))]
    is_apart = context.ratings.rater.labels.isin(apart.index)
    status = np.where(is_apart, "flagged", found.raters["status"]).tolist()
    return replace(
        found, flags=flags.reset_index(drop=True), raters={**found.raters, "status": status}
    )


def leaders_who(context: Context, *have: str) -> pd.DataFrame:
    """The rows of the leaders who `have` one of these verdicts."""
    if (found := back_reading(context).back_reading) is None:
        return blank()
    return found.leaders[found.leaders["verdict"].isin(have)]


def _flag(row: dict[Any, Any]) -> Flag:
    name, size = row["leader"], row["difference"]
    least, most = sorted([abs(row["low"]), abs(row["high"])])
    message = (
        f"In back-reads, {name} scores about {in_points(size)} {'below' if size < 0 else 'above'} "
        f"the other leaders (between {least:.2f} and {most:.2f}), over {row['back_reads']:,} "
        "papers; have the leaders score some of the same papers, and compare."
    )
    return Flag(name, OFF_AS_LEADER, size, "points", row["evidence"], row["back_reads"], message)
