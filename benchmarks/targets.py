"""Each speed target, and whether it is met. It takes about 25 minutes.

python benchmarks/targets.py [PART ...] [--port N]
"""

import argparse
from contextlib import contextmanager

import odd_files
import peers
from measuring import apart, chosen_parts, machine, scratch


def peer(_folder, _port):
    """Our whole analysis beside raschpy's Rasch fit alone"""
    return peers.checks()


def shapes(folder, _port):
    """`analyze --out` on odd shapes, beside a plain file with as many ratings"""
    return odd_files.shapes(folder)


def feedback(folder, _port):
    """`report --out feedback.zip`, beside `analyze --out` on a plain file with as many ratings"""
    return odd_files.feedback(folder)


def refusal(folder, _port):
    """`analyze` on a file that is too large, beside `analyze --out` on 100,000 plain ratings"""
    return odd_files.refusal(folder)


def library(folder, _port):
    """Features through the library, beside reading and analysing a plain file of that size"""
    import features

    return _at_each_size(folder, features.library)


def commands(folder, _port):
    """Features through the command, beside `analyze` on a plain file of that size"""
    import features

    return _at_each_size(folder, features.commands)


def pages(folder, port):
    """Each feature's page, beside an empty one, and a plain analysis for each that it waits for"""
    import features

    with _browser(folder, port) as (context, empty):
        yield from _at_each_size(folder, lambda files: features.pages(files, context, empty, port))


def visits(folder, port):
    """The slowest page: at first beside an empty one, and warm beside one with as many parts"""
    import browsing
    from visits import every_page, summary

    def checks(files):
        with browsing.dashboard(files.scores, port) as address:
            first, warm = zip(*every_page(context, address, empty), strict=True)
        return summary("First visit", first), summary("Warm visit", warm)

    with _browser(folder, port) as (context, empty):
        yield from _at_each_size(folder, checks)


def delay(_folder, port):
    """A new rating reaches an open page"""
    import browsing
    import visits

    with browsing.browser() as context:
        yield from visits.delay(context, port)


def _at_each_size(folder, checks):
    from features import SIZES, Files

    for size, design in SIZES.items():
        for check in checks(Files.of(design, folder / size)):
            yield check._replace(label=f"{check.label}, {size}")


@contextmanager
def _browser(folder, port):
    """A browser that has Streamlit's scripts in its cache, and the empty app's address."""
    import browsing

    with browsing.browser() as context, browsing.empty_app(folder, port + 1) as empty:
        browsing.first_visit(context, f"{empty}/?tables=1")
        yield context, empty


def _run(part, folder, port):
    """Whether each of the part's checks is met, having printed it."""
    met = []
    for check in part(folder, port):
        print(check, flush=True)
        if check.target is not None:
            met.append(check.is_met)
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8650, help="this and the next are used")
    every = peer, shapes, feedback, refusal, library, commands, pages, visits, delay
    parts, options = chosen_parts(parser, *every)
    print(machine())
    met = []
    with scratch() as folder:
        for part in parts:
            print(f"\n{part.__name__}: {part.__doc__}", flush=True)
            met += apart(_run, part, folder, options.port)
    print(f"\n{sum(met)} of {len(met)} targets are met.")


if __name__ == "__main__":
    main()
