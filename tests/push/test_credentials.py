"""Credentials reach the named server and nothing else."""

import shutil
import ssl
import subprocess

import pytest

from dashgen.dsl.errors import DashgenError, UsageError
from dashgen.net.access import Access
from dashgen.push.access import find_access
from tests.push.standin import PASSWORD, TOKEN, USER

URL = "https://grafana.example/ops"


def test_the_option_beats_the_variable_which_beats_the_setting():
    variable = {"GRAFANA_URL": "https://variable.example/\r\n"}
    assert find_access(f"{URL}//", variable, "https://setting.example").url == URL
    assert find_access(None, variable, "https://setting.example").url == "https://variable.example"
    assert find_access(None, {"GRAFANA_URL": ""}, "https://setting.example").url == "https://setting.example"
    with pytest.raises(UsageError, match="--url does not start"):
        find_access("", variable)
    with pytest.raises(UsageError, match="set GRAFANA_URL"):
        find_access(None, {})


@pytest.mark.parametrize("typed", ["s3cret\n", "\ufeffs3cret\r\n", " s3cret ", "Bearer s3cret"])
def test_a_token_is_taken_as_people_store_it(typed):
    access = find_access(URL, {"GRAFANA_TOKEN": typed, "GRAFANA_USER": "ignored"})
    assert access.authorization == "Bearer s3cret"
    assert "s3cret" not in repr(access)


@pytest.mark.parametrize(
    ("url", "environment"),
    [
        (URL, {"GRAFANA_TOKEN": "s3cret\nmore"}),
        (URL, {"GRAFANA_TOKEN": "s3cret”"}),
        (URL, {"GRAFANA_PASSWORD": "s3cret"}),
        ("https://s3cret@grafana.example", {}),
        ("admin:s3cret@grafana.example", {}),
        ("https://admin:12/s3cret@grafana.example", {}),
        ("https://admin:12#s3cret@grafana.example", {}),
        ("https://admin:s3cret", {}),
        ("https://admin:s3cret@[grafana.example", {}),
        ("https://admin:s3cret@grafana..example", {}),
        ("https://grafana.example/?auth_token=s3cret", {}),
        ("https://admin:s3cret\\@grafana.example", {}),
    ],
)
def test_bad_input_is_refused_without_being_quoted(url, environment):
    with pytest.raises(UsageError) as caught:
        find_access(url, environment)
    assert "s3cret" not in str(caught.value)


def test_basic_auth_from_variables_or_from_the_url(world):
    url = world.access.url
    from_url = find_access(url.replace("//", "//admin:p%C3%A4%3Ass%2Fw%40rd@"), {})
    assert from_url == find_access(url, {"GRAFANA_USER": USER, "GRAFANA_PASSWORD": f"{PASSWORD}\n"})
    assert from_url.url == url
    world.access = from_url
    assert world.push().ok


@pytest.mark.parametrize(
    ("credentials", "message"),
    [
        ({}, "credentials are needed"),
        ({"token": "s3cret"}, "token is not valid"),
        ({"user": USER, "password": "s3cret"}, "user or password is wrong"),
    ],
)
def test_each_kind_of_bad_credential_has_its_message(world, credentials, message):
    world.access = Access(world.access.url, **credentials)
    with pytest.raises(DashgenError, match=message):
        world.push()


def test_a_token_echoed_by_the_server_is_masked(world):
    world.server.inject("POST /folders", status=400, body={"message": f"bad header\n\x1b[2JBearer {TOKEN}"})
    assert r"bad header \x1b[2JBearer ***" in world.push().error


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_reported_and_never_followed(start, status):
    world, other = start(), start()
    location = {"Location": f"{other.server.url}/login?state=s3cret"}
    world.server.inject("POST /dashboards/db", status=status, body="", headers=location)
    assert f"redirects to {other.server.url}/login (HTTP {status})" in world.push().error
    assert other.server.log == []


def test_netrc_and_a_plain_http_proxy_are_not_used(start, tmp_path, monkeypatch):
    world, proxy = start(), start()
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login other password other\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", proxy.server.url)
    monkeypatch.setenv("no_proxy", "")
    assert world.push().ok
    assert {exchange.headers["Authorization"] for exchange in world.server.log} == {f"Bearer {TOKEN}"}
    assert proxy.server.log == []


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    assert shutil.which("openssl"), "these tests make their certificates with openssl"
    folder = tmp_path_factory.mktemp("pki")

    def issue(name, *options):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        command = ["openssl", "req", "-x509", *key, "-subj", f"/CN={name}", "-out", f"{name}.pem", *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    issue("ca")
    for name, host in (("server", "IP:127.0.0.1"), ("misnamed", "DNS:grafana.example")):
        issue(name, "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", f"subjectAltName={host}")
    return folder


@pytest.fixture
def secure(start, pki, monkeypatch):
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return lambda name="server": start(certificate=(pki / f"{name}.pem", pki / f"{name}.key"))


SPELLINGS = {
    "plain": str.encode,
    "notepad": lambda pem: f"# Société CA\n{pem}".replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda pem: pem.encode("utf-16"),
    "indented": lambda pem: pem.replace("\n", " \n  ").encode(),
    "der": ssl.PEM_cert_to_DER_cert,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_private_ca_is_trusted_however_its_file_was_saved(secure, pki, tmp_path, spelling):
    (tmp_path / "ca.crt").write_bytes(SPELLINGS[spelling]((pki / "ca.pem").read_text()))
    world = secure()
    world.configure(ca_file=str(tmp_path / "ca.crt"))
    assert world.push().ok


def test_the_usual_variable_names_a_ca_too(secure, pki, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(pki / "ca.pem"))
    assert secure().push().ok


@pytest.mark.parametrize(
    ("server", "ca", "message"),
    [
        ("server", "", r"not trusted.*grafana\.ca_file"),
        ("misnamed", "ca.pem", "not trusted.*mismatch"),
        ("server", "absent.pem", "cannot read"),
        ("server", "ca.key", "holds no certificate"),
    ],
)
def test_nothing_is_sent_to_a_server_that_is_not_trusted(secure, pki, server, ca, message):
    world = secure(server)
    world.configure(ca_file=ca and str(pki / ca))
    with pytest.raises(DashgenError, match=message):
        world.push()
    assert (world.server.log, world.pauses) == ([], [])
