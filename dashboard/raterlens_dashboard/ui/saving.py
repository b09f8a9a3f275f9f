"""The settings in view, as a file to keep."""

import raterlens
from raterlens_dashboard.ui import downloads, session, sidebar


def offer_settings_file() -> None:
    view = session.view()
    text = raterlens.dump_settings(
        view.selection.settings if view.selection else sidebar.as_chosen(view.settings)
    )
    downloads.offer("Download these settings", lambda: text, "raterlens.toml")
