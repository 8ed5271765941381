"""The experiments of the MOSR and PEP papers, on the core that the worker runs."""

from threadpoolctl import threadpool_limits

from ...models.settings import Settings
from ..playback import Mailboxes
from ..results import Section
from .mosr import mosr_sections
from .pep import pep_section


def sections(mailboxes: Mailboxes, settings: Settings) -> list[Section]:
    """Every experiment that the mail allows. One that it does not allow says why."""
    with threadpool_limits(1):
        return [*mosr_sections(mailboxes, settings), pep_section(mailboxes, settings)]
