"""Rows that hold no ratings, and what a rater's further rows for one response are."""

import re

import numpy as np
import pandas as pd

from raterlens.choices import ORIGIN, Points, Repeats, ThirdReads
from raterlens.errors import EmptyError
from raterlens.numerics.arrays import Bools, Floats, compact
from raterlens.ratings import ReadType
from raterlens.reading.apply.cells import Cells
from raterlens.reading.apply.ledger import Ledger
from raterlens.reading.apply.ratings import repeat_numbers
from raterlens.reading.apply.read_types import THIRD
from raterlens.reading.names import STATISTIC, SUMMARY, TOTAL, has_word, kind_of, plain
from raterlens.reading.scales import grades
from raterlens.reading.scales.grids import TELLING_ROWS, on_grid
from raterlens.reading.strings import are_codes, matches
from raterlens.reading.suggest.draft import Draft
from raterlens.reading.suggest.evidence import EXCEPTIONS, RANGE_SLACK, nearly_all, repeats
from raterlens.reading.suggest.exports import earlier_exports
from raterlens.reading.suggest.formulas import Parts
from raterlens.reading.table import Column, combined
from raterlens.wording import counted, quoted

_VOID = r"void(ed)?|cancell?ed|deleted|invalid(ated)?|annulled|discarded|superseded|spam|preview"
_PERHAPS_VOID = r"rejected|withdrawn|draft|test|excluded"
_TICKED = rf"1|true|yes|y|x|[\u2713\u2714\u2611\u2705\u221a]\ufe0f?|{_VOID}"
_UNTICKED = rf"0|false|no?|none|ok|valid|\u2610|{grades.NO_SCORE}"
_HINT = rf"(?i)^([a-z]+[ _]){{0,2}}({STATISTIC})([ _][a-z]+){{0,2}}\W*$"
_MOST_LABELS, _MOST_FOOTERS, _MOST_STATUSES = 20, 3, 200
_EXAMPLES = {"Example 1", "Example 2"}


def rows_to_skip(draft: Draft, cells: Cells, kept: Bools) -> dict[str, Points]:
    """For each column, the cells that mark a void row, a total, an example or an old export."""
    found = {
        column.name: own
        for column in cells.unused[:_MOST_STATUSES]
        if (own := _void(draft, column))
    }
    for role in ("response", "rater", "task", "criterion"):
        column = (
            cells.table.named.get(cells.columns[role].names[0]) if role in cells.columns else None
        )
        if column is not None and draft.roles.get(draft.table.named[column.name]) == role:
            labels = _summaries(draft, cells, role, kept) if column.values.dtype.kind == "O" else []
            labels += _examples(cells) if role == "response" else []
            found |= {column.name: tuple(label.strip() for label in labels)} if labels else {}
    return found | ({ORIGIN: old} if (old := earlier_exports(draft, cells)) else {})


def suggest_repeats(draft: Draft, cells: Cells, kept: Bools) -> Repeats:
    """What repeats are. A few are corrections; many, or all of one pupil's, are asked about."""
    if not cells.has_repeats:
        return "latest"
    again = repeat_numbers(cells, kept) > 0
    rows = pd.DataFrame({"case": cells.case, "score": cells.columns["score"].identities})
    changed = again & ~rows.duplicated().to_numpy()
    is_common = again.sum() >= max(TELLING_ROWS, EXCEPTIONS * kept.sum())
    # Of cumulative exports, nearly all repeats are copies.
    are_copies = changed.sum() <= EXCEPTIONS * min(again.sum(), rows["case"].nunique())
    if is_common and not are_copies and not _is_waived(draft, cells):
        draft.doubt(
            f"{counted(int(again.sum()), 'rating')} repeat an earlier one's response and rater, "
            'and no column tells them apart. Say whether the "latest" stands, '
            'or they are "rereads", or of "namesakes".',
            "repeats",
            ["latest", "rereads", "namesakes"],
        )
        return "latest" if "time" in cells.columns or draft.origin else "rereads"
    if is_common or not (names := _namesakes(draft, cells, kept, again, changed)):
        return "latest"
    draft.doubt(
        f"{quoted(names)}: this name was scored twice. Say whether these are "
        '"namesakes", or the "latest" scores stand.',
        "repeats",
        ["namesakes", "latest"],
    )
    return "namesakes"


def _is_waived(draft: Draft, cells: Cells) -> bool:
    """Whether the user said to ignore a column of labels that tells the repeats apart."""
    ignored = [c for c in cells.unused if draft.said.get(draft.table.named[c.name]) == "ignore"]
    labels = (c for c in ignored if not draft.profile(c).counts_up)
    return any(
        repeats(cells.case, c.identities) <= EXCEPTIONS * repeats(cells.case) for c in labels
    )


def _namesakes(draft: Draft, cells: Cells, kept: Bools, again: Bools, changed: Bools) -> list[str]:
    """The names with a second row of raters, or that most raters scored again, not as before."""
    response, rater = cells.facets["response"], cells.facets["rater"]
    pairs = response.codes * rater.size + rater.codes
    every, repeating = (
        np.bincount(pd.unique(pairs[own]) // rater.size, minlength=response.size)
        for own in (kept, again)
    )
    is_changed = np.bincount(response.codes[changed], minlength=response.size) > 0
    is_wide = draft.layout in ("column per rater", "reads in a row")
    names = response.labels[is_changed & (is_wide | (repeating > np.maximum(every / 2, 1)))]
    # "E12" and "Essay 12" are codes, which nobody shares, but "Sam Lee 9A" is a name.
    is_code, has_words = matches(names, r"\d"), matches(names, r"(^| )\pL{2,},?( |$)")
    found = zip(names, is_code, has_words, strict=True)
    return [name for name, code, words in found if not code or (words and not kind_of([name]))]


def suggest_third_reads(draft: Draft, cells: Cells, kept: Bools) -> ThirdReads | None:
    """What third reads are: adjudications, if only disputed papers have one."""
    kind, score = cells.read_types[0], cells.columns["score"]
    if not (third := (kind == THIRD) & kept & ~score.blank_cells).any():
        return None
    facets, first = cells.facets, kept & (kind != THIRD) & (kind <= ReadType.SECOND)
    paper = compact(combined(facets["response"].codes, facets["task"].codes))[1]
    cell = combined(paper, facets["criterion"].codes)
    differ = pd.Series(score.identities[first]).groupby(cell[first]).transform("nunique") > 1
    papers = np.unique(paper[third])
    if len(papers) >= (1 - EXCEPTIONS) * (paper.max() + 1):
        return "independent"
    is_disputed = np.isin(papers, paper[first][differ])
    follows = nearly_all(is_disputed) or "read_type" in draft.roles.values()
    draft.notes.append(
        "Only some responses have a third read, so these count as adjudications."
        if follows
        else "Third reads do not follow disagreements, so they count as independent."
    )
    return "adjudication" if follows else "independent"


def _void(draft: Draft, column: Column) -> Points:
    """The cells that void a row: a word such as "void", or a tick under a header of that name."""
    is_status, is_tick = (
        has_word(column.name, "status|state|validity"),
        has_word(column.name, _VOID),
    )
    may_void = is_status or is_tick or draft.profile(column).kind == "word"
    if (
        not may_void
        or column.name in dict(draft.stated.skip_rows)
        or len(column.values) > _MOST_STATUSES
    ):
        return ()
    texts = sorted(set(column.text[column.counts > 0]))
    if is_tick:
        marks = [text for text in texts if not re.fullmatch(_UNTICKED, text.casefold())]
        void = [text for text in marks if re.fullmatch(_TICKED, text.casefold())]
        # What every row has, such as a link under "Preview", marks none.
        is_selective = marks != texts or column.blank_cells.any()
        perhaps = [text for text in marks if text not in void and is_selective]
    else:
        # Qualtrics can also export its previews, tests and spam as numbers.
        codes = "|survey test|1|2|8" if is_status and "StartDate" in draft.table.named else ""
        void = [text for text in texts if has_word(text, f"^((survey )?({_VOID}){codes})$")]
        unsure = rf"^({_PERHAPS_VOID})$|\b({_VOID}|not valid)\b"
        perhaps = [t for t in texts if is_status and t not in void and re.search(unsure, plain(t))]
    if perhaps or (void and not (is_status or is_tick)):
        message = f'Rows with {quoted(void + perhaps)} under "{column.name}" would be left out.'
        draft.doubt(message, "skip_rows", [column.name])
    return tuple(void + perhaps)


def _summaries(draft: Draft, cells: Cells, role: str, kept: Bools) -> list[str]:
    """The labels whose scores are worked out from those of the other labels."""
    facet, name = cells.facets[role], cells.columns[role].names[0]
    hinted = np.zeros(facet.size, bool) if are_codes(facet.labels) else matches(facet.labels, _HINT)
    is_person = role in ("response", "rater")
    may_have_footer = (
        is_person and cells.blocks[0].rows is not None and len(cells.table) > TELLING_ROWS
    )
    if (
        name in dict(draft.stated.skip_rows)
        or hinted.all()
        or not (hinted.any() or may_have_footer)
    ):
        return []
    row, score = Ledger(cells.table, cells.blocks).rows(np.arange(len(kept))), cells.numbers
    kept = kept & np.isfinite(score) & (cells.read_types[0] <= ReadType.SECOND)
    case = compact(combined(*(f.codes for key, f in cells.facets.items() if key != role)))[1]
    last = np.flatnonzero((row > row.max() - _MOST_FOOTERS) & may_have_footer)
    footer = facet.codes[last[np.argsort(row[last])]]
    found: list[str] = []
    for label in pd.unique(np.append(np.flatnonzero(hinted), footer))[:_MOST_LABELS]:
        text, is_own = facet.labels[label], kept & (facet.codes == label)
        others = kept & ~is_own & ~hinted[facet.codes]
        # A footer sums up what is above it, but not the footers there.
        others &= hinted[label] | (row < row[is_own].min(initial=len(row)))
        others &= ~facet.labels.isin(found)[facet.codes]
        parts = Parts.by(case[others], score[others], int(case.max()) + 1).at(case[is_own])
        if not parts.count.any():
            continue
        own, is_plain = score[is_own], has_word(text, SUMMARY if role == "rater" else TOTAL)
        is_foreign = _is_foreign(own, score[others])
        is_margin = row[is_own].min() > row[others].max() or row[is_own].max() < row[others].min()
        is_placed = is_margin or (role == "rater" and parts.surround(own))
        is_top = is_margin and len(own) > 1 and bool((own >= parts.high).all())
        is_ceiling = is_top and has_word(text, "max(imum)?")
        if (
            parts.give(own, bool(hinted[label]))
            or (hinted[label] and is_foreign)
            or (is_plain and is_placed)
        ):
            found.append(text)
        elif is_foreign or ((is_plain or is_ceiling) and is_person):
            found.append(text)
            message = f'"{text}" under "{name}" seems to sum up other rows, and would be left out.'
            draft.doubt(message, "skip_rows", [name])
    return found


def _is_foreign(own: Floats, others: Floats) -> bool:
    """Whether most of these numbers lie far above the other scores, or between their halves."""
    is_above = own > others.max() + RANGE_SLACK * np.ptp(others)
    is_between = ~on_grid(own, 0, 1 / 2) & on_grid(others, 0, 1 / 2).all()
    return bool((is_above | is_between).mean() > 1 / 2)


def _examples(cells: Cells) -> list[str]:
    """The template's rows, which are known by their two responses and their three raters."""
    response, rater = cells.facets["response"], cells.facets["rater"]
    if "Criterion" not in cells.table.named and "Score" not in cells.table.named:
        return []
    is_example = response.labels.isin(_EXAMPLES)
    raters = set(rater.labels[np.unique(rater.codes[is_example[response.codes]])])
    if not raters or not raters <= {"R01", "R02", "R03"} or "Example 3" in response.labels:
        return []
    if is_example[response.codes[~cells.columns["score"].blank_cells]].all():
        raise EmptyError(
            "The template holds only its examples. Replace them with your own ratings."
        )
    return response.labels[is_example].tolist()
