//! NiFi's own three formats for a FlowFile with its attributes.

use std::io::{self, Seek, SeekFrom};

use quick_xml::escape::{escape, unescape};
use quick_xml::events::Event;
use quick_xml::{Reader, XmlVersion};

use super::entry::{Entry, check_count};
use super::{part, read_array, read_bytes, tar};
use crate::flowfile::ContentReader;
use crate::prelude::*;

const MAGIC: &[u8; 7] = b"NiFiFF3";
const ATTRIBUTES_ENTRY: &str = "flowfile.attributes";
const CONTENT_ENTRY: &str = "flowfile.content";
/// Attributes are held in memory, so one FlowFile's may take no more than this.
const MOST_ATTRIBUTE_BYTES: u64 = 64 << 20;
const MOST_ATTRIBUTES: u32 = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    V1,
    V2,
    V3,
}

impl Version {
    pub fn mime_type(self) -> &'static str {
        match self {
            Self::V1 => "application/flowfile-v1",
            Self::V2 => "application/flowfile-v2",
            Self::V3 => "application/flowfile-v3",
        }
    }

    pub fn pack(self, files: &[FlowFile], now: Timestamp, output: &mut ContentWriter) -> Result<()> {
        files.iter().try_for_each(|file| match self {
            Self::V1 => pack_tar(file, now, output),
            Self::V2 => Ok(pack_stream(file, b"", output)?),
            Self::V3 => Ok(pack_stream(file, MAGIC, output)?),
        })
    }

    pub fn unpack(self, package: &Content) -> Result<Vec<Entry>> {
        if self == Self::V1 {
            return unpack_tar(package);
        }
        let (mut reader, mut entries) = (package.reader()?, Vec::new());
        while !reader.fill_buf()?.is_empty() {
            check_count(entries.len())?;
            if self == Self::V3 && read_array(&mut reader)? != *MAGIC {
                return Err(Error::data("it is not a FlowFile stream of version 3"));
            }
            entries.push(read_entry(package, &mut reader)?);
        }
        Ok(entries)
    }
}

fn pack_stream(file: &FlowFile, magic: &[u8], output: &mut ContentWriter) -> io::Result<()> {
    output.write_all(magic)?;
    write_length(file.attributes().len(), output)?;
    for text in file.attributes().iter().flat_map(|(name, value)| [name, value]) {
        write_length(text.len(), output)?;
        output.write_all(text.as_bytes())?;
    }
    output.write_all(&file.size().to_be_bytes())?;
    file.content().copy_to(output)
}

/// Two bytes or, after two that are all ones, four.
fn write_length(length: usize, output: &mut ContentWriter) -> io::Result<()> {
    let short = u16::try_from(length).unwrap_or(u16::MAX);
    output.write_all(&short.to_be_bytes())?;
    if short == u16::MAX { output.write_all(&(length as u32).to_be_bytes()) } else { Ok(()) }
}

fn read_length(reader: &mut impl io::Read) -> io::Result<u32> {
    match u16::from_be_bytes(read_array(reader)?) {
        u16::MAX => read_array(reader).map(u32::from_be_bytes),
        short => Ok(short.into()),
    }
}

fn read_entry(package: &Content, reader: &mut ContentReader) -> Result<Entry> {
    let count = read_length(reader)?;
    if !(1..=MOST_ATTRIBUTES).contains(&count) {
        return Err(Error::Data(format!("a packaged FlowFile has 1 to {MOST_ATTRIBUTES} attributes, not {count}")));
    }
    let mut header = reader.take(MOST_ATTRIBUTE_BYTES);
    let mut text = || -> io::Result<Text> {
        let length = read_length(&mut header)?;
        Ok(String::from_utf8_lossy(&read_bytes(&mut header, length.into())?).into_text())
    };
    let attributes = (0..count).map(|_| Ok((text()?, text()?))).collect::<io::Result<_>>()?;
    let (size, start) = (u64::from_be_bytes(read_array(reader)?), reader.stream_position()?);
    let content = part(package, start, size)?;
    reader.seek(SeekFrom::Start(start + size))?;
    Ok(Entry { attributes, content })
}

fn pack_tar(file: &FlowFile, now: Timestamp, output: &mut ContentWriter) -> Result<()> {
    // Java reads a properties document only if it has this type.
    let mut xml = String::from(concat!(
        r#"<?xml version="1.0" encoding="UTF-8"?>"#,
        r#"<!DOCTYPE properties SYSTEM "http://java.sun.com/dtd/properties.dtd"><properties>"#
    ));
    for (name, value) in file.attributes().iter() {
        xml += &format!("\n<entry key=\"{}\">{}</entry>", escape(name.as_str()), escape(value.as_str()));
    }
    xml += "</properties>";
    let mut archive = ::tar::Builder::new(output);
    tar::append(&mut archive, ATTRIBUTES_ENTRY, tar::DEFAULT_MODE, now, &xml.into())?;
    tar::append(&mut archive, CONTENT_ENTRY, tar::DEFAULT_MODE, now, file.content())?;
    Ok(archive.finish()?)
}

fn unpack_tar(package: &Content) -> Result<Vec<Entry>> {
    let mut archive = ::tar::Archive::new(package.reader()?);
    // A bundle of several FlowFiles is one archive after another.
    archive.set_ignore_zeros(true);
    let mut members = archive.entries_with_seek()?.peekable();
    let mut entries = Vec::new();
    while members.peek().is_some() {
        check_count(entries.len())?;
        let mut expect = |name: &str| match members.next().transpose()? {
            Some(member) if *member.path_bytes() == *name.as_bytes() => {
                Ok(part(package, member.raw_file_position(), member.size())?)
            }
            _ => Err(Error::Data(format!("it is not a FlowFile package of version 1: {name} is missing"))),
        };
        let (xml, content) = (expect(ATTRIBUTES_ENTRY)?, expect(CONTENT_ENTRY)?);
        let xml = xml.slice(0..xml.len().min(MOST_ATTRIBUTE_BYTES)).bytes()?;
        entries.push(Entry { attributes: read_properties(&String::from_utf8_lossy(&xml))?, content });
    }
    Ok(entries)
}

fn read_properties(xml: &str) -> Result<Attributes> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut entries = Vec::new();
    loop {
        match reader.read_event().map_err(Error::data)? {
            Event::Start(entry) if entry.name().0 == "entry" && entries.len() < MOST_ATTRIBUTES as usize => {
                let key = entry.try_get_attribute("key").map_err(Error::data)?;
                let key = key.ok_or_else(|| Error::data("a packaged attribute has no name"))?;
                let name = key.normalized_value(XmlVersion::Implicit1_0).map_err(Error::data)?.into_text();
                let span = reader.read_to_end(entry.name()).map_err(Error::data)?;
                let value = unescape(&xml[span.start as usize..span.end as usize]).map_err(Error::data)?;
                entries.push((name, value));
            }
            Event::End(end) if end.name().0 == "properties" => return Ok(entries.into_iter().collect()),
            Event::Start(other) if other.name().0 != "entry" => {}
            Event::Start(_) | Event::Eof => return Err(Error::data("the packaged attributes are too many or cut off")),
            _ => {}
        }
    }
}
