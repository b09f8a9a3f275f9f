"""Our whole analysis beside raschpy's Rasch fit alone."""

import warnings

from measuring import LONG_RUN_SECONDS, Check, Job, measure

LARGE = Job(50_000, 300, 4)
_JOBS = {
    "5,000 responses, 50 raters, 4 criteria": (Job(5_000, 50, 4), 6),
    "20,000 responses, 100 raters, 1 score": (Job(20_000, 100), 10),
    "50,000 responses, 300 raters, 4 criteria": (LARGE, 80),
}
_REPEATS, _ROUNDS = 5, 11


def whole_analysis(source):
    import raterlens

    def run():
        result = raterlens.analyze(raterlens.read(source))
        return result.raters, result.flags, dict(result.summary)

    return run


def raschpy_fit(frame):
    """Reshaping the ratings to the layout that raschpy needs is not counted against it."""
    from raschpy import MFRM

    warnings.simplefilter("ignore")
    table = frame.pivot(index=["rater", "response"], columns="criterion", values="score") - 1
    return lambda: MFRM(table, max_score=5).calibrate(model="global")


def _middle_round(job):
    """Their cost and ours in the round with the median ratio, as a machine's speed drifts."""
    rounds = []
    while len(rounds) < _ROUNDS and not any(t.seconds > LONG_RUN_SECONDS for t, _ in rounds):
        rounds.append([measure(each, job, _REPEATS) for each in (raschpy_fit, whole_analysis)])
    rounds.sort(key=lambda costs: costs[0].seconds / costs[1].seconds)
    return rounds[len(rounds) // 2]


def checks():
    for label, (job, target) in _JOBS.items():
        theirs, ours = _middle_round(job)
        detail = (
            f"{ours.seconds:.2f} s against {theirs.seconds:.2f}, "
            f"{ours.megabytes:.0f} MB against {theirs.megabytes:.0f}"
        )
        ratio = theirs.seconds / ours.seconds
        yield Check(label, ratio, target, "times as fast", detail, is_floor=True)
