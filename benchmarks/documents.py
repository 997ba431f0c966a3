"""Times a 20-page document through the process pool: `python -m benchmarks.documents`."""

import time
import uuid
from statistics import median

from apps.exports import files
from apps.exports.colours import Palette
from apps.exports.document import Document
from apps.strategy.document import Part, Record, Section

PROSE = "We sell **180 pieces** through a waitlist, since our first customers are on it. " * 6
TABLE = "| Item | Cost | Why |\n|-|-|-|\n" + "| Heavy tee | $13 | Most people buy it first |\n" * 6
CHAPTER = f"## Decision\n\n{PROSE}\n\n- Book the printer\n- Open the list\n\n{TABLE}\n{PROSE}\n\n"

DOCUMENT = Document(
    record=Record(title="First drop", sections=(Section(title="Plan", markdown=CHAPTER * 3),) * 10),
    part=Part.FULL,
    company="Sample",
    tagline="",
    date="2 January 2027",
    palette=Palette(primary="#16362f", accent="#e4572e"),
    heading_font="Inter",
    body_font="Inter",
    logo="",
    paper="A4",
    scripted=False,
)


def seconds(run_id: uuid.UUID, format: files.Format) -> float:
    time.sleep(0.5)  # the renderer frees the last document's memory after it has answered
    started = time.perf_counter()
    files.render(run_id, DOCUMENT, format)
    return time.perf_counter() - started


def main() -> None:
    for format in (files.Format.PDF, files.Format.DOCX):
        run_id = uuid.uuid4()
        first = seconds(run_id, format)
        later = median(seconds(uuid.uuid4(), format) for _ in range(3))
        cached = seconds(run_id, format)
        print(f"{format}: first {first:.2f} s, later {later:.2f} s, cached {cached * 1000:.1f} ms")


if __name__ == "__main__":
    main()
