"""Which flags are in hand, and whether what was done about them worked.

A rater is picked out for their worst reads, so later ones would look better whatever was done
(regression to the mean). A verdict therefore compares nothing with the past: the raters are judged
afresh, by the usual tests and bars, as if each had begun at their latest entry in the log. A flag
that continued after the last action on it is not put back in hand by an entry on something else.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from raterlens.log import OFF_WORK, Entry, flag_kind, standing
from raterlens.operations.later_work import follows_entry, work_since
from raterlens.operations.leader_flags import all_verdicts, leaders_who
from raterlens.ratings import Ratings
from raterlens.topics import Context, once
from raterlens.verdicts.flags import ENOUGH_FOR_A_VERDICT, OFF_AS_LEADER

_STATE_TYPES = {"state": "str", "action": "str", "acted": "datetime64[us]"}
_RULED_OUT_BY_FINE = ("severe", "lenient", "central", "extreme", "erratic", "reversed")
"""The status "fine" says nothing of the other kinds, which have tests of their own."""
GOOD_OUTCOMES = ("cleared", "not seen again")


@dataclass(frozen=True, eq=False)
class FollowUp:
    flags: pd.DataFrame
    """The analysis's flags, each with its `concern` and `state`: "new", "in hand", "continues" or
    "ended". `action` and `acted` are the latest entry that names it or, if it continues, the
    action that it has outlasted."""
    actions: pd.DataFrame
    """For each rater in the log: the latest `action`, its `time`, the `reads_since` and how many
    were `checked_since`, the `level_before`, the `level_since` in points with its 95% interval
    (`level_low`, `level_high`), and the `outcome`: "continues", "cleared", "not seen again", "too
    early", or "no flag" if the log answers none. `off_work` is "paused" or "stopped" until the
    rater is resumed or retrained."""


@once
def follow_up(context: Context, log: tuple[Entry, ...]) -> FollowUp:
    """The state of each flag, and the outcome of each rater's latest action."""
    entries, flags = in_order(log, context.ratings), all_verdicts(context).flags
    flags, answers = flags.assign(concern=concerns(flags)), answered(entries)
    latest = {entry.rater: entry for entry in entries}
    actions = work_since(context, latest)
    active = {name: latest[name] for name in actions.index[actions["reads_since"] > 0]}
    afresh = dict.fromkeys(latest, _Afresh())
    # It costs a second analysis, and bears only on flags that were answered.
    if any(answers[name] for name in active):
        afresh |= _afresh(context, active)
    actions["outcome"] = [
        _outcome(answers[name], naming(flags, name), afresh[name], work)
        for name, work in zip(actions.index, actions.to_dict("records"), strict=True)
    ]
    off_work = {e.rater: OFF_WORK[e.action] for e in entries if e.action in OFF_WORK}
    actions["off_work"] = [off_work.get(name, "") for name in actions.index]
    records = flags.to_dict("records")
    named = [_entries_on(flag, entries) for flag in records]
    ongoing = [own for own, flag in zip(named, records, strict=True) if pd.isna(flag["ended"])]
    shown = _shown_since(context, [_last_action(own) for own in ongoing if own], latest, actions)
    rows = [
        _state(flag, own, shown, afresh, context.ratings)
        for flag, own in zip(records, named, strict=True)
    ]
    states = pd.DataFrame(rows, flags.index, list(_STATE_TYPES)).astype(_STATE_TYPES)
    return FollowUp(flags.join(states), actions)


def in_order(log: Iterable[Entry], ratings: Ratings) -> list[Entry]:
    """The standing entries on these ratings' raters, the earliest first."""
    known = (entry for entry in standing(log) if entry.rater in ratings.rater.labels)
    return sorted(known, key=lambda entry: ratings.on_own_clock(entry.time))


def concerns(flags: pd.DataFrame) -> pd.Series:
    """For each flag, a text that stays the same as more ratings come and its wording changes."""
    return pd.Series(map(_concern, flags.to_dict("records")), flags.index, dtype="str")


def _concern(flag: Mapping[Any, Any]) -> str:
    # A drift becomes a plain level once the sound start is out of view.
    alike = {"drift": "severe" if flag["size"] < 0 else "lenient", "apart": "erratic"}
    pair = sorted((flag["rater"], flag["partner"])) if pd.notna(flag["partner"]) else []
    scope = [flag["scope"]] if pd.notna(flag["scope"]) else []
    return "\t".join([alike.get(flag["kind"], flag["kind"]), *pair, *scope])


@dataclass(frozen=True)
class _Afresh:
    """What a rater's later reads show on their own."""

    status: str = ""
    concerns: frozenset[str] = frozenset()
    is_in_line: bool = False
    """With the other leaders, in back-reads."""


def _afresh(context: Context, latest: Mapping[str, Entry]) -> dict[str, _Afresh]:
    """The verdict on each of these raters when their earlier reads are left out."""
    ratings = context.ratings
    is_since = follows_entry(ratings, np.arange(len(ratings)), ratings.rater.codes, latest)
    is_logged = ratings.rater.labels.isin(list(latest))[ratings.rater.codes]
    later = ratings.take(is_since | ~is_logged).select()
    anew = Context(later, context.settings, versions=context.versions)
    found, in_line = all_verdicts(anew), leaders_who(anew, "in line").index
    status = pd.Series(found.raters.get("status", ""), later.rater.labels)
    current = found.flags[found.flags["ended"].isna()]
    return {
        n: _Afresh(status[n], frozenset(concerns(naming(current, n))), n in in_line) for n in latest
    }


def answered(entries: Iterable[Entry]) -> dict[str, set[str]]:
    """For each rater in the log, the concerns that their entries answer."""
    found: dict[str, set[str]] = {}
    for entry in entries:
        found.setdefault(entry.rater, set()).update(entry.concerns)
    return found


def naming(flags: pd.DataFrame, name: str) -> pd.DataFrame:
    """The flags that name this rater, alone or in a pair."""
    return flags[(flags["rater"] == name) | (flags["partner"] == name)]


def _outcome(own: set[str], flags: pd.DataFrame, later: _Afresh, work: Mapping[Any, Any]) -> str:
    """One rater's outcome, from the concerns that were answered and their present flags."""
    if not own:
        return "no flag"
    if own & later.concerns:
        return "continues"
    if OFF_AS_LEADER in own and not later.is_in_line:
        return "too early"
    if not (own := own - {OFF_AS_LEADER}):
        return "cleared"
    if later.status != "fine" or (own & {"severe", "lenient"} and _leans_as_before(work)):
        return "too early"
    if all(flag_kind(concern) in _RULED_OUT_BY_FINE for concern in own):
        return "cleared"
    # Silence counts only after about as many reads as raised the flag.
    checked = work["checked_since"]
    raised_by = flags["responses"][flags["concern"].isin(own)].max() - checked
    return "not seen again" if checked >= np.fmax(raised_by, ENOUGH_FOR_A_VERDICT) else "too early"


def _leans_as_before(work: Mapping[Any, Any]) -> bool:
    """Whether the later level's interval holds the earlier level, and not the usual rater's."""
    low, high = work["level_low"], work["level_high"]
    return low <= work["level_before"] <= high and not low <= 0 <= high


def _entries_on(flag: Mapping[Any, Any], entries: list[Entry]) -> list[Entry]:
    """The entries that name this flag, on either of its raters."""
    pair = {flag["rater"], flag["partner"]}
    return [e for e in entries if e.rater in pair and flag["concern"] in e.concerns]


def _last_action(entries: list[Entry]) -> Entry:
    """The latest of a flag's entries that did something about it, which to resume does not."""
    return next((e for e in reversed(entries) if e.action != "resumed"), entries[0])


def _shown_since(
    context: Context, entries: list[Entry], latest: Mapping[str, Entry], actions: pd.DataFrame
) -> dict[Entry, frozenset[str]]:
    """The concerns that the reads since each entry raise, where its rater has a later entry.

    It costs an analysis, so it is skipped with no read between the two, or after a good outcome.
    """
    earlier: dict[str, list[Entry]] = {}
    for entry in dict.fromkeys(entries):
        if entry != latest[entry.rater] and actions["outcome"][entry.rater] not in GOOD_OUTCOMES:
            earlier.setdefault(entry.rater, []).append(entry)
    shown: dict[Entry, frozenset[str]] = {}
    for batch in zip_longest(*earlier.values()):
        since = {entry.rater: entry for entry in batch if entry}
        reads = work_since(context, since)["reads_since"]
        if since := {n: e for n, e in since.items() if reads[n] > actions["reads_since"][n]}:
            shown |= {since[n]: later.concerns for n, later in _afresh(context, since).items()}
    return shown


def _state(
    flag: Mapping[Any, Any],
    entries: list[Entry],
    shown: Mapping[Entry, frozenset[str]],
    afresh: Mapping[str, _Afresh],
    ratings: Ratings,
) -> tuple[str, Any, Any]:
    """The flag's state, and the action that `FollowUp.flags` gives for it with its time."""
    state, action, acted = "new", None, None
    if entries:
        last = _last_action(entries)
        continues = flag["concern"] in afresh[last.rater].concerns.union(shown.get(last, ()))
        entry = last if continues else entries[-1]
        action, acted = entry.action, ratings.on_own_clock(entry.time)
        if continues:
            state = "continues"
        # No entry can have answered a fault that began after it.
        elif not flag["began"] > acted:
            state = "in hand"
    return "ended" if pd.notna(flag["ended"]) else state, action, acted
