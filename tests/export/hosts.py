"""Real web servers on loopback, each serving one folder."""

import contextlib
import http.client
import os
import shutil
import socket
import subprocess
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import pytest

NGINX = """
daemon off; master_process off; pid {work}/pid; error_log stderr; events {{}}
http {{
    access_log off;
    client_body_temp_path {work}; proxy_temp_path {work}; fastcgi_temp_path {work};
    uwsgi_temp_path {work}; scgi_temp_path {work};
    types {{ text/html html; text/css css; text/javascript js; application/xml xml; }}
    server {{
        listen 127.0.0.1:{port};
        root {root};
        location / {{ try_files $uri $uri/ =404; }}
        include {site}/_mirror/nginx.conf;
    }}
}}
"""
APACHE = """
ServerName localhost
Listen 127.0.0.1:{port}
PidFile {work}/pid
ErrorLog {work}/errors
User nobody
Group nogroup
TypesConfig /dev/null
AddType text/html .html
AddType text/css .css
AddHandler type-map var
DocumentRoot {root}
<Directory {root}>
    AllowOverride FileInfo Indexes
    Require all granted
</Directory>
"""
MODULES = Path("/usr/lib/apache2/modules")


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@contextlib.contextmanager
def plain(root, site=None, work=None):
    """A host with no rules at all."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def nginx(root, site, work):
    config = work / "nginx.conf"
    config.write_text(NGINX.format(port=(port := free_port()), root=root, site=site, work=work))
    return running([_program("nginx"), "-e", "stderr", "-c", config], port)


def apache(root, site, work):
    program, config, port = _program("apache2"), work / "apache.conf", free_port()
    names = ("mpm_prefork", "authz_core", "mime", "dir", "rewrite", "negotiation", "headers")
    modules = "".join(f"LoadModule {name}_module {MODULES}/mod_{name}.so\n" for name in names)
    config.write_text(modules + APACHE.format(port=port, root=root, work=work))
    return running([program, "-d", work, "-f", config, "-DFOREGROUND"], port)


def get(origin, target):
    """Follow redirects on this host. Returns the status, the body, and where it was sent."""
    for _ in range(5):
        with contextlib.closing(http.client.HTTPConnection(urlsplit(origin).netloc)) as connection:
            connection.request("GET", target.partition("#")[0])
            response = connection.getresponse()
            body, location = response.read(), response.getheader("Location")
        if location is None:
            return response.status, body.decode(), target
        target = urljoin(origin + target, location).removeprefix(origin)
        if not target.startswith("/"):
            return response.status, "", target
    raise AssertionError(f"{target} redirects for ever")


def headers(origin, target):
    with contextlib.closing(http.client.HTTPConnection(urlsplit(origin).netloc)) as connection:
        connection.request("HEAD", target)
        return connection.getresponse().headers


def _program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    return found or pytest.skip(f"{name} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def running(command, port):
    # Apache ends by signalling its whole process group.
    with subprocess.Popen(command, start_new_session=True) as server:
        try:
            while not _is_listening(port):
                assert server.poll() is None, f"{command[0]} refused its configuration"
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
