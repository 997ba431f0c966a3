"""A step that needs a person. Its run holds no worker until they resume it."""

from typing import TYPE_CHECKING

from apps.runs.models import Status

if TYPE_CHECKING:
    from apps.runs.steps import StepContext


class Waiting(Exception):
    """The message is the question. After the reply, the step is performed again from its top."""

    def __init__(self, question: str, status: Status = Status.NEEDS_INPUT) -> None:
        super().__init__(question)
        self.status = status


def reply_to(step: StepContext, question: str, status: Status = Status.NEEDS_INPUT) -> str:
    """What the run's owner answered, which may be nothing. Until they have, the run waits."""
    if step.spec.key not in step.snapshot.replies:
        raise Waiting(question, status)
    return step.snapshot.replies[step.spec.key]
