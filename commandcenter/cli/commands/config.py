"""The team's settings, as `team.FIELD` and `AGENT.FIELD`. They live on the server."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from commandcenter.cli.commands.options import AsJson, group
from commandcenter.cli.exits import Stop
from commandcenter.cli.session import Session

if TYPE_CHECKING:
    from commandcenter.cli.client import Client, Json

app = group("Read and change settings, such as research.model.")

Key = Annotated[str, Argument(help="Such as research.model or team.currency.")]

TEAM_FIELDS = ("name", "currency", "locale", "timeZone")
ROUTE_FIELDS = ("provider", "model", "effort", "temperature")
FALLBACK_FIELDS = ("fallbackProvider", "fallbackModel", "fallbackAgent")
ASK_ABOVE = "team.askAbove"


@app.command("list")
def list_settings(
    prefix: Annotated[str, Argument(help="Such as research.")] = "", as_json: AsJson = False
) -> None:
    """List the settings that have a value."""
    session = Session(as_json)
    found = {key: value for key, value in _settings(session.api).items() if key.startswith(prefix)}
    rows = [(key, value) for key, value in found.items() if value not in (None, "")]
    session.screen.table(found, ("", ""), rows, "No setting matches.")


@app.command()
def get(key: Key, as_json: AsJson = False) -> None:
    """Print one setting."""
    session = Session(as_json)
    value = _value(session.api, key)
    session.screen.result(value, "" if value is None else str(value))


@app.command("set")
def change(key: Key, value: str, as_json: AsJson = False) -> None:
    """Change a setting for the team. A model may be PROVIDER:MODEL."""
    api = Session().api
    _value(api, key)
    subject, _, field = key.partition(".")
    if key == ASK_ABOVE:
        api.call("PUT", "/team/quotes", json={field: value})
    elif subject == "team":
        api.call("PATCH", "/team", json={field: value})
    else:
        api.call("PUT", f"/agents/{subject}/binding", json=_binding(api, subject, field, value))
    get(key, as_json)


@app.command()
def reset(agent: str, as_json: AsJson = False) -> None:
    """Give an agent the default model again."""
    api = Session().api
    _value(api, f"{agent}.model")
    api.call("DELETE", f"/agents/{agent}/binding")
    get(f"{agent}.model", as_json)


def _binding(api: Client, agent_id: str, field: str, value: str) -> Json:
    agent = api.get(f"/agents/{agent_id}")
    binding = agent["binding"] or {"provider": _route(agent).get("provider", "")}
    provider, _, model = value.partition(":")
    # A colon can also be part of a model's name, as in llama3:8b.
    if field == "model" and model and provider in {each["id"] for each in api.every("/providers")}:
        return binding | {"provider": provider, "model": model}
    if field == "provider" and value != binding["provider"]:
        return binding | {"provider": value, "model": ""}
    return binding | {field: (value or None) if field == "temperature" else value}


def _route(agent: Json) -> Json:
    return next(iter(agent["routes"]), {})


def _settings(api: Client) -> Json:
    team = api.get("/team")
    found = {f"team.{field}": team[field] for field in TEAM_FIELDS}
    found[ASK_ABOVE] = api.get("/team/quotes")["askAbove"]
    for agent in api.every("/agents"):
        fields = {field: _route(agent).get(field) for field in ROUTE_FIELDS}
        fields |= {field: (agent["binding"] or {}).get(field) for field in FALLBACK_FIELDS}
        found |= {f"{agent['id']}.{field}": value for field, value in fields.items()}
    return found


def _value(api: Client, key: str) -> Any:
    if key not in (settings := _settings(api)):
        from difflib import get_close_matches

        hint = "".join(f" Did you mean {near}?" for near in get_close_matches(key, settings, 1))
        raise Stop(f"There is no setting {key!r}.{hint} See `ai config list`.")
    return settings[key]
