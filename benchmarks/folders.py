"""Times a 2,000-file, 100 MB project through a real server: `python -m benchmarks.folders`."""

import asyncio
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

import aiohttp

from benchmarks import rig
from tests.support.server import Server

FILES = 2_000
FILE_BYTES = 50_000


def source(number: int, size: int) -> str:
    function = "def price_{0}_{1}(order):\n    return sum(item.price * {1} for item in order)\n\n"
    return "".join(function.format(number, n) for n in range(size // 60))[:size]


def project() -> bytes:
    data = BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(".gitignore", "".join(f"*.tmp{n}\n" for n in range(200)))
        archive.writestr("largest.py", source(FILES, 4_800_000))
        for number in range(FILES):
            archive.writestr(f"src/part{number // 50}/m{number}.py", source(number, FILE_BYTES))
        for number in range(20_000):
            archive.writestr(f"node_modules/p{number // 20}/{number}.js", "")
    return data.getvalue()


@contextmanager
def timed(label: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    print(f"{label}: {(time.perf_counter() - started) * 1000:,.0f} ms")


async def measure(server: Server) -> None:
    form = aiohttp.FormData()
    form.add_field("archive", BytesIO(project()), filename="project.zip")
    async with rig.founder(server) as client:
        with timed("upload, unpack and store"):
            folder = await (await client.post("/api/v1/folders", data=form)).json()
        print(f"{folder['fileCount']:,} files, {folder['size'] / 1e6:.0f} MB")
        api, page = (f"{top}/folders/{folder['folderId']}" for top in ("/api/v1", f"/t/{rig.TEAM}"))
        for label, path in {
            "search for a common word": f"{api}/search?q=order",
            "search that reads every file": f"{api}/search?q=price_999_7(",
            "search for a word beyond ASCII": f"{api}/search?q=größe",
            "the folder's page": f"{page}/",
            "a file's page": f"{page}/file/?path=src/part0/m0.py",
        }.items():
            with timed(label):
                await (await client.get(path)).read()
        with timed("remove"):
            await client.delete(api)


def main() -> None:
    with rig.deployed() as server:
        asyncio.run(measure(server))


if __name__ == "__main__":
    main()
