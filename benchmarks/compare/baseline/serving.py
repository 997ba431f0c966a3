import asyncio
import gc

from aiohttp import web
from aiohttp.typedefs import Handler


async def listen(run: Handler, count: Handler) -> None:
    """Print the server's URL, and serve for good."""
    gc.set_threshold(20_000, 20)  # as the product has it
    gc.freeze()
    application = web.Application()
    application.add_routes([web.get("/run", run), web.get("/completed", count)])
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}", flush=True)
    await asyncio.Event().wait()
