"""The Streamlit side of the dashboard: what a visitor chose, and the pieces of a page."""
