"""Tells whoever executes runs that one has changed. A lost message only delays it."""

import logging
import time
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db import transaction

from apps.runs import live

logger = logging.getLogger(__name__)

# A Redis that is silent costs each message a timeout, so after one it is left alone for a while.
REST_SECONDS = 10
_resting_until = 0.0


def wake(run_id: UUID) -> None:
    if settings.REDIS_URL:
        transaction.on_commit(partial(_wake_a_worker, run_id))
    else:
        transaction.on_commit(partial(live.publish, live.CONTROL, [{"wake": str(run_id)}]))


def _wake_a_worker(run_id: UUID) -> None:
    from kombu.exceptions import OperationalError

    from commandcenter.celery import WAKE, app

    global _resting_until
    if time.monotonic() < _resting_until:
        return
    try:
        app.send_task(WAKE, [str(run_id)])
    except OperationalError as failure:
        _resting_until = time.monotonic() + REST_SECONDS
        logger.warning("Redis is not answering, so runs wait for a sweep: %s", failure)


def halt(run_id: UUID, epoch: int) -> None:
    message = {"halt": str(run_id), "epoch": epoch}
    transaction.on_commit(partial(live.publish, live.CONTROL, [message]))
