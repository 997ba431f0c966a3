"""Team runs while processes die and the provider fails: `python -m benchmarks.chaos scaled`."""

import argparse
import asyncio
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import aiohttp

from benchmarks import rig
from benchmarks.chaos import deployments
from benchmarks.chaos.admin import Admin
from benchmarks.chaos.audit import audit
from benchmarks.chaos.correspondent import Correspondent, MailServer, mail_server
from benchmarks.chaos.deployments import Deployment
from benchmarks.chaos.founder import ROOMY_CAP, Founder
from commandcenter.standin import API_KEY, StandIn, load_rules

FAULT_RATE = 0.1
# Runs go on starting for so long for each disaster, so that the last one meets work too.
STARTING_SECONDS = 30
CALM_SECONDS = (8, 16)
# A disaster waits for so many calls to be streaming: near the team's cap, few are.
LEAST_STREAMS = 30
# After the last disaster, a run counts as stuck once it is silent this long, or time is up.
SILENCE_SECONDS = 90
LONGEST_SECONDS = 1800
# Every other run gets a cap that it will reach, so that the cap is really tested.
CAPS = (2.0, 0.3)
# The team's first daily cap, for each run: well under what the runs need.
TEAM_CAP_A_RUN = 0.04


def strike(deployment: Deployment, chance: random.Random, standin: StandIn) -> list[int]:
    """Brings on each disaster, and gives the number of calls that were streaming at each."""
    disasters, struck = list(deployment.disasters.items()), []
    chance.shuffle(disasters)
    for name, disaster in disasters:
        time.sleep(chance.uniform(*CALM_SECONDS))
        with suppress(TimeoutError):
            standin.wait_until(lambda: standin.open_streams >= LEAST_STREAMS, SILENCE_SECONDS)
        struck.append(standin.open_streams)
        print(f"  {name}, with {struck[-1]} calls streaming", flush=True)
        disaster()
    return struck


async def outlast(watching: dict[asyncio.Task[None], Founder]) -> None:
    """Wait for the runs to complete, and give up on those that are stuck."""
    calm_since = time.monotonic()
    while waiting := [task for task in watching if not task.done()]:
        now = time.monotonic()
        for task in waiting:
            silence = now - max(calm_since, watching[task].heard_at)
            if silence > SILENCE_SECONDS or now - calm_since > LONGEST_SECONDS:
                task.cancel()
        await asyncio.wait(waiting, timeout=1)
    await asyncio.gather(*(task for task in watching if not task.cancelled()))


async def trial(
    deployment: Deployment, standin: StandIn, mail: MailServer, runs: int, seed: int
) -> bool:
    server, urls = deployment.servers[0], [server.url for server in deployment.servers]
    async with aiohttp.ClientSession(
        headers={"Authorization": f"Bearer {server.token()}"},
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=None),
        raise_for_status=True,
    ) as client:
        await rig.lift_caps(client, f"{server.url}/api/v1")
        calm = Founder(client, urls, rig.BRIEF, ROOMY_CAP, random.Random(seed))
        await asyncio.wait_for(calm.see_through(0), SILENCE_SECONDS)
        admin = Admin(client, urls[-1], round(0.5 + TEAM_CAP_A_RUN * runs, 2))
        await admin.set_cap(admin.cap)
        standin.configure(first_token=0.2, rate=120, fault_rate=FAULT_RATE, seed=seed)
        founders = [
            Founder(client, urls, f"{rig.BRIEF} (order {n})", CAPS[n % 2], random.Random(seed + n))
            for n in range(runs)
        ]
        spread = STARTING_SECONDS * len(deployment.disasters)
        watching = {
            asyncio.create_task(founder.see_through(spread * n / runs)): founder
            for n, founder in enumerate(founders)
        }
        raising = asyncio.create_task(admin.raise_once_reached(founders))
        correspondent = Correspondent(client, urls, calm.task_id)
        mailing = asyncio.create_task(correspondent.keep_mailing())
        struck = await asyncio.to_thread(strike, deployment, random.Random(seed), standin)
        mailing.cancel()
        # Close to the team's cap, calls rightly wait their turn in silence.
        await asyncio.wait([raising], timeout=LONGEST_SECONDS / 3)
        await outlast(watching)
        raising.cancel()
        await correspondent.learn_outcomes()
    figures = audit(server, founders, admin, standin.calls, calm.texts)
    figures |= correspondent.figures(mail.received)
    figures["Disasters that met no call"] = struck.count(0)
    print("Mails:", dict(Counter(correspondent.outcomes.values())))
    print("Calls:", dict(Counter(call.outcome for call in standin.calls)))
    print("Resumed after:", dict(Counter(code for f in founders for code in f.resumed_after)))
    print(f"Paused by the team's ${admin.cap:.2f} cap:", sum(f.met_team_cap for f in founders))
    for name, figure in figures.items():
        print(f"{name}: {figure:g}")
    return not any(figures.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("deployment", choices=["embedded", "scaled"])
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    script = load_rules(*sorted(rig.DEMO.glob("script*.yaml")))
    with (
        tempfile.TemporaryDirectory() as folder,
        StandIn(script, delta_tokens=10) as standin,
        mail_server() as mail,
    ):
        outside = {"ANTHROPIC_API_KEY": API_KEY, "ANTHROPIC_BASE_URL": standin.url}
        outside["EMAIL_URL"] = f"smtp://127.0.0.1:{mail.port}"
        with getattr(deployments, options.deployment)(Path(folder), outside) as deployment:
            passed = asyncio.run(trial(deployment, standin, mail, options.runs, options.seed))
            for log in sorted(Path(folder).rglob("*.log")) if not passed else ():
                print(f"\n{log.name}:\n{log.read_text()[-5000:]}", file=sys.stderr)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
