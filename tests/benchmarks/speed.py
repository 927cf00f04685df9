"""Time a first and a repeat run, beside a baseline and any peer.

    python tests/benchmarks/speed.py [--runs 3] [--peer 'COMMAND {artifact}'] [--sandbox docker]

The job is one notebook on numpy, pandas, matplotlib, scipy and scikit-learn. A first run starts
with the base and the interpreters ready, and no package of the job downloaded. The baseline is
what a reviewer does by hand: venv, pip install, nbconvert. Its first run has an empty pip cache,
and its repeat reuses the environment. In a peer's command, {artifact} is the folder and {scratch}
is a folder that is empty for each first run.
"""

import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STILLRUNS = [sys.executable, "-P", "-m", "stillruns"]
REQUIREMENTS = "numpy\npandas\nmatplotlib\nscipy\nscikit-learn\n"
CELLS = (
    "import matplotlib.pyplot as plt, numpy as np, pandas as pd\n"
    "from scipy import stats\n"
    "from sklearn.linear_model import LinearRegression",
    "x = np.random.default_rng(0).normal(size=500)\n"
    "table = pd.DataFrame({'x': x, 'y': 2 * x + np.sin(9 * x)})\n"
    "print(LinearRegression().fit(table[['x']], table.y).coef_, stats.pearsonr(table.x, table.y))",
    "table.plot.scatter('x', 'y')\nplt.savefig('fit.png')",
)


def write_artifact(folder, cells, requirements):
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": metadata}
    notebook["cells"] = [{**code, "source": cell} for cell in cells]
    folder.mkdir()
    (folder / "analysis.ipynb").write_text(json.dumps(notebook))
    (folder / "requirements.txt").write_text(requirements)
    return folder


def timed(*commands, **variables):
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **variables}
    began = time.perf_counter()
    for command in commands:
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        if result.returncode:
            sys.exit(f"{shlex.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return time.perf_counter() - began


def ours(artifact, scratch, sandbox):
    store = scratch / "store"

    def run(folder):
        command = [*STILLRUNS, "run", folder, "--out", scratch / "out", "--sandbox", sandbox]
        return timed(command, STILLRUNS_CACHE=str(store))

    run(write_artifact(scratch / "trivial", ["print(1)"], ""))
    for packages in (store / "downloads/uv", *store.glob("entries/python*")):
        shutil.rmtree(packages)
    return run(artifact), run(artifact)


def baseline(artifact, scratch):
    copy, python = shutil.copytree(artifact, scratch / "copy"), scratch / "venv/bin/python"
    install = [python, "-m", "pip", "install", "-r", copy / "requirements.txt"]
    execute = [python, "-m", "nbconvert", "--to", "notebook", "--execute", copy / "analysis.ipynb"]
    create = [sys.executable, "-m", "venv", scratch / "venv"]
    variables = {"PIP_CACHE_DIR": str(scratch / "pip"), "MPLCONFIGDIR": str(scratch / "matplotlib")}
    first = timed(create, [*install, "ipykernel", "nbconvert"], execute, **variables)
    return first, timed(execute, **variables)


def peer(artifact, scratch, template):
    command = [word.format(artifact=artifact, scratch=scratch) for word in shlex.split(template)]
    return timed(command), timed(command)


def measure(contenders, runs, artifact):
    """Take turns, so that a busy moment falls on all alike."""
    times = {name: [] for name in contenders}
    for _ in range(runs):
        for name, contender in contenders.items():
            with tempfile.TemporaryDirectory() as scratch:
                times[name].append(contender(artifact, Path(scratch)))
    return {name: [*map(statistics.median, zip(*t, strict=True))] for name, t in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peer", action="append", default=[], metavar="COMMAND")
    parser.add_argument("--sandbox", action="append", choices=["bubblewrap", "docker"])
    arguments = parser.parse_args()
    contenders = {
        f"stillruns, {name}": lambda *places, name=name: ours(*places, name)
        for name in arguments.sandbox or ["bubblewrap"]
    }
    contenders["venv, pip and nbconvert"] = baseline
    for command in arguments.peer:
        name = Path(shlex.split(command)[0]).name
        contenders[name] = lambda *places, command=command: peer(*places, command)
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        artifact = write_artifact(Path(folder, "artifact"), CELLS, REQUIREMENTS)
        medians = measure(contenders, arguments.runs, artifact)
        quick = {"--help": ["--help"], "detect": ["detect", artifact]}
        for name, words in quick.items():
            seconds = statistics.median(timed([*STILLRUNS, *words]) for _ in range(9))
            print(f"stillruns {name}: {seconds:.2f} s")
    print("\n| | First run, s | Over ours | Repeat, s | Over ours |\n|---|---|---|---|---|")
    our_first, our_repeat = next(iter(medians.values()))
    for name, (first, repeat) in medians.items():
        ratios = f"{first / our_first:.1f}x", f"{repeat / our_repeat:.1f}x"
        print(f"| {name} | {first:.1f} | {ratios[0]} | {repeat:.1f} | {ratios[1]} |")


if __name__ == "__main__":
    main()
