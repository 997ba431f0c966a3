import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from allauth.socialaccount.models import SocialAccount, SocialToken
from django.test import Client
from django.urls import reverse

from apps.accounts import google, invitations, people
from tests.support.people import PASSWORD


class TokenEndpoint(BaseHTTPRequestHandler):
    """Google's, except that the code it is given holds the claims to answer with."""

    def do_POST(self):
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        claims = {"iss": "https://accounts.google.com", "aud": "id", "exp": time.time() + 60}
        identity = jwt.encode(claims | json.loads(sent["code"]), jwt.Key.load("k" * 32, "HS256"))
        self.send_response(200 if sent["client_secret"] and sent["code_verifier"] else 400)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"access_token": "access", "id_token": identity}).encode())


@pytest.fixture
def through_google(settings, monkeypatch, client, db):
    configured = {"APPS": [{"client_id": "id", "secret": "secret"}]}
    settings.SOCIALACCOUNT_PROVIDERS = {
        "google": settings.SOCIALACCOUNT_PROVIDERS["google"] | configured
    }
    server = HTTPServer(("127.0.0.1", 0), TokenEndpoint)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setattr(
        google.Adapter, "access_token_url", f"http://127.0.0.1:{server.server_port}"
    )

    def sign_in(email, start=None, **claims):
        asked = dict(parse_qsl(urlsplit(client.post(reverse("google_login"), start).url).query))
        assert asked["redirect_uri"] == settings.PUBLIC_URL + reverse("google_callback")
        assert set(asked["scope"].split()) == {"openid", "email", "profile"}
        code = json.dumps({"sub": "1", "email": email, "email_verified": True} | claims)
        return client.get(reverse("google_callback"), {"code": code, "state": asked["state"]})

    yield sign_in
    server.shutdown()
    server.server_close()


def test_google_is_absent_until_configured(client, owner):
    assert "Google" not in client.get(reverse("account_login")).text
    assert client.post(reverse("google_login")).status_code == 404
    assert client.get(reverse("google_callback")).status_code == 404


def test_a_member_signs_in_and_keeps_their_password(client, owner, through_google):
    assert "Continue with Google" in client.get(reverse("account_login")).text
    for _ in range(2):
        assert through_google(owner.user.email.upper()).url == "/"
        assert client.session["_auth_user_id"] == str(owner.user_id)
        client.logout()
    assert people.find(owner.user.email).check_password(PASSWORD)
    assert not SocialToken.objects.exists()


def test_an_uninvited_person_is_turned_away(through_google):
    assert "has not been invited" in through_google("bo@example.com").text
    assert people.find("bo@example.com") is None


@pytest.mark.parametrize("claims", [{"email_verified": False}, {"aud": "another app"}, {"exp": 1}])
def test_a_doubtful_identity_opens_no_account(client, owner, through_google, claims):
    assert "could not sign you in" in through_google(owner.user.email, **claims).text
    assert "_auth_user_id" not in client.session


def test_an_address_that_changed_hands_at_google_is_refused(client, owner, through_google):
    through_google(owner.user.email)
    client.logout()
    assert through_google(owner.user.email, sub="2").status_code == 403


def test_an_identity_is_not_attached_to_whoever_is_signed_in(client, owner, through_google):
    client.force_login(owner.user)
    assert through_google("bo@example.com", {"process": "connect"}).status_code == 403
    assert not SocialAccount.objects.exists()


def test_an_invited_person_joins_through_google(client, owner, through_google):
    path = urlsplit(invitations.invite(owner, "bo@example.com", "member").link).path
    assert through_google("bo@example.com", {"next": path}, name="Bo").url == path
    client.post(path)
    assert owner.team.memberships.filter(user__name="Bo").exists()


def test_google_reclaims_a_provisional_account(owner, through_google):
    link = invitations.invite(owner, "bo@example.com", "member").link
    Client().post(link, {"name": "Not Bo", "password": PASSWORD})
    assert through_google("bo@example.com").url == "/"
    assert not people.find("bo@example.com").has_usable_password()
