"""What a header or a sheet's name is the name of: a rater, a read, a response or a criterion."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from raterlens.reading.headers import Role, synonyms, words

ADJUDICATION, BACKREAD, RESOLVED = "adjudication", "backread", "resolved"
RESOLVED_WORDS = r"resolved|final|consensus|agreed|reconciled"
SEPARATORS = " _.:/|#-\u2013\u2014"

_START = r"(?:(?<![^\W\d_])|(?-i:(?<=[a-z])(?=[A-Z])))"
_END = r"(?-i:(?![a-z]))"
_GAP = r"[\s_.#-]*"
_RATER = "|".join(synonyms(Role.RATER))
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_CARDINALS = ("one", "two", "three", "four", "five", "six")
_LETTER = r"(?-i:[A-H]|(?<=[\s_.-])[a-h])(?![^\W\d_])"
_NUMBER = rf"\d{{1,4}}(?!\d)|{_LETTER}|(?:{'|'.join(_CARDINALS)}){_END}"
_PURPOSES = {
    ADJUDICATION: r"adjudicat[a-z]+|adj|arbit[a-z]+|tie[ _-]?break[a-z]*|resolution|resolver",
    BACKREAD: r"back[ _-]?(?:read|scor|mark)[a-z]*|read[ _-]?behind|moderat(?:or|ed|ion)",
    RESOLVED: RESOLVED_WORDS,
}
# The surest first. `who` is a word for a rater, and `n` tells which.
_MARKS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_START}(?P<who>{_RATER}|read|reading){_GAP}(?P<n>{_NUMBER})",
        rf"{_START}(?P<n>{'|'.join(_ORDINALS)}|\d(?:st|nd|rd|th)){_END}"
        rf"(?:{_GAP}(?P<who>{_RATER}|reading|read){_END})?",
        rf"{_START}(?P<who>[rmj])[_-]?(?P<n>\d{{1,4}})(?!\d)",
        rf"{_START}(?P<who>(?P<n>{'|'.join(_PURPOSES.values())})){_END}",
        rf".*(?<![^\W_])(?P<mark>(?P<n>\d\d?|{_LETTER}))(?![^\W_])",
        r".*(?<=[^\W\d_])(?P<mark>(?P<n>\d\d?(?!\d)|(?-i:(?<=[a-z])[A-H]$)))",
    )
]
_SCORE_WORD = re.compile(
    rf"^(?:scores?|ratings?|marks?|grades?|points)(?:[{SEPARATORS}]+|$|(?=[(\[]))"
    rf"|[{SEPARATORS}]+(?:scores?|ratings?|marks|grades?|points)$".replace("#-", r"#\-"),
    re.IGNORECASE,
)
_RUBRIC = re.compile(
    r"\b(content|organi[sz]ation|org|style|grammar|vocab\w*|lexi\w+|mechanics|conventions?|conv"
    r"|spelling|punctuation|coheren\w+|cohesion|fluency|accuracy|pronunciation|syntax|structure"
    r"|language|ideas?|voice|word choice|clarity|relevance|argument\w*|evidence|analysis|thesis"
    r"|focus|development|delivery|creativity|originality|quality|presentation|technique|reasoning"
    r"|knowledge|understanding|communication|interaction|comprehension|adequacy|reading|writing"
    r"|speaking|listening|maths?|science|english|method\w*|impact|novelty|feasibility|design|effort"
    r"|tone|flow|support|purpose|expression|layout|format\w*|introduction|conclusion|achievement"
    r"|criteri\w+|trait|dimension|domain|aspect|skills?|rubric|[a-z]{4,}(ness|tion|bility|ology))"
    r"(\d+)?\b|^(c|k|ao|crit) ?\d+$"
)
_TASK = re.compile(
    r"^(task|prompt|question|station|item|part|section|exercise|topic|q|t) ?\d|"
    r"^(task|prompt|question|station|item|part|section|exercise|topic) \w"
)
_RESPONSE = re.compile(rf"^({'|'.join(synonyms(Role.RESPONSE))}|clip)( ?\d| \w)|^[esp] ?\d+$")
_BATCH = re.compile(
    r"\b(sheet|tabelle|feuil|hoja|blad|table|file|batch|week|day|session|round|wave|class|group"
    r"|cohort|term|export|data|copy|january|february|march|july|september|october|november"
    r"|december|monday|tuesday|wednesday|thursday|friday|form|year|page)\d*\b|\b20\d\d"
)


@dataclass(frozen=True)
class Mark:
    """The part of a header that says which read it belongs to, as "R1" does in "R1_Content"."""

    read: str
    """A number such as "1", or the purpose of the read."""
    text: str
    rest: str
    who: str
    """The word for a rater that it has, if any."""


@lru_cache(maxsize=4096)
def mark_in(name: str) -> Mark | None:
    for pattern in _MARKS:
        if found := pattern.search(name[:200]):
            start, end = found.span("mark" if "mark" in pattern.groupindex else 0)
            rest = trimmed(f"{trimmed(name[:start])} {trimmed(name[end:])}")
            who = found.groupdict().get("who") or ""
            return Mark(_read(found["n"].casefold()), name[start:end], rest, who.casefold())
    return None


def trimmed(text: str) -> str:
    """Without the separators, and the brackets, that joined it to the rest of a header."""
    text = text.strip(SEPARATORS + ",'").removesuffix("(").removesuffix("[").lstrip(")]").strip()
    enclosed = re.fullmatch(r"\(([^()]*)\)|\[([^\[\]]*)\]", text)
    return (enclosed[1] or enclosed[2] or "").strip() if enclosed else text


def without_score_word(name: str) -> str:
    """ "Ana" of "Ana score"; nothing of "Score"."""
    return trimmed(_SCORE_WORD.sub("", name, count=1))


def plain(name: str) -> str:
    return " ".join(words(name))


def is_position(name: str) -> bool:
    """Such as "rater1" or "Second mark", which may be a different person in each row."""
    mark = mark_in(name)
    if mark is None or mark.read not in tuple("123456") or re.search(r"0\d", mark.text):
        return False
    return not without_score_word(mark.rest) and bool(mark.who or mark.rest)


def is_batch(name: str) -> bool:
    """Such as "Sheet2" or "week 3": the name of a part of the data, and of nobody."""
    return _BATCH.search(plain(name)) is not None


def is_sheet_name(name: str) -> bool:
    """As a spreadsheet program names a new sheet."""
    return re.fullmatch(r"(sheet|tabelle|feuille?|feuil|hoja|blad) ?\d*", plain(name)) is not None


def kind_of_name(name: str) -> Role | None:
    mark, text = mark_in(name), plain(name)
    named_rater = re.search(rf"\b({_RATER})\b|^(mr|mrs|ms|dr|prof) ", text)
    if (mark and mark.who and mark.read.isdecimal()) or is_position(name) or "@" in name:
        return Role.RATER
    if _TASK.search(text) and not _RUBRIC.search(text):
        return Role.TASK
    if _RESPONSE.search(text) and (re.search(r"\d", text) or not _RUBRIC.search(text)):
        return Role.RESPONSE
    if _RUBRIC.search(text):
        return Role.CRITERION
    return Role.RATER if named_rater else None


def kind_of(names: Iterable[str]) -> Role | None:
    """What most of the names name. Rubrics use so many words that a third of them will do."""
    kinds = Counter(kind_of_name(name) for name in names)
    for kind in (Role.RATER, Role.RESPONSE, Role.TASK):
        if kinds[kind] > kinds.total() / 2:
            return kind
    return Role.CRITERION if kinds[Role.CRITERION] >= max(kinds.total() / 3, 1) else None


def _read(text: str) -> str:
    for spelled in (_ORDINALS, _CARDINALS, tuple("abcdefgh")):
        if text in spelled:
            return str(spelled.index(text) + 1)
    if digits := re.match(r"\d+", text):
        return str(int(digits[0]))
    return next((why for why, form in _PURPOSES.items() if re.fullmatch(form, text)), text)
