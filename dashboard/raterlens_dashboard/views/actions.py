"""The log in words. Its notes reach no report, no feedback and nothing pseudonymous."""

from typing import Any

import pandas as pd

from raterlens import (
    Action,
    Analysis,
    Entry,
    Ratings,
    counted,
    in_points,
    in_words,
    listed,
    standing,
    to_score_again,
)
from raterlens_dashboard.views import attention
from raterlens_dashboard.views.common.glossary import Term, flag_name
from raterlens_dashboard.views.common.sentences import who

Log = tuple[Entry, ...]

OFF_WORK = ("paused", "stopped")
_PAPER = ["response", "task"]
HOW_TO_REPLACE = (
    "To replace their score, give the new one the read type adjudication or resolved. A plain "
    "second read is combined with theirs by the programme's rule."
)
_DONE: dict[str, str] = {
    "spoke to": "was spoken to",
    "retrained": "was retrained",
    "paused": "was paused",
    "resumed": "resumed",
    "stopped": "was stopped",
    "looked, no fault": "was looked at, with no fault found",
}
_OUTCOMES = {
    "continues": "The fault continues: the {reads} since then raise the flag again on their own.",
    "cleared": "It seems to have worked: the {checked} since then rule out a marked fault.",
    "not seen again": "The flag has not shown again in {checked}, which does not rule it out.",
    "too early": "It is too early to tell if it worked: {checked} since then cannot settle it.",
    "no flag": "There was no flag to put right. They have made {reads} since.",
}
_NO_FAULT = {
    "cleared": "The {checked} since then agree: they rule out a marked fault.",
    "too early": "The {checked} since then neither show a fault nor rule one out.",
}


def label(action: Action) -> str:
    return action.capitalize()


def flags(result: Analysis, log: Log) -> pd.DataFrame:
    """The flags with their states, and a line on the `progress` of each that has been answered."""
    found = result.follow_up(log).flags
    return found.assign(progress=[_progress(flag) for flag in found.to_dict("records")])


def _progress(flag: dict[Any, Any]) -> str:
    if pd.isna(flag["action"]):
        return ""
    done = f"{label(flag['action'])}, {in_words(flag['acted'])}."
    return f"{done} The reads since then show it again." if flag["state"] == "continues" else done


def open_concerns(result: Analysis, log: Log, name: str) -> dict[str, str]:
    """A short name for each of the rater's current flags, by its concern."""
    found = attention.ongoing(result.follow_up(log).flags)
    theirs = found[(found["rater"] == name) | (found["partner"] == name)]
    return {flag["concern"]: _short_name(flag, name) for flag in theirs.to_dict("records")}


def _short_name(flag: dict[Any, Any], name: str) -> str:
    others = (flag[part] for part in ("rater", "partner") if flag[part] != name)
    details = [str(each) for each in (*others, flag["scope"]) if pd.notna(each)]
    return ": ".join([flag_name(flag["kind"]), *details])


def see_next(result: Analysis, log: Log) -> str:
    """Whom to see next, passing over the flags that are in hand."""
    current = attention.ongoing(result.follow_up(log).flags)
    waiting = current[current["state"] != "in hand"]
    parts = [attention.see_next(result, waiting)]
    if held := len(current) - len(waiting):
        parts.append(f"{counted(held, 'flag')} {'is' if held == 1 else 'are'} in hand.")
    return " ".join(filter(None, [*parts, off_work(result, log)]))


def off_work(result: Analysis, log: Log) -> str:
    """Who is paused or stopped, and who of them has scored since; empty if nobody is."""
    last, said = result.follow_up(log).actions, []
    for action in OFF_WORK:
        if names := list(last.index[last["off_work"] == action]):
            said.append(f"{action.capitalize()}: {listed(map(who, names))}.")
    if names := list(last.index[last["off_work"].isin(OFF_WORK) & (last["reads_since"] > 0)]):
        said.append(f"Yet {listed(map(who, names))} scored after that.")
    return " ".join(said)


def taken_off(result: Analysis, log: Log) -> list[str]:
    """The raters whose papers are to be scored again: those off work, or once off and flagged."""
    last = result.follow_up(log).actions
    ever = last.index.isin([entry.rater for entry in standing(log) if entry.action in OFF_WORK])
    is_flagged = last.index.isin(attention.flagged_names(result.flags))
    return list(last.index[ever & (is_flagged | last["off_work"].isin(OFF_WORK))])


def unchecked(result: Analysis, ratings: Ratings, log: Log) -> pd.Series:
    """For each of `taken_off` who has any, the papers to score again whose score is theirs."""
    counts = {name: _theirs_alone(result, ratings, name) for name in taken_off(result, log)}
    return pd.Series({name: count for name, count in counts.items() if count}, dtype=int)


def _theirs_alone(result: Analysis, ratings: Ratings, name: str) -> int:
    """How many papers nobody else read, or have this rater's back-read or ruling as final."""
    table = to_score_again(ratings, name, result.flags)
    is_alone = table["other_readers"] == 0
    if "scored_by" in result.finals:
        theirs = result.finals.loc[result.finals["scored_by"] == name, _PAPER]
        is_alone |= pd.MultiIndex.from_frame(table[_PAPER]).isin(pd.MultiIndex.from_frame(theirs))
    return int(is_alone.sum())


def unchecked_caution(counts: pd.Series) -> str:
    """What `unchecked` means for the final scores."""
    return (
        f"Not yet scored again: {counted(counts.sum(), 'paper')} whose score comes only from "
        f"{listed(map(who, counts.index))}, whom the log shows paused or stopped at some time. "
        "Until then, their score is the final one."
    )


def on_finals(result: Analysis, log: Log | None) -> str:
    """`unchecked_caution` for all the ratings; empty if no final score is in doubt."""
    if not log or (counts := unchecked(result, result.ratings.unselected, log)).empty:
        return ""
    return unchecked_caution(counts)


def latest(result: Analysis, log: Log, name: str) -> pd.Series | None:
    """The rater's latest action and what followed; None if the log has none."""
    actions = result.follow_up(log).actions
    return actions.loc[[name]].iloc[0] if name in actions.index else None


def outcome(result: Analysis, log: Log, name: str) -> str:
    """Whether the rater's latest action worked; empty if there is none."""
    if (last := latest(result, log, name)) is None:
        return ""
    done = f"{who(name, 'Rater')} {_DONE[last['action']]} ({in_words(last['time'])})."
    if not last["reads_since"]:
        return f"{done} No later read of theirs is in view."
    counts = {
        "reads": counted(last["reads_since"], "read"),
        "checked": counted(last["checked_since"], "checked read"),
    }
    if last["action"] in OFF_WORK:
        done += f" Yet they have made {counts['reads']} since."
    wording = _OUTCOMES | (_NO_FAULT if last["action"] == "looked, no fault" else {})
    return f"{done} {wording[last['outcome']].format(**counts)}"


def levels(result: Analysis, log: Log, name: str) -> str:
    """The rater's level since their latest action and before; empty if it rests on too little."""
    if (last := latest(result, log, name)) is None or pd.isna(last["level_since"]):
        return ""
    since = (
        f"Since then they have scored {_beside(last['level_since'])} the usual rater (95% "
        f"interval {last['level_low']:+z.2f} to {last['level_high']:+z.2f})."
    )
    if pd.isna(last["level_before"]):
        return since
    return (
        f"{since} In all their earlier work it was {_beside(last['level_before'])}. People are "
        "picked out at their worst, so some improvement would come by chance: only the later "
        "reads are judged."
    )


def _beside(level: float) -> str:
    return f"{in_points(level)} {'below' if level < 0 else 'above'}"


def marks(ratings: Ratings, log: Log, name: str) -> tuple[tuple[pd.Timestamp, str], ...]:
    """The time and the name of each standing action on this rater."""
    own = (entry for entry in standing(log) if entry.rater == name)
    return tuple((ratings.on_own_clock(entry.time), label(entry.action)) for entry in own)


def entries(ratings: Ratings, log: Log) -> pd.DataFrame:
    """These entries, the newest first, with what corrected them."""
    later = {entry.corrects: entry.number for entry in log}
    rows = [
        {
            "log_entry": entry.number,
            "rater": entry.rater,
            "log_time": f"{ratings.on_own_clock(entry.time):%Y-%m-%d %H:%M}",
            "log_action": label(entry.action),
            "log_about": ", ".join(map(flag_name, entry.kinds)),
            "log_note": entry.note,
            "log_who": entry.who,
            "remark": _remark(entry.corrects, later.get(entry.number)),
            "log_written": f"{entry.written:%Y-%m-%d %H:%M} UTC",
        }
        for entry in reversed(log)
    ]
    return pd.DataFrame(rows)


def _remark(corrects: int | None, corrected_by: int | None) -> str:
    parts = (corrects and f"Corrects {corrects}.", corrected_by and f"Replaced by {corrected_by}.")
    return " ".join(part for part in parts if isinstance(part, str))


def papers(result: Analysis, ratings: Ratings, name: str, is_whole: bool) -> pd.DataFrame:
    """The rater's papers to score again, among `ratings`: no filter may shorten the list."""
    table = to_score_again(ratings, name, None if is_whole else result.flags)
    times = table.pop("time").dt.strftime("%Y-%m-%d %H:%M")
    sources = result.finals.set_index(["response", "task"])["source"].astype("str")
    table = table.assign(scored_at=times).join(sources.str.capitalize(), on=["response", "task"])
    table = table if ratings.is_ordered else table.drop(columns="score")
    return table.rename(columns={"score": "own_mean", "source": "final_now"})


def papers_lead(table: pd.DataFrame, name: str, is_whole: bool) -> str:
    """How many papers there are, and how many rest on this rater alone."""
    where = "in all" if is_whole else "in the work that is flagged"
    alone = (table["other_readers"] == 0).sum()
    rest = f"Nobody else read {alone:,} of them, which come first." if alone else ""
    return f"{who(name, 'Rater')} scored {counted(len(table), 'paper')} {where}. {rest}".strip()


TERMS = {
    "log_entry": Term("Entry", "The entry's number in the programme's log.", "count"),
    "log_time": Term("When", "When it was done, by the ratings' clock.", "text"),
    "log_action": Term("Action", style="text"),
    "log_about": Term("About", "The flags that the entry answers.", "text"),
    "log_note": Term("Note", style="text"),
    "log_who": Term("By", "Who signed in, or else the name that was typed.", "text"),
    "log_written": Term("Written", "When the entry was made.", "text"),
    "final_now": Term("Final score from", "What gives the paper's final score now.", "text"),
    "other_readers": Term("Other readers", "How many others scored the same paper.", "count"),
}
