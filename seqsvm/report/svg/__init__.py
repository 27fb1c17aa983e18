"""Figures as SVG. Each carries its own colours and type, which the page overrides only for its dark theme."""

from seqsvm.report.svg.axis import Axis
from seqsvm.report.svg.colours import COLOURS, OTHER
from seqsvm.report.svg.plot import Plot

__all__ = ["COLOURS", "OTHER", "Axis", "Plot"]
