"""Colours that stay apart under colour blindness, on light and dark backgrounds alike."""

BLUE = "#2F7DC1"
SKY = "#8FC1E8"
ORANGE = "#D9730D"
GREEN = "#009E73"
PINK = "#CC79A7"
GREY = "#8795A3"
VIOLET = "#9277C9"
SERIES = (BLUE, ORANGE, GREEN, PINK, "#56B4E9", "#B59A00", GREY)
STATUS_COLOURS = {"flagged": ORANGE, "fine": BLUE, "too few to tell": GREY, "not judged": VIOLET}
DEPTH = ((0, "#E3EEF8"), (1, "#5FA3DB"))
"""Opaque and light, so that dark text can be read on it in either theme."""
TINT = ((0, "rgba(47,125,193,0.12)"), (1, "rgba(47,125,193,1)"))
"""For cells without text. The least is nearest to the background in either theme."""
