"""Programmes through the pages and the commands: settings, kept uploads, the log and the close."""

import io
import zipfile
from datetime import datetime

import pytest
from streamlit.testing.v1 import AppTest

from dashboard.app_pages.test_pages import labelled, press, settings_in_view
from dashboard.cases import THIN, crossed, timed_and_keyed
from dashboard.cli.test_cli import run  # noqa: F401
from dashboard.driving import APP, configure, metric, on_offer, open_rater, pick_demo, visit, words
from raterlens import Entry, Settings, Standards
from raterlens.simulate import Design, Fault, simulate
from raterlens_dashboard.ui import account
from raterlens_dashboard.workspace import config
from raterlens_dashboard.workspace.config import Config
from raterlens_dashboard.workspace.store import folder


def another(**address):
    app = AppTest.from_file(APP, default_timeout=120)
    app.query_params.update(address)
    return app.run()


def stored():
    return folder.of_source(config.current())


def log(app, action, note="", corrects=None):
    labelled(app.pills, "What was done").set_value(action)
    labelled(app.text_input, "Note").set_value(note)
    if corrects:
        labelled(app.selectbox, "Corrects entry").set_value(corrects)
    return press(app, "Add to the log")


def test_a_stale_page_undoes_nothing(start):
    first, second = visit(start(crossed()), "standards"), visit(another(), "standards")
    first.number_input(key="standard exact").set_value(60).run()
    first.selectbox(key="method").set_value("jmle").run()
    second.number_input(key="standard qwk").set_value(0.7).run()
    wanted = Settings("jmle", standards=Standards(exact=0.6, qwk=0.7))
    assert stored().settings() == settings_in_view(second) == settings_in_view(another()) == wanted
    assert first.run().number_input(key="standard qwk").value == 0.7


def test_the_same_setting_changed_twice_keeps_the_first_and_says_so(start):
    first, second = visit(start(crossed()), "candidates"), visit(another(), "candidates")
    first.number_input(key="pass_mark").set_value(3.5).run()
    second.number_input(key="pass_mark").set_value(4).run()
    assert "Someone else has just changed" in words(second)
    assert second.number_input(key="pass_mark").value == 3.5
    second.number_input(key="pass_mark").set_value(None).run()
    assert (stored().settings(), len(second.error)) == (Settings(), 0)


def test_the_reading_plan_is_kept_and_a_demo_s_settings_are_not(start):
    app = visit(start(crossed()), "data")
    labelled(app.text_input, "Codes for a missing score").set_value("6")
    pick_demo(press(app, "Read it this way"), "classroom")
    app.selectbox(key="method").set_value("jmle").run()
    assert settings_in_view(press(app, "Back to the served file")).method == "pairwise"
    assert metric(another(), "Ratings") == str((crossed()["score"] != 6).sum())


def test_a_restart_with_the_same_settings_file_undoes_nothing(start, tmp_path):
    (file := tmp_path / "saved.toml").write_text("version = 1\nanalysis.min_overlap = 4")
    configure(settings=file)
    start(crossed()).number_input(key="min_overlap").set_value(7).run()
    assert another().number_input(key="min_overlap").value == 7


def test_an_upload_is_kept_added_to_opened_by_its_link_and_deleted(start, workspace):
    frame, app = crossed(), visit(start(), "data")
    app.file_uploader(key="upload").upload("a.csv", frame[:240].to_csv(index=False).encode()).run()
    app.selectbox(key="method").set_value("jmle").run()
    assert not workspace.exists()
    app.text_input(key="programme_name").set_value("June")
    mark = press(app, "Keep as a programme").session_state["mark"]
    for content in (b"nothing", frame[240:].to_csv(index=False).encode()):
        app.radio(key="is_whole").set_value(content == b"nothing")
        app.file_uploader(key="next_export").set_value([("a.csv", content, "text/csv")])
        assert bool(press(app, "Keep this export").error) == (content == b"nothing")
    colleague, stranger = another(ratings=mark), visit(another(), "data")
    assert (metric(colleague, "Ratings"), settings_in_view(colleague).method) == ("480", "jmle")
    assert "June" not in words(stranger) + str([button.label for button in stranger.button])
    press(app, "Delete this programme")
    assert not list(workspace.iterdir())
    assert "has been deleted" in words(colleague.run())


@pytest.mark.parametrize("frame", [crossed(), timed_and_keyed(crossed())], ids=["untimed", "timed"])
def test_a_pause_puts_the_flag_in_hand_and_lists_the_papers(start, frame, monkeypatch):
    monkeypatch.setattr(account, "who", lambda: "lead@example.org")
    app = start(frame)
    assert "See A next" in words(app)
    open_rater(app, "A")
    assert "Choose what was done" in words(log(app, None))
    papers = frame.loc[frame.get("true_score", frame["score"] * float("nan")).isna(), "response"]
    assert f"A scored {papers.nunique()} papers" in words(log(app, "paused", "=1+1"))
    assert [(e.note, e.who) for e in stored().log()] == [("=1+1", "lead@example.org")]
    assert "See A next" not in words(another())
    assert "1 flag is in hand" in words(another())
    closing = visit(another(), "leaderboard").dataframe[1].value.set_index("rater").loc["A"]
    assert (closing["flag_history"], closing["last_action"]) == ("Scores low: in hand", "Paused")
    log(app, None, "Wrong person", corrects=1)
    assert [entry.action for entry in stored().log()] == ["paused", "withdrawn"]
    assert "See A next" in words(another())


def test_an_entry_on_one_of_two_flags_leaves_the_other_new(start):
    faults = (Fault("severe", 1, size=1.2), Fault("hasty", 1))
    app = start(simulate(Design(responses=900, raters=6, pace=60, faults=faults), seed=1).ratings)
    open_rater(app, "R01")
    labelled(app.pills, "About which flags, if not all").set_value(["hasty"])
    log(app, "spoke to")
    assert [entry.concerns for entry in stored().log()] == [("hasty",)]
    assert "See R01 next" in words(another())
    assert "1 flag is in hand" in words(another())
    log(app, "retrained", corrects=1)
    labelled(app.pills, "About which flags, if not all").set_value(["severe"])
    log(app, "retrained", corrects=2)
    log(app, "spoke to")
    named = [sorted(entry.concerns) for entry in stored().log()[1:]]
    assert named == [["hasty"], ["severe"], ["hasty", "severe"]]


def test_later_ratings_bring_the_flag_back_and_trends_mark_the_action(start, source):
    frame = timed_and_keyed(crossed(responses=160))
    app = start(frame[:640])
    open_rater(app, "A")
    labelled(app.datetime_input, "When, if not now").set_value(frame["time"][639].to_pydatetime())
    log(app, "retrained")
    frame.to_csv(source, index=False)
    later = another()
    assert metric(later, "Ratings") == "1,280"
    assert "The reads since then show it again" in words(later)
    open_rater(later, "A")
    assert "The fault continues: the 80 reads" in words(later)
    assert "Retrained" in later.get("plotly_chart")[0].proto.spec


@pytest.mark.parametrize("case", THIN)
def test_thin_and_awkward_ratings_can_be_logged(start, case):
    frame = THIN[case]()
    app, name = start(frame), frame["rater"].iloc[0]
    half = tuple((response, "") for response in frame["response"][: len(frame) // 2])
    stored().add(Entry(name, "stopped", datetime(2026, 6, 1), ("severe",), half))
    open_rater(app, name)
    assert "was stopped" in words(app)
    for page in ("overview", "leaderboard"):
        assert not visit(app, page).error


def test_commands_use_the_programme_s_settings_and_make_nothing(run, workspace, tmp_path):  # noqa: F811
    crossed().to_csv("scores.csv", index=False)
    assert run("analyze", "scores.csv")[0] == 0
    assert "No programme" in run("programmes")[1]
    assert not workspace.exists()
    programme = folder.of_source(Config(("scores.csv",)))
    programme.create("scores.csv", Settings(standards=Standards(exact=0.99)))
    status, _, said = run("analyze", "scores.csv", "--fail-on", "standard")
    assert (status, "Using the settings that the dashboard keeps" in said) == (3, True)
    (tmp_path / "own.toml").write_text("version = 1")
    assert "Using the" not in run("analyze", "scores.csv", "--settings", "own.toml")[2]
    assert "Using the" not in run("analyze", "scores.csv", "--workspace", "elsewhere")[2]
    assert programme.path.name in run("programmes")[1]


def test_no_note_reaches_a_report_feedback_or_a_pseudonymous_workbook(start, source):
    app = start(crossed())
    stored().add(
        Entry("A", "paused", datetime(2026, 6, 1), note="A private remark", who="lead@example.org")
    )
    files = []
    for is_hidden in (False, True):
        visit(app, "reports")
        app.toggle[0].set_value(is_hidden).run()
        makers = on_offer(app)
        assert any("pseudonyms.xlsx" in name for name in makers) == is_hidden
        files += [make() for name, make in makers.items() if not name.endswith("quality.xlsx")]
    assert len(files) >= 3
    for file in (f.encode() if isinstance(f, str) else f for f in files):
        if zipfile.is_zipfile(io.BytesIO(file)):
            archive = zipfile.ZipFile(io.BytesIO(file))
            file = b"".join(map(archive.read, archive.namelist()))
        assert b"A private remark" not in file
        assert b"lead@example.org" not in file
