//! Records: schemas, values, RecordPath and the formats.
