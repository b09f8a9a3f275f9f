"""Every page, run without a browser."""

import re
from datetime import datetime

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import raterlens
from dashboard.cases import PAGES, THIN, crossed, in_words, two_islands
from dashboard.driving import (
    APP,
    assert_every_page_speaks,
    configure,
    metric,
    on_offer,
    pick_demo,
    visit,
    words,
)
from raterlens.facets import write_specification
from raterlens.simulate import DEMOS


@pytest.mark.parametrize("demo", DEMOS)
def test_every_page_of_every_demo_speaks_and_says_it_is_simulated(start, demo):
    app = visit(start(), "data")
    pick_demo(app, demo)
    assert_every_page_speaks(app)
    assert any("simulated" in entry.value for entry in app.markdown)
    shown = int(metric(visit(app, "overview"), "Ratings").replace(",", ""))
    whole = len(raterlens.read(DEMOS[demo].ratings(), ordered=DEMOS[demo].ordered))
    assert 0 < shown <= whole if DEMOS[demo].plays_in else shown == whole


@pytest.mark.parametrize("case", THIN)
def test_thin_and_awkward_ratings_get_a_sentence_on_every_page(start, case):
    assert_every_page_speaks(start(THIN[case]()))


@pytest.mark.parametrize(
    ("case", "cause"), [("one rater", "only one rater"), ("no shared responses", "No response")]
)
def test_the_overview_names_the_cause_and_clears_nobody(start, case, cause):
    app = start(THIN[case]())
    assert cause in words(app)
    assert not app.success


def test_two_schools_are_named_on_the_overview(start):
    assert "Cluster 2 is R02, R05, R09 and R12." in words(start(DEMOS["panel"].ratings()))


@pytest.mark.parametrize("page", ["leaderboard", "reliability"])
def test_a_copier_is_not_held_up_as_the_best(start, page):
    app = visit(start(), page)
    best_and_worst = re.findall(r"\((R\d+)\)", app.container(key="lead").text[0].value)
    assert len(best_and_worst) == 2
    assert "R07" not in best_and_worst
    assert "may flatter R07" in words(app)


def test_a_blank_comes_with_the_analysis_s_reason(start):
    frame = THIN["continuous scores"]()
    reasons = raterlens.analyze(raterlens.read(frame)).reasons
    app = start(frame)
    assert reasons["exact"] in words(visit(app, "leaderboard"))
    assert reasons["severity"] in words(visit(app, "rasch"))


@pytest.mark.parametrize("content", [b"", b"response,rater\ne1,A\n", None])
def test_an_unusable_source_gets_a_message_on_every_page(source, content):
    if content is not None:
        source.write_bytes(content)
    configure(sources=(str(source),))
    app = AppTest.from_file(APP, default_timeout=120).run()
    for page in PAGES:
        visit(app, page)
        assert app.error or re.search("No score|Waiting for the first rating", words(app))
    assert app.file_uploader


def test_a_filter_holds_across_pages(start):
    app = start(crossed())
    assert metric(app, "Ratings") == "480"
    app.multiselect(key="criterion").select("Style").run()
    visit(app, "leaderboard").segmented_control(key="columns").set_value("Scoring").run()
    assert list(app.dataframe[0].value["ratings"]) == [60] * 4
    assert metric(visit(app, "overview"), "Ratings") == "240"


def test_filters_that_leave_nothing_get_a_message(start):
    frame = crossed()
    app = start(frame.assign(task="Task on " + frame["criterion"]))
    app.multiselect(key="criterion").select("Style")
    app.multiselect(key="task").select("Task on Ideas").run()
    assert "No rating has that combination" in words(app)


def test_every_setting_reaches_the_analysis(start):
    app = start(crossed())
    app.selectbox(key="method").set_value("jmle")
    app.selectbox(key="scales").set_value("rater").run()
    app.selectbox(key="match").set_value("levels")
    app.checkbox(key="match_criterion").uncheck()
    app.number_input(key="min_overlap").set_value(5).run()
    expected = raterlens.analyze(
        raterlens.read(crossed()),
        method="jmle",
        scales="rater",
        match="levels",
        ignore=("criterion",),
        min_overlap=5,
    )
    assert f"{expected.summary['exact_expected']:.1%}" in words(visit(app, "machines"))
    assert "joint estimation" in words(app)
    assert "fewer than 5 shared" in words(visit(app, "clusters"))
    assert_every_page_speaks(app)


def test_the_leaderboard_is_in_rank_order_and_searchable(start):
    app = visit(start(crossed(("Harsh (1)", "B", "C", "D"))), "leaderboard")
    board = app.dataframe[0].value
    assert list(board["rank"]) == [1, 2, 3, 4]
    assert board["rater"].iloc[-1] == "Harsh (1)"
    app.text_input(key="find_rater").set_value("harsh (").run()
    assert list(app.dataframe[0].value["rater"]) == ["Harsh (1)"]
    app.text_input(key="find_rater").set_value("nobody").run()
    assert not [table for table in app.dataframe if "rank" in table.value]
    assert "No rater's name" in words(app)


def test_severity_is_shown_for_one_linked_group_at_a_time(start):
    app = visit(start(two_islands()), "rasch")
    assert "2 groups" in words(app)
    assert set(app.dataframe[0].value["rater"]) == set("ABCD")
    app.selectbox(key="group").select_index(1).run()
    assert set(app.dataframe[0].value["rater"]) == set("XYZ")


def test_one_corrected_score_in_a_large_file_shows(start, source):
    frame = crossed(responses=7000)
    app = visit(start(frame), "leaderboard")
    app.segmented_control(key="columns").set_value("Scoring").run()
    frame.loc[31_000, "score"] = frame.loc[31_000, "score"] % 6 + 1
    frame.to_csv(source, index=False)
    shown = app.run().dataframe[0].value.set_index("rater")["mean"]
    assert shown.to_dict() == pytest.approx(frame.groupby("rater")["score"].mean().to_dict())


def test_an_upload_holds_across_pages_for_its_visitor_alone(start):
    app = visit(start(crossed()), "data")
    app.multiselect(key="criterion").select("Style").run()
    app.file_uploader[0].upload(
        "mine.csv", crossed(responses=11).to_csv(index=False).encode()
    ).run()
    assert metric(visit(app, "overview"), "Ratings") == "88"
    assert metric(start(crossed()), "Ratings") == "480"
    press(visit(app, "data"), "Back to the served file")
    assert metric(visit(app, "overview"), "Ratings") == "480"


def labelled(widgets, label):
    return next(
        widget for widget in widgets if widget.label.replace("\N{WORD JOINER}\\", "") == label
    )


def press(app, label):
    labelled(app.button, label).click().run()
    assert not app.exception, app.exception[0].stack_trace
    return app


def test_scores_in_words_are_read_once_their_order_is_given(start):
    app = start(in_words(crossed()))
    assert "order is not known" in app.info[0].value
    order = labelled(visit(app, "data").multiselect, "Pick the grades in order, lowest first")
    order.set_value(["tin", "zinc", "lead"]).run()
    assert "tin < zinc < lead" in words(press(app, "Use this order"))
    assert metric(visit(app, "overview"), "Ratings") == "480"
    assert_every_page_speaks(app)


def test_one_criterion_s_grades_are_asked_for_alone(start):
    frame = crossed()
    frame["score"] = frame["score"].where(frame["criterion"] == "Ideas", in_words(frame)["score"])
    app = visit(start(frame), "data")
    app.main.multiselect[0].set_value(["tin", "zinc", "lead"]).run()
    press(app, "Use this order")
    assert list(map(str, app.session_state["view"].ratings.scales)) == [
        "1 to 6",
        "tin < zinc < lead",
    ]


@pytest.mark.parametrize(("answer", "month"), [("Yes", 2), ("No", 1)])
def test_ambiguous_dates_are_asked_about(start, answer, month):
    app = visit(start(crossed().assign(date="01/02/2026")), "data")
    next(button for button in app.button if button.label.startswith(answer)).click().run()
    assert app.session_state["view"].ratings.to_frame()["time"][0].month == month


def test_a_question_on_the_layout_is_answered_with_a_button(start):
    scores = {"zib": [3, 1, 4], "zab": [2, 4, 3], "zob": [4, 2, 1], "zub": [1, 3, 3]}
    app = visit(start(pd.DataFrame({"x": ["ox", "bee", "yak"]} | scores)), "data")
    assert "4 responses by 3 raters" in words(press(app, "No: a row per rater"))


def test_a_role_for_a_column_that_is_gone_can_be_dropped(start):
    app = visit(start(crossed()), "data")
    text = b'version = 1\nread.columns = {gone = "rater", CRITERION = "task"}'
    app.file_uploader(key="settings_upload").upload("old.toml", text).run()
    assert "not among" in words(app)
    ratings = press(app, "Read it this way").session_state["view"].ratings
    assert dict(ratings.settings.read.columns)["criterion"] == "task"


def test_a_right_guess_is_one_sentence_with_the_controls_folded(start):
    app = visit(start(crossed()), "data")
    assert "a row per rating. The scale is 1 to 6. Nothing was set aside." in words(app)
    assert not any(fold.proto.expanded for fold in (*app.expander, *app.status))


def test_roles_codes_and_positions_are_corrected_and_undone(start):
    app = visit(start(crossed()), "data")
    labelled(app.selectbox, "criterion").set_value("task")
    labelled(app.text_input, "Codes for a missing score").set_value("6")
    labelled(app.text_input, "The scale, lowest first").set_value("0 to 5")
    app.main.checkbox[0].check()
    ratings = press(app, "Read it this way").session_state["view"].ratings
    assert list(ratings.task.labels) == ["Ideas", "Style"]
    assert len(ratings) == (crossed()["score"] != 6).sum()
    assert str(ratings.scales[0]) == "0 to 5"
    assert "positions, not named people" in words(visit(app, "overview"))
    assert_every_page_speaks(app)
    assert "read 480 ratings" in words(press(app, "Guess everything again"))


def test_what_is_set_aside_is_counted_with_its_lines_and_codes_are_compared(start):
    frame = crossed(criteria=("Ideas",)).astype({"score": str})
    frame.loc[[0, 1, 2], "score"] = "off-topic"
    frame.loc[9, "rater"] = ""
    shown = [table.value for table in visit(start(frame), "data").dataframe]
    counts = next(table for table in shown if "lines" in table)
    assert list(zip(counts["ratings"], counts["lines"], strict=True)) == [(3, "2, 3, 4"), (1, "11")]
    assert shown[-1]["same_code"][0] == pytest.approx(0.667)


def test_a_settings_file_starts_the_sidebar_and_a_bad_one_can_be_dropped(start):
    app = visit(start(in_words(crossed())), "data")
    text = b"""version = 1
        read.scale = ["tin", "zinc", "lead"]
        analysis = {method = "jmle", scales = "rater", match = "levels", ignore = ["criterion"]}"""
    app.file_uploader(key="settings_upload").upload("saved.toml", text).run()
    assert app.session_state["view"].selection.settings == raterlens.load_settings(text)
    app.selectbox(key="method").set_value("pairwise").run()
    assert visit(app, "overview").session_state["view"].selection.settings.method == "pairwise"
    visit(app, "data").file_uploader(key="settings_upload").upload("bad.toml", b"[").run()
    assert "settings file cannot be used" in words(app)
    assert "has a question" in words(press(app, "Stop using the settings file"))


def test_a_served_folder_is_read_with_the_served_settings(tmp_path):
    (folder := tmp_path / "days").mkdir()
    frame = crossed()
    frame[:200].to_csv(folder / "monday.csv", index=False)
    (tmp_path / "saved.toml").write_text("version = 1\nanalysis.min_overlap = 4")
    configure(sources=(str(folder),))
    configure(settings=tmp_path / "saved.toml")
    app = AppTest.from_file(APP, default_timeout=120).run()
    assert app.session_state["view"].selection.settings.min_overlap == 4
    frame[200:].to_csv(folder / "tuesday.csv", index=False)
    assert metric(app.run(), "Ratings") == "480"


def test_an_uploaded_specification_brings_its_own_model(start):
    text = write_specification(raterlens.read(crossed()), raterlens.Settings(scales="criterion"))
    app = visit(start(), "data")
    app.file_uploader(key="upload").upload("essays.txt", text.encode()).run()
    assert app.selectbox(key="scales").value == "criterion"
    labelled(app.main.selectbox, "Criterion").set_value("task")
    assert press(app, "Read it this way").session_state["view"].ratings.task.size == 2
    assert_every_page_speaks(app)


def test_a_pass_mark_lists_the_results_in_doubt(start):
    app = visit(start(crossed()), "candidates")
    app.number_input(key="pass_mark").set_value(3.5).run()
    expected = raterlens.analyze(raterlens.read(crossed())).at_pass_mark(3.5)
    assert len(expected)
    shown = next(table.value for table in app.dataframe if "chance_wrong" in table.value)
    assert list(shown["response"]) == list(expected.index)


def test_the_linking_page_hands_out_responses_that_join_two_groups(start):
    app = visit(start(two_islands()), "linking")
    first = app.dataframe[0].value.iloc[0]
    assert first["rater"] in "XYZ"
    assert set(first["hand_out"].split(", ")) <= set(crossed()["response"])


def test_reliability_gives_the_reason_where_the_design_cannot_identify_it(start):
    frame = crossed()
    first, second = (frame["response"].str[1:].astype(int) // n % 2 for n in (1, 2))
    drawn = first.map({0: "A", 1: "B"}), second.map({0: "C", 1: "D"})
    frame = frame[(frame["rater"] == drawn[0]) | (frame["rater"] == drawn[1])]
    reason = raterlens.analyze(raterlens.read(frame)).reasons["reliability"]
    app = visit(start(frame), "reliability")
    assert reason in words(app)
    assert "%" not in app.container(key="lead").text[0].value


def test_a_pass_mark_does_not_outlive_its_scale(start, source):
    app = visit(start(crossed()), "candidates")
    app.number_input(key="pass_mark").set_value(5.5).run()
    crossed().eval("score = score // 2").to_csv(source, index=False)
    assert visit(app, "candidates").number_input(key="pass_mark").value is None
    assert "pass mark of 5.5 is off this scale" in words(app)


def test_settings_keep_the_visitor_s_choices_while_reading_fails(start):
    app = visit(start(crossed()), "candidates")
    app.selectbox(key="method").set_value("jmle")
    app.number_input(key="pass_mark").set_value(3.5).run()
    labelled(visit(app, "data").text_input, "The scale, lowest first").set_value("a, b")
    assert press(app, "Read it this way").session_state["view"].question
    text = on_offer(app)["raterlens.toml"]()
    saved = raterlens.load_settings(text.encode())
    assert (saved.method, saved.pass_mark, saved.read.scale) == ("jmle", 3.5, ("a", "b"))


def upload_specification(app, **model):
    text = write_specification(raterlens.read(crossed()), raterlens.Settings(**model))
    return app.file_uploader(key="upload").upload("essays.txt", text.encode()).run()


def settings_in_view(app):
    assert not app.exception, app.exception[0].stack_trace
    return app.session_state["view"].selection.settings


def test_a_specification_s_model_leaves_the_visitor_s_choices_alone(start):
    app = visit(start(), "data")
    app.selectbox(key="method").set_value("jmle")
    app.number_input(key="min_overlap").set_value(5).run()
    upload_specification(app, scales="rater", ignore=("criterion",))
    assert app.selectbox(key="method").value == "jmle"
    assert settings_in_view(app) == raterlens.Settings("jmle", "rater", "scores", ("criterion",), 5)


def test_criterion_must_match_is_saved_against_a_specification_that_ignores_it(start):
    app = upload_specification(visit(start(), "data"), ignore=("criterion",))
    app.checkbox(key="match_criterion").check().run()
    text = on_offer(app)["raterlens.toml"]()
    later = upload_specification(visit(start(), "data"), ignore=("criterion",))
    assert not later.checkbox(key="match_criterion").value
    later.file_uploader(key="settings_upload").upload("saved.toml", text.encode()).run()
    assert later.checkbox(key="match_criterion").value
    assert settings_in_view(later).ignore == ()


def test_cleared_scales_show_the_specification_s_which_is_then_used(start):
    app = upload_specification(visit(start(), "data"), scales="rater", match="levels")
    app.selectbox(key="scales").set_value("shared").run()
    assert (settings_in_view(app).scales, settings_in_view(app).match) == ("shared", "scores")
    app.selectbox(key="scales").set_value(None).run()
    assert app.selectbox(key="scales").value == settings_in_view(app).scales == "rater"


def working_day(zone=None):
    frame = crossed()
    return frame.assign(time=pd.date_range("2026-06-01 10:00", periods=480, freq="min", tz=zone))


def test_today_is_the_source_s_own_day_and_names_its_zone(start):
    app = start(working_day("America/Los_Angeles"))
    assert app.selectbox(key="period").label == "Period (UTC-07:00)"
    app.selectbox(key="period").set_value("Today").run()
    assert metric(app, "Ratings") == "480"
    assert app.session_state["view"].selection.period.words.endswith("17:59 on 1 June (UTC-07:00)")


@pytest.mark.parametrize(
    ("end", "first", "later"), [("since", slice(0, 400), "360"), ("until", slice(60, 480), "121")]
)
def test_choosing_one_end_of_a_range_leaves_the_other_open(start, source, end, first, later):
    frame = working_day()
    app = start(frame[first])
    app.selectbox(key="period").set_value("A range").run()
    app.datetime_input(key=end).set_value(datetime(2026, 6, 1, 12)).run()
    frame.drop(frame[first].index).to_csv(source, mode="a", header=False, index=False)
    assert metric(app.run(), "Ratings") == later


def test_rows_that_are_all_set_aside_are_not_called_live(start, source):
    app = start(crossed())
    crossed(responses=2).assign(rater="").to_csv(source, mode="a", header=False, index=False)
    assert "set aside 16 ratings" in words(app.run())
    assert not any("Live" in entry.value for entry in app.markdown)


@pytest.mark.parametrize("served", [None, crossed()])
def test_an_upload_that_is_not_held_is_replaced_by_nothing(start, served):
    start(served)
    app = AppTest.from_file(APP, default_timeout=120)
    app.query_params["ratings"] = "0123456789ab"
    app.run()
    for page in PAGES:
        assert "Upload them again" in words(visit(app, page))
        assert not app.metric
    pick_demo(app.switch_page("app_pages/data.py").run(), "panel")
    assert "RaterLens read" in words(app)


def test_removing_an_upload_brings_no_demo(start):
    app = upload_specification(visit(start(), "data"))
    press(app, "Remove")
    assert "No ratings are open" in words(visit(app, "overview"))
