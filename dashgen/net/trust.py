"""Which CAs a server's certificate may come from."""

import os
import re
import ssl
from pathlib import Path

from dashgen.dsl.errors import UsageError
from dashgen.inputs.text import decode_text

_CA_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_MAX_CA_BYTES = 10_000_000
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]*-----END CERTIFICATE-----", re.ASCII)


def trusted_cas(ca_file: str, ca_option: str) -> ssl.SSLContext | None:
    """The CAs in the given file, or else in the one that the environment names. None means the default CAs."""
    files = {ca_option: ca_file} | {name: os.environ.get(name, "") for name in _CA_VARIABLES}
    return next((_trust(file, source) for source, file in files.items() if file), None)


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
    blocks = _CERTIFICATE.findall(decode_text(data))
    return "".join(f"{line.strip()}\n" for block in blocks for line in block.splitlines() if line.strip()) or data
