"""The breaker and the bucket, asked and told in the transactions that hold and settle a call."""

import time
from dataclasses import dataclass

from apps.budgets.models import Call
from apps.providers import breakers, buckets
from apps.providers.connections import Endpoint
from apps.providers.errors import Fault


class NoToken(Exception):
    """The call must queue for its token."""


@dataclass
class Gate:
    """One attempt's way past the limits. `admit` raises `breakers.Open` or `NoToken`."""

    endpoint: Endpoint
    circuit: breakers.Circuit
    has_token: bool = False
    forced: bool = False  # past an open breaker
    probing: bool = False
    fault: Fault | None = None
    reached_at: float = 0  # once there was room under every cap

    def admit(self, call: Call) -> None:
        self.reached_at = time.monotonic()
        self.probing = self.forced or self.circuit.admit(call.pk)
        if not (self.has_token or buckets.take(self.endpoint.digest, self.endpoint.interval)):
            raise NoToken

    def report(self, call: Call) -> None:
        if call.error in breakers.MODEL_FAULTS:
            self.circuit.call_failed(call)
        elif self.probing and call.status == Call.Status.COMPLETED:
            self.circuit.close()
        elif self.probing:
            self.circuit.withdraw(call.pk)
        if self.fault and self.fault.code == "rate_limited" and self.fault.retry_after > 0:
            buckets.pause(self.endpoint.digest, self.fault.retry_after)
