"""Posts alerts in order. One that fails stays in the store, for any process to try again."""

import html
import json
from datetime import datetime, timedelta

from nowthen.records import as_json
from nowthen.storage import signals
from nowthen.storage.database import Database
from nowthen.telemetry import alerts

TIMEOUT = 4  # Seconds.
# The first wait is well over the timeout, so that no process repeats an attempt still under way.
FIRST_WAIT, LONGEST_WAIT = timedelta(seconds=15), timedelta(minutes=15)
GIVE_UP = timedelta(hours=24)


def deliver(database: Database, url: str, now: datetime) -> None:
    with database.transaction() as connection:
        waiting = [row for row in signals.alerts_since(connection, now - GIVE_UP) if row["due_at"]]
    for row in waiting:
        if row["attempts"] and row["due_at"] > now:
            return
        wait = min(FIRST_WAIT * 2 ** min(row["attempts"], 10), LONGEST_WAIT)
        with database.transaction(write=True) as connection:
            claimed = signals.claim_alert(connection, row, now + wait)
        if not claimed or not _post(url, alerts.from_row(row)):
            return
        with database.transaction(write=True) as connection:
            signals.mark_delivered(connection, row)


def _post(url: str, alert: alerts.Alert) -> bool:
    from http.client import HTTPException
    from urllib.request import HTTPRedirectHandler, Request, build_opener

    class NoRedirects(HTTPRedirectHandler):
        """urllib would follow with a GET that has no body, and the alert would pass as sent."""

        def redirect_request(self, *_: object, **__: object) -> None:
            return None

    # Slack shows `text`, and reads <, > and & in it as markup.
    body = json.dumps({**as_json(alert), "text": html.escape(alert.text, quote=False)}).encode()
    try:
        request = Request(url, body, {"Content-Type": "application/json"})
        build_opener(NoRedirects).open(request, timeout=TIMEOUT).close()
    except (OSError, HTTPException, ValueError) as error:
        # The error's own text may hold the URL, which is a credential.
        why = getattr(error, "code", type(error).__name__)
        alerts.log.warning("The alert webhook failed (%s). It will be tried again.", why)
        return False
    return True
