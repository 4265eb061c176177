"""Makes random cases, and records real NiFi's answers to them in a folder that `tests/test_cases.py` can read."""

import argparse
import json
import random
import subprocess
from pathlib import Path

import plain_processors  # noqa: F401
import record_processors  # noqa: F401
from expressions import expression_case, record_path_case
from processors import MAKERS, processor_case
from values import Json


def ask(command: list[str], cases: list[Json], answers: Path) -> None:
    with answers.open("w") as out, answers.with_suffix(".log").open("w") as reasons:
        questions = "".join(json.dumps(case) + "\n" for case in cases)
        subprocess.run(command, input=questions, text=True, stdout=out, stderr=reasons, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oracle", help="the path of nifi-oracle")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=20261231)
    parser.add_argument("--expressions", type=int, default=3000)
    parser.add_argument("--record-paths", type=int, default=1000)
    parser.add_argument("--processors", type=int, default=2500)
    parser.add_argument("--types", nargs="+", choices=list(MAKERS), default=list(MAKERS), metavar="TYPE")
    args = parser.parse_args()

    catalog = json.loads(subprocess.run([args.oracle, "catalog"], stdout=subprocess.PIPE, check=True).stdout)
    declared = {kind["type"]: kind["properties"] for kind in catalog["processors"] + catalog["services"]}

    random.seed(args.seed)
    expressions = [{"id": f"el/{n}"} | expression_case() for n in range(args.expressions)]
    paths = [{"id": f"recordpath/{n}"} | record_path_case() for n in range(args.record_paths)]
    made = [processor_case(declared, args.types) for _ in range(args.processors)]
    processors = [{"id": f"{case['type']}/{n}"} | case for n, case in enumerate(made)]
    jolts = [case for case in processors if case["type"] == "JoltTransformJSON"]
    others = [case for case in processors if case["type"] != "JoltTransformJSON"]

    args.folder.mkdir(parents=True, exist_ok=True)
    ask([args.oracle, "el"], expressions, args.folder / "el.jsonl")
    ask([args.oracle, "recordpath"], paths, args.folder / "recordpath.jsonl")
    ask([args.oracle, "--nifi1", "processor"], jolts, args.folder / "jolt.jsonl")
    ask([args.oracle, "processor"], others, args.folder / "processors.jsonl")


if __name__ == "__main__":
    main()
