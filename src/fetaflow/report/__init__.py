"""Tidy tables in; one self-contained HTML page and its figures out."""

from fetaflow.report.page import write_report

__all__ = ["write_report"]
