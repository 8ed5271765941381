"""Mail into events."""

from .files.mail import Mail, read
from .files.tally import SourceError

__all__ = ["Mail", "SourceError", "read"]
