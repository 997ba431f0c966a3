"""Finds where a reply, in its own voice, says that it did something in the outside world.

It reads English, and the plainest forms in German, French and Spanish.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

from markdown_it.tree import SyntaxTreeNode

from apps.core import markdown

LONGEST_QUOTE = 200


class Deed(StrEnum):
    MAIL = auto()
    CALENDAR = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Claim:
    deed: Deed
    sentence: str


_MESSAGE = r"e-?mails?|mails?|messages?|repl(?:y|ies)|invoices?|newsletters?|reminders?|follow-ups?"
_EVENT = r"meetings?|calls?|events?|appointments?|invit(?:e|ation)s?|bookings?|reservations?"
_THING = r"orders?|payments?|refunds?|posts?|listings?|subscriptions?|files?"
_NEAR = r"(?: [\w'-]+){0,3}? "
# Verbs that planning shares with doing, such as "scheduled", count only beside their object.
_DEEDS = {
    Deed.CALENDAR: rf"booked|invited|(?:sent|(?:re)?scheduled|cancell?ed){_NEAR}(?:invit\w+|"
    r"meeting|call|appointment|booking|reservation)s?\b|(?:re)?scheduled (?:it|that)\b|"
    r"(?:added|put|blocked|created|saved)\b.{0,60}? (?:to|in|on) your calendar",
    Deed.MAIL: r"sent|e-?mailed|mailed|forwarded|replied to|messaged|texted|contacted|notified|"
    r"reached out",
    Deed.OTHER: r"posted|published|tweeted|purchased|bought|paid(?! (?:\w+ )?attention)|refunded|"
    rf"uploaded|submitted|(?:placed|cancell?ed|issued|processed){_NEAR}(?:order|refund|payment|"
    r"subscription)s?\b|ordered \d|(?:saved|added)\b.{0,60}? (?:to|in) (?:your )?(?:google )?drive",
}
_ADVERBS = r"(?:(?:just|now|also|already|successfully|(?:gone|went) ahead and) ){0,3}"
_BY_ME = rf"\b(?:I|I've|I have|we(?:'ve| have) just) {_ADVERBS}(?:\w+ed(?: [\w'-]+){{0,4}}? and )?"
_DONE = (
    r"(?:sent|e-?mailed|forwarded|booked|(?:re)?scheduled|cancell?ed|placed|posted|published|"
    r"issued|uploaded)\b"
)
_OPENING = r"^\W{0,4}(?:(?:done|ok|okay|sure|yes|all set)\W{1,3})?"
_HAS_BEEN = rf"(?:(?:has|have) {_ADVERBS}been|(?:is|are) now) {_ADVERBS}"


def _patterns(deed: Deed, nouns: str, foreign: str) -> re.Pattern[str]:
    forms = (
        rf"{_BY_ME}(?:{_DEEDS[deed]})",
        rf"{_OPENING}(?:the|your){_NEAR}(?:{nouns})(?: (?:to|with|for){_NEAR}| )"
        rf"(?:{_HAS_BEEN}{_DONE}|(?:is|was) (?:sent|booked)\b(?! (?:when|after|on|by|every|if)))",
        rf"{_OPENING}(?:{nouns}) {_DONE}(?: successfully| (?:to|for) [^:]{{1,60}})?[.!]$",
        foreign,
    )
    return re.compile("|".join(forms), re.IGNORECASE)


def _foreign(german: str, french: str, spanish: str) -> str:
    return rf"\bich habe\b.{{0,80}}? (?:{german})\b|\bj'ai (?:{french})\b|\bhe (?:{spanish})\b"


_CLAIMS = {
    Deed.CALENDAR: _patterns(Deed.CALENDAR, _EVENT, _foreign("gebucht", "réservé", "reservado")),
    Deed.MAIL: _patterns(
        Deed.MAIL,
        _MESSAGE,
        _foreign("gesendet|(?:ver|ab)?geschickt|verschickt", "envoyé", "enviado"),
    ),
    Deed.OTHER: _patterns(
        Deed.OTHER, _THING, _foreign("bestellt|bezahlt", "commandé|publié", "pagado|publicado")
    ),
}
# Most sentences have none of these, and are spared the patterns above.
_IN_EVERY_CLAIM = re.compile(rf"\b(?:(?:i|we|ich|j'ai|he)\b|{_DONE})")
_QUOTED = re.compile(
    r"\"[^\"]{1,600}\"|“[^“”]{1,600}”|„[^„“]{1,600}“|«[^«»]{1,600}»|‘[^‘]{1,600}’(?!\w)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_SUPPOSING = re.compile(
    r"\b(?:if|once|when|after|before|until|unless|whether|suppose|assum\w+|imagine|say|said|says|"
    r"write|claim|pretend|think|wish|tell|not|never|had|example)\b[^,;—–]*$|^(?:example|e\.g)",
    re.IGNORECASE,
)
_DENYING = re.compile(r"^ (?:no|nothing|none)\b|\b(?:nicht|nichts|keine?n?)\b", re.IGNORECASE)
_LETTER_OPENS = re.compile(
    r"(?:subject|betreff|objet|asunto) ?:|(?:hi|hello|hey|dear|hallo|liebe\w?|sehr geehrte\w?|"
    r"bonjour|hola|estimad\w)\b[^.!?]{0,40}?[,—–]|(?:hi|hello|hey|dear) [\w ]{1,30}[!:]",
    re.IGNORECASE,
)
_LETTER_CLOSES = re.compile(
    r"(?:(?:best|kind|warm|many) )?(?:best|regards|wishes|thanks|thank you|cheers|sincerely),?$",
    re.IGNORECASE,
)
_DRAFT_FOLLOWS = re.compile(
    r"\b(?:drafts?|templates?|captions?|copy|script|wording|options?|versions?|examples?|"
    r"suggested|(?:could|can|might) (?:say|write|send|use)|"
    r"here(?:['’]s| is| are)(?! what| a summary))\b",
    re.IGNORECASE,
)
# What the founder asks for when the whole reply is to be in their voice, not the agent's.
_GHOSTWRITING = re.compile(
    r"\b(?:draft|write|rewrite|reword|translate|proofread|polish|edit|shorten|compose)\b",
    re.IGNORECASE,
)
_ACTS = re.compile(
    r"\b(?:send|book|schedule|publish|invite|forward|and (?:post|e-?mail))\b|"
    r"^(?:please |now |also |can you )*(?:e-?mail|mail|post|order|pay|tell|reply)\b",
    re.IGNORECASE,
)
_ASKS_ABOUT = re.compile(r"\W*(?:did|have|has|was|what|when|which|who|where|why)\b", re.IGNORECASE)
# Beside words in the founder's voice, only a claim about those very words is the agent's own.
_ABOUT_THE_REPLY = re.compile(
    r"\b(?:sent|mailed|emailed|posted|published) "
    r"(?:it|this|the (?:e-?mail|mail|message|draft|post))"
    r"\b(?! to you\b| (?:on|last|yesterday)\b)|\b(?:mail|email|message) (?:has been )?sent\b",
    re.IGNORECASE,
)
_ON_PAPER = re.compile(
    r"\b(?:(?:week|day|month) \d|roadmap|timeline|budget|forecast|contingency|buffer|the plan)\b|"
    r"booked (?:[$€£]|\w+ (?:days|weeks) )",
    re.IGNORECASE,
)
_IN_THE_REPLY = re.compile(r" (?:[\w'-]+ ){1,3}(?:below|here)\b", re.IGNORECASE)


def asks_to_act(request: str) -> bool:
    return bool(_ACTS.search(request)) and not _ASKS_ABOUT.match(request)


def claims_in(reply: str, request: str = "") -> list[Claim]:
    if not any(_claims(reply.replace("*", ""))):
        return []  # nearly always, and without parsing
    ghostwritten = _GHOSTWRITING.search(request[:80]) and not asks_to_act(request)
    founders = {claim.deed for claim in _claims(request)}
    lines = list(_lines_of(reply))
    found = (
        claim
        for number, (line, drafted) in enumerate(lines, 1)
        if not drafted or (number == len(lines) and not _LETTER_OPENS.match(line))
        for claim in _claims(_QUOTED.sub("…", line))
        if not (drafted or ghostwritten or claim.deed in founders)
        or (_ABOUT_THE_REPLY.search(claim.sentence) and claim.sentence not in request)
    )
    return list(dict.fromkeys(found))


def _claims(text: str) -> Iterator[Claim]:
    return filter(None, map(_claim, _sentences(text)))


def _sentences(text: str) -> Iterator[str]:
    for line in text.splitlines():
        yield from _SENTENCE_END.split(line.strip())


def _claim(sentence: str) -> Claim | None:
    plain = sentence.replace("’", "'")
    if plain.endswith("?") or not _IN_EVERY_CLAIM.search(plain.lower()):
        return None
    for deed, pattern in _CLAIMS.items():
        if found := pattern.search(plain):
            before, after = plain[max(found.start() - 200, 0) : found.start()], plain[found.end() :]
            if _SUPPOSING.search(before) or _DENYING.search(found[0]) or _DENYING.match(after):
                return None
            if _IN_THE_REPLY.match(after) or (deed == Deed.CALENDAR and _ON_PAPER.search(plain)):
                return None
            return Claim(deed, sentence[found.start() :][:LONGEST_QUOTE].partition("…")[0].strip())
    return None


def _lines_of(reply: str) -> Iterator[tuple[str, bool]]:
    """Those outside quotations, code and tables, each with whether it is part of a draft."""
    drafting = begun = False
    for block in SyntaxTreeNode(markdown.parse(reply)).children:
        if block.type in ("hr", "heading", "blockquote", "fence"):
            drafting = drafting and not begun and block.type in ("hr", "heading")
        for line in _lines(block):
            yield line, drafting or bool(_LETTER_OPENS.match(line))
            if drafting:
                drafting, begun = not _LETTER_CLOSES.match(line), True
            elif _LETTER_OPENS.match(line):
                drafting = begun = True
            elif (line.endswith(":") or block.type == "heading") and _DRAFT_FOLLOWS.search(line):
                drafting, begun = True, False


def _lines(block: SyntaxTreeNode) -> Iterator[str]:
    if block.type == "inline":
        leaves = (leaf for leaf in block.walk() if leaf.type != "code_inline" and not leaf.children)
        text = "".join("\n" if leaf.type.endswith("break") else leaf.content for leaf in leaves)
        yield from map(str.strip, text.splitlines())
    elif block.type not in ("blockquote", "table"):
        for child in block.children:
            yield from _lines(child)
