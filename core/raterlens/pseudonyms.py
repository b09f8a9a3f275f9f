"""Ratings in which nobody is named, so that nothing made from them can name anyone."""

import re
from dataclasses import dataclass, replace
from hashlib import sha256
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd

from raterlens.choices import Choices, Points
from raterlens.mentions import Mentions
from raterlens.ratings import Facet, Ratings
from raterlens.reading.assembly.ledger import Reason
from raterlens.reading.layouts.sheet import ORIGIN


@dataclass(frozen=True, eq=False)
class Pseudonymised:
    ratings: Ratings
    key: pd.DataFrame
    """Each `pseudonym`, its `kind` and the real `name`. Keep it apart from what you share."""
    code: str
    """Tells this key from that of other ratings, and reveals nothing."""


def pseudonymise(ratings: Ratings) -> Pseudonymised:
    """Renames raters, responses and teams, and leaves out whatever quotes the source.

    The order is drawn from a digest of all the ratings: the same ratings always get the same
    pseudonyms, but a list of the names is not enough to work them out.
    """
    secret = _digest(ratings)
    rng, people = np.random.default_rng(int.from_bytes(secret)), mentions_of_raters(ratings)
    renamed = {kind: _shuffled(kind, _every(ratings, kind), rng) for kind in _personal(ratings)}
    renamed |= {kind: _unless_plain(ratings, kind, people) for kind in ("task", "criterion")}
    renamed["code"] = _codes(ratings, people)
    hidden = _sorted(_renamed(ratings, renamed))
    engines = tuple(renamed["rater"][ratings.rater.labels[ratings.is_engine]])
    hidden = replace(
        hidden,
        notes=_notes(ratings),
        columns=_numbered_columns(ratings.columns),
        set_aside=_without_cells(ratings.set_aside),
        settings=replace(ratings.settings, read=_choices(hidden, people, engines)),
    )
    return Pseudonymised(hidden, _key(renamed), sha256(secret).hexdigest()[:8])


def mentions_of_raters(ratings: Ratings) -> Mentions:
    return Mentions(_every(ratings, "rater"))


def _digest(ratings: Ratings) -> bytes:
    digest = sha256(ratings.score.tobytes())
    for facet in (ratings.response, ratings.rater, ratings.task, ratings.criterion, ratings.team):
        if facet is not None:
            digest.update(facet.codes.astype(np.int64).tobytes())
            digest.update(repr(facet.labels.tolist()).encode())
    digest.update(ratings.conditions.to_csv(index=False, lineterminator="\n").encode())
    return digest.digest()


def _personal(ratings: Ratings) -> list[str]:
    return ["rater", "response", *(["team"] if ratings.team is not None else [])]


def _every(ratings: Ratings, kind: str) -> pd.Index:
    """A rater or response may have condition codes and no score."""
    labels: pd.Index = getattr(ratings, kind).labels
    if kind not in ratings.conditions:
        return labels
    return labels.append(pd.Index(ratings.conditions[kind], dtype="str")).unique()


def _numbered(kind: str, names: pd.Index) -> pd.Series:
    """Under a letter that no real name uses so, lest the real X01 be taken for the pseudonym."""
    letters = "XYZ" + ascii_uppercase
    free = (each for each in letters if not names.str.contains(rf"(?i){each}[ _-]?\d+$").any())
    letter = next(free, "XX")
    numbers = pd.Index(np.arange(1, len(names) + 1)).astype("str").str.zfill(len(str(len(names))))
    return pd.Series(f"{kind.capitalize()} {letter}" + numbers, names)


def _shuffled(kind: str, names: pd.Index, rng: np.random.Generator) -> pd.Series:
    return _numbered(kind, names[rng.permutation(len(names))])


def _unless_plain(ratings: Ratings, kind: str, people: Mentions) -> pd.Series:
    """Tasks and criteria keep their names, unless those are of files or hold a rater's."""
    names, roles = _every(ratings, kind), ratings.columns
    is_origin = len(roles) and ((roles["column"] == ORIGIN) & (roles["role"] == kind)).any()
    hide = is_origin or any(map(people.within, names))
    return _numbered(kind, names) if hide else pd.Series(names, names)


def _codes(ratings: Ratings, people: Mentions) -> pd.Series:
    """Any text in a score's cell is a code, "ask Maria" too, so only declared ones are kept."""
    codes = pd.Index(ratings.conditions.get("code", []), dtype="str").unique()
    declared = [str(code) for code in _impersonal(ratings.settings.read.conditions, people)]
    return _numbered("code", codes).mask(codes.isin(declared), codes.to_series())


def _impersonal(codes: Points, people: Mentions) -> Points:
    return tuple(code for code in codes if not people.within(str(code)))


def _renamed(ratings: Ratings, renamed: dict[str, pd.Series]) -> Ratings:
    changes: dict[str, Any] = {}
    for kind, names in renamed.items():
        if (facet := getattr(ratings, kind, None)) is not None:
            kept = names[names.index.isin(facet.labels)]
            place = kept.index.get_indexer(facet.labels)
            changes[kind] = Facet(place[facet.codes], pd.Index(kept.array))
    codes = ratings.conditions
    codes = codes.assign(**{kind: codes[kind].map(renamed[kind]) for kind in map(str, codes)})
    codes = codes.sort_values(
        [name for name in map(str, codes) if name != "code"], ignore_index=True
    )
    return replace(ratings, conditions=codes, **changes)


def _sorted(ratings: Ratings) -> Ratings:
    """The sort is stable, so a rater's readings stay in order."""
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
    return pd.DataFrame({"column": names, "role": columns["role"].str.extract(r"^([a-z_ ]*)")[0]})


def _without_cells(aside: pd.DataFrame) -> pd.DataFrame:
    """A reason may begin with its column's name, which in a wide table is a rater's."""
    if aside.empty:
        return pd.DataFrame()
    known = aside["reason"].str.extract(f"({'|'.join(map(re.escape, Reason))})$")[0]
    return pd.DataFrame(
        {
            "line": aside["line"],
            "reason": known.fillna("another reason, which the original results give"),
        }
    )


def _choices(hidden: Ratings, people: Mentions, engines: tuple[str, ...]) -> Choices:
    read, named = hidden.settings.read, {*hidden.task.labels, *hidden.criterion.labels}
    return replace(
        read,
        columns=(),
        sheets=(),
        engines=engines,
        scales=tuple((name, points) for name, points in read.scales if name in named),
        missing=_impersonal(read.missing, people),
        conditions=_impersonal(read.conditions, people),
    )


def _key(renamed: dict[str, pd.Series]) -> pd.DataFrame:
    rows = pd.concat(renamed, names=["kind", "name"]).rename("pseudonym").reset_index()
    changed = rows[rows["pseudonym"] != rows["name"]]
    return changed[["kind", "pseudonym", "name"]].reset_index(drop=True)
