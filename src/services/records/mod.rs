//! Record readers and writers, and the services that give them schemas.

mod avro;
mod avro_schema_registry;
mod cef_reader;
pub mod csv_format;
mod csv_reader;
mod csv_writer;
pub mod excel_reader;
mod free_form_text_writer;
mod grok_reader;
mod json_path_reader;
mod json_syntax;
mod json_tree_reader;
mod json_writer;
mod lookups;
pub mod parquet;
mod syslog_readers;
mod volatile_schema_cache;
mod windows_event_log_reader;
mod xml_reader;
mod xml_writer;
mod yaml_tree_reader;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ServiceType] = &[
    avro::AvroReader::TYPE,
    avro::AvroRecordSetWriter::TYPE,
    avro_schema_registry::AvroSchemaRegistry::TYPE,
    cef_reader::CEFReader::TYPE,
    csv_reader::CSVReader::TYPE,
    csv_writer::CSVRecordSetWriter::TYPE,
    excel_reader::ExcelReader::TYPE,
    free_form_text_writer::FreeFormTextRecordSetWriter::TYPE,
    grok_reader::GrokReader::TYPE,
    json_path_reader::JsonPathReader::TYPE,
    json_tree_reader::JsonTreeReader::TYPE,
    json_writer::JsonRecordSetWriter::TYPE,
    lookups::ReaderLookup::TYPE,
    lookups::RecordSetWriterLookup::TYPE,
    parquet::ParquetReader::TYPE,
    parquet::ParquetRecordSetWriter::TYPE,
    syslog_readers::Syslog5424Reader::TYPE,
    syslog_readers::SyslogReader::TYPE,
    volatile_schema_cache::VolatileSchemaCache::TYPE,
    windows_event_log_reader::WindowsEventLogReader::TYPE,
    xml_reader::XMLReader::TYPE,
    xml_writer::XMLRecordSetWriter::TYPE,
    yaml_tree_reader::YamlTreeReader::TYPE,
];
