"""Apache Kafka, through librdkafka. `docs/kafka.md` is the manual."""
