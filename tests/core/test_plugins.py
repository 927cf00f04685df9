"""Each plugin here is really installed, in a folder on PYTHONPATH."""

import json

import pytest

HEADER = "from stillruns.api import *\n"
REPORTER = """
class Extra(Reporter):
    name = {name!r}
    def write(self, report, out):
        {body}

@hookimpl
def stillruns_reporters():
    return [Extra()]
"""
GOOD = REPORTER.format(name="extra", body="(out / 'extra.txt').write_text(report.verdict)")
TELLTALE = "open('imported', 'w').close()\n"
COMMAND = "import click\n@click.command()\ndef greet():\n    print('hello')\n"


@pytest.fixture
def add(cli):
    cli.variables["PYTHONPATH"] = str(cli.folder / "site")

    def add(code, name="extra", module="extra", folder="site"):
        record = f"{folder}/{module}-1.2.dist-info"
        points = f"[stillruns.plugins.v1]\n{name} = {module}\n"
        cli.write(
            {
                f"{folder}/{module}.py": HEADER + code,
                f"{record}/METADATA": f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.2\n",
                f"{record}/entry_points.txt": (
                    f"{points}[stillruns.commands.v1]\ngreet = {module}:greet\n"
                ),
            }
        )

    return add


def listed(cli, config=None, **options):
    cli.write({"config.yaml": json.dumps(config or {})})
    done = cli("--config=config.yaml", "plugins", "list", "--json", **options)
    return {info["name"]: info for info in json.loads(done.stdout)}


def plan(cli, config=None):
    return cli(*cli.submit({"main.py": "print(1)"}, config), "--no-run")


def test_an_installed_plugin_takes_part(cli, add):
    add(GOOD + COMMAND)
    assert listed(cli)["extra"]["hooks"] == ["reporters"]
    assert plan(cli).returncode == 0
    assert (cli.folder / "out/extra.txt").read_text() == "not-run"
    assert cli.report().plugins["extra"] == "1.2"
    assert cli("greet").stdout == "hello\n"


@pytest.mark.parametrize("choice", [{"disabled": ["extra"]}, {"enabled": ["local", "python"]}])
def test_a_plugin_that_is_off_is_never_imported(cli, add, choice):
    add(TELLTALE + GOOD + COMMAND)
    assert listed(cli, {"plugins": choice})["extra"]["state"] == "off"
    assert plan(cli, {"plugins": choice}).returncode == 0
    refused = cli("--config=config.yaml", "greet")
    assert (refused.returncode, "which is off" in refused.stderr) == (2, True)
    assert "greet" in cli("--help").stdout
    assert not (cli.folder / "imported").exists()


@pytest.mark.parametrize(
    "code",
    [
        "import nowhere",
        "raise SystemExit('two\\nlines')",
        "@hookimpl\ndef stillruns_reportres(): pass",
        "@hookimpl\ndef stillruns_reporters(surprise): pass",
    ],
)
def test_a_broken_plugin_is_named_and_takes_nothing_down(cli, add, code):
    add(code)
    infos = listed(cli)
    assert {name for name, info in infos.items() if info["state"] != "on"} == {"extra"}
    assert "\n" not in infos["extra"]["reason"]
    assert plan(cli).returncode == 0
    [finding] = [f for f in cli.report().findings if f.kind == "broken-plugin"]
    assert "extra" in finding.message


@pytest.mark.parametrize(("name", "status"), [("extra", 3), ("absent", 2)])
def test_a_required_plugin_must_be_there_and_work(cli, add, name, status):
    add("import nowhere")
    done = plan(cli, {"plugins": {"enabled": ["local", name]}})
    assert done.returncode == status
    assert repr(name) in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("body", ["1 / 0", "raise SystemExit(0)"])
def test_a_crash_is_ours_and_loses_no_other_report(cli, add, body):
    add(REPORTER.format(name="extra", body=body))
    done = plan(cli)
    assert done.returncode == 3
    assert "The extra plugin failed" in done.stderr
    assert (cli.folder / "out/report.md").exists()


def test_two_targets_for_one_name_are_both_refused(cli, add):
    add(TELLTALE, module="first")
    add(TELLTALE, module="second")
    assert listed(cli)["extra"]["reason"] == "it is claimed by ['first', 'second']"
    assert not (cli.folder / "imported").exists()


def test_two_offers_of_one_component_name_their_plugins(cli, add):
    add(GOOD)
    add(GOOD, name="other", module="other")
    assert "'extra' and 'other' both offer 'extra'" in plan(cli).stderr


def test_a_plugin_in_the_current_folder_is_ignored(cli, add):
    add(TELLTALE, folder=".")
    assert "extra" not in listed(cli, variables={"PYTHONPATH": "."})
    assert not (cli.folder / "imported").exists()
