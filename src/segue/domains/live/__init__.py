"""What has happened since the build: events, changed items and erased users."""

from segue.domains.live.core import Live
from segue.domains.live.database import StoreError
from segue.domains.live.feed import History

__all__ = ["History", "Live", "StoreError"]
