import logging
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string

logger = logging.getLogger(__name__)

_senders = ThreadPoolExecutor(4, "mail")


def send_later(to: str, subject: str, template: str, **context: object) -> None:
    """For a page whose speed must not tell whether it sent a mail."""
    _senders.submit(send, to, subject, template, **context)


def send(to: str, subject: str, template: str, **context: object) -> bool:
    """Whether a mail server took the message."""
    if not settings.EMAIL_URL:
        return False
    body = render_to_string(f"accounts/mail/{template}.txt", context)
    try:
        send_mail(" ".join(subject.split()), body, None, [to])
    except (OSError, ValueError) as problem:
        logger.error("The server in EMAIL_URL did not take the %s mail: %s", template, problem)
        return False
    return True
