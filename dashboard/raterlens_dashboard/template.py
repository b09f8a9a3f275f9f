"""A workbook to type ratings into."""

from io import BytesIO

from rustpy_xlsxwriter import Format, write_worksheet

_HINTS = {
    "Response": "What was scored: a number or name for the essay, or for the candidate.",
    "Rater": "Who scored it. Spell each name the same way every time.",
    "Criterion": "What the score is for. Delete this column if each read gives one score.",
    "Score": "One score a row. Replace the example rows with your own.",
}
_EXAMPLES = (
    ("Example 1", "R01", "Ideas", 4),
    ("Example 1", "R01", "Style", 3),
    ("Example 1", "R02", "Ideas", 4),
    ("Example 1", "R02", "Style", 4),
    ("Example 2", "R02", "Ideas", 2),
    ("Example 2", "R02", "Style", 1),
    ("Example 2", "R03", "Ideas", 3),
    ("Example 2", "R03", "Style", 2),
)


def template_workbook() -> bytes:
    """The hints are pop-ups and not cells, so the workbook holds nothing but ratings."""
    file = BytesIO()
    write_worksheet(
        [dict(zip(_HINTS, row, strict=True)) for row in _EXAMPLES],
        file,
        sheet_name="Ratings",
        column_widths=[20, 20, 20, 10],
        # As text, so that a spreadsheet keeps 007 and does not make a date of 1-2.
        column_formats=[Format().set_num_format("@")] * 3,
        header_format=Format().set_bold().set_background_color("#E3EEF8"),
        freeze_row=1,
        data_validations={
            name: {"type": "any", "input_title": name, "input_message": hint}
            for name, hint in _HINTS.items()
        },
    )
    return file.getvalue()
