"""Setting up, and ending, a process that runs one long coroutine."""

import asyncio
import gc
import logging
import os
import sys
from collections.abc import Callable, Coroutine
from typing import Any, NoReturn

from ...state.errors import ServiceError
from . import logs
from .settings import ProcessSettings

log = logging.getLogger(__name__)


def tune() -> None:
    """Call before NumPy is imported."""
    # The arrays are small, and idle BLAS threads spin.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # A cache of mailboxes is millions of live objects, which frequent collections would walk.
    # The first threshold is above what one batch reads, so replacing cached users starts none.
    gc.set_threshold(300_000, 10, 30)


def run(
    main: Callable[[], Coroutine[Any, Any, int | None]], process_settings: ProcessSettings
) -> NoReturn:
    """Exit with what `main` returns. A failure is one line of the log, and status 1."""
    logs.configure(process_settings.log_level)
    # Not uvloop: it raises on a write to a closed socket, which ends aiokafka's metadata task
    # unseen when a broker dies. The consumer then never finds its group again.
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    status = 1
    try:
        status = loop.run_until_complete(main()) or 0
    except ServiceError as error:
        log.error("%s", error)
    except KeyboardInterrupt:
        status = 130
    except Exception:
        log.exception("unexpected failure")
    sys.stdout.flush()
    # After a failure Faust's consumer thread would wait for acknowledgements that must not come.
    os._exit(status)
