"""The follower and its feeds, on a clock that the tests turn."""

import gc
import io
import os
import sqlite3
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import raterlens
from dashboard.cases import crossed
from raterlens.choices import Choices
from raterlens.errors import EmptyError
from raterlens.facets import write_specification
from raterlens.reading.sources import databases
from raterlens.settings import Settings
from raterlens.simulate import DEMOS
from raterlens_dashboard.workspace.live import files, follower, query, rewrites
from raterlens_dashboard.workspace.live.playback import Playback
from raterlens_dashboard.workspace.sources import Snapshot

HEADER = "response,rater,score\n"
ROWS = "e1,A,3\ne1,B,4\ne2,A,10\ne2,B,11\n"


class Watch:
    def __init__(self, kind, *arguments):
        self.now = 0.0
        self.follower = follower.Follower(kind(*arguments, clock=lambda: self.now))

    def after(self, seconds=0, read_with=None):
        self.now += seconds
        self.follower._due = 0
        return self.follower.state(read_with or Settings())

    def scores(self, seconds=0):
        return sorted(self.after(seconds).reading.ratings.score)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    for limit in ("_WAIT_SECONDS", "_SILENCE_SECONDS"):
        monkeypatch.setattr(follower, limit, 600)


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "scores.csv").write_text(HEADER + ROWS)
    return path


@pytest.fixture
def watch(path):
    watch = Watch(files.FileFeed, [path])
    assert watch.scores() == [3, 4, 10, 11]
    return watch


def append(path, text, encoding="utf-8"):
    with path.open("ab") as file:
        file.write(text.encode(encoding))


def spy(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: calls.append(a) or real(*a, **k))
    return calls


def test_an_unchanged_file_is_not_opened_and_a_touched_one_not_read(watch, path, monkeypatch):
    first = watch.after(5)
    opened, read = spy(monkeypatch, Path, "read_bytes"), spy(monkeypatch, raterlens, "read")
    assert watch.after(100).reading is first.reading
    assert not opened
    path.write_text(HEADER + ROWS)
    assert watch.after(1).reading is first.reading
    assert not read


def test_a_correction_that_leaves_no_trace_in_size_or_time_is_seen(path, monkeypatch):
    frozen, real = path.stat(), Path.stat
    monkeypatch.setattr(Path, "stat", lambda p, **k: frozen if p == path else real(p, **k))
    watch = Watch(files.FileFeed, [path])
    watch.after()
    watch.after(1)
    path.write_text(HEADER + ROWS.replace("B,4", "B,5"))
    assert watch.scores(600) == [3, 5, 10, 11]


@pytest.mark.skipif(os.name == "nt", reason="needs the time of the last status change")
def test_a_correction_is_seen_though_its_time_is_put_back(watch, path):
    watch.after(10)
    before = path.stat()
    path.write_text(HEADER + ROWS.replace("B,4", "B,5"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert watch.scores(1) == [3, 5, 10, 11]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_1_that_will_be_12_is_never_counted(path, encoding, end):
    path.write_bytes(("\ufeff" + HEADER + ROWS).replace("\n", end).encode(encoding))
    watch = Watch(files.FileFeed, [path])
    first = watch.after()
    append(path, "e3,A,1", encoding)
    for wait in (1, 30):
        state = watch.after(wait)
        assert state.reading is first.reading
        assert "still being written" in state.snapshot.note
    append(path, "2" + end, encoding)
    assert watch.scores(1) == [3, 4, 10, 11, 12]
    assert not watch.after().snapshot.note


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 25), min_size=12, max_size=12))
def test_wherever_the_writer_pauses_only_whole_rows_count(tmp_path_factory, steps):
    rows = [f"e{i // 2 + 3},{'AB'[i % 2]},{10 + i % 3}\n" for i in range(40)]
    (path := tmp_path_factory.mktemp("day") / "a.csv").write_text(HEADER + ROWS)
    watch, text = Watch(files.FileFeed, [path]), "".join(rows)
    watch.after()
    for end in np.cumsum(steps):
        path.write_text(HEADER + ROWS + text[:end])
        whole = [10 + i % 3 for i in range(text[:end].count("\n"))]
        assert watch.scores(4) == watch.scores(4) == sorted([3, 4, 10, 11, *whole])


def test_a_finished_file_without_a_last_line_break_keeps_its_last_row(path):
    path.write_text(HEADER + ROWS.rstrip())
    os.utime(path, (0, 0))
    watch = Watch(files.FileFeed, [path])
    assert watch.scores() == [3, 4, 10, 11]
    path.write_text(HEADER + ROWS.rstrip().replace("A,3", "A,2"))
    assert watch.scores(1) == [2, 4, 10, 11]
    append(path, "\ne3,A,12")
    assert watch.scores(1) == [2, 4, 10, 11]
    assert watch.scores(files.SETTLE_SECONDS) == [2, 4, 10, 11, 12]


def test_a_row_typed_at_the_end_counts_in_the_end(watch, path):
    append(path, "e3,A,12")
    watch.after()
    assert watch.scores(files.STALLED_SECONDS) == [3, 4, 10, 11, 12]


def test_half_of_a_new_export_is_not_shown_but_a_shorter_file_is(watch, path):
    path.write_text(HEADER + ROWS[:14])
    assert watch.scores(1) == [3, 4, 10, 11]
    assert watch.scores(rewrites.STILL_IF_SHORT_SECONDS) == [3, 4]


def rows(first, last):
    return "".join(f"e{i // 2:03},{'AB'[i % 2]},{1 + i % 5}\n" for i in range(first, last))


def assert_held_through(watch, steps, pause):
    """Each step writes a part. Returns the state once the writer has rested."""
    whole = watch.after(10)
    for step in steps:
        step()
        for _ in range(3):
            state = watch.after(pause / 3)
            assert state.reading is whole.reading
            assert state.error
    state = watch.after(rewrites.STILL_SECONDS)
    assert state.error is None
    return state


@pytest.mark.parametrize("pause", [1.5, 4.5])
def test_an_export_written_in_chunks_is_shown_only_whole(path, pause):
    path.write_text(HEADER + rows(0, 100))
    steps = [partial(path.write_text, HEADER + rows(0, n)) for n in range(20, 161, 20)]
    state = assert_held_through(Watch(files.FileFeed, [path]), steps, pause)
    assert len(state.reading.ratings) == 160


def test_an_export_that_is_still_short_may_pause_for_longer(path):
    path.write_text(HEADER + rows(0, 100))
    watch = Watch(files.FileFeed, [path])
    whole = watch.after()
    for count in (20, 40, 60, 80):
        path.write_text(HEADER + rows(0, count))
        assert watch.after(0).reading is watch.after(15).reading is whole.reading


def test_a_long_wait_after_the_header_does_not_let_the_chunks_through(path):
    path.write_text(HEADER + rows(0, 100))
    watch = Watch(files.FileFeed, [path])
    watch.after()
    path.write_text(HEADER)
    assert watch.scores(1) == watch.scores(1000)
    steps = [partial(append, path, rows(n, n + 40)) for n in (0, 40, 80)]
    assert len(assert_held_through(watch, steps, 1.5).reading.ratings) == 120


def test_an_export_in_another_order_is_held_though_its_first_chunk_is_larger(path):
    path.write_text(HEADER + rows(0, 20))
    steps = [partial(path.write_text, HEADER + rows(40, 80)), partial(append, path, rows(0, 40))]
    assert len(assert_held_through(Watch(files.FileFeed, [path]), steps, 1.5).reading.ratings) == 80


def test_a_folder_that_is_refilled_file_by_file_is_shown_only_whole(tmp_path):
    for n in (0, 20, 40):
        (tmp_path / f"old{n}.csv").write_text(HEADER + rows(n, n + 20))

    def write(n):
        for old in tmp_path.glob("old*"):
            old.unlink()
        (tmp_path / f"new{n}.csv").write_text(HEADER + rows(n, n + 20))

    steps = [partial(write, n) for n in (0, 20, 40, 60)]
    state = assert_held_through(Watch(files.FileFeed, [tmp_path]), steps, 1.5)
    assert len(state.reading.ratings) == 80


def test_a_key_written_in_chunks_is_used_only_whole(path):
    path.write_text(HEADER + rows(0, 20))
    lines = ["response,true_score\n", *(f"e{i:03},3\n" for i in range(10))]
    (key := path.with_name("key.csv")).write_text("".join(lines[:9]))
    steps = [partial(key.write_text, "".join(lines[:n])) for n in (3, 6, 11)]
    state = assert_held_through(Watch(files.FileFeed, [path], key), steps, 1.5)
    assert (state.reading.ratings.true_score == 3).all()


def test_a_specification_s_data_file_written_in_chunks_is_shown_only_whole(tmp_path):
    path, data = tmp_path / "job.txt", tmp_path / "scores.txt"
    path.write_text("Facets=2\nModels=?,?,R6\nData=scores.txt\n")
    text = "".join(f"{10 + i // 2},{1 + i % 2},{1 + i % 5}\n" for i in range(60))
    data.write_text(text[: 7 * 40])
    steps = [partial(data.write_text, text[:end]) for end in (70, 143, 350, 420)]
    state = assert_held_through(Watch(files.FileFeed, [path]), steps, 1.5)
    assert len(state.reading.ratings) == 60


def test_a_table_that_is_emptied_and_refilled_is_shown_only_whole(monkeypatch):
    frame, held = crossed(), {"rows": 400}
    monkeypatch.setattr(databases, "fetch", lambda *_: frame[: held["rows"]])
    watch = Watch(query.QueryFeed, "postgresql://127.0.0.1/day", "select 1")
    steps = [partial(held.update, rows=n) for n in (0, 160, 320, 480)]
    assert len(assert_held_through(watch, steps, 1.5).reading.ratings) == 480


def test_ratings_that_never_stop_arriving_end_the_wait_after_a_rewrite(path):
    path.write_text(HEADER + rows(0, 100))
    watch = Watch(files.FileFeed, [path])
    watch.after()
    path.write_text(HEADER + rows(0, 50))
    watch.after(1)
    for count in range(101, 101 + int(rewrites.LONGEST_SECONDS)):
        path.write_text(HEADER + rows(0, count))
        state = watch.after(1)
    assert (len(state.reading.ratings), state.error) == (count, None)


def test_a_file_that_shrank_while_nobody_looked_is_shown_at_once(watch, path):
    path.write_text(HEADER + ROWS[:14])
    os.utime(path, (0, 0))
    assert watch.scores(1000) == [3, 4]


def test_rows_that_are_all_set_aside_are_no_update(watch, path):
    first = watch.after()
    for count, row in enumerate(["e3,,4\n", "e3,B,\n"], 1):
        append(path, row)
        state = watch.after(1)
        assert (state.updated, state.newly_set_aside) == (first.updated, count)
        assert len(state.reading.ratings.set_aside) == count
    append(path, "e3,A,4\n")
    state = watch.after(1)
    assert state.updated is not first.updated
    assert state.newly_set_aside == 0


def lock(path, monkeypatch):
    def refuse(_):
        raise PermissionError(13, "Permission denied")

    append(path, "\n")
    monkeypatch.setattr(Path, "read_bytes", refuse)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path, _: path.unlink(), "No such file"),
        (lambda path, _: path.write_text(""), "emptied"),
        (lambda path, _: path.write_text(HEADER), "no rows"),
        (lambda path, _: append(path, 'e3,"A,3\ne3,B,4\n'), "quotation mark"),
        (lock, "Permission denied"),
    ],
)
def test_a_broken_file_leaves_the_last_good_ratings_and_recovers(watch, path, damage, cause):
    good = watch.after()
    with pytest.MonkeyPatch.context() as patch:
        damage(path, patch)
        first, later = watch.after(1), watch.after(100)
        assert later.reading is good.reading
        assert cause in str(later.error)
        assert watch.after(100).confirmed == later.confirmed <= first.confirmed
    path.write_text(HEADER + ROWS + "e3,A,12\n")
    watch.after(1)
    assert watch.scores(rewrites.STILL_IF_SHORT_SECONDS) == [3, 4, 10, 11, 12]
    assert watch.after().error is None


@pytest.mark.parametrize(("name", "write"), [("a.xlsx", "to_excel"), ("a.parquet", "to_parquet")])
def test_a_half_written_binary_file_leaves_the_last_good_ratings(tmp_path, name, write):
    path, longer = tmp_path / name, io.BytesIO()
    getattr(crossed(responses=5), write)(path, index=False)
    getattr(crossed(responses=50), write)(longer, index=False)
    watch, content = Watch(files.FileFeed, [path]), longer.getvalue()
    assert len(watch.scores()) == 40
    for end in (2, 100, len(content) // 2, len(content) - 30):
        path.write_bytes(content[:end])
        watch.after(1)
        assert len(watch.scores(100)) == 40
        assert watch.after().error
    path.write_bytes(content)
    assert len(watch.scores(1)) == 400


def test_an_empty_folder_waits_and_then_follows_each_export(tmp_path):
    watch = Watch(files.FileFeed, [tmp_path])
    assert isinstance(watch.after().error, EmptyError)
    for text in ("", HEADER):
        (tmp_path / "a.csv").write_text(text)
        assert isinstance(watch.after(1).error, EmptyError)
    append(tmp_path / "a.csv", "e0,A,5\n")
    assert watch.scores(1) == [5]
    (tmp_path / "b.csv").write_text(HEADER + ROWS)
    (tmp_path / "~$b.xlsx").write_text("a lock file")
    assert watch.scores(1) == [3, 4, 5, 10, 11]
    (tmp_path / "a.csv").unlink()
    watch.after(1)
    assert watch.scores(rewrites.STILL_IF_SHORT_SECONDS) == [3, 4, 10, 11]


def test_a_facets_specification_is_followed(tmp_path):
    path = tmp_path / "day.txt"
    watch = Watch(files.FileFeed, [path])
    for responses in (10, 20):
        ratings = raterlens.read(crossed(responses=responses))
        path.write_text(write_specification(ratings))
        watch.after(1)
        assert len(watch.scores(rewrites.STILL_SECONDS)) == len(ratings)


def test_a_corrected_key_is_followed_even_among_the_exports(path):
    (key := path.with_name("key.csv")).write_text("response,true_score\ne1,3\n")
    watch = Watch(files.FileFeed, [path.parent], key)
    assert np.nanmax(watch.after().reading.ratings.true_score) == 3
    key.write_text("response,true_score\ne1,4\ne2,1")
    assert np.nanmin(watch.after(1).reading.ratings.true_score) == 4
    assert np.nanmax(watch.after(1).reading.ratings.true_score) == 4


def test_twenty_viewers_share_one_reading_and_corrections_stay_their_own(watch, path, monkeypatch):
    read = spy(monkeypatch, raterlens, "read")
    append(path, "e3,A,12\n")
    with ThreadPoolExecutor(20) as viewers:
        states = list(viewers.map(lambda _: watch.after(), range(20)))
    assert len(read) == len({state.reading for state in states}) == 1
    assert len(watch.after(0, Settings(read=Choices(missing=(12,)))).reading.ratings) == 4
    assert watch.after().reading is states[0].reading


def test_an_unforeseen_error_does_not_lose_the_last_good_ratings(watch, path):
    good = watch.after()
    append(path, "e3,A,12\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(raterlens, "read", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            watch.after(1)
    append(path, 'e4,"A,3\ne4,B,4\n')
    assert watch.after(1).reading is good.reading


def test_old_ratings_are_released(watch, path):
    old = weakref.ref(watch.after().reading.ratings)
    append(path, "e3,A,12\n")
    watch.after(1)
    gc.collect()
    assert old() is None


def test_a_source_that_hangs_does_not_hang_its_viewers(watch, monkeypatch):
    good, release = watch.after(), threading.Event()
    monkeypatch.setattr(follower, "_WAIT_SECONDS", 0)
    monkeypatch.setattr(follower, "_SILENCE_SECONDS", 0)
    monkeypatch.setattr(watch.follower, "_took", 0)
    monkeypatch.setattr(watch.follower.feed, "look", lambda: release.wait() and good.snapshot)
    state = watch.after()
    release.set()
    assert state.reading is good.reading
    assert "has not answered" in str(state.error)


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_sqlite_is_followed_and_not_asked_while_unchanged(tmp_path, monkeypatch, journal):
    path, asked = tmp_path / "day.db", spy(monkeypatch, databases, "fetch")
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute(f"pragma journal_mode = {journal}")
        database.execute("create table s (response, rater, score)")
        watch = Watch(query.QueryFeed, f"sqlite:///{path}", "select * from s")
        assert isinstance(watch.after().error, EmptyError)
        database.execute("insert into s values ('e1', 'A', 3), ('e1', 'B', 4)")
        assert watch.scores(1) == watch.scores(5) == [3, 4]
        asked.clear()
        watch.after(5)
        assert not asked
        database.execute("update s set score = 5 where rater = 'B'")
        assert watch.scores(1) == [3, 5]
    good = watch.after(5)
    away = path.rename(tmp_path / "away")
    assert "no file" in str(watch.after(1).error)
    away.rename(path)
    assert watch.after(1).error is None
    assert watch.after().reading is good.reading


def test_a_server_s_rows_in_another_order_are_no_change_and_no_password_shows(monkeypatch):
    rows, rng = crossed(), np.random.default_rng(0)
    monkeypatch.setattr(databases, "fetch", lambda *_: rows.sample(frac=1, random_state=rng))
    watch = Watch(query.QueryFeed, "postgresql://me:hunter2@127.0.0.1/day", "select 1")
    state = watch.after()
    assert watch.after(1).reading is state.reading
    assert isinstance(state.snapshot, Snapshot)
    assert "hunter2" not in repr(state)


def test_the_live_demo_plays_a_day_in_which_one_drift_ends_and_one_does_not():
    demo = DEMOS["live"]
    watch, day = Watch(Playback, replace(demo, plays_in=90)), demo.ratings()
    counts = [len(watch.scores(wait)) for wait in (0, 45, 45)]
    assert 0 < counts[0] < counts[1] < counts[2] == len(day)
    assert day["time"].dt.date.nunique() == 1
    flags = raterlens.analyze(watch.after().reading.ratings).flags.set_index("rater")
    assert flags["kind"].to_dict() == {"R03": "drift", "R10": "drift", "R14": "central"}
    assert (day.groupby("response")["rater"].nunique() == 1).mean() > 0.75
    assert pd.notna(flags.loc["R03", "ended"])
    assert pd.isna(flags.loc["R10", "ended"])
    assert len(watch.scores(1000)) == counts[0]


def test_the_last_reading_is_had_without_a_look_unless_the_source_is_broken(watch, path):
    shown = watch.after(1).reading
    append(path, "e3,A,4\n")
    assert watch.follower.last_read(Settings()).reading is shown
    assert watch.follower.last_read(Settings(min_overlap=5)) is None
    path.unlink()
    assert watch.after(1).error
    assert watch.follower.last_read(Settings()) is None
