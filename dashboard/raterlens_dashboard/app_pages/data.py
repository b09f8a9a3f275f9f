"""Upload a file or pick a demo, and see what was read."""

import numpy as np
import streamlit as st

from raterlens.simulate import DEMOS
from raterlens_dashboard import sentences, tables
from raterlens_dashboard.sources import DemoSource, FileSource
from raterlens_dashboard.ui import elements, session

PREVIEW_ROWS = 500


def use_upload() -> None:
    file = st.session_state["upload"]
    session.choose(FileSource(file.name, file.getvalue()) if file else None)


def use_demo() -> None:
    key = st.session_state["demo"]
    session.choose(DemoSource(key) if key else None)


view = session.view()
demo = view.source if isinstance(view.source, DemoSource) else None
if view.ratings is None:
    elements.problem(view.problem)
else:
    elements.lead(f"RaterLens read {sentences.extent(view.ratings)}.")

own, examples = st.columns(2)
with own, st.card("Your ratings", icon=":material/upload_file:"):
    st.file_uploader(
        "A CSV file or workbook, with a row per rating or a column per criterion",
        key="upload",
        on_change=use_upload,
    )
    st.text_input(
        "If scores are words, list them from lowest to highest",
        placeholder="weak, fair, good",
        key="grades",
        persist_state="session",
        disabled=demo is not None,
    )
    if session.served_path() and st.session_state.get("source"):
        st.button("Back to the served file", on_click=session.choose, args=(None,))
with examples, st.card("Demos", icon=":material/science:"):
    st.session_state["demo"] = demo.key if demo else None
    st.selectbox(
        "Ratings simulated by RaterLens, with faults planted in them",
        list(DEMOS),
        index=None,
        format_func=lambda key: DEMOS[key].title,
        placeholder="Pick a demo",
        key="demo",
        on_change=use_demo,
    )
    if demo:
        st.text(demo.demo.description)
        with st.expander("What was planted"):
            st.text("\n\n".join(demo.demo.planted) or "Nothing: every rater is sound.")

if (ratings := view.ratings) is None:
    st.stop()

st.header("What was read", anchor=False)
for sentence in ratings.notes:
    st.info(elements.literal(sentence), icon=":material/info:")
columns, scales = st.columns(2)
with columns:
    elements.table(ratings.columns, "How each column was understood")
with scales:
    elements.table(tables.scales(ratings), "The scale of each task and criterion")

if len(ratings.set_aside):
    st.header(f"Set aside: {sentences.counted(len(ratings.set_aside), 'row')}", anchor=False)
    elements.grid(ratings.set_aside.head(PREVIEW_ROWS), "The rows that were not used, and why")
    elements.download(ratings.set_aside, "set_aside.csv", "Download all that was set aside")

shown = min(len(ratings), PREVIEW_ROWS)
st.header("The ratings" if shown == len(ratings) else f"The first {shown} ratings", anchor=False)
elements.table(ratings.take(np.arange(shown)).to_frame(), "The ratings as they were read")
