"""Headers that say two things at once, such as "Ana - Content" or "R1_Style"."""

import re
from collections import Counter

from raterlens.reading.names import kind_of, mark_in, trimmed, without_score_word

# The surest first: a space may as well be part of a name.
_JOINTS = [
    re.compile(pattern)
    for pattern in (
        r"^\('(.+)', '(.+)'\)$",
        r"^(.+?)\s*\[(.+)\]$",
        r"^(.+) [-\u2013\u2014] (.+)$",
        r"^(.+?) [-\u2013\u2014] (.+)$",
        r"^(.+?)\s*\((.+)\)$",
        r"^(.+?)\s*[:/|]\s*(.+)$",
        *(rf"^(.+{lazy}){joint}(.+)$" for joint in (r"_", r"\.", "-", " ") for lazy in ("?", "")),
    )
]
_SURE_JOINTS = 4


def without_stem(names: list[str]) -> list[str]:
    """A form repeats its question before each row of a grid: "Rate the essay [Content]"."""
    for joint in _JOINTS[1 : _SURE_JOINTS - 1]:
        parts = [joint.match(name[:500]) for name in names]
        stems = Counter(found[1] for found in parts if found)
        short = [
            found[2] if found and stems[found[1]] > 1 and re.search(r"\w", found[2]) else name
            for found, name in zip(parts, names, strict=True)
        ]
        if len(set(short)) < len(names):
            break
        names = short
    return names


def bare(names: list[str]) -> list[str]:
    """The names without what they all share: a question, or a word such as "score"."""
    marks = [mark for name in names if (mark := mark_in(name)) and mark.who]
    if len({mark.text for mark in marks}) == len(names) and len({m.rest for m in marks}) == 1:
        return [mark.text for mark in marks]
    names = without_stem(names)
    short = [without_score_word(name) for name in names]
    shared = all(new and new != old for new, old in zip(short, names, strict=True))
    numbers = all(len(name) == 1 for name in short)
    return short if shared and not numbers and len(set(short)) == len(names) else names


def split(names: list[str]) -> tuple[list[str], list[str]] | None:
    """The two parts of each name, if together they make a grid of at least two by two."""
    marks = [mark for name in names if (mark := mark_in(name)) and mark.who]
    if len(marks) == len(names):
        parts = [mark.text for mark in marks], [without_score_word(mark.rest) for mark in marks]
        if all(parts[1]) and _is_grid(*parts, least=0.5):
            return parts
    for joint in _JOINTS:
        matches = [found for name in names if (found := joint.match(name[:500]))]
        parts = [trimmed(found[1]) for found in matches], [trimmed(found[2]) for found in matches]
        if len(matches) == len(names) and _is_grid(*parts) and not _are_codes(*parts):
            return parts
    parts = _split_at_shared_words(names)
    return parts if all(parts[1]) and _is_grid(*parts) and not _are_codes(*parts) else None


def _split_at_shared_words(names: list[str]) -> tuple[list[str], list[str]]:
    """In "Ana Lee Word choice", only one cut leaves two parts that other headers have too."""
    cuts = [
        [(name[: gap.start()], name[gap.end() :]) for gap in re.finditer("[ _]", name[:200])]
        for name in names
    ]
    lefts, rights = (Counter(cut[side] for own in cuts for cut in own) for side in (0, 1))
    best = [
        max(own, key=lambda cut: min(lefts[cut[0]], rights[cut[1]]), default=("", ""))
        for own in cuts
    ]
    return [left for left, _ in best], [right for _, right in best]


def _is_grid(left: list[str], right: list[str], least: float = 0.7) -> bool:
    rows, columns = len(set(left)), len(set(right))
    distinct = len(set(zip(left, right, strict=True))) == len(left)
    return distinct and min(rows, columns) > 1 and len(left) > least * rows * columns


def _are_codes(left: list[str], right: list[str]) -> bool:
    """ "A-1", "A-2", "B-1" and "B-2" are four names, and not two by two."""
    numbered = any(all(name.isdecimal() for name in part) for part in (left, right))
    return numbered and not kind_of(left) and not kind_of(right)
