import time

from dashboard.cases import crossed, timed_and_keyed
from dashboard.conftest import source, start  # noqa: F401
from dashboard.driving import visit

# ruff: noqa: F811


def test_new_ratings_do_not_part_a_report_from_its_key(start, source):
    frame = timed_and_keyed(crossed())
    app = visit(start(frame[:400]), "reports")
    app.selectbox(key="period").select("Last hour").run()
    app.toggle(key="pseudonyms").set_value(True).run()
    before = app.session_state["held_subject"][1].key_file
    frame[400:].to_csv(source, mode="a", header=False, index=False)
    deadline = time.monotonic() + 300
    while len(app.run().session_state["view"].ratings) < len(frame):
        assert time.monotonic() < deadline, "The new ratings never arrived"
        time.sleep(0.2)
    assert app.session_state["held_subject"][1].key_file == before
    app.toggle(key="pseudonyms").set_value(False).run()
    app.toggle(key="pseudonyms").set_value(True).run()
    assert app.session_state["held_subject"][1].key_file != before
