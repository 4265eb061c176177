from __future__ import annotations

import base64

from headrace._shipped.api import Failure, FlowFile, Output, Property
from headrace._shipped.aws._base import Aws, refusal
from headrace._shipped.clouds import texts

_LARGEST = 6_000_000


class PutLambda(Aws):
    """Calls a function with the content, which is JSON of at most 6 MB, and waits for its answer.

    Tested against a mock that was written from the documentation of Lambda's Invoke.
    """

    package, api = "org.apache.nifi.processors.aws.lambda", "lambda"
    writes = {
        "aws.lambda.result.*": "`status.code`, `payload`, the end of the `log`, and any `function.error`.",
        "aws.lambda.exception.*": "If Lambda refused: `message`, `error.code`, `request.id` and `status.code`.",
    }

    function = Property("Amazon Lambda Name", "The function's name or ARN.", required=True)
    qualifier = Property(
        "Amazon Lambda Qualifier",
        "Its version or alias.",
        default="$LATEST",
        formerly=["Amazon Lambda Qualifier (version)"],
    )

    def process(self, file: FlowFile) -> Output:
        if file.size > _LARGEST:
            raise Failure(f"it has {file.size} bytes, and a request at most {_LARGEST}")
        with self.failing():
            reply = self.client().invoke(
                FunctionName=self.function.value, Qualifier=self.qualifier.value, LogType="Tail", Payload=file.content
            )
            result = {
                "status.code": reply["StatusCode"],
                "payload": reply["Payload"].read().decode(errors="replace"),
                "log": base64.b64decode(reply.get("LogResult", "")).decode(errors="replace") or None,
                "function.error": reply.get("FunctionError") or None,
            }
        attributes = texts(result, "aws.lambda.result.")
        if result["function.error"]:
            raise Failure(f"the function failed: {result['function.error']}", attributes)
        return Output(None, attributes, sent_to=self.function.value)

    def error_attributes(self, error: Exception) -> dict[str, str]:
        if not (said := refusal(error)):
            return {}
        details = {
            "message": said.message,
            "error.code": said.code,
            "request.id": said.request,
            "status.code": said.status,
        }
        return texts(details, "aws.lambda.exception.")
