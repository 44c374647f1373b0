"""One person's timestamped events: exports in; contexts and profiles out."""

from segue.log.contexts import Context
from segue.log.core import Log
from segue.log.events import Event, Person, Precision, Stance
from segue.log.reading import Options, ProfileChoiceError
from segue.log.reports import ExportReport, Report
from segue.log.store import DEFAULT_PERSON, NameMatch, people
from segue.log.summaries import Interest, SourceSummary
from segue.log.tastes import Taste, taste

__all__ = [
    "DEFAULT_PERSON",
    "Context",
    "Event",
    "ExportReport",
    "Interest",
    "Log",
    "NameMatch",
    "Options",
    "Person",
    "Precision",
    "ProfileChoiceError",
    "Report",
    "SourceSummary",
    "Stance",
    "Taste",
    "people",
    "taste",
]
