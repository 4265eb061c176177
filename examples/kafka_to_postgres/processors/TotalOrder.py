import json
from decimal import Decimal
from typing import Any

from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult


class TotalOrder(FlowFileTransform):
    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileTransform"]

    class ProcessorDetails:
        version = "1.0.0"
        description = "Turns an order with items into one row with their total."

    def __init__(self, **kwargs: Any) -> None:
        pass

    def transform(self, context: Any, flowfile: Any) -> FlowFileTransformResult:
        order = json.loads(flowfile.getContentsAsBytes(), parse_float=Decimal)
        total = sum(Decimal(item["price"]) * int(item["quantity"]) for item in order["items"])
        row = {"id": int(order["id"]), "total": str(total)}
        return FlowFileTransformResult("success", contents=json.dumps(row))
