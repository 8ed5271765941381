"""Mail for `evaluate` and `train-prior`, where each path is a corpus of its own."""

import functools
from typing import TYPE_CHECKING, Any

import click

from .inputs import PARAMETERS, open_mail, report
from .options import Command

if TYPE_CHECKING:
    from ..evaluation.playback import Mailboxes


def corpus_options(command: Command, labelled: bool = False) -> Command:
    """Give a command `PATH...` and its flags, and pass it `corpora`, by name.

    With `labelled`, inboxes that have labels beside them are passed apart, as `inboxes`.
    Read and starred flags are left out, because a file does not say when they were set.
    """

    @functools.wraps(command)
    def opened(paths: Any, **values: Any) -> None:
        from threadpoolctl import threadpool_limits

        from ..evaluation.inboxes import BadLabels, labelled_in
        from ..evaluation.playback import by_user
        from ..evaluation.prior_training import TooLittleMail

        chosen = {name: values.pop(name) for name in ("user", "job_levels", "since", "until")}
        if labelled:
            values["inboxes"] = [inbox for path in paths for inbox in labelled_in(path)]
            paths = [path for path in paths if not labelled_in(path)]
        messages = [path for path in paths if path.suffix == ".eml"]
        groups = [[path] for path in paths if path.suffix != ".eml"]
        if messages:
            groups.append(messages)
        corpora: dict[str, Mailboxes] = {}
        mails = [open_mail(paths=group, **chosen, flags=False) for group in groups]
        for group, mail in zip(groups, mails, strict=True):
            if mailboxes := by_user(mail):
                corpora[str(group[0]) if group[0].name in corpora else group[0].name] = mailboxes
        try:
            if corpora or values.get("inboxes"):
                with threadpool_limits(1):  # so that results do not depend on the machine's cores
                    command(**values, corpora=corpora)
        except (TooLittleMail, BadLabels) as error:
            raise click.ClickException(str(error)) from None
        for mail in mails:
            report(mail)
        if not (corpora or values.get("inboxes")):
            raise click.ClickException("there is no mail to read")

    for parameter in reversed(PARAMETERS):
        opened = parameter(opened)
    return opened
