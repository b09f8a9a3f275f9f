"""What the usual column names mean, and which row holds them."""

import re
import unicodedata
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from typing import Any

from raterlens.reading.table import cell_text

HEADER_ROWS = 100
"""How far down a file the header is looked for."""


class Role(StrEnum):
    RESPONSE = "response"
    RATER = "rater"
    SCORE = "score"
    TASK = "task"
    CRITERION = "criterion"
    TIME = "time"
    TEAM = "team"
    READING = "reading"
    READ_TYPE = "read_type"
    TRUE_SCORE = "true_score"


# Most telling first. A name under two roles goes to the first role that has nothing better.
_SYNONYMS = {
    Role.RATER: """rater marker scorer reader judge grader examiner assessor annotator coder
        reviewer evaluator observer ratedby scoredby markedby gradedby assessedby labeler labeller
        moderator referee worker teacher instructor tutor expert panelist interviewer user""",
    Role.RESPONSE: """response essay script paper examinee candidate student testtaker
        ratee reviewee person participant pupil learner applicant submission performance portfolio
        sourcerow sample answer document doc text case patient subject target object unit entry
        proposal abstract poster project recording video image segment item id""",
    Role.SCORE: """score rating mark scoregiven markawarded marksawarded pointsawarded raterscore
        rawscore points grade band level value result judgment judgement label""",
    Role.CRITERION: """criterion criteria trait dimension domain rubriccriterion rubricdimension
        aspect skill competency attribute category item""",
    Role.TASK: "task prompt question essayset assignment exercise station topic timepoint item",
    Role.TIME: """time timestamp datetime scoredat ratedat markedat gradedat scoretime scoredtime
        ratingtime timescored scoredon ratedon markedon datescored daterated datemarked scoredate
        scoringdate ratingdate date submittedat completedat completiontime endtime enddate
        recordeddate updatedat createdat when""",
    Role.TEAM: "team raterteam scoringteam markingteam table ratergroup panel teamleader",
    Role.READ_TYPE: """readtype readingtype ratingtype scoretype marktype markingtype readkind
        type kind role raterrole read stage round""",
    Role.READING: "reading reread occasion replicate repetition repeat read round",
    Role.TRUE_SCORE: """truescore truemark validityscore keyscore goldscore referencescore
        definitivemark definitivescore expertscore masterscore anchorscore seedmark seedscore
        targetscore correctscore goldstandard groundtruth gold truth key""",
}
_RANKS = {
    role: {name: rank for rank, name in enumerate(names.split())}
    for role, names in _SYNONYMS.items()
}
_IDENTIFIER = re.compile(r"(?<=.)(id|identifier|uuid|name|number|num|no|nr|code|ref|email)$")

_RATERS, _RESPONSES = (
    "|".join(name for name in _RANKS[role] if name not in ("id", "answer", "user", "text"))
    for role in (Role.RATER, Role.RESPONSE)
)
_LABEL = r"(id|name|initials|number|no|code|title)"
# As forms ask for them: "What is your name?", "Which essay are you scoring?".
_QUESTIONS = {
    Role.RATER: re.compile(
        rf"\byour ((full |first |{_RATERS} )?{_LABEL}|({_RATERS}) {_LABEL})$"
        r"|^who (are you|is \w+ing)"
        rf"|\b({_RATERS})( s)? (full )?{_LABEL}$|\b{_LABEL} of (the )?({_RATERS})$"
    ),
    Role.RESPONSE: re.compile(
        rf"^(which|whose|(select|choose) (the|an?)) (\w+ )?({_RESPONSES})\b"
        rf"|\b({_RESPONSES})( s)? (full )?{_LABEL}$|\b{_LABEL} of (the )?({_RESPONSES})\b"
        rf"|^({_RESPONSES}) (being|you|rated|scored|marked)\b|^file ?name$"
    ),
}
_ASKED = 100.0


def synonyms(role: Role) -> list[str]:
    return list(_RANKS[role])


@lru_cache(maxsize=1024)
def words(name: str) -> tuple[str, ...]:
    """The words of a name in lower case, whether spaced, snake_case or camelCase."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name[:200]))
    return tuple(re.findall(r"[^\W_]+", spaced.casefold()))


@lru_cache(maxsize=1024)
def meanings(name: str) -> dict[Role, float]:
    """The roles that a column of this name may have. The lower the rank, the surer."""
    spoken = words(re.sub(r"\(.*\)|\[.*\]", "", name[:200]))
    whole = "".join(spoken)
    # "Essay ID" outranks "Essay", which may hold the essay itself.
    forms = {whole: 0.2, whole.removesuffix("s"): 0.3}
    if suffix := _IDENTIFIER.search(whole):
        forms[whole[: suffix.start()]] = 0.1 if suffix[0] in ("name", "email") else 0
    exact = {
        role: ranks[form] + penalty
        for role, ranks in _RANKS.items()
        for form, penalty in forms.items()
        if form in ranks
    }
    if exact or re.search(r"\d", whole):
        return exact
    return {role: _ASKED for role, form in _QUESTIONS.items() if form.search(" ".join(spoken))}


def likeness(row: Sequence[Any]) -> tuple[int, int]:
    """How much a row looks like a header: the roles it names, then the cells it fills."""
    names = [text for cell in row if (text := cell_text(cell))]
    # "Rater:" is a label in a title block.
    found = (meanings(name) for name in names if not name.endswith(":") or len(names) > 4)
    roles = {role for ranks in found for role in list(ranks)[:1] if ranks[role] < _ASKED}
    return len(roles), len(names)


def find_header(rows: Sequence[Sequence[Any]]) -> int:
    """The position of the header among a source's first rows."""
    return _likeliest([[cell_text(cell) for cell in row] for row in rows[:HEADER_ROWS]])


def _likeliest(rows: list[list[str]]) -> int:
    likenesses = [likeness(row) for row in rows]
    widest = max((cells for _, cells in likenesses), default=0)
    wide = [pair for pair in likenesses if pair[1] > widest / 2]
    if wide and max(wide)[0] > 1:
        return likenesses.index(max(wide))
    # Where names say little, the header is the first row that is as full as the data. Its
    # corner may be blank, and a row of data may have a remark past its end.
    for position, (row, (roles, cells)) in enumerate(zip(rows, likenesses, strict=True)):
        corner = cells > 1 and not row[0]
        labelled = any(text.endswith(":") for text in row)
        if cells + corner >= widest or (roles and cells > 0.6 * widest and not labelled):
            return position
    return 0
