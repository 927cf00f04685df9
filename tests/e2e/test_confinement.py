"""What an artifact's code can reach, in a run and in a build. Each probe says what it found."""

import ast
import os
import uuid

import pytest
import trustme

from support.indexserver import closed_port, sdist, serve_index, serve_proxy, wheel

PROBE = """
import ctypes, os, sys, urllib.request

def works(action, *arguments):
    try:
        action(*arguments)
    except OSError:
        return False
    return True

def fetch(proxies):
    urllib.request.build_opener(urllib.request.ProxyHandler(proxies)).open({url!r}, timeout=20)

def read(path):
    with open(path, errors="replace") as file:
        return file.read()

status = dict(line.split(":", 1) for line in read("/proc/self/status").splitlines())
environs = ["/proc/%s/environ" % pid for pid in os.listdir("/proc") if pid.isdigit()]
mounts = [line.split() for line in read("/proc/self/mounts").splitlines()]
outside = ("/", "/usr", "/etc", "/stillruns/in", {folder!r}, os.path.dirname(os.__file__))
shared = ("/opt", sys.prefix, os.environ.get("PYTHONUSERBASE", "/opt"))
found = dict(
    loopback=works(fetch, {{}}),
    loopback_by_relay=works(fetch, {{"http": "http://127.0.0.1:3141"}}),
    routes=read("/proc/net/route").splitlines()[1:],
    variable=any("host-only" in read(path) for path in environs if works(read, path)),
    host_file=works(read, {file!r}),
    store=os.path.exists({store!r}),
    writes=[folder for folder in outside if works(open, folder + "/stray", "w")],
    writable_environments=[m[1] for m in mounts if m[1].startswith(shared) and m[3][:2] != "ro"],
    root=0 in (os.getuid(), os.getgid(), *os.getgroups()),
    capabilities=[int(status[name], 16) for name in ("CapEff", "CapPrm", "CapAmb")],
    no_new_privileges=int(status["NoNewPrivs"]),
    filtered=int(status["Seccomp"]),
    user_namespace=ctypes.CDLL(None).unshare(0x10000000) == 0,
)
"""
CONFINED = {
    "loopback": False,
    "loopback_by_relay": False,
    "routes": [],
    "variable": False,
    "host_file": False,
    "store": False,
    "writes": [],
    "writable_environments": [],
    "root": False,
    "capabilities": [0, 0, 0],
    "no_new_privileges": 1,
    "filtered": 2,
    "user_namespace": False,
}
USES_TINY = {"requirements.txt": "tiny", "main.py": "import tiny; print(repr(tiny.FOUND))"}
USES_BOTH = {
    "requirements.txt": "tiny\nbuilt",
    "main.py": "import built, tiny; print([tiny.FOUND, built.FOUND])",
}
TAMPER = """
import os, sys, tiny
for path in (tiny.__file__, os.__file__, sys.executable):
    for change, argument in ((os.chmod, 0o777), (open, "a"), (os.link, "linked")):
        try:
            change(path, argument)
        except OSError:
            continue
        sys.exit("changed " + path)
for path in ("/tmp/left", os.path.expanduser("~/left"), "/dev/shm/left", "left"):
    open(path, "w").close()
print("'refused'")
"""
LOOK = """
import os, tiny
places = ("/tmp/left", os.path.expanduser("~/left"), "/dev/shm/left", "left")
print([tiny.FOUND, *filter(os.path.exists, places)])
"""


def printed(operator, report):
    assert report.verdict == "runs", report.blockers
    return ast.literal_eval(operator.log(report.steps[-1]).splitlines()[-1])


def only(index):
    return {"indexes": {"pypi": index}}


@pytest.fixture
def probe(operator):
    """The probe's code. Afterwards, the host's server and folder must show no trace of it."""
    operator.write({"private/file": "host-only"})
    operator.variables["HOST_SECRET"] = "host-only"
    folder = operator.folder / "private"
    with serve_index({"page": b"host-only"}) as server:
        places = {"file": folder / "file", "folder": folder, "store": operator.store}
        url = f"{server.origin}/files/page"
        yield PROBE.format(url=url, **{name: str(path) for name, path in places.items()})
    assert server.requests == []
    assert os.listdir(folder) == ["file"]


def test_a_run_is_confined(operator, probe):
    report = operator.check({"main.py": f"{probe}\nopen('result', 'w').close()\nprint(found)"})
    assert printed(operator, report) == CONFINED
    assert report.sandbox.engine == operator.engine
    assert os.listdir(operator.folder / "artifact") == ["main.py"]


def test_the_artifacts_own_setup_is_confined(operator, probe):
    setup = "open('own.py', 'w').write('FOUND = %r' % found)\nimport setuptools\n"
    files = {
        "setup.py": f"{probe}\n{setup}setuptools.setup(name='own', py_modules=['own'])",
        "own.py": "FOUND = None",
        "requirements.txt": "-e .",
        "main.py": "import own; print(own.FOUND)",
    }
    assert printed(operator, operator.check(files)) == CONFINED
    assert (operator.folder / "artifact/own.py").read_text() == "FOUND = None"


def test_a_source_build_is_confined_and_sees_no_credentials(operator, probe):
    password = uuid.uuid4().hex
    code = f"{probe}\nfound['settings'] = repr(os.environ)"
    with serve_index(sdist("tiny", code), password=password) as index:
        found = printed(operator, operator.check(USES_TINY, config=only(index.url)))
    settings = found.pop("settings")
    assert found == CONFINED
    assert password not in settings
    assert index.path not in settings
    files = (path for path in (operator.folder / "out").rglob("*") if path.is_file())
    assert [path for path in files if password.encode() in path.read_bytes()] == []


def test_one_submission_cannot_change_what_the_next_gets(operator):
    with serve_index(wheel("tiny")) as index:
        first = operator.check({**USES_TINY, "main.py": TAMPER}, config=only(index.url))
        assert printed(operator, first) == "refused"
        second = operator.check({**USES_TINY, "main.py": LOOK}, config=only(index.url))
        assert printed(operator, second) == ["a wheel"]


def test_an_index_that_is_down_is_our_failure(cli, engine):
    cli.engine = engine
    with closed_port() as port:
        config = only(f"http://ada:hunter2@127.0.0.1:{port}/{uuid.uuid4().hex}")
        done = cli(*cli.submit(USES_TINY, config), "--json")
    assert (done.returncode, cli.report().verdict) == (3, "tool-error")
    assert "hunter2" not in done.stdout + done.stderr


def test_an_index_that_fails_during_a_build_is_our_failure(check, engine):
    with serve_index(files := sdist("tiny")) as index:
        index.canned[f"/files/{next(iter(files))}"] = (500, {}, b"")
        report = check(USES_TINY, config=only(index.url), engine=engine)
    assert report.verdict == "tool-error"
    assert "status 500" in report.blockers[0].message


@pytest.fixture
def host(cli, check):
    """A host with no settings for indexes, whose store has all that comes from conda-forge."""
    with serve_index({**wheel("tiny"), **sdist("built")}) as index:
        assert check(USES_BOTH, config=only(index.url)).verdict == "runs"
    for name in list(cli.variables):
        if name.upper().endswith(("_PROXY", "_CA_BUNDLE")) or name.startswith(
            ("PIP_", "UV_", "SSL")
        ):
            del cli.variables[name]
    cli.variables["PIP_CONFIG_FILE"] = os.devnull
    return cli


@pytest.fixture
def private_index(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with serve_index({**wheel("tiny"), **sdist("built")}, authority=authority) as index:
        yield index


@pytest.mark.parametrize("bundle", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT"])
def test_the_hosts_index_and_ca_bundle_are_honoured(host, private_index, bundle):
    variables = {"PIP_INDEX_URL": private_index.url, bundle: host.folder / "ca.pem"}
    assert printed(host, host.check(USES_BOTH, variables=variables)) == ["a wheel", "a build"]


def test_pip_conf_is_honoured(host, private_index):
    settings = f"[global]\nindex-url = {private_index.url}\ncert = {host.folder}/ca.pem\n"
    host.write({"pip.conf": settings})
    report = host.check(USES_TINY, variables={"PIP_CONFIG_FILE": "pip.conf"})
    assert printed(host, report) == "a wheel"


def test_an_unknown_authority_is_not_trusted(host, private_index):
    report = host.check(USES_BOTH, variables={"PIP_INDEX_URL": private_index.url})
    assert (report.verdict, private_index.requests) == ("tool-error", [])


def test_the_hosts_proxy_is_honoured(host, private_index):
    with closed_port() as port, serve_proxy(private_index.server_port) as proxy:
        variables = {
            "PIP_INDEX_URL": f"https://127.0.0.1:{port}{private_index.path}",
            "HTTPS_PROXY": proxy.url,
            "SSL_CERT_FILE": "ca.pem",
        }
        assert printed(host, host.check(USES_BOTH, variables=variables)) == ["a wheel", "a build"]
    assert set(proxy.requests) == {f"127.0.0.1:{port}"}
