"""Ratings in which nobody is named, so that nothing made from them can name anyone.

No search can tell whether "Mr X's class" names someone. So no text passes unless it is a word
that RaterLens itself knows, or the user has chosen to keep it.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import timezone
from hashlib import sha256
from string import ascii_uppercase
from typing import Any, get_args

import numpy as np
import pandas as pd

from raterlens.choices import Choices, ColumnRole, Points
from raterlens.errors import InputError
from raterlens.ratings import Facet, Ratings
from raterlens.reading.apply.ledger import Reason
from raterlens.reading.scales import grades

_SHORT_NUMBER = r"[+-]?\d{1,3}(\.\d+)?"
"""A score or a code. A longer number may be someone's."""
_OUR_NAMES = ("", "(no task)")
_ROLES = (*get_args(ColumnRole), "criterion score", "not used")


@dataclass(frozen=True, eq=False)
class Pseudonymised:
    ratings: Ratings
    key: pd.DataFrame
    """Each `pseudonym`, its `kind` and the real `name`. Keep it apart from what you share."""
    code: str
    """Tells this key from that of other ratings, and reveals nothing."""


def pseudonymise(ratings: Ratings, keep: Iterable[str] = ()) -> Pseudonymised:
    """The `ratings` with a pseudonym for every name, with their `key` and its `code`.

    Whatever quotes the source is left out. The order is drawn from a digest of all the ratings:
    the same ratings get the same pseudonyms, but a list of the names is not enough to find them.

    Args:
        ratings: What `raterlens.read` returns.
        keep: Tasks, criteria, grades, condition codes and subgroups to leave as they are, out of
            `keepable(ratings)`. The key is the same whatever is kept.

    Example:
        >>> from raterlens import read
        >>> scores = {"response": [*"aabb"], "rater": ["Ann", "Bo"] * 2, "score": [1, 2, 3, 3]}
        >>> "Ann" in pseudonymise(read(pd.DataFrame(scores))).ratings.rater.labels
        False
    """
    secret = _digest(ratings)
    rng, words = np.random.default_rng(int.from_bytes(secret)), _words(ratings)
    kept = _checked(keep, words)
    renamed = {kind: _shuffled(kind, _every(ratings, kind), rng) for kind in _personal(ratings)}
    for kind, names in words.items():
        own = names[~_is_harmless(kind, names)]
        renamed[kind] = _numbered(kind, own) if kind == "grade" else _shuffled(kind, own, rng)
    if len(sets := ratings.training):
        renamed["set"] = _numbered("set", pd.Index(sets.sort_values("set_order")["set"].unique()))
    key = _key(renamed)
    for kind, names in words.items():
        shown = renamed[kind].reindex(names)
        shown = shown.mask(shown.isna() | names.isin(kept), names.to_series())
        renamed[kind] = shown.sort_values()
    code = sha256(secret + key.to_csv(lineterminator="\n").encode()).hexdigest()[:8]
    return Pseudonymised(_renamed_with_whole(ratings, renamed, kept), key, code)


def keepable(ratings: Ratings) -> dict[str, list[str]]:
    """The names that get a pseudonym unless they are kept, by "task", "criterion", "grade", "code".

    "subgroup" has the traits and their groups. A kind that has none is left out.
    """
    own = {kind: names[~_is_harmless(kind, names)] for kind, names in _words(ratings).items()}
    return {kind: names.tolist() for kind, names in own.items() if len(names)}


def _words(ratings: Ratings) -> dict[str, pd.Index]:
    """The names of each kind that may be kept. Any text in a score's cell is a code."""
    worded = [grade for scale in ratings.scales for grade in scale.grades]
    groups = [name for own in ratings.subgroups.values() for name in own.labels]
    return {
        "task": _every(ratings, "task"),
        "criterion": _every(ratings, "criterion"),
        "grade": pd.Index(worded, dtype="str").unique(),
        "code": pd.Index(ratings.every_code.get("code", []), dtype="str").unique().sort_values(),
        "subgroup": pd.Index([*ratings.subgroups, *groups], dtype="str").unique(),
    }


def _is_harmless(kind: str, names: pd.Index) -> np.ndarray:
    if kind in ("task", "criterion", "subgroup"):
        return names.isin(_OUR_NAMES)
    return np.array([_is_common(word) for word in grades.plain(names)], dtype=bool)


def _is_common(word: str) -> bool:
    """Whether the whole of it is a short number, or a grade or code of our own vocabulary."""
    known = (_SHORT_NUMBER, r"[a-gu][-+*]?", grades.CONDITION)
    return any(re.fullmatch(form, word) for form in known) or bool(grades.in_order([word]))


def _checked(keep: Iterable[str], words: dict[str, pd.Index]) -> list[str]:
    kept = [keep] if isinstance(keep, str) else list(keep)
    for name in kept:
        if not any(name in names for names in words.values()):
            raise InputError(f"There is no task, criterion, grade or code named {name!r} to keep.")
    return kept


def _digest(ratings: Ratings) -> bytes:
    digest = sha256(ratings.score.tobytes())
    for facet in (ratings.response, ratings.rater, ratings.task, ratings.criterion, ratings.team):
        if facet is not None:
            digest.update(facet.codes.astype(np.int64).tobytes())
            digest.update(repr(facet.labels.tolist()).encode())
    # The time of a code is left out, as that of a score is.
    codes = [t.drop(columns="time", errors="ignore") for t in (ratings.conditions, ratings.rulings)]
    for table in (codes[0], *filter(len, (codes[1], ratings.training))):
        digest.update(table.to_csv(index=False, lineterminator="\n").encode())
    return digest.digest()


def _personal(ratings: Ratings) -> list[str]:
    return ["rater", "response", *(["team"] if ratings.team is not None else [])]


def _every(ratings: Ratings, kind: str) -> pd.Index:
    """Every name of a kind, with those that have only condition codes or training reads."""
    labels: pd.Index = getattr(ratings, kind).labels
    for table in (ratings.conditions, ratings.rulings, ratings.training):
        if kind in table:
            labels = labels.append(pd.Index(table[kind], dtype="str")).unique()
    return labels


def _numbered(kind: str, names: pd.Index) -> pd.Series:
    """Pseudonyms under a letter that no real name uses so, lest a real X01 pass for one."""
    letters = "XYZ" + ascii_uppercase
    free = (each for each in letters if not names.str.contains(rf"(?i){each}[ _-]?\d+$").any())
    letter = next(free, "XX")
    numbers = pd.Index(np.arange(1, len(names) + 1)).astype("str").str.zfill(len(str(len(names))))
    return pd.Series(f"{kind.capitalize()} {letter}" + numbers, names)


def _shuffled(kind: str, names: pd.Index, rng: np.random.Generator) -> pd.Series:
    return _numbered(kind, names[rng.permutation(len(names))])


def _renamed_with_whole(
    ratings: Ratings, renamed: dict[str, pd.Series], kept: list[str]
) -> Ratings:
    """The renamed ratings, with their rule and with what they were selected from."""
    whole, rule = ratings.whole, ratings.settings.finals
    every = renamed if whole is None else _with_unseen(whole, renamed)
    own = dict(rule.weights)
    weights = {
        new: own[name]
        for kind in ("task", "criterion")
        for name, new in every[kind].items()
        if name in own
    }
    hidden = _sorted(_rebuilt(ratings, renamed, kept))
    settings = replace(hidden.settings, finals=replace(rule, weights=weights))
    if whole is not None:
        whole = _sorted(_rebuilt(whole, every, kept))
        whole = replace(whole, settings=replace(whole.settings, finals=settings.finals))
    return replace(hidden, settings=settings, whole=whole)


def _with_unseen(whole: Ratings, renamed: dict[str, pd.Series]) -> dict[str, pd.Series]:
    """The pseudonyms, and more that are in no key for the names that a selection left out."""
    rng = np.random.default_rng(int.from_bytes(_digest(whole)))
    names = _words(whole) | {kind: _every(whole, kind) for kind in _personal(whole)}
    unseen = {kind: own[~own.isin(renamed[kind].index)] for kind, own in names.items()}
    return renamed | {
        kind: pd.concat([renamed[kind], _shuffled(f"unseen {kind}", own, rng)]).sort_values()
        for kind, own in unseen.items()
    }


def _rebuilt(ratings: Ratings, renamed: dict[str, pd.Series], kept: list[str]) -> Ratings:
    """The renamed ratings, made anew so that a field added later carries no text through."""
    parts = {field.name: getattr(ratings, field.name) for field in fields(ratings)}
    made: dict[str, Any] = {name: part for name, part in parts.items() if _has_no_text(part)}
    made |= {k: _facet(part, renamed[k]) for k, part in parts.items() if isinstance(part, Facet)}
    return Ratings(
        **made,
        scales=tuple(
            replace(scale, grades=tuple(renamed["grade"][list(scale.grades)]))
            for scale in ratings.scales
        ),
        notes=_notes(ratings),
        columns=_numbered_columns(ratings.columns),
        set_aside=_without_cells(ratings.set_aside),
        conditions=_conditions(ratings.conditions, renamed),
        rulings=_conditions(ratings.rulings, renamed),
        keyed_codes=_conditions(ratings.keyed_codes, renamed),
        training=_training(ratings.training, renamed),
        layout=ratings.layout,
        anchors=ratings.anchors.renamed(renamed),
        subgroups={
            renamed["subgroup"][trait]: _facet(groups, renamed["subgroup"])
            for trait, groups in ratings.subgroups.items()
        },
        # Outside `read` and the weights, a setting is a number or one of a fixed list of words.
        settings=replace(ratings.settings, read=_choices(ratings, renamed["rater"], kept)),
    )


def _has_no_text(part: Any) -> bool:
    if isinstance(part, np.ndarray):
        return part.dtype.kind in "biufM"
    return isinstance(part, int | float | timezone)


def _facet(facet: Facet, names: pd.Series) -> Facet:
    used = names[names.index.isin(facet.labels)]
    return Facet(used.index.get_indexer(facet.labels)[facet.codes], pd.Index(used.array))


def _conditions(codes: pd.DataFrame, renamed: dict[str, pd.Series]) -> pd.DataFrame:
    named = (kind for kind in map(str, codes) if kind not in ("read_type", "time"))
    codes = codes.assign(**{kind: codes[kind].map(renamed[kind]) for kind in named})
    return codes.sort_values(
        [name for name in map(str, codes) if name != "code"], ignore_index=True
    )


def _training(reads: pd.DataFrame, renamed: dict[str, pd.Series]) -> pd.DataFrame:
    if reads.empty:
        return reads
    names = ["response", "task", "criterion", "rater", "set"]
    reads = reads.assign(**{kind: reads[kind].map(renamed[kind]) for kind in names})
    return reads.sort_values(names, kind="stable", ignore_index=True)


def _sorted(ratings: Ratings) -> Ratings:
    """The ratings in order of their new names; a rater's readings keep theirs."""
    facets = (ratings.rater, ratings.criterion, ratings.task, ratings.response)
    return ratings.take(np.lexsort([facet.codes for facet in facets]))


def _notes(ratings: Ratings) -> tuple[str, ...]:
    if not ratings.notes:
        return ()
    return (
        f"Notes on how the source was read ({len(ratings.notes):,}) are left out, as they can "
        "quote names. They are in the same results made without pseudonyms.",
    )


def _numbered_columns(columns: pd.DataFrame) -> pd.DataFrame:
    if columns.empty:
        return columns
    names = [f"Column {place}" for place in range(1, len(columns) + 1)]
    roles = columns["role"].str.extract(f"^({'|'.join(_ROLES)})(?:$|:)")[0]
    return pd.DataFrame({"column": names, "role": roles.fillna("another role")})


def _without_cells(aside: pd.DataFrame) -> pd.DataFrame:
    """The rows set aside, less their cells and any column's name, which may be a rater's."""
    if aside.empty:
        return pd.DataFrame()
    known = aside["reason"].str.extract(f"({'|'.join(map(re.escape, Reason))})$")[0]
    return pd.DataFrame(
        {
            "line": aside["line"],
            "reason": known.fillna("another reason, which the original results give"),
        }
    )


def _choices(ratings: Ratings, raters: pd.Series, kept: list[str]) -> Choices:
    read = ratings.settings.read

    def allowed(points: Points) -> Points:
        texts = pd.Index([str(point) for point in points], dtype="str")
        may_pass = _is_harmless("code", texts) | texts.isin(kept)
        return tuple(point for point, passes in zip(points, may_pass, strict=True) if passes)

    def is_whole(scale: Points) -> bool:
        return allowed(scale) == tuple(scale)

    return Choices(
        layout=read.layout,
        positions=read.positions,
        engines=tuple(raters[ratings.rater.labels[ratings.is_engine]]) or None,
        ordered=read.ordered,
        scale=read.scale if is_whole(read.scale) else (),
        scales=tuple((name, s) for name, s in read.scales if name in kept and is_whole(s)),
        missing=allowed(read.missing),
        conditions=allowed(read.conditions),
        day_first=read.day_first,
    )


def _key(renamed: dict[str, pd.Series]) -> pd.DataFrame:
    rows = pd.concat(renamed, names=["kind", "name"]).rename("pseudonym").reset_index()
    return rows[["kind", "pseudonym", "name"]]
