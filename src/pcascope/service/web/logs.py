"""Keep links out of the logs: whoever has a table's id has the table."""

import logging
import re

from flask import Flask

from pcascope.service.store import TABLE_ID


def hide_ids(server: Flask) -> None:
    for name in (server.logger.name, "gunicorn.error", "gunicorn.access", "werkzeug"):
        logging.getLogger(name).addFilter(_redact)


def _redact(record: logging.LogRecord) -> bool:
    text = logging.Formatter().format(record)
    # The query goes too: it names the table's columns.
    record.msg = re.sub(rf"{TABLE_ID}([^\s?]*)(\?\S*)?", r"<id>\1", text)
    record.args, record.exc_info, record.exc_text, record.stack_info = (), None, None, None
    return True
