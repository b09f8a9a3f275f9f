"""The opening page's pictures. They are plain HTML, so that it need not wait for plotly."""

from html import escape

from raterlens import Analysis
from raterlens_dashboard.views.attention import recovered
from raterlens_dashboard.views.common.glossary import STATUS_MEANINGS, STATUSES, term
from raterlens_dashboard.views.common.palette import BLUE, GREEN, ORANGE, SKY, STATUS_COLOURS

_MOST_NAMED = 40
_MOST_MARKED = 300


def agreement_bar(result: Analysis) -> str:
    """How far apart two scores of the same work are."""
    colours = {"exact": BLUE, "adjacent": SKY, "discrepant": ORANGE}
    shares = dict(result.summary)
    if not result.ratings.is_ordered:
        colours, shares["unlike"] = {"exact": BLUE, "unlike": ORANGE}, 1 - shares["exact"]
    bar, rows = "", ""
    for key, colour in colours.items():
        share, entry = shares[key], term(key)
        bar += f'<div style="width:{share:.2%};background:{colour}"></div>'
        rows += (
            f'<div style="display:flex;gap:.5rem" title="{escape(entry.meaning)}">'
            f'<span style="color:{colour}">&#9632;</span>{entry.label}'
            f'<b style="margin-left:auto">{entry.write(share)}</b></div>'
        )
    return (
        '<div style="display:flex;gap:2px;height:1.5rem;border-radius:.4rem;overflow:hidden;'
        f'margin-bottom:.7rem">{bar}</div>{rows}'
    )


def roster(result: Analysis) -> str:
    """Every rater under their status: by name in a small pool, as a mark in a large one."""
    status = result.raters["status"]
    status = status.mask(status.index.isin(recovered(result.flags, status)), "recovered")
    labels = STATUSES | {"recovered": "\N{CHECK MARK} Back into line"}
    sections = []
    for key, label in labels.items():
        if len(names := status.index[status == key]):
            shape, words = label.split(" ", 1)
            colour = STATUS_COLOURS.get(key, GREEN)
            if len(names) <= _MOST_NAMED:
                marks = "".join(_chip(name, colour) for name in names)
            else:
                marks = _marks(len(names), shape, colour)
            sections.append(
                f'<div title="{escape(STATUS_MEANINGS.get(key, ""))}">'
                f'<span style="color:{colour}">{shape}</span> {words} <b>{len(names):,}</b>'
                '<div style="display:flex;flex-wrap:wrap;gap:.25rem;margin-top:.3rem">'
                f"{marks}</div></div>"
            )
    return f'<div style="display:flex;flex-direction:column;gap:.8rem">{"".join(sections)}</div>'


def _chip(name: str, colour: str) -> str:
    return (
        f'<span title="{escape(name)}" style="background:{colour}24;border-radius:.35rem;'
        "padding:.05rem .45rem;font-size:.87rem;"
        f'overflow-wrap:anywhere">{escape(name)}</span>'
    )


def _marks(raters: int, shape: str, colour: str) -> str:
    """A mark for each rater, all in one element: hundreds would keep the browser busy."""
    marks = " ".join(shape * min(raters, _MOST_MARKED))
    rest = f"<small>and {raters - _MOST_MARKED:,} more</small>" if raters > _MOST_MARKED else ""
    return f'<span aria-hidden="true" style="color:{colour};line-height:1.05">{marks}</span>{rest}'
