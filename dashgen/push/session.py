"""A requests session that gives the credentials to the named server and to no one else."""

import codecs
import os
import re
import ssl
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from requests.utils import get_environ_proxies

from dashgen.dsl.errors import UsageError
from dashgen.dsl.site import GrafanaSettings
from dashgen.push.access import Access

_CA_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_MAX_CA_BYTES = 10_000_000
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]*-----END CERTIFICATE-----", re.ASCII)


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        return None  # following would turn a save into a GET, perhaps on another host


class _TrustingAdapter(HTTPAdapter):
    def __init__(self, context: ssl.SSLContext) -> None:
        super().__init__()
        self._context = context

    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*args, **kwargs)
        return host, {**pool, "ssl_context": self._context}


def open_session(access: Access, settings: GrafanaSettings) -> requests.Session:
    session = _Session()
    session.trust_env = False  # or .netrc would replace the token
    session.headers.update({"Accept": "application/json", "User-Agent": "dashgen"})
    if access.authorization:
        session.headers["Authorization"] = access.authorization
    if settings.org_id is not None:
        session.headers["X-Grafana-Org-Id"] = str(settings.org_id)
    if access.url.startswith("https:"):  # a proxy only tunnels HTTPS, but would read plain HTTP's credentials
        session.proxies = get_environ_proxies(access.url)
        files = {"grafana.ca_file": settings.ca_file} | {name: os.environ.get(name, "") for name in _CA_VARIABLES}
        if source := next((name for name, file in files.items() if file), ""):
            session.mount("https://", _TrustingAdapter(_trust(files[source], source)))
    return session


def _trust(file: str, source: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    path = Path(os.path.expanduser(file))
    try:
        if path.is_dir():
            context.load_verify_locations(capath=path)
        else:
            with path.open("rb") as stream:
                context.load_verify_locations(cadata=_certificates(stream.read(_MAX_CA_BYTES)))
    except (ssl.SSLError, ValueError):
        raise UsageError(f"{source}: {file} holds no certificate: give the CA's certificate as PEM or DER") from None
    except OSError as error:
        raise UsageError(f"{source}: cannot read {file}: {error.strerror}") from None
    return context


def _certificates(data: bytes) -> str | bytes:
    """Clean PEM out of a file as Windows or a YAML block left it, or else the bytes, which may be DER."""
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    blocks = _CERTIFICATE.findall(data.decode("utf-16" if utf16 else "latin-1"))
    return "".join(f"{line.strip()}\n" for block in blocks for line in block.splitlines() if line.strip()) or data
