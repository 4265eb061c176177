from nifiapi.recordtransform import RecordTransform, RecordTransformResult


class TotalOrders(RecordTransform):
    class Java:
        implements = ["org.apache.nifi.python.processor.RecordTransform"]

    class ProcessorDetails:
        version = "1.0.0"
        description = "Adds each order's total, and partitions the orders by country."

    def __init__(self, **kwargs):
        super().__init__()

    def transform(self, context, record, schema, attributemap):
        record["total"] = record["price"] * record["count"]
        return RecordTransformResult(record=record, partition={"country": record["country"]})
