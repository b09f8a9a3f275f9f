"""Scoring days on which most papers are read once, with one rater, R00, whose habit can be set."""

import numpy as np
import pandas as pd

import raterlens

OPENING = pd.Timestamp("2026-06-01 08:00")


def analyze(table, **choices):
    return raterlens.analyze(raterlens.read(table, **choices))


def named(result):
    return set(zip(result.flags["rater"], result.flags["kind"], strict=True))


def sound(quality, slip, when):
    return quality + slip


def shifted(*steps):
    """Off by each of `steps` in turn, in SDs of quality, over equal parts of the day."""
    return lambda quality, slip, when: (
        quality + slip + np.take(steps, (when * len(steps)).astype(int))
    )


HABITS = {
    "severe": shifted(-0.9),
    "lenient": shifted(0.9),
    "central": lambda quality, slip, when: 0.35 * (quality + slip),
    "erratic": lambda quality, slip, when: 0.2 * quality + 2.2 * slip,
    "extreme": lambda quality, slip, when: 3 * (quality + slip),
    "reversed": lambda quality, slip, when: slip - quality,
}


class Day:
    """Each method returns rows of ratings, to be joined with `pd.concat`."""

    def __init__(self, habit=sound, raters=10, papers=2000, top=6, middle=0.5, seed=1):
        self.rng, self.habit = np.random.default_rng(seed), habit
        self.raters, self.papers, self.top, self.middle = raters, papers, top, middle
        self.quality = self.rng.normal(size=papers + 200)
        self.first = self.rng.integers(raters, size=papers)
        self.when = np.arange(papers) / papers

    def points(self, seen):
        return np.rint(self.top * (self.middle + seen / 5.5)).clip(0, self.top).astype(int)

    def rows(self, paper, rater, when, shift=0):
        quality, slip = self.quality[paper], self.rng.normal(0, 0.5, len(paper))
        seen = np.where(rater == 0, self.habit(quality, slip, when), quality + slip) + shift
        time = OPENING + pd.to_timedelta(np.rint(when * 36_000), "s")
        names = [f"R{number:02}" for number in rater]
        return pd.DataFrame(
            {"response": paper, "rater": names, "score": self.points(seen), "time": time}
        )

    def first_reads(self):
        return self.rows(np.arange(self.papers), self.first, self.when)

    def sample(self, share):
        return np.flatnonzero(self.rng.random(self.papers) < share)

    def second_reads(self, paper):
        rater = (self.first[paper] + self.rng.integers(1, self.raters, len(paper))) % self.raters
        rows = self.rows(paper, rater, self.when[paper])
        return rows.assign(time=rows["time"] + pd.Timedelta("5s"))

    def read_by(self, name, paper, shift=0, **columns):
        rows = self.rows(paper, np.full(len(paper), -1), self.when[paper], shift)
        return rows.assign(rater=name, time=rows["time"] + pd.Timedelta("5s"), **columns)

    def keyed(self, count, pool=lambda when: 0):
        paper = np.tile(self.papers + np.arange(count), self.raters)
        when = self.rng.random(len(paper))
        rows = self.rows(paper, np.arange(self.raters).repeat(count), when, pool(when))
        return rows.assign(true_score=self.points(self.quality[paper]))


CHECKS = {
    "shared responses": lambda day: day.second_reads(day.sample(0.3)),
    "validity papers": lambda day: day.keyed(90),
    "back-reads": lambda day: day.read_by("Leader", day.sample(0.5), read_type="backread"),
    "responses beside an engine": lambda day: day.read_by("Engine", day.sample(1), shift=0.5),
}


def checked(day, *checks):
    table = pd.concat([day.first_reads(), *(CHECKS[name](day) for name in checks)])
    return analyze(table, engines=["Engine"] if "Engine" in set(table["rater"]) else None)
