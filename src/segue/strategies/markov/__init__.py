"""The Markov chain of Loizou's thesis (2009), chapter 5. Equation numbers in this package are its own."""

from segue.strategies.markov.model import Markov, MarkovModel

__all__ = ["Markov", "MarkovModel"]
