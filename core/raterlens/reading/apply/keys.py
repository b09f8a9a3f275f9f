"""The key to the validity papers as a table of its own, matched to the ratings."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from raterlens.choices import ColumnRole
from raterlens.errors import InputError
from raterlens.numerics.arrays import Bools, Floats, Ints
from raterlens.ratings import Facet, Ratings
from raterlens.reading.apply.labels import to_facet
from raterlens.reading.apply.scores import Scores, read_keys
from raterlens.reading.names import has_word, meanings, plain
from raterlens.reading.scales.scoring import Scoring
from raterlens.reading.sources.opening import File, load, titles
from raterlens.reading.table import Column, Table
from raterlens.wording import counted, quoted

KeySource = File | pd.DataFrame
Facets = Mapping[str, Facet]

_WHICH: tuple[ColumnRole, ...] = ("response", "task", "criterion")
_FILLER = {"true", "key", "gold", "validity", "expert", "score", "mark", "grade"}


def load_key(source: KeySource) -> Table:
    try:
        tables = load(source, None if isinstance(source, str | os.PathLike) else "It")
    except InputError as error:
        raise InputError(f"The key cannot be read. {error}") from error
    keyed = [t for t in tables if len(tables) == 1 or has_word(t.sheet or t.file, "keys?|validity")]
    if len(keyed) != 1:
        found = quoted(titles(tables))
        raise InputError(f'The key must be one table, or a sheet named "key"; there are {found}.')
    return keyed[0]


@dataclass(frozen=True)
class Key:
    table: Table
    facets: Facets
    """The ratings' own response, task and criterion."""
    headers: Mapping[str, str]
    """What the ratings call those columns, which the key may do too."""
    scoring: Scoring

    def true_scores(
        self, scores: Scores, kept: Bools, inline: Floats | None
    ) -> tuple[Floats, list[str]]:
        """Each rating's key, and notes on the keys not used. They replace the `inline` ones."""
        entries, notes = self._entries()
        by: list[str] = [role for role in _WHICH if role in entries]
        # A condition code has its cell's key too, unless it is for a whole paper of several cells.
        criterion = self.facets["criterion"]
        is_cell = (criterion.labels != "")[criterion.codes] | (not criterion.is_named)
        is_listed = np.isin(self.facets["response"].codes, entries["response"])
        rows = np.flatnonzero((kept | (scores.coded & is_cell)) & is_listed)
        rated = pd.DataFrame({role: self.facets[role].codes[rows] for role in _WHICH})
        self._require_one_item_each(rated, by)
        cases = rated[by].assign(scale=scores.scale[rows]).drop_duplicates(by)
        usable = self._usable(entries.merge(cases, "left", by), by, scores, notes)
        keys = np.full(len(kept), np.nan) if inline is None else inline.copy()
        given = rated[by].merge(usable, "left", by)["value"].to_numpy()
        if differing := int((np.abs(given - keys[rows]) > 0).sum()):
            notes.append(
                f"The key differs from the true score beside {counted(differing, 'rating')}, "
                "and replaces it."
            )
        keys[rows] = np.where(np.isnan(given), keys[rows], given)
        return keys, notes

    def _entries(self) -> tuple[pd.DataFrame, list[str]]:
        """A row for each key: its `name`, its `text`, and its codes among the ratings' labels."""
        criteria = {_subject(name): name for name in self.facets["criterion"].labels if name}
        wide = {c: name for c in self.table.columns if (name := criteria.get(_subject(c.name)))}
        free = [column for column in self.table.columns if column not in wide]
        names = {role: _names(c) for role in _WHICH if (c := self._take(role, free))}
        if "response" not in names:
            raise self._lacking('responses: name it "response"')
        if not wide or "criterion" in names:
            column = self._take("true_score", free) or self._take("score", free)
            if not column and len(free) != 1:
                raise self._lacking(
                    'true scores: name it "true_score", or name one after each criterion'
                )
            return self._keys(column or free[0], names), []
        entries = pd.concat(self._keys(c, names | {"criterion": name}) for c, name in wide.items())
        unused = [column.name for column in free if np.isfinite(column.numbers).any()]
        note = f"These columns of the key name no criterion, and are not used: {quoted(unused)}."
        return entries, [note] if unused else []

    def _take(self, role: ColumnRole, free: list[Column]) -> Column | None:
        """The column with the ratings' own header for the role, or the surest name; not free now.

        Failing both, the responses are the first column, if it holds any of theirs.
        """
        ranks = {c: meanings(c.name)[role] for c in free if role in meanings(c.name)}
        ranks |= {c: -1 for c in free if plain(c.name) == plain(self.headers.get(role, role))}
        if role == "response" and not ranks:
            ranks = {c: 0 for c in free[:1] if c.text.isin(self.facets[role].labels).any()}
        return free.pop(free.index(min(ranks, key=ranks.__getitem__))) if ranks else None

    def _keys(self, column: Column, names: Mapping[ColumnRole, pd.Index | str]) -> pd.DataFrame:
        said = pd.DataFrame(dict(names))
        codes = {r: _codes(self.facets[r], said[r], r) for r in names if self.facets[r].is_named}
        keys = pd.DataFrame(codes | {"text": column.text[column.codes]})
        return keys.assign(name=list(map(" / ".join, said.to_numpy())))[~column.blank_cells]

    def _lacking(self, what: str) -> InputError:
        names = quoted(self.table.named)
        return InputError(f"The key has no column of {what}. Its columns are {names}.")

    def _require_one_item_each(self, rated: pd.DataFrame, by: list[str]) -> None:
        for role in _WHICH:
            if role not in by and (rated.groupby(by)[role].nunique() > 1).any():
                raise InputError(
                    f"The key does not say which {role} each true score is for. Give it a column "
                    f'"{role}", with names from {quoted(self.facets[role].labels)}.'
                )

    def _usable(
        self, keys: pd.DataFrame, by: list[str], scores: Scores, notes: list[str]
    ) -> pd.DataFrame:
        """One key for each case, with its `value`. Those left out are added to the notes."""
        keys = _without(keys, keys["scale"].isna(), "no rating matches", notes)
        scale = keys["scale"].to_numpy(dtype=np.intp)
        value = read_keys(Column.of("", keys["text"]), replace(scores, scale=scale), self.scoring)
        low, high, span = np.array([(s.low, s.high, s.span) for s in scores.scales])[scale].T
        # An inferred scale may lack an end that nobody gave, so only a far outlier is no key.
        slack = 0 if self.scoring.scale and self.scoring.scale.words else span
        is_near = (value >= low - slack) & (value <= high + slack)
        keys = keys.assign(value=value)
        keys = _without(keys, ~is_near, "the true score is not on the ratings' scale", notes)
        differs = keys.groupby(by)["value"].transform("nunique") > 1
        keys = _without(keys, differs, "the same paper has different true scores", notes)
        return keys.drop_duplicates(by)


def with_key(ratings: Ratings, table: Table | None) -> Ratings:
    """For ratings whose repeats are settled already."""
    if table is None:
        return ratings
    facets: Facets = {role: getattr(ratings, role) for role in _WHICH}
    everything = np.ones(len(ratings), dtype=bool)
    scores = Scores(ratings.score, ratings.scale, list(ratings.scales), ~everything, ~everything)
    key = Key(table, facets, {}, Scoring.of(ratings.settings.read))
    keys, notes = key.true_scores(scores, everything, ratings.true_score)
    if len(ratings.training):
        notes.append("A key reaches qualifying sets only if it is given as their table is read.")
    true_score = None if np.isnan(keys).all() else keys
    return replace(ratings, true_score=true_score, notes=(*ratings.notes, *notes))


def _names(column: Column) -> pd.Index:
    facet = to_facet(column, natural=False)
    return facet.labels[facet.codes]


def _subject(name: str) -> str:
    """The same for "Content", "true content" and "Content score"."""
    spoken = plain(name).split()
    return "".join([word for word in spoken if word not in _FILLER] or spoken)


def _codes(facet: Facet, names: pd.Series, role: ColumnRole) -> Ints:
    """-1 for a name that no rating has. Identifiers must be equal; words may differ in case."""
    if role != "response":
        subjects = facet.labels.map(_subject)
        alike = pd.Series(facet.labels, subjects)[~subjects.duplicated(keep=False)]
        names = names.map(_subject).map(alike).fillna(names)
    return facet.labels.get_indexer(pd.Index(names))


def _without(
    keys: pd.DataFrame, is_out: Bools | pd.Series, cause: str, notes: list[str]
) -> pd.DataFrame:
    if len(names := keys["name"][is_out].unique()):
        notes.append(f"Left out {counted(len(names), 'key')}, because {cause}: {quoted(names)}.")
    return keys[~is_out]
