"""One person's timestamped events: exports in; contexts and profiles out."""

from segue.log.asking import Taste, taste
from segue.log.contexts import Context
from segue.log.core import Log
from segue.log.events import Event, Person, Precision, Stance
from segue.log.reading import Options, ProfileChoiceError
from segue.log.reports import ExportReport, Report
from segue.log.review import NameMatch
from segue.log.store.database import DEFAULT_PERSON, people
from segue.log.summaries import Interest, SourceSummary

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
