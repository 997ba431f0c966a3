"""Celery only wakes workers. What there is to do, and who does it, is in the database."""

import ssl

from celery import Celery
from django.conf import settings

WAKE = "commandcenter.wake"

app = Celery("commandcenter", broker=settings.REDIS_URL)
app.conf.update(
    task_default_queue="commandcenter",
    task_ignore_result=True,
    # A request does not wait for a broker that is down: a worker's sweep finds the run.
    task_publish_retry=False,
    broker_transport_options={
        "socket_connect_timeout": 1,
        "socket_timeout": 2,
        "max_retries": 0,
    },
    broker_connection_max_retries=None,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
if settings.REDIS_URL.startswith("rediss://"):  # left to itself, Celery checks no certificate
    app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
