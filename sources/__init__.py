"""Mail into events."""

from .mail import Mail, read
from .tally import SourceError

__all__ = ["Mail", "SourceError", "read"]
