"""The latency of a warm OpenWhisk call through a Python processor, on loopback."""

import http.client
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
WARM_UP, CALLS = 500, 5000


def latency(work: Path) -> str:
    command = [sys.executable, "-m", "headrace", "stateless", "RunOpenwhiskActionServer", "0"]
    log = work / "log"
    with open(log, "w") as streams:
        server = subprocess.Popen([*command, "--extensions", HERE / "processors"], stdout=streams, stderr=streams)
    try:
        while not (first_line := log.read_text()).endswith("\n"):
            time.sleep(0.01)
        client = http.client.HTTPConnection("127.0.0.1", int(first_line.rsplit(":", 1)[1]))

        def post(path: str, value: dict) -> tuple[float, dict]:
            body, start = json.dumps({"value": value}).encode(), time.perf_counter()
            client.request("POST", path, body, {"Content-Type": "application/json"})
            answer = client.getresponse().read()
            return (time.perf_counter() - start) * 1000, json.loads(answer)

        def call(number: int) -> float:
            took, answer = post("/run", {"source": "bench", "nifi_content": json.dumps({"id": number})})
            if json.loads(answer["result"][0]["content"]) != {"id": number, "label": "BENCH"}:
                sys.exit(f"openwhisk: a wrong answer: {answer}")
            return took

        post("/init", {"code": json.dumps({"flowPath": str(HERE / "flows/python.json")})})
        times = [call(number) for number in range(WARM_UP + CALLS)][WARM_UP:]
    finally:
        server.terminate()
        server.wait()
    median, tail = statistics.median(times), statistics.quantiles(times, n=100)[98]
    return f"a warm call takes {median:.2f} ms at the median and {tail:.2f} ms at the 99th percentile"
