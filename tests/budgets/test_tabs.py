import asyncio

from apps.budgets import tabs
from apps.budgets.models import Call

ANSWERED, OPEN = Call.Status.COMPLETED, Call.Status.HELD


def closing(*parts):
    """Runs the parts side by side on one tab, closes it at once, and gives what they got done."""
    done, closed = [], asyncio.Event()

    async def work():
        await asyncio.gather(*(part(closed, done) for part in parts), return_exceptions=True)

    async def main():
        async with asyncio.timeout(30), asyncio.TaskGroup() as group:
            tab = tabs.Tab(work(), group)
            for _ in range(3):  # until each part has begun
                await asyncio.sleep(0)
            tab.close()
            closed.set()

    asyncio.run(main())
    return done


async def storing(closed, done):
    tabs.begin(Call(status=ANSWERED))
    await closed.wait()
    await asyncio.sleep(0.01)
    done.append("stored")
    tabs.stored()


async def streaming(closed, done):
    tabs.begin(Call(status=OPEN))
    await closed.wait()
    done.append("went on streaming")


async def calling_later(closed, done):
    await closed.wait()
    tabs.begin(Call(status=OPEN))
    done.append("called")


async def using_a_slow_tool(closed, done):
    tabs.begin(Call(status=ANSWERED))
    tabs.stored()
    await asyncio.Event().wait()


def test_an_answer_is_stored_though_a_call_began_beside_it_and_nothing_else_goes_on():
    assert closing(storing, streaming, calling_later, using_a_slow_tool) == ["stored"]


def test_work_whose_answers_are_stored_ends_at_once():
    assert closing(using_a_slow_tool, streaming) == []
