-- The partitions of load-balanced queues, besides the local ones. `id` is their number in `queues` and `queued`.
CREATE TABLE partitions (id INTEGER PRIMARY KEY, record BLOB NOT NULL);
-- Which batches a queue has taken from each other node.
CREATE TABLE receipts (queue INTEGER, sender TEXT, record BLOB NOT NULL, PRIMARY KEY (queue, sender));
