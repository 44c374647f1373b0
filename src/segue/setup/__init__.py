"""From nothing to a catalogue of today: the most read works of each kind, joined by open rating sets."""

from segue.setup.articles import fetch_for_domains
from segue.setup.plan import SetupPlan, plan_setup
from segue.setup.recipes import Recipe
from segue.setup.steps import SetupProgress, SetupReport, run_setup, set_up

__all__ = [
    "Recipe",
    "SetupPlan",
    "SetupProgress",
    "SetupReport",
    "fetch_for_domains",
    "plan_setup",
    "run_setup",
    "set_up",
]
