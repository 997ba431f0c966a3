"""What the `email`, `calendar` and `drive` steps have in common."""

from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from apps.accounts.models import Membership
from apps.connectors.mail import recipients
from apps.core.errors import Refusal
from apps.outbox.models import Action
from apps.runs.steps import Output, StepContext
from apps.runs.tools.use import words_behind
from apps.runs.waiting import Waiting


def params_of[Params: BaseModel](
    step: StepContext, schema: type[Params], **defaults: object
) -> Params:
    try:
        return schema.model_validate({**defaults, **step.spec.params})
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        message = f"The step {step.spec.key} has a bad `{fault['loc'][0]}`: {fault['msg']}."
        raise Refusal(message, code="bad_recipe") from None


def proposed(step: StepContext) -> Action | None:
    return Action.objects.filter(run_id=step.stream.lease.run_id, key=step.spec.key).first()


def output(what: str, action: Action) -> Output:
    """No addresses: a step's text may be exported, shared, or read by a model."""
    text = f"{what} is in your outbox, under Needs you. Its card says where it stands."
    return Output(text, {"action": str(action.pk)})


def addresses(member: Membership, names: str | Sequence[str], reply: str | None) -> list[str]:
    """The owner's reply stands in for the names that are unknown, and is asked for until known."""
    try:
        try:
            return recipients.resolve(member, names)
        except recipients.UnknownRecipients as unknown:
            if not reply:
                raise
            return recipients.resolve(member, [*unknown.known, reply])
    except Refusal as refusal:
        if refusal.code != "unknown_recipient" and reply is None:
            raise
        raise Waiting(str(refusal)) from None


def unfamiliar(step: StepContext, member: Membership, to: Sequence[str]) -> list[str]:
    """A workflow's author chose the addresses that it spells out. In a plan, a model did."""
    words, specs = words_behind(step), step.snapshot.recipe.steps
    if not any(spec.kind == "plan" for spec in specs):
        words += [str(spec.params.get(name)) for spec in specs for name in ("to", "guests")]
    if not any(spec.backstage for spec in specs):  # in a chat, a model fills them in
        words += map(str, step.snapshot.inputs.values())
    return recipients.unfamiliar(member, to, words)
