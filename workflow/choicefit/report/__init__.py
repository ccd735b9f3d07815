"""Typeset a report, for the terminal and as a page."""
