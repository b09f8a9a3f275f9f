"""Files for people outside the dashboard: the quality report, feedback and the workbook."""
