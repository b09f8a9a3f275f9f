"""Which raters are automated scorers, from their names and their behaviour together.

An engine gets no verdict and sets no standard, so to take a person for one is the worse mistake.
"""

import re

import numpy as np
import pandas as pd

from raterlens.numerics.arrays import Bools
from raterlens.reading.apply.cells import Cells
from raterlens.reading.scales.grids import RARE, TELLING_ROWS, is_unrounded
from raterlens.wording import quoted

_ALSO_NAMES = "claude|gemma|bert|roberta|electra|mistral|gemini|llama|phi|falcon|kimi"
_MODEL = re.compile(
    r"\b(chat ?gpt|openai|anthropic|deep ?seek|qwen|mixtral|deberta|distil ?bert|e ?rater|c ?rater"
    r"|speech ?rater|intellimetric|engine|automated|auto ?(scor|grad|mark|rat)[a-z]*"
    r"|(ai|llm|aes|gpt|machine|auto) (scor|grad|mark|rat|judg|model)[a-z]*|language model"
    r"|gpt (\d|oss)|4 o|o \d mini|\d (haiku|sonnet|opus)|(haiku|sonnet|opus|gemini|llama|grok) \d+"
    rf"|({_ALSO_NAMES}) (\d+ )*(haiku|sonnet|opus|pro|flash|base|large|instruct|\d+ b|\d \d))\b"
)
"""Names that are hardly a person's. "Claude 2" is not among them: a pool may have two Claudes."""
_EITHER = re.compile(
    rf"({_ALSO_NAMES}|ai|a i|gpt|llm|aes|peg|grok|bot|robot|auto|machine|model|system|computer)"
    r"( v)?( \d+)*"
)
"""Whole names that may be an engine's, or else a person's name or initials."""
_WORD = re.compile(r"[^\W\d_]+|\d+")
NEARLY_ALL = 0.9
"""An engine scores this share of the responses, or of what the usual person scores."""
BEYOND_A_PERSON, TIMES_THE_BUSIEST = 2000, 4
"""A lead marker may well read every one of some hundreds of responses."""
_HOW_TO_SAY = "To correct that, name the engines, or say that there are none."


def suggest_engines(cells: Cells, kept: Bools) -> tuple[list[str], list[str]]:
    """The raters to take for engines, and notes that say why, or that a name was passed over."""
    names = cells.facets["rater"].labels
    is_fine = _scores_unrounded(cells, kept)
    is_named, is_doubted = _by_name(cells, kept)
    if (is_fine | is_named).all():
        is_named = is_fine
    is_engine = is_fine | is_named
    reasons = {
        "Taken for an engine, as its scores are unrounded": is_fine,
        "Taken for an engine, by its name and how much it scored": is_named & ~is_fine,
        "Taken for a person, though the name could be an engine's": is_doubted & ~is_engine,
    }
    notes = [f"{why}: {quoted(names[who])}." for why, who in reasons.items() if who.any()]
    return names[is_engine].tolist(), [*notes[:-1], f"{notes[-1]} {_HOW_TO_SAY}"] if notes else []


def _scores_unrounded(cells: Cells, kept: Bools) -> Bools:
    """The raters whose scores are mostly between the quarter points that all others keep to."""
    score, rater = cells.columns["score"], cells.facets["rater"]
    if not (is_fine := is_unrounded(score.numbers)).any():
        return np.zeros(rater.size, dtype=bool)
    given = np.bincount(rater.codes[kept], minlength=rater.size)
    fine = np.bincount(rater.codes[kept & is_fine[score.codes]], minlength=rater.size)
    is_person = (fine <= given / 2) | (given < TELLING_ROWS)
    return ~is_person & (is_person.any() and fine[is_person].sum() <= RARE * given[is_person].sum())


def _by_name(cells: Cells, kept: Bools) -> tuple[Bools, Bools]:
    """Those whose workload bears out their name, and those of whom it leaves a doubt."""
    rater, response = cells.facets["rater"], cells.facets["response"]
    words = [" ".join(_WORD.findall(name.casefold())) for name in rater.labels.tolist()]
    is_human = np.array(["human" in name.split() for name in words])
    is_model = np.array([bool(_MODEL.search(name)) for name in words]) & ~is_human
    is_either = np.array([bool(_EITHER.fullmatch(name)) for name in words])
    if (is_other := ~is_model & ~is_either).all() or is_model.all():
        return is_model & False, is_model & False
    reads = pd.unique(response.codes[kept].astype(np.int64) * rater.size + rater.codes[kept])
    responses = np.bincount(reads % rater.size, minlength=rater.size)
    people = responses[(is_other if is_other.any() else ~is_model) & (responses > 0)]
    usual, busiest = np.quantile(people, [0.5, 1]) if len(people) else (np.inf, np.inf)
    is_busy = responses >= max(NEARLY_ALL * usual, TELLING_ROWS)
    reads_all = responses >= max(NEARLY_ALL * len(pd.unique(reads // rater.size)), TELLING_ROWS)
    is_tireless = responses >= max(BEYOND_A_PERSON, TIMES_THE_BUSIEST * busiest)
    stands_apart = is_tireless | (is_other.any() and is_human[is_other].all())
    is_possible = is_either & reads_all
    return (is_model & is_busy) | (is_possible & stands_apart), is_model | is_possible
