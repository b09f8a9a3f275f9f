"""The parts of a programme together: its plan, rules and log in the pages, files and commands."""

import io
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest
import streamlit as st

import raterlens
from dashboard.app_pages.test_pages import labelled
from dashboard.app_pages.test_programme import another, stored
from dashboard.cases import THIN, crossed, timed_and_keyed
from dashboard.cli.test_cli import run  # noqa: F401
from dashboard.driving import configure, metric, on_offer, open_rater, visit, words
from raterlens import Choices, Entry
from raterlens_dashboard.reports.appeal import appeal_page
from raterlens_dashboard.reports.subject import Subject

NOON = datetime(2026, 6, 1, 12)
PAUSE = Entry("A", "paused", NOON, ("severe",), note="=A private remark")


def sheets(book):
    return pd.read_excel(book, sheet_name=None, engine="calamine")


def test_a_settled_scale_outlasts_a_restart_and_the_commands_read_by_it(start, source, run):  # noqa: F811
    frame = crossed(responses=200)
    start(frame)
    beyond = frame[:40].assign(response=lambda rows: "new " + rows["response"], score=7)
    pd.concat([frame, beyond]).to_csv(source, index=False)
    assert len(raterlens.read(source)) == 1640
    st.cache_resource.clear()
    assert metric(another(), "Ratings") == "1,600"
    assert run("analyze", source)[1].startswith("1,600 ratings")
    assert run("analyze", source, "--scale", "1 to 7")[1].startswith("1,640 ratings")
    revision = stored().revision()
    another()
    assert stored().revision() == revision


def test_a_settled_plan_that_no_longer_fits_is_given_up(start, source, run):  # noqa: F811
    start(crossed())
    crossed().rename(columns={"rater": "marker"}).to_csv(source, index=False)
    assert run("analyze", source)[1].startswith("480 ratings")
    st.cache_resource.clear()
    assert metric(another(), "Ratings") == "480"


def test_the_close_and_the_log_go_only_into_named_tables(start, source, run):  # noqa: F811
    app = start(crossed())
    stored().add(PAUSE)
    run("analyze", source, "--out", "out")
    assert pd.read_csv("out/log.csv")["note"].tolist() == [f"'{PAUSE.note}"]
    assert pd.read_csv("out/at_close.csv", index_col=0).loc["A", "last_action"] == "paused"
    run("report", source, "--out", "named.xlsx")
    run("report", source, "--out", "hidden.xlsx", "--pseudonyms")
    makers = on_offer(visit(app, "reports"))
    (made,) = (make() for name, make in makers.items() if name.endswith("quality.xlsx"))
    for book in map(sheets, (Path("named.xlsx"), io.BytesIO(made))):
        assert book["Log"]["Note"].tolist() == [PAUSE.note]
        assert len(book["At the close"]) == 4
    assert not {"Log", "At the close"} & sheets("hidden.xlsx").keys()


@pytest.mark.parametrize("case", [*THIN, "labels"])
def test_awkward_ratings_are_closed_with_a_rater_paused(start, source, run, case):  # noqa: F811
    frame = THIN.get(case, crossed)()
    configure(choices=Choices(ordered=case != "labels"))
    app, name = start(frame), frame["rater"].iloc[0]
    stored().add(Entry(name, "paused", NOON))
    for page in ("overview", "queue", "candidates", "leaderboard"):
        assert not visit(app, page).error
    open_rater(app, name)
    assert "Papers to score again" in [header.value for header in app.header]
    run("analyze", source, "--out", "out")
    run("report", source, "--out", "named.xlsx")
    for closed in (pd.read_csv("out/at_close.csv"), sheets("named.xlsx")["At the close"]):
        assert len(closed) == frame["rater"].nunique()


@pytest.mark.parametrize("is_mended", [False, True])
def test_a_fault_in_labelling_is_followed_up(is_mended):
    frame = timed_and_keyed(crossed(responses=240, criteria=("Topic",)))
    is_later = frame["time"] >= (middle := frame["time"][len(frame) // 2])
    if is_mended:
        sound = frame.groupby("response")["score"].transform("last")
        frame["score"] = frame["score"].mask(is_later & (frame["rater"] == "A"), sound)
    settings = raterlens.Settings(read=Choices(ordered=False))
    result = raterlens.analyze(raterlens.read(frame, settings=settings))
    entry = Entry("A", "retrained", middle - pd.Timedelta(seconds=1), ("inaccurate",))
    after = result.follow_up([entry]).actions.loc["A"]
    assert after["checked_since"] == after["reads_since"] == 120
    assert (after["outcome"] == "continues") != is_mended


@pytest.mark.parametrize("ending", ["resumed", "retrained"])
def test_a_record_marks_the_reads_made_during_a_pause(ending):
    frame = timed_and_keyed(crossed())
    result = raterlens.analyze(raterlens.read(frame))
    log = (
        Entry("A", ending, NOON.replace(hour=14), number=1),
        Entry("A", "paused", NOON, number=2),
        Entry("A", "spoke to", NOON.replace(hour=13), number=3),
        Entry("B", "stopped", NOON, number=4),
        Entry("B", "withdrawn", NOON, number=5, corrects=4),
    )
    for response in ("e21", "e23", "e36", "e38"):
        reads = result.candidate(response, log).reads
        is_off = (reads["rater"] == "A") & reads["time"].between(NOON, NOON.replace(hour=14))
        assert is_off.any() == (response in ("e23", "e36"))
        assert reads["off_work"].tolist() == ["paused" if off else "" for off in is_off]
    assert b"paused in the log" in appeal_page(Subject(result, log=log), "e23")


def test_papers_that_rest_on_a_paused_rater_are_counted_until_read_again(start, source):
    frame = timed_and_keyed(crossed()).drop(columns="true_score")
    is_withheld = frame["response"].isin(["e1", "e2", "e3"]) & (frame["rater"] != "A")
    app = start(frame[~is_withheld])
    assert "Not yet scored again" not in words(visit(app, "queue"))
    stored().add(PAUSE)
    stored().add(Entry("A", "spoke to", NOON.replace(hour=13)))
    assert "Paused: A. Yet A scored after that." in words(visit(app, "overview"))
    stored().add(Entry("A", "resumed", NOON.replace(hour=14)))
    assert "Paused: A" not in words(visit(app, "overview"))
    for page in ("queue", "candidates"):
        assert "3 papers whose score comes only from A" in words(visit(app, page))
    open_rater(app, "A")
    assert "Papers to score again" in [header.value for header in app.header]
    papers = next(table.value for table in app.dataframe if "final_now" in table.value)
    assert papers.query("final_now == 'One read'")["response"].tolist() == ["e1", "e2", "e3"]
    frame.to_csv(source, index=False)
    st.cache_resource.clear()
    assert "Not yet scored again" not in words(visit(another(), "queue"))


def test_every_page_says_what_a_chosen_team_does_to_it(start):
    app = start(timed_and_keyed(crossed()).replace("=South", "South"))
    said = {"queue": "Only South", "leaderboard": "Table: only South", "reports": "shows all teams"}
    for page, scope in said.items():
        visit(app, page).multiselect(key="team").set_value(["South"]).run()
        assert any(scope in text.value.replace("\N{WORD JOINER}\\", "") for text in app.markdown)


def test_a_pass_mark_left_behind_by_the_rule_is_pointed_out(start):
    app = visit(start(crossed()), "candidates")
    app.number_input(key="pass_mark").set_value(3.5).run()
    labelled(app.selectbox, "Criteria and papers").select("total").run()
    assert "from 2 to 12, not 1 to 6, and the pass mark is still 3.5" in words(app)
    assert "pass mark is still" not in words(app.number_input(key="pass_mark").set_value(7).run())


def test_a_report_under_pseudonyms_warns_of_a_paused_rater_too(start, source, run):  # noqa: F811
    frame = timed_and_keyed(crossed()).drop(columns="true_score").replace("A", "Annika")
    is_withheld = frame["response"].isin(["e1", "e2", "e3"]) & (frame["rater"] != "Annika")
    app = start(frame[~is_withheld])
    stored().add(Entry("Annika", "paused", NOON, note="A private remark", who="lead@example.org"))
    run("report", source, "--out", "hidden.html", "--pseudonyms")
    visit(app, "reports").toggle[0].set_value(True).run()
    for report in (Path("hidden.html").read_bytes(), on_offer(app)["quality-pseudonyms.html"]()):
        assert b"3 papers whose score comes only from Rater X" in report
        assert not any(word in report for word in (b"Annika", b"private remark", b"lead@"))


@pytest.mark.parametrize("page", ["compare", "data"])
def test_a_page_that_ignores_the_filters_does_not_claim_them(start, page):
    def heading(app):
        return " ".join(text.value for text in app.markdown)

    app = start(timed_and_keyed(crossed()))
    assert "schedule" in heading(app.selectbox(key="period").select_index(1).run())
    visit(app, page).selectbox(key="period").select_index(1).run()
    assert "ignores the filters" in heading(app)
    assert "schedule" not in heading(app)
