"""WARC records written by hand, so that tests do not depend on the library that reads them."""

import gzip
import hashlib
import uuid

SITE = "http://gone.example"


def record(kind, url, block, date="2015-06-01T12:00:00Z", **fields):
    named = {
        "Type": kind,
        "Target-URI": url,
        "Date": date,
        "Record-ID": f"<urn:uuid:{uuid.uuid4()}>",
        **{name.replace("_", "-"): value for name, value in fields.items()},
    }
    head = "".join(f"WARC-{name}: {value}\r\n" for name, value in named.items())
    return f"WARC/1.0\r\n{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def message(line, headers, body=b""):
    lines = [line, *(f"{name}: {value}" for name, value in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode() + body


def digest(body):
    return f"sha256:{hashlib.sha256(body).hexdigest()}"


def response(path, body="", status=200, headers=None, site=SITE, **fields):
    body = body.encode() if isinstance(body, str) else body
    block = message(f"HTTP/1.1 {status} X", {"Content-Type": "text/html", **(headers or {})}, body)
    return record("response", site + path, block, Payload_Digest=digest(body), **fields)


def compressed(records):
    return b"".join(map(gzip.compress, records))


def write(path, *records):
    path.write_bytes(compressed(records) if path.suffix == ".gz" else b"".join(records))
    return path
