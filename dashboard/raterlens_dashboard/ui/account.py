"""The way out, for a visitor who signed in."""

import streamlit as st

from raterlens_dashboard.access.gate import LOGOUT_PATH, cookie_name

# A form, since signing out is the gate's business and Streamlit's buttons never reach it.
_FORM = f"""<form method="post" action="{LOGOUT_PATH}"><button style="font: inherit; color: inherit;
background: none; border: 1px solid #8888; border-radius: .6rem; padding: .4rem .9rem;
cursor: pointer">Sign out</button></form>"""


def offer_sign_out() -> None:
    if cookie_name(st.get_option("server.port")) in st.context.cookies:
        st.sidebar.html(_FORM)
