"""Splits, metrics, the thesis's studies, and reports.

from segue.evaluation import LeaveOut, evaluate, load_catalogue

report = evaluate(load_catalogue(), LeaveOut("films"), ["bridge", "ease"])
print(report["accuracy"]["ease"]["ndcg"])
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
