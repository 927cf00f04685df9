"""Answer urllib and requests from copies that were downloaded before the run."""

import email
import json
import os
import urllib.request
import urllib.response

_FOLDER = "/env/urls"
with open(_FOLDER + "/index.json") as _index:
    _COPIES = json.load(_index)


def _copy_of(url, method):
    name = _COPIES.get(url) or _COPIES.get(urllib.request.unquote(url))
    return os.path.join(_FOLDER, name) if name and method == "GET" else None


def _serve_urllib():
    real = urllib.request.OpenerDirector.open

    def open_url(self, url, *args, **options):
        request = urllib.request.Request(url) if isinstance(url, str) else url
        path = _copy_of(request.full_url, request.get_method())
        if not path:
            return real(self, url, *args, **options)
        headers = email.message_from_string("Content-Length: %d\n" % os.path.getsize(path))
        return urllib.response.addinfourl(open(path, "rb"), headers, request.full_url, 200)

    urllib.request.OpenerDirector.open = open_url


def _serve_requests():
    try:
        from requests.adapters import HTTPAdapter
        from urllib3 import HTTPResponse
    except ImportError:
        return
    real = HTTPAdapter.send

    def send(self, request, *args, **options):
        path = _copy_of(request.url, request.method)
        if not path:
            return real(self, request, *args, **options)
        body = HTTPResponse(open(path, "rb"), status=200, preload_content=False)
        return self.build_response(request, body)

    HTTPAdapter.send = send


_serve_urllib()
_serve_requests()
