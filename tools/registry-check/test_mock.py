"""Tries the tests' Registry mock with NiFi's own client. Run it with pytest; it needs Maven and a JDK 21 or later."""

import json
import os
import subprocess
from pathlib import Path

from launching import once, outputs, stateless
from mocks import Registry

HERE = Path(__file__).parent
FLOW = HERE.parents[1] / "benches/flows/cold-start.json"


def test_a_flow_goes_from_headrace_to_nifis_client_and_back(tmp_path):
    jars = tmp_path / "classpath"
    maven = ["mvn", "-B", "-q", "-f", HERE / "pom.xml", "dependency:build-classpath", f"-Dmdep.outputFile={jars}"]
    subprocess.run(maven, check=True)
    java = Path(os.environ["JAVA_HOME"], "bin/java") if "JAVA_HOME" in os.environ else "java"

    with Registry() as registry:
        place = {"registryUrl": registry.url, "bucketId": registry.BUCKET}
        [stored] = outputs(stateless("CommitToRegistry", FLOW, "--json", json.dumps(place)))
        outputs(stateless("CommitToRegistry", FLOW, "--json", json.dumps(place | {"flowId": stored["flowId"]})))

        client = [java, "-cp", jars.read_text(), HERE / "Client.java", registry.url, registry.BUCKET, stored["flowId"]]
        seen = json.loads(subprocess.check_output(client))
        assert (seen["latest"], seen["processors"], seen["version"]) == (2, 1, 1)
        assert "The specified bucket ID does not exist" in seen["refusal"]

        [output] = outputs(once(place | {"flowId": seen["copy"], "flowFiles": [{"nifi_content": "x"}]}))
        assert output["content"] == "x"
