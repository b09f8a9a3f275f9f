"""Commands on files of odd shapes, each beside `analyze --out` on a plain file."""

from typing import NamedTuple

from measuring import Job, beside_plain, command, written


class Questions(NamedTuple):
    """Every script answers every question, and each answer goes to its own two markers."""

    scripts: int
    questions: int
    raters: int = 20

    def ratings(self):
        from raterlens.simulate import Design, simulate

        tasks = tuple(f"Q{number + 1}" for number in range(self.questions))
        design = Design(self.scripts, self.raters, tasks=tasks, points=101)
        frame = simulate(design, seed=1).ratings
        most = 1 + frame["task"].factorize()[0] % 25
        return frame.assign(score=((frame["score"] - 1) * most / 100).round().astype(int))


SHAPES = {
    "500 raters on 20 papers": (Job(20, 500, reads=None), 10_000),
    "200 questions, each with its own mark range": (Questions(200, 200), 80_000),
    "2,000 tasks": (Job(50_000, 50, tasks=2_000), 100_000),
}
MANY_RATERS = Job(50_000, 5_000)
_COLUMNS = 1_000
_ROUNDS = 3


def _analyzed(job, folder):
    path = written(job, folder / "ratings.csv")
    return command("analyze", path, "--out", folder / "tables", "--force")


def _plain(ratings, folder):
    return _analyzed(Job(ratings // 2, 50), folder)


def shapes(folder):
    for label, (job, ratings) in SHAPES.items():
        rounds = [(_analyzed(job, folder), _plain(ratings, folder)) for _ in range(_ROUNDS)]
        rounds.sort(key=lambda costs: costs[0].seconds / costs[1].seconds)
        yield from beside_plain(label, *rounds[_ROUNDS // 2])


def feedback(folder):
    path = written(MANY_RATERS, folder / "many.csv")
    cost = command("report", path, "--out", folder / "feedback.zip")
    plain = _plain(2 * MANY_RATERS.responses, folder)
    time, memory = beside_plain("Feedback for 5,000 raters, 100,000 ratings", cost, plain)
    # Its time goes with the pages written, and not with the ratings.
    yield from (time._replace(target=None), memory)


def refusal(folder):
    from raterlens.reading.limits import MOST_CELLS

    with (path := folder / "wide.csv").open("w") as file:
        print("response", *(f"R{number}" for number in range(1, _COLUMNS)), sep=",", file=file)
        scores = ",".join(str(1 + number % 6) for number in range(1, _COLUMNS))
        file.writelines(f"E{row},{scores}\n" for row in range(MOST_CELLS // _COLUMNS + 1))
    cost = command("analyze", path, fails_with=f"{MOST_CELLS:,} cells")
    yield from beside_plain("Refusing a CSV past the cell limit", cost, _plain(100_000, folder))
