import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.urls import reverse

from apps.accounts import mail, onboarding, people
from apps.accounts.models import Membership, User
from tests.support.people import PASSWORD
from tests.support.server import wait_for

FOUNDER = {"name": "Ada", "email": "Ada@Example.com", "password": PASSWORD, "team": "Night Owl"}
NEW_PASSWORD = {"password1": "a different phrase", "password2": "a different phrase"}


def sign_in(email, password=PASSWORD, **extra):
    return Client().post(reverse("account_login"), {"login": email, "password": password}, **extra)


def choose_password(client, link):
    return client.post(client.get(link).url, NEW_PASSWORD)


def test_an_empty_server_says_where_its_link_is(client, db):
    assert "printed in its terminal" in client.get(reverse("account_login")).text


def test_the_first_link_makes_the_operator_and_works_once(client, db):
    link = onboarding.first_account_link()
    assert client.post(link, FOUNDER).url == "/t/night-owl/"
    member = Membership.objects.get()
    assert member.user.email == "ada@example.com"
    assert (member.role, member.user.is_operator) == ("owner", True)
    assert client.session["_auth_user_id"] == str(member.user_id)
    assert Client().post(link, FOUNDER | {"email": "b@example.com"}).status_code == 404
    assert onboarding.first_account_link() is None


@pytest.mark.parametrize(("told", "kept"), [("Asia/Tokyo", "Asia/Tokyo"), ("Etc/Unknown", "UTC")])
def test_the_first_team_takes_the_browsers_time_zone(client, db, told, kept):
    client.post(onboarding.first_account_link(), FOUNDER | {"time_zone": told})
    assert Membership.objects.get().team.time_zone == kept


def test_a_made_up_or_old_first_link_makes_nobody(client, db, monkeypatch):
    assert client.post("/welcome/guess/", FOUNDER).status_code == 404
    monkeypatch.setattr(onboarding, "LINK_LIFETIME", timedelta(seconds=-1))
    assert client.post(onboarding.first_account_link(), FOUNDER).status_code == 404
    assert not User.objects.exists()


def test_racing_for_the_first_account_makes_one(transactional_db):
    link = onboarding.first_account_link()

    def race(number):
        Client().post(link, FOUNDER | {"email": f"{number}@example.com"})
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(race, range(4)))
    assert User.objects.count() == 1


@pytest.mark.parametrize("weak", ["short", "password123", "83920174652", "ada@example.com"])
def test_a_weak_password_is_refused_and_the_rest_is_kept(client, db, weak):
    page = client.post(onboarding.first_account_link(), FOUNDER | {"password": weak})
    assert list(page.context["form"].errors) == ["password"]
    assert "Night Owl" in page.text


def test_a_sign_in_link_works_once_and_for_one_person(client, owner, outsider):
    link = onboarding.sign_in_link(owner.user)
    assert client.get(link.replace(str(owner.user_id), str(outsider.user_id))).status_code == 404
    assert client.get(link).url == "/"
    assert client.session["_auth_user_id"] == str(owner.user_id)
    assert Client().get(link).status_code == 404


def test_an_address_signs_in_whatever_its_case(owner):
    assert sign_in(owner.user.email.upper()).url == "/"


def test_nobody_can_sign_up_uninvited(client, db):
    page = client.post(reverse("account_signup"), {"email": "a@example.com", "password1": PASSWORD})
    assert "By invitation only" in page.text
    assert not User.objects.exists()


@pytest.mark.parametrize(
    ("proxies", "guesser", "visitor"),
    [
        (0, {"REMOTE_ADDR": "192.0.2.{n}"}, {"REMOTE_ADDR": "192.0.2.200"}),
        (1, {"HTTP_X_FORWARDED_FOR": "192.0.2.{n}"}, {"HTTP_X_FORWARDED_FOR": "192.0.2.200"}),
    ],
)
def test_guesses_from_many_addresses_run_out(settings, owner, teammate, proxies, guesser, visitor):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies
    for n in range(20):
        sign_in(owner.user.email, "wrong", **{k: v.format(n=n) for k, v in guesser.items()})
    assert "Too many failed" in sign_in(owner.user.email, **visitor).text
    assert sign_in(teammate.user.email, **visitor).status_code == 302


def test_one_guesser_behind_a_proxy_locks_out_only_themselves(settings, owner):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    for n in range(25):  # all but the last address are the visitor's own claim
        last = sign_in(owner.user.email, "wrong", HTTP_X_FORWARDED_FOR=f"192.0.2.{n}, 203.0.113.9")
    assert "Too many failed" in last.text
    assert sign_in(owner.user.email, HTTP_X_FORWARDED_FOR="203.0.113.10").status_code == 302


def test_a_proxy_that_names_no_visitor_does_not_lock_out_everybody(settings, owner, teammate):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    for _ in range(35):
        last = sign_in(owner.user.email, "wrong")
    assert last.status_code == 429
    assert sign_in(teammate.user.email).status_code == 302


def test_a_reset_link_comes_by_mail_from_the_public_address(client, settings, owner, inbox):
    settings.PUBLIC_URL = "http://localhost:9000"
    for address in ("nobody@example.com", owner.user.email.upper()):
        sent = client.post(reverse("account_reset_password"), {"email": address}, follow=True)
        assert "Check your mail" in sent.text
    wait_for(lambda: inbox)
    assert len(inbox) == 1
    assert inbox.link().startswith("http://localhost:9000/")
    assert choose_password(client, inbox.link()).url == "/"
    assert sign_in(owner.user.email, NEW_PASSWORD["password1"]).status_code == 302
    assert "has been used" in Client().get(inbox.link()).text


def test_a_mail_server_that_is_down_is_logged(client, owner, dead_mail_server, caplog):
    page = client.post(reverse("account_reset_password"), {"email": owner.user.email})
    assert page.status_code == 302
    wait_for(lambda: "EMAIL_URL" in caplog.text)


def test_the_reset_page_answers_before_the_mail_is_sent(client, owner, inbox, monkeypatch):
    answered, waited = threading.Event(), []
    monkeypatch.setattr(mail, "send_mail", lambda *_: waited.append(answered.wait(5)))
    client.post(reverse("account_reset_password"), {"email": owner.user.email})
    answered.set()
    wait_for(lambda: waited)
    assert waited == [True]


def test_a_refused_form_leaves_no_secret_link_in_the_log(db, caplog):
    page = Client(enforce_csrf_checks=True).post(reverse("invitation", args=["the-secret"]))
    assert page.status_code == 403
    assert "the-secret" not in caplog.text


def test_without_mail_the_operator_hands_over_a_link(client, owner):
    assert "commandcenter resetlink" in client.get(reverse("account_reset_password")).text
    assert choose_password(client, people.password_link(owner.user)).url == "/"


def test_changing_a_password_signs_out_other_browsers(client, owner):
    elsewhere = Client()
    for browser in (client, elsewhere):
        browser.force_login(owner.user)
    client.post(reverse("account_change_password"), {"oldpassword": PASSWORD, **NEW_PASSWORD})
    profile = reverse("settings-profile", args=[owner.team.slug])
    assert (client.get(profile).status_code, elsewhere.get(profile).status_code) == (200, 302)


def test_the_api_changes_a_password_and_throttles_guesses(api, owner):
    client = api(owner)

    def change(current, new="a different phrase"):
        body = {"currentPassword": current, "newPassword": new}
        return client.post("/api/v1/me/password", body, "application/json").status_code

    assert [change(PASSWORD, "weak"), change(PASSWORD)] == [422, 204]
    assert sign_in(owner.user.email, "a different phrase").status_code == 302
    assert [change("wrong") for _ in range(4)] == [403, 403, 403, 429]
