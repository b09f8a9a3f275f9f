"""The settings in view, as a file to keep."""

import raterlens
from raterlens_dashboard.ui import elements, session


def offer_settings_file() -> None:
    view = session.view()
    text = raterlens.dump_settings(view.selection.settings if view.selection else view.settings)
    elements.offer("Download these settings", lambda: text, "raterlens.toml")
