"""How long each report takes, beside the analysis that it rests on."""

from time import perf_counter

import raterlens
from raterlens.pseudonyms import pseudonymise
from raterlens.simulate import DEMOS, Design, simulate
from raterlens_dashboard.reports.feedback import Feedback
from raterlens_dashboard.reports.quality import quality_report
from raterlens_dashboard.reports.subject import Subject
from raterlens_dashboard.reports.workbook import workbook

LARGE = Design(responses=50_000, raters=300, criteria=("A", "B", "C", "D"))
OUTPUTS = {
    "report": quality_report,
    "one rater": lambda subject: Feedback(subject).page(subject.result.raters.index[0]),
    "all feedback": lambda subject: Feedback(subject).archive(),
    "workbook": workbook,
    "pseudonyms": lambda subject: pseudonymise(subject.result.ratings),
}


def timed(make, given):
    start = perf_counter()
    return make(given), perf_counter() - start


if __name__ == "__main__":
    for frame in (DEMOS["classroom"].ratings(), simulate(LARGE).ratings):
        result, analysis = timed(raterlens.analyze, raterlens.read(frame))
        print(f"{result!r}: {analysis:.2f} s")
        for name, make in OUTPUTS.items():
            seconds = timed(make, Subject(result))[1]
            print(f"  {name:13}{seconds:7.2f} s {seconds / analysis:6.1f} times the analysis")
