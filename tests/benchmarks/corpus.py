"""Check a folder of checkouts, and print the tables of docs/figures.md.

    python tests/benchmarks/corpus.py CHECKOUTS --out DIR [--as-is] [--timeout 300] [--jobs 2]

Each folder in CHECKOUTS is one artifact. A report already in DIR is reused, so an interrupted
benchmark goes on where it stopped.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PASSES = ("runs", "runs-with-remedies")


def check(checkout, out, options):
    report = out / checkout.name / "report.json"
    if not report.exists():
        command = [sys.executable, "-P", "-m", "stillruns", "run", checkout, "--out", report.parent]
        result = subprocess.run([*command, *options], capture_output=True, text=True)
        (out / f"{checkout.name}.log").write_text(result.stderr + result.stdout)
        if "Traceback (most recent call last)" in result.stderr or not report.exists():
            return {"verdict": "traceback", "steps": [], "blockers": [], "remedies": []}
    return json.loads(report.read_text())


def notebooks_pass(report):
    """Every Python notebook passed, and there is at least one."""
    other_kernels = {b["step"] for b in report["blockers"] if b["cause"] == "unsupported"}
    steps = (step for place, step in enumerate(report["steps"]) if place not in other_kernels)
    return {step["status"] for step in steps if step["runner"] == "jupyter"} == {"pass"}


def row(name, report):
    passed = sum(step["status"] == "pass" for step in report["steps"])
    remedies = ", ".join(dict.fromkeys(remedy["kind"] for remedy in report["remedies"]))
    first = next((f"{b['cause']} ({b['blame']})" for b in report["blockers"]), "")
    cells = (name.replace("+", "/"), report["verdict"], f"{passed}/{len(report['steps'])}")
    return "| " + " | ".join((*cells, "yes" * notebooks_pass(report), remedies, first)) + " |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--as-is", action="store_true")
    parser.add_argument("--timeout", default="300")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    options = ["--no-patch", "--timeout", arguments.timeout, *["--as-is"] * arguments.as_is]
    arguments.out.mkdir(parents=True, exist_ok=True)
    checkouts = sorted(path for path in arguments.checkouts.iterdir() if path.is_dir())
    with ThreadPoolExecutor(arguments.jobs) as pool:
        reports = list(pool.map(lambda path: check(path, arguments.out, options), checkouts))
    print("| Artifact | Verdict | Steps passed | All notebooks | Remedies | First blocker |")
    print("|---|---|---|---|---|---|")
    for checkout, report in zip(checkouts, reports, strict=True):
        print(row(checkout.name, report))
    verdicts = Counter(report["verdict"] for report in reports)
    print(f"\nOf {len(reports)}: every step passes in {sum(verdicts[v] for v in PASSES)},", end=" ")
    print(f"and every Python notebook in {sum(map(notebooks_pass, reports))}.")
    print(", ".join(f"{verdict} {number}" for verdict, number in verdicts.most_common()))


if __name__ == "__main__":
    main()
