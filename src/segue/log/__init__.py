"""One person's timestamped events: exports in; contexts and profiles out."""

from segue.log.contexts import Context
from segue.log.core import Log
from segue.log.events import Event, Person, Precision, Stance
from segue.log.forgetting import Erasure
from segue.log.history import ImportSummary
from segue.log.options import Options, ProfileChoiceError
from segue.log.reports import ExportReport, LogReport
from segue.log.store import DEFAULT_PERSON, NameMatch, people
from segue.log.summaries import Interest, SourceSummary
from segue.log.tastes import Taste, taste
from segue.log.wishes import Wish

__all__ = [
    "DEFAULT_PERSON",
    "Context",
    "Erasure",
    "Event",
    "ExportReport",
    "ImportSummary",
    "Interest",
    "Log",
    "LogReport",
    "NameMatch",
    "Options",
    "Person",
    "Precision",
    "ProfileChoiceError",
    "SourceSummary",
    "Stance",
    "Taste",
    "Wish",
    "people",
    "taste",
]
