"""Counts each token's requests: in Redis if processes must share the count, or else in memory."""

import logging
import math
import time
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings

from apps.accounts import tokens
from apps.core.errors import TooManyRequests

if TYPE_CHECKING:
    from limits.strategies import RateLimiter

logger = logging.getLogger(__name__)

REDIS_PATIENCE_SECONDS = 0.25


def admit(secret: str) -> None:
    """Count a request by a token that is known to be valid, and refuse it past the limit."""
    from limits import RateLimitItemPerMinute
    from limits.errors import StorageError

    rate = RateLimitItemPerMinute(settings.API_RATE_LIMIT, namespace="commandcenter")
    limiter, key = _limiter(settings.REDIS_URL), tokens.digest(secret)
    try:
        if limiter.hit(rate, key):
            return
        wait = max(1, math.ceil(limiter.get_window_stats(rate, key).reset_time - time.time()))
    except StorageError as failure:
        # Everything else outlasts an outage of Redis, and the caps still bound spending.
        logger.info("Redis is not answering, so a request went uncounted: %s", failure)
        return
    message = f"A token may make {rate.amount:,} requests a minute. Try again in {wait} s."
    raise TooManyRequests(message, retry_after=wait)


@cache
def _limiter(redis_url: str) -> RateLimiter:
    from limits.storage import MemoryStorage, RedisStorage
    from limits.strategies import FixedWindowRateLimiter

    if not redis_url:
        return FixedWindowRateLimiter(MemoryStorage())
    shared = RedisStorage(
        redis_url,
        wrap_exceptions=True,
        socket_timeout=REDIS_PATIENCE_SECONDS,
        socket_connect_timeout=REDIS_PATIENCE_SECONDS,
    )
    return FixedWindowRateLimiter(shared)
