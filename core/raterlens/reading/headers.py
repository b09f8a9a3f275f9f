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
        ratee person participant pupil learner applicant submission performance portfolio sourcerow
        sample answer document doc text case patient subject target object unit entry proposal
        abstract poster project recording video image segment item id""",
    Role.SCORE: """score rating mark scoregiven markawarded marksawarded pointsawarded raterscore
        rawscore points grade band level value result judgment judgement label""",
    Role.CRITERION: """criterion criteria trait dimension domain rubriccriterion rubricdimension
        aspect skill competency attribute category item""",
    Role.TASK: "task prompt question essayset assignment exercise station topic item",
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


@lru_cache(maxsize=1024)
def words(name: str) -> tuple[str, ...]:
    """The words of a name in lower case, whether spaced, snake_case or camelCase."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name[:200]))
    return tuple(re.findall(r"[^\W_]+", spaced.casefold()))


@lru_cache(maxsize=1024)
def meanings(name: str) -> dict[Role, float]:
    """The roles that a column of this name may have. The lower the rank, the surer."""
    whole = "".join(words(re.sub(r"\(.*\)|\[.*\]", "", name[:200])))
    # "Essay ID" outranks "Essay", which may hold the essay itself.
    forms = {whole: 0.2, whole.removesuffix("s"): 0.3}
    if suffix := _IDENTIFIER.search(whole):
        forms[whole[: suffix.start()]] = 0.1 if suffix[0] in ("name", "email") else 0
    return {
        role: ranks[form] + penalty
        for role, ranks in _RANKS.items()
        for form, penalty in forms.items()
        if form in ranks
    }


def likeness(row: Sequence[Any]) -> tuple[int, int]:
    """How much a row looks like a header: the roles it names, then the cells it fills."""
    names = [text for cell in row if (text := cell_text(cell))]
    roles = {next(iter(found)) for name in names if (found := meanings(name))}
    return len(roles), len(names)


def find_header(rows: Sequence[Sequence[Any]]) -> int:
    """The position of the header among a source's first rows."""
    likenesses = [likeness(row) for row in rows[:HEADER_ROWS]]
    if not likenesses:
        return 0
    # Where names say little, the header is the first row that is as full as the data.
    named = max(likenesses)[0] > 1
    return likenesses.index(max(likenesses, key=lambda pair: pair if named else pair[1]))
