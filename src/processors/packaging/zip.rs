//! ZIP archives.

use std::collections::HashSet;

use jiff::civil;
use zip::read::ZipFile;
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ExtraField, ZipArchive, ZipReadOptions, ZipWriter};

use super::entry::{Entry, Name, check_count, name_of};
use super::expand;
use crate::component::file_facts::{self, ACCESSED, CREATED, MODIFIED, PERMISSIONS, SIZE};
use crate::flowfile::ContentReader;
use crate::java::charset::Charset;
use crate::java::datetime::Zone;
use crate::java::regex::Regex;
use crate::prelude::*;

/// Deflate can make data slightly larger, so ZIP64 starts well below the 4 GB at which it must.
const LARGE: u64 = 3 << 30;
const UTF8_FLAG: u16 = 1 << 11;

/// Writes an archive, and lists the FlowFiles that were left out because their name was taken.
pub fn pack(
    files: &[FlowFile],
    keep_path: bool,
    level: u32,
    now: Timestamp,
    output: &mut ContentWriter,
) -> Result<Vec<usize>> {
    let now = Zone::system().rules().to_datetime(now);
    let [month, day, hour, minute, second] =
        [now.month(), now.day(), now.hour(), now.minute(), now.second()].map(|part| part as u8);
    let modified = DateTime::from_date_and_time(now.year() as u16, month, day, hour, minute, second);
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .compression_level(Some(level.max(1).into()))
        .last_modified_time(modified.unwrap_or_default());
    let mut zip = ZipWriter::new_stream(output);
    let (mut names, mut left_out) = (HashSet::new(), Vec::new());
    for (index, file) in files.iter().enumerate() {
        let name = name_of(file, keep_path)?;
        if names.insert(name.clone()) {
            zip.start_file(name, options.large_file(file.size() >= LARGE)).map_err(Error::data)?;
            file.content().copy_to(&mut zip)?;
        } else {
            left_out.push(index);
        }
    }
    zip.finish().map_err(Error::data)?;
    Ok(left_out)
}

/// The files of an archive. They share one piece of content, so that many small ones cannot fill the memory.
pub fn unpack(content: &Content, filter: &Regex, charset: Charset, password: Option<&Secret>) -> Result<Vec<Entry>> {
    let mut archive = ZipArchive::new(content.reader()?).map_err(unreadable)?;
    if archive.has_duplicate_names() {
        return Err(Error::data("two entries of the archive have the same name"));
    }
    let (mut found, mut output) = (Vec::new(), ContentWriter::default());
    for index in 0..archive.len() {
        let listed = archive.by_index_data(index).map_err(unreadable)?;
        let charset = if listed.flags().as_u16() & UTF8_FLAG == 0 { charset } else { Charset::default() };
        let name = charset.decode(listed.name_raw()).into_owned();
        // Some Windows programs divide a name with backslashes.
        let name = if name.contains('/') { name } else { name.replace('\\', "/") };
        if name.ends_with('/') {
            continue;
        }
        let Some(name) = Name::select(&name, filter)? else { continue };
        check_count(found.len())?;
        let options = ZipReadOptions::new().password(password.map(|password| password.expose().as_bytes()));
        let mut entry = archive.by_index_with_options(index, options).map_err(unreadable)?;
        let start = output.written();
        expand(content, &mut entry, start, &mut output)?;
        found.push((describe(&entry, name, password.is_some()), start..output.written()));
    }
    let output = output.finish()?;
    Ok(found.into_iter().map(|(attributes, range)| Entry { attributes, content: output.slice(range) }).collect())
}

fn unreadable(error: ZipError) -> Error {
    match error {
        ZipError::InvalidPassword => Error::data("the Password does not open the archive"),
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => Error::data("it is encrypted; set the Password"),
        error => Error::Data(format!("it is not a sound ZIP archive: {error}")),
    }
}

fn describe(entry: &ZipFile<ContentReader>, name: Name, has_password: bool) -> Attributes {
    let mut modified = entry.last_modified().and_then(local_time);
    let (mut accessed, mut encryption) = (None, if entry.encrypted() { "ZIP_STANDARD" } else { "NONE" });
    let unix = |seconds: Option<u32>| Timestamp::from_second(seconds?.into()).ok();
    for field in entry.extra_data_fields() {
        match field {
            ExtraField::ExtendedTimestamp(times) => {
                (modified, accessed) = (unix(times.mod_time()).or(modified), unix(times.ac_time()));
            }
            ExtraField::AeXEncryption(_) => encryption = "AES",
            _ => {}
        }
    }
    let mut attributes = Attributes::from_iter([
        (FILENAME, name.file),
        (PATH, name.folder.unwrap_or_else(|| "/".into())),
        (SIZE, entry.size().to_string()),
        ("file.encryptionMethod", encryption.into()),
    ]);
    if !has_password {
        // NiFi reads only the entry's own header, which holds no permissions.
        attributes.set(PERMISSIONS, file_facts::format_mode(0));
    }
    let times = [(MODIFIED, modified), (CREATED, modified), (ACCESSED, accessed)];
    attributes.extend(times.into_iter().filter_map(|(name, time)| Some((name, file_facts::format_time(time?)))));
    attributes
}

fn local_time(time: DateTime) -> Option<Timestamp> {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(|part| part as i8);
    let time = civil::DateTime::new(time.year() as i16, month, day, hour, minute, second, 0).ok()?;
    Zone::system().rules().to_timestamp(time).ok()
}
