"""Splits, metrics, the thesis's studies, and reports.

from segue.evaluation import LeaveOut, evaluate, load_catalogue

report = evaluate(load_catalogue(), LeaveOut("films"), ["bridge", "ease"])
print(report["accuracy"]["ease"]["ndcg"])
"""

from segue.evaluation.comparison import evaluate
from segue.evaluation.members import UntestableError
from segue.evaluation.page import write_page
from segue.evaluation.profiles import adaptability, coherence
from segue.evaluation.projection import similarity
from segue.evaluation.protocols import Across, ByTime, ColdItems, LeaveOut, Protocol, RoundTrip, Split
from segue.evaluation.report import Report
from segue.evaluation.settings import Settings
from segue.evaluation.thresholds import confidence
from segue.evaluation.timeline import periods
from segue.evaluation.trials import load_catalogue

__all__ = [
    "Across",
    "ByTime",
    "ColdItems",
    "LeaveOut",
    "Protocol",
    "Report",
    "RoundTrip",
    "Settings",
    "Split",
    "UntestableError",
    "adaptability",
    "coherence",
    "confidence",
    "evaluate",
    "load_catalogue",
    "periods",
    "similarity",
    "write_page",
]
