import re
import subprocess
import sys

import pytest
from django.core.management import call_command

from hyperdrive import usage

HTTPS = {"HYPERDRIVE_PUBLIC_URL": "https://flows.example.com"}


def test_the_system_checks_pass():
    call_command("check", "--fail-level=WARNING")


def test_django_starts_without_the_libraries_that_only_some_processes_need(installation):
    installation.home.create()
    code = "import sys, django; django.setup(); print(*sys.modules)"
    env = installation.env | {"DJANGO_SETTINGS_MODULE": "hyperdrive.settings"}
    loaded = set(subprocess.check_output([sys.executable, "-c", code], env=env, text=True).split())
    heavy = "boto3 confluent_kafka croniter cryptography holidays httpx jinja2 pydantic rich sqlalchemy"
    assert "sensors.models" in loaded
    assert loaded & {*heavy.split(), "prometheus_client"} == set()


def test_an_https_address_satisfies_the_deployment_checks(installation):
    installation.home.create()
    assert installation.cli("check", "--deploy", "--fail-level=WARNING").returncode == 1
    installation.cli("check", "--deploy", "--fail-level=WARNING", check=True, **HTTPS)


def test_behind_a_proxy_only_https_is_served_but_probes_get_through(installation, database_env):
    installation.serve(**database_env, **HTTPS)
    proxied = {"Host": "flows.example.com", "X-Forwarded-Proto": "https"}
    page = installation.request("GET", "/login/", headers=proxied)
    assert page.status == 200
    assert "Secure" in page.headers["Set-Cookie"]
    assert page.headers["Strict-Transport-Security"]
    plain = installation.request("GET", "/login/", headers={"Host": "flows.example.com"})
    assert (plain.status, plain.headers["Location"]) == (301, "https://flows.example.com/login/")
    assert "checks" in installation.request("GET", "/healthz", headers={"Host": "10.1.2.3:8000"}).json


def test_pages_allow_nothing_inline_or_foreign(client, db):
    policy = client.get("/login/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize(("host", "status"), [("localhost:8000", 200), ("[::1]", 200), ("rebound.example", 400)])
def test_only_loopback_names_are_served_by_default(client, db, host, status):
    assert client.get("/login/", headers={"Host": host}).status_code == status


def test_every_variable_that_the_settings_read_is_documented():
    read = set(re.findall(r'"(HYPERDRIVE_[A-Z_]+)"', (usage.ROOT / "hyperdrive/settings.py").read_text()))
    reference = (usage.ROOT / "docs/settings.md").read_text()
    assert "HYPERDRIVE_ZONE" in read
    assert {name for name in read if name not in reference} == set()
