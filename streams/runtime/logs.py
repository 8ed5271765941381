"""One JSON object a line, on standard error, with no mail and no secret in it."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path

OURS = __name__.partition(".")[0]
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


def blame(error: BaseException) -> str:
    """An error's type and place. Its text is left out, since it may quote mail."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{place}"


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
        }
        if record.name.startswith(OURS):
            line["message"] = record.getMessage()
            line |= {name: value for name, value in vars(record).items() if name not in _STANDARD}
        else:
            # Libraries put whole records into a message's arguments, and asyncio into later lines.
            line["message"] = str(record.msg).partition("\n")[0][:200]
            arguments = record.args if isinstance(record.args, tuple) else ()
            if errors := [type(one).__name__ for one in arguments if isinstance(one, Exception)]:
                line["error"] = errors[0]
        if record.exc_info and record.exc_info[1]:
            line["error"] = blame(record.exc_info[1])
        return json.dumps(line, default=str)


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger(OURS).setLevel(level.upper())
    logging.getLogger("kafka").setLevel(logging.CRITICAL)  # what matters is raised as well
    if level != "debug":
        # It logs every reconnection. An outage is reported once by the work that it holds up.
        logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
