"""Splits, metrics, the thesis's studies, and reports.

from segue.evaluation import LeaveOut, evaluate, load_catalogue

report = evaluate(load_catalogue(), LeaveOut("films"), ["bridge", "ease"])
print(report["accuracy"]["ease"]["ndcg"])
"""

from segue.evaluation.comparison import evaluate
from segue.evaluation.members import UntestableError
from segue.evaluation.protocols import Across, ByTime, ColdItems, LeaveOut, Protocol, RoundTrip, Split
from segue.evaluation.report import Evaluation
from segue.evaluation.report.page import write_page
from segue.evaluation.settings import Settings
from segue.evaluation.studies.adaptability import adaptability
from segue.evaluation.studies.coherence import coherence
from segue.evaluation.studies.confidence import confidence
from segue.evaluation.studies.periods import periods
from segue.evaluation.studies.similarity import similarity
from segue.evaluation.trials import load_catalogue

__all__ = [
    "Across",
    "ByTime",
    "ColdItems",
    "Evaluation",
    "LeaveOut",
    "Protocol",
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
