"""From a raw table of sensor readings to a table of grades, and a report."""

from aeon_ordinal.logs._grader import LogGrader
from aeon_ordinal.logs._report import render_report
from aeon_ordinal.logs._sample import Sample
from aeon_ordinal.logs._validation import Validation

__all__ = ["LogGrader", "Sample", "Validation", "render_report"]
