"""From nothing to a full catalogue: open rating sets, and the articles that they need."""

from segue.setup.articles import fetch_for_domains
from segue.setup.steps import set_up

__all__ = ["fetch_for_domains", "set_up"]
