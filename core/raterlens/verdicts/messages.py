"""Why to back-read someone, and each flag of its own test. The model's are in `sentences`."""

from raterlens.wording import in_points

_ASK = "ask what they look for in a response, and compare that with the rubric."
CHECK_FLAGGED = "Flagged: a check shows whether it goes on."
CHECK_FIRST = "None of their work has been checked yet."
CHECK_ROUTINE = "A routine check."
_LOOKS = {
    "severe": "look low",
    "lenient": "look high",
    "central": "vary little",
    "extreme": "vary widely",
    **dict.fromkeys(("erratic", "reversed"), "look uneven"),
}


def back_read_for(kind: str) -> str:
    """The reason to back-read someone whose unchecked scores hint at this kind of fault."""
    return f"Their latest scores {_LOOKS[kind]}, which may only be the papers they were given."


def machine(name: str, partner: str | None, seen: float, expected: float, responses: int) -> str:
    """The message for exact agreement `seen` above `expected`, with one partner or with all."""
    figures = (
        f"{seen:.0%} of the time, where independent raters would {expected:.0%} "
        f"({responses:,} shared responses, each counted once), and careful scoring alone "
        "does not explain it"
    )
    if partner is None:
        return (
            f"{name} gives exactly the partner's score {figures}; "
            "check whether the other score can be seen before their own is entered."
        )
    return (
        f"{name} and {partner} give exactly the same score {figures}; "
        "check whether they confer or see each other's scores. "
        "The scores cannot say which of them follows the other, if either does."
    )


def following(name: str, engine: str, seen: float, usual: float, responses: int) -> str:
    """The message for a person who matches an engine this often, where colleagues do `usual`."""
    return (
        f"{name} gives exactly the score of {engine} {seen:.0%} of the time, where colleagues do "
        f"{usual:.0%} ({responses:,} responses), and careful scoring alone does not explain it; "
        "check whether its score can be seen before their own is entered."
    )


def halo(name: str, size: float, flat: float, others_flat: float, shared: float) -> str:
    """The message for halo. `flat` is the share of reads with one score for every criterion."""
    sign = (
        f"gives every criterion the same score on {flat:.0%} of responses, where "
        f"colleagues do on {others_flat:.0%} of the same ones"
        if flat > others_flat + 0.1
        else f"tells the criteria apart only {size:.0%} as much as colleagues "
        "do on the same responses"
    )
    return f"{name} {sign} ({shared:,.0f} shared); practise scoring one criterion at a time."


def interaction(name: str, size: float, facet: str, scope: str, shared: float) -> str:
    """The message for a rater who is `size` points high on one criterion or task."""
    return (
        f"{name} scores {in_points(size)} {'lower' if size < 0 else 'higher'} than the usual "
        f'rater on the {facet} "{scope}" ({shared:,.0f} shared responses), far more so '
        f"than on the rest; go through that {facet}'s rubric and anchor papers together."
    )


def between_clusters(name: str, clusters: int, shared: int) -> str:
    """The message for a rater who belongs with no cluster."""
    return (
        f"{name} belongs with none of the {clusters} clusters, being about as close to "
        f"one as to another ({shared:,} shared responses); {_ASK}"
    )


def consistent_with_self(name: str, retest: float, reread: float, checked: int) -> str:
    """The message for a rater who agrees with themself, but not with colleagues."""
    return (
        f"{name} repeats their own scores well (correlation {retest:.2f} on {reread:,.0f} "
        f"re-reads) but ranks responses unlike colleagues ({checked:,} checked); {_ASK}"
    )


def hasty(name: str, seconds: float, usual: float, timed: int) -> str:
    """The message for a rater who takes far less than the `usual` seconds."""
    return (
        f"{name} typically takes {_duration(seconds)} over a response, where colleagues take "
        f"{_duration(usual)} ({timed:,} timed); back-read a few of theirs."
    )


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} seconds" if seconds < 120 else f"{seconds / 60:.0f} minutes"
