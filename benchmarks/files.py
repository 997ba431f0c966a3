"""Times the reading of uploads, and questions to a table: `python -m benchmarks.files`."""

import asyncio
import time

from aiohttp import ClientSession, FormData

from apps.core.processes import pool
from apps.knowledge.formats import CSV, XLSX
from apps.knowledge.tables import query
from apps.knowledge.tables.questions import Group, Measure, Question
from benchmarks import rig
from tests.support import uploads
from tests.support.server import Server

PAGE = (
    "The supplier delivers each order within the agreed time, at the agreed price and place.\n" * 45
)
ORDERS = uploads.orders(50_000)
SALES_BY_MONTH = Question(
    group_by=[Group(column="Date", by="month"), Group(column="Product")],
    measures=[Measure(op="sum", column="Price", times="Quantity")],
)


async def searchable(client: ClientSession, name: str, data: bytes, word: str) -> None:
    """From the start of the upload until a search finds a word from the file's end."""
    form, started = FormData(), time.perf_counter()
    form.add_field("file", data, filename=name)
    file_id = (await (await client.post("/api/v1/files", data=form)).json())["fileId"]
    while file_id not in await (await client.get("/api/v1/search", params={"q": word})).text():
        if time.perf_counter() - started > 120:
            raise TimeoutError(name)
        await asyncio.sleep(0.05)
    print(f"{name}: searchable after {time.perf_counter() - started:.2f} s")


async def upload(server: Server) -> None:
    async with rig.founder(server) as client:
        for name, word in (("200 pages, first.pdf", "zeppelin"), ("200 pages, next.pdf", "quince")):
            await searchable(client, name, uploads.pdf(*[PAGE] * 199, PAGE + word), word)
        await searchable(client, "50,000 rows.csv", uploads.order_export(ORDERS), "50000")


def main() -> None:
    with rig.deployed() as server:
        asyncio.run(upload(server))
    header: list[object] = ["Order", "Date", "Product", "Quantity", "Price"]
    book = uploads.xlsx(Orders=[header, *map(list, ORDERS)])
    export = uploads.order_export(ORDERS)
    for name, file in (
        ("CSV, first", (CSV, export)),
        ("CSV", (CSV, export)),
        ("XLSX", (XLSX, book)),
    ):
        started = time.perf_counter()
        _, scope = pool.run(query.answer, *file, SALES_BY_MONTH, timeout=60)
        print(f"query_table, {name}: {scope} in {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    main()
