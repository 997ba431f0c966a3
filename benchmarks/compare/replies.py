"""What the stand-in answers to our run. When the recipe or a schema changes, edit `REPLIES`.

Each `...` becomes prose, and together they bring the reply to its size. The prose carries the
stand-in's stamps, by which viewers time it and `fairness` sees who read whom. `fairness` also
holds the least that each part may say. A reply has every field of its schema, as providers
enforce. Rounds 1 and 7 are sized by their prompts, at 1.4 tokens a word. Positions are the method's
400 tokens, which is less than their prompts ask for: the demo's have 600 to 1,500.
"""

import json
import random
from dataclasses import dataclass
from typing import Any

from commandcenter.standin import Rule, stamps
from commandcenter.standin.calls import CHARACTERS_PER_TOKEN, Json, count_tokens
from commandcenter.standin.filler import WORDS

WORDS_A_SENTENCE = 12
SENTENCES_A_PARAGRAPH = 4
HOLE = "<prose>"


@dataclass(frozen=True)
class Reply:
    title: str  # of the step that asks for it
    part: str  # several replies may make up one part
    tokens: int
    shape: Any = ...

    @classmethod
    def exactly(cls, title: str, part: str, shape: Json) -> Reply:
        """One without prose, whose size is that of its JSON."""
        return cls(title, part, count_tokens(_compact(shape)), shape)

    @property
    def cue(self) -> str:
        return f"# Your task: {self.title}\n"

    def rule(self) -> Rule:
        return Rule(when=(self.cue,), reply=self._text())

    def _text(self) -> str:
        size, words = self.tokens * CHARACTERS_PER_TOKEN, random.Random(self.title)
        if self.shape is ...:
            return prose(size, words, paragraphs=True)
        text, *rest = _compact(self.shape).split(HOLE)
        spare = size - len(text) - sum(map(len, rest))
        if spare < len(rest) * (len(stamps.BLANK) + 4):
            raise ValueError(f"The shape of “{self.title}” does not fit in {self.tokens} tokens.")
        for number, piece in enumerate(rest):
            text += prose((spare + number) // len(rest), words) + piece
        return text.ljust(size)


def _compact(shape: Json) -> str:
    return json.dumps(shape, separators=(",", ":"), default=lambda _: HOLE)


def prose(size: int, words: random.Random, *, paragraphs: bool = False) -> str:
    """Exactly `size` characters, with a stamp in every sentence."""
    text, count = "", 0
    while len(text) < size:
        count += 1
        text += f"A {stamps.BLANK} " + " ".join(words.choices(WORDS, k=WORDS_A_SENTENCE))
        text += ".\n\n" if paragraphs and not count % SENTENCES_A_PARAGRAPH else ". "
    return text[: size - 1].rstrip(". \n").ljust(size, ".")


def figure(key: str, role: str, value: int | None, unit: str = "USD", formula: str = "") -> Json:
    named = {"key": key, "label": key.replace("_", " ").capitalize(), "unit": unit, "role": role}
    worked = {"value": value, "formula": formula}
    return named | worked | {"item": "", "period": "once", "origin": "guess"}


def milestone(key: str, start: int, end: int, after: list[str], money: list[str]) -> Json:
    days = {"start_day": start, "end_day": end, "after": after}
    return {"key": key, "title": key.capitalize(), **days, "money": money, "follow_up": False}


def position(
    figures: list[Json], decisions: list[str], risks: list[str], *milestones: Json
) -> Json:
    return {
        "summary": ...,
        "dropped": [],
        "figures": figures,
        "milestones": milestones,
        "constraints": [],
        "decisions": [
            {"key": key, "topic": key.capitalize(), "choice": ..., "reason": ...}
            for key in decisions
        ],
        "risks": [{"key": key, "risk": ..., "response": ..., "severity": "high"} for key in risks],
    }


ROUTING = {
    "intent": "launch",
    "confidence": 0.96,
    "target": "",
    "subject": "new",
    "title": "First drop",
    "brief": None,
    "slots": [
        {"name": "goal", "value": "Launch our first drop"},
        {"name": "timeline", "value": "in eight weeks"},
        {"name": "budget", "value": "$6,000"},
    ],
    "questions": [],
    "reply": "",
    "earlier": "",
    "format": "",
    "recipients": [],
    "facts": None,
    "tasks": [],
}
BUDGET = {"key": "budget", "label": "Budget", "unit": "USD", "value": 6000, "role": "budget"}
FACTS = {
    "language": "en",
    "title": "The first drop",
    "figures": [BUDGET | {"item": "", "period": "once", "quote": "on $6,000"}],
    "deadline": {"quote": "in eight weeks", "days": 56, "date": ""},
    "labels": [],
}
MARKET = position(
    [figure("advertising", "spend", 1200), figure("orders", "quantity_sold", 150, "pieces")],
    ["customer", "positioning", "channels"],
    ["few_buy"],
)
CREATIVE = position(
    [figure("photography", "spend", 1100), figure("artwork_days", "duration", 10, "days")],
    ["concept", "words", "assets"],
    ["poor_print"],
)
SALES = position(
    [
        figure("price", "price", 60),
        figure("stock", "spend", 3200),
        figure("revenue", "revenue", None, formula="orders * price"),
        figure("surplus", "profit", None, formula="revenue - total_spend"),
    ],
    ["prices", "offer"],
    ["wrong_sizes"],
)
ROADMAP = position(
    [figure("contingency", "spend", 400)],
    ["path", "check"],
    ["late_printer"],
    milestone("samples", 0, 20, [], ["photography"]),
    milestone("printing", 20, 45, ["samples"], ["stock", "contingency"]),
    milestone("launch", 45, 56, ["printing"], ["advertising", "revenue"]),
)
# The plan passes every check, or a finding would call more than two specialists to revise.
CONFLICT = {
    "topic": "Reach or pictures",
    "findings": [],
    "sides": [{"agent": "cmo", "stance": ...}, {"agent": "creative", "stance": ...}],
    "question": ...,
    "revisers": ["cmo", "creative"],
}
SCAN = {"verdict": ..., "conflicts": [CONFLICT], "resolutions": [], "key_figures": []}
LESS_ADVERTISING = position([figure("advertising", "spend", 1000)], ["channels"], [])
MORE_PHOTOGRAPHY = position([figure("photography", "spend", 1300)], ["assets"], [])
DECISIONS = {
    "verdict": ...,
    "conflicts": [],
    "resolutions": [{"conflict": 1, "decision": ..., "reason": ...}],
    "key_figures": ["budget", "total_spend", "price", "orders", "revenue", "surplus"],
}
SECTIONS = ("Market", "Brand", "Economics", "Roadmap", "Risks")
REPORTS = ("Marketing", "Creative", "Sales", "Delivery")

REPLIES = [
    Reply.exactly("Routing", "triage", ROUTING),
    Reply("Brief for the CMO", "briefing", 56),  # about 40 words
    Reply.exactly("Figures and deadline", "briefing", FACTS),
    Reply("Briefs for the team", "briefing", 300),  # at most 230 words
    Reply("Market and positioning", "cmo", 400, MARKET),
    Reply("Creative direction", "creative", 400, CREATIVE),
    Reply("Pricing and sales", "sales", 400, SALES),
    Reply("Roadmap", "pm", 400, ROADMAP),
    Reply("Conflict scan", "scan", 150, SCAN),
    Reply("Marketing revision", "revisions", 250, LESS_ADVERTISING),
    Reply("Creative revision", "revisions", 250, MORE_PHOTOGRAPHY),
    Reply("Decisions", "decisions", 150, DECISIONS),  # 35 words and two sentences
    Reply("Executive summary", "sections", 168),  # about 120 words
    Reply("Next steps", "sections", 65),  # three sentences
    *(Reply(f"{name} section", "sections", 168) for name in SECTIONS),
    *(Reply(f"{name} report", "reports", 350) for name in REPORTS),  # 200 to 300 words
]
