"""The process that is killed: subject.py DIRECTORY. It answers each line of JSON with one."""

import json
import sys

import headrace as hr

SAME = [hr.FlowFile(f"{number:010}" * 1000) for number in range(40)]


def answer(value):
    print(json.dumps(value), flush=True)


def send(group, files):
    try:
        group.send(files)
    except hr.HeadraceError as error:
        return str(error)
    return "acknowledged"


def main(directory):
    # With little provenance, content files are deleted soon after their FlowFiles have left.
    with hr.Engine(directory, provenance_size="300 KB") as engine:
        [group] = engine.groups
        answer("ready")
        for line in sys.stdin:
            match json.loads(line):
                case ["send", files]:
                    answer(send(group, [hr.FlowFile(text, {"filename": name}) for name, text in files]))
                case ["send the same"]:
                    answer(send(group, SAME))
                case ["take", port, most]:
                    with group.receive(port, most=most, timeout=0.01) as files:
                        answer([[file.attributes["filename"], file.text] for file in files])
                case ["status"]:
                    counters = group.counters
                    answer({"queued": group.queued, **counters})


if __name__ == "__main__":
    main(sys.argv[1])
