"""Final scores, the rule, the queue's filters and one candidate, without a browser."""

from io import BytesIO

import openpyxl
import pytest

import raterlens
from dashboard.driving import visit, words
from raterlens.simulate import Design, simulate
from raterlens_dashboard.reports.appeal import appeal_page
from raterlens_dashboard.reports.subject import Subject, under_pseudonyms
from raterlens_dashboard.reports.workbook import workbook


@pytest.fixture(scope="module")
def frame():
    return simulate(Design(200, 6, criteria=("Ideas", "Style"), teams=2, pace=40), 1).ratings


def analyze(frame, mark=None, **rule):
    settings = raterlens.Settings(pass_mark=mark, finals=raterlens.FinalRule(**rule))
    return raterlens.analyze(raterlens.read(frame), settings=settings)


def shown(app, column):
    return next(table.value for table in app.dataframe if column in table.value)


def test_the_rule_is_edited_and_the_pages_follow_it(start, frame):
    app = visit(start(frame), "candidates")
    app.selectbox(key="rule scored_as").select("total")
    app.number_input(key="rule tolerance").set_value(1.0).run()
    app.number_input(key="pass_mark").set_value(7.0).run()
    expected = analyze(frame, 7, scored_as="total", tolerance=1)
    assert app.session_state["view"].selection.settings.finals == expected.settings.finals
    assert shown(app, "final_source")["final"].equals(expected.finals["final"])
    assert f"{expected.outcomes['passes'].sum()} candidates passing" in words(app)
    failed = expected.outcomes.query("margin == -0.5").index[0]
    app.text_input(key="find_candidate").set_value(failed).run()
    assert "6.5 and fails, 0.5 points below the pass mark of 7." in words(app)
    assert len(shown(app, "status_at_read")) == 2

    visit(app, "queue").number_input(key="rule spare_reads").set_value(3)
    team = str(frame["team"].iloc[0])
    app.multiselect(key="team").select(team)
    app.multiselect(key="queued_by").select("R02").run()
    listed = [response for table in app.dataframe for response in table.value["response"]]
    assert listed == list(expected.to_read_again(3, ["R02"], [team])["response"]) != []
    board = visit(app, "leaderboard").dataframe[0].value
    assert set(board["rater"]) == set(frame.loc[frame["team"] == team, "rater"])


def test_the_printed_record_keeps_text_plain_and_can_hide_the_raters(frame):
    frame = frame.astype({"response": str})
    first = frame["response"].iloc[0]
    readers = set(frame.loc[frame["response"] == first, "rater"])
    subject = Subject(analyze(frame.replace({first: "<b>7</b>"}), 3, tolerance=20))
    named, hidden = (appeal_page(subject, "<b>7</b>", hides).decode() for hides in (False, True))
    assert "<b>7</b>" not in named
    assert "the pass mark" in named
    assert all(name in named and name not in hidden for name in readers)


def test_a_workbook_under_pseudonyms_keeps_the_weights_and_not_their_names(frame):
    result = analyze(frame, weights={"Ideas": 3, "Mr Ng's part": 2})
    book = openpyxl.load_workbook(
        BytesIO(workbook(under_pseudonyms(result, None, None, False, ())))
    )
    text = repr([list(sheet.values) for sheet in book])
    assert not [name for name in ("Ideas", "Mr Ng", "R01") if name in text]
    finals = [row[2] for row in list(book["Final scores"].values)[1:] if row[2] is not None]
    assert sorted(finals) == pytest.approx(sorted(result.finals["final"].dropna()))


def test_the_pass_mark_for_summed_reads_is_not_called_a_mean(start, frame):
    app = visit(start(frame), "candidates")
    app.selectbox(key="rule combine").select("sum").run()
    assert app.number_input(key="pass_mark").label == "Pass mark, as a final score from 2 to 12"
