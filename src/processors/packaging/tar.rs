//! TAR archives.

use std::io::Write;

use tar::{Archive, Builder, EntryType, Header};

use super::entry::{Entry, Name, check_count};
use super::{expand, part};
use crate::component::file_facts::{self, ACCESSED, CREATED, GROUP, MODIFIED, OWNER, PERMISSIONS, SIZE};
use crate::java::regex::Regex;
use crate::prelude::*;

pub const DEFAULT_MODE: u32 = 0o644;

pub fn append(
    tar: &mut Builder<impl Write>,
    name: &str,
    mode: u32,
    modified: Timestamp,
    content: &Content,
) -> Result<()> {
    let mut header = Header::new_gnu();
    header.set_entry_type(EntryType::Regular);
    header.set_size(content.len());
    header.set_mode(mode);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(modified.as_second().try_into().unwrap_or(0));
    Ok(tar.append_data(&mut header, name, content.reader()?)?)
}

/// The files of an archive. Each is a slice of it, unless it is sparse.
pub fn unpack(content: &Content, filter: &Regex) -> Result<Vec<Entry>> {
    let mut archive = Archive::new(content.reader()?);
    let (mut entries, mut sparse, mut holes) = (Vec::new(), Vec::new(), ContentWriter::default());
    for entry in archive.entries_with_seek()? {
        let mut entry = entry.map_err(|error| Error::Data(format!("it is not a sound TAR archive: {error}")))?;
        let (kind, name) = (entry.header().entry_type(), String::from_utf8_lossy(&entry.path_bytes()).into_owned());
        if kind.is_dir() || kind.is_pax_global_extensions() || name.ends_with('/') {
            continue;
        }
        let Some(name) = Name::select(&name, filter)? else { continue };
        check_count(entries.len())?;
        let attributes = describe(&mut entry, name)?;
        let content = if kind.is_gnu_sparse() {
            let start = holes.written();
            expand(content, &mut entry, start, &mut holes)?;
            sparse.push((entries.len(), start..holes.written()));
            Content::default()
        } else {
            part(content, entry.raw_file_position(), entry.size())?
        };
        entries.push(Entry { attributes, content });
    }
    let filled = holes.finish()?;
    sparse.into_iter().for_each(|(index, range)| entries[index].content = filled.slice(range));
    Ok(entries)
}

fn describe(entry: &mut tar::Entry<impl std::io::Read>, name: Name) -> Result<Attributes> {
    let header = entry.header();
    let text = |bytes: Option<&[u8]>| String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned();
    let time = |seconds: i64| Timestamp::from_second(seconds).ok().map(file_facts::format_time);
    let mut attributes = Attributes::from_iter([
        (FILENAME, name.file),
        (PATH, name.folder.unwrap_or_default() + "/"),
        (PERMISSIONS, file_facts::format_mode(header.mode().unwrap_or(0))),
        (OWNER, text(header.username_bytes())),
        (GROUP, text(header.groupname_bytes())),
        (SIZE, entry.size().to_string()),
    ]);
    let gnu = header.as_gnu();
    let mut times = [
        (MODIFIED, "mtime", Some(header.mtime().unwrap_or(0) as i64)),
        (CREATED, "LIBARCHIVE.creationtime", None),
        (ACCESSED, "atime", gnu.and_then(|gnu| gnu.atime().ok()).filter(|&at| at > 0).map(|at| at as i64)),
        (
            "file.lastMetadataChange",
            "ctime",
            gnu.and_then(|gnu| gnu.ctime().ok()).filter(|&at| at > 0).map(|at| at as i64),
        ),
    ];
    for extension in entry.pax_extensions()?.into_iter().flatten().flatten() {
        let (Ok(key), Ok(value)) = (extension.key(), extension.value()) else { continue };
        if let Some((.., seconds)) = times.iter_mut().find(|(_, known, _)| *known == key) {
            *seconds = value.parse::<f64>().ok().map(|seconds| seconds.floor() as i64);
        } else if key == "uname" || key == "gname" {
            attributes.set(if key == "uname" { OWNER } else { GROUP }, value);
        }
    }
    times[1].2 = times[1].2.or(times[0].2);
    attributes.extend(times.into_iter().filter_map(|(attribute, _, seconds)| Some((attribute, time(seconds?)?))));
    Ok(attributes)
}
