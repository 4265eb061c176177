use super::entry::Entry;
use super::flowfile_package::Version;
use super::{OCTET_STREAM, tar, zip};
use crate::component::{FRAGMENT_COUNT, FRAGMENT_ID, SEGMENT_ORIGINAL_FILENAME};
use crate::java::charset::Charset;
use crate::java::regex::Regex;
use crate::prelude::*;

const FORMAT: &str = "Packaging Format";

processor! {
    /// Makes a FlowFile of each file in an archive or a FlowFile package.
    ///
    /// As in NiFi, an entry at the top of an archive has the `path` `/`, and a packaged FlowFile has whatever attributes
    /// it was packed with. So write below a folder of your own, as in `out/${path}`, and unpack only FlowFile packages
    /// that you trust.
    ///
    /// Unlike NiFi, it fails a package that has over a million entries, that expands to more than 1 GB plus 2000 times
    /// its size, or that has `..` in an entry's path. It takes the leading `/` off an absolute entry's name. A ZIP
    /// archive is read by its directory, so `file.size` is always known, and one that lacks the directory or has two
    /// entries of one name fails. Every FlowFile of a `flowfile-tar-v1` bundle is unpacked, where NiFi drops all but
    /// the first.
    UnpackContent = spec(STANDARD)
        .needs_input()
        .pure()
        .writes(FILENAME, "The entry's name.")
        .writes(PATH, "The entry's folder.")
        .writes(MIME_TYPE, "`application/octet-stream`, unless a packaged FlowFile has its own.")
        .writes("fragment.*", "For an archive: an identifier, the entry's index from 1, and the count.")
        .writes(SEGMENT_ORIGINAL_FILENAME, "The archive's name, less `.tar`, `.zip` or `.pkg`.")
        .writes("file.*", "What the archive knows: size, times, owner, group, permissions and encryption method.");
    properties {
        /// The package's format.
        format: Format = key(FORMAT).default("use mime.type attribute"),
        /// The encoding of those names in a ZIP archive that are not marked as UTF-8.
        charset: Charset = key("Filename Character Set").default("UTF-8").depends_on(FORMAT, ZIP_FORMATS),
        /// An archive's entry is unpacked only if this is found in its path.
        filter: Regex = key("File Filter").default(".*"),
        /// Opens an encrypted ZIP archive.
        password: Option<Secret> = key("Password").non_empty().depends_on(FORMAT, ZIP_FORMATS),
        /// Has no effect: such entries are always read.
        _stored_with_descriptor: bool = key("Allow Stored Entries With Data Descriptor")
            .formerly("allow-stored-entries-wdd")
            .default("false")
            .depends_on(FORMAT, ZIP_FORMATS),
    }
    relationships {
        /// What was unpacked, and FlowFiles whose `mime.type` names no package.
        SUCCESS = "success",
        /// The package, once it is unpacked.
        ORIGINAL = "original",
        /// A package that cannot be read, or that gave no entry.
        FAILURE = "failure",
    }
}

choices!(Format {
    ByMimeType = "use mime.type attribute",
    Tar = "tar",
    Zip = "zip",
    StreamV3 = "flowfile-stream-v3",
    StreamV2 = "flowfile-stream-v2",
    TarV1 = "flowfile-tar-v1",
});

const ZIP_FORMATS: [Format; 2] = [Format::Zip, Format::ByMimeType];

impl Processor for UnpackContent {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        file.share();
        match self.unpack(&file) {
            Ok(None) => session.route(file, SUCCESS),
            Ok(Some(parts)) if parts.is_empty() => {
                session.fail(file, "it has no entries, or none that the File Filter admits");
            }
            Ok(Some(parts)) => {
                if let Some(id) = parts[0].get(FRAGMENT_ID).filter(|id| !id.is_empty()) {
                    file.set(FRAGMENT_ID, id);
                }
                file.set(FRAGMENT_COUNT, parts.len());
                parts.into_iter().for_each(|part| session.route(part, SUCCESS));
                session.route(file, ORIGINAL);
            }
            Err(cause) => session.fail(file, format_args!("cannot unpack: {cause}")),
        }
        Ok(())
    }
}

impl UnpackContent {
    /// The FlowFiles inside, unless it is no package.
    fn unpack(&self, file: &FlowFile) -> Result<Option<Vec<FlowFile>>> {
        let format = if self.format == Format::ByMimeType { format_of(file)? } else { self.format };
        let content = file.content();
        Ok(Some(match format {
            Format::ByMimeType => return Ok(None),
            Format::Tar => fragments(file, tar::unpack(&content.resident()?, &self.filter)?),
            Format::Zip => fragments(file, zip::unpack(content, &self.filter, self.charset, self.password.as_ref())?),
            Format::StreamV3 => restored(file, Version::V3)?,
            Format::StreamV2 => restored(file, Version::V2)?,
            Format::TarV1 => restored(file, Version::V1)?,
        }))
    }
}

fn format_of(file: &FlowFile) -> Result<Format> {
    let mime_type = file.get(MIME_TYPE).ok_or_else(|| Error::data("it has no mime.type; set the Packaging Format"))?;
    Ok(match mime_type.to_lowercase().as_str() {
        "application/zip" => Format::Zip,
        other if other == Version::V3.mime_type() => Format::StreamV3,
        other if other == Version::V2.mime_type() => Format::StreamV2,
        other if other == Version::V1.mime_type() => Format::TarV1,
        other if other.contains("tar") => Format::Tar,
        _ => Format::ByMimeType,
    })
}

fn fragments(archive: &FlowFile, entries: Vec<Entry>) -> Vec<FlowFile> {
    let name = archive.get(FILENAME).unwrap_or_default();
    let stem = [".tar", ".zip", ".pkg"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    let fragments = Fragments::new(archive, entries.len()).with(SEGMENT_ORIGINAL_FILENAME, stem);
    entries.into_iter().zip(1_usize..).map(|(entry, index)| fill(fragments.part(index, ""), entry)).collect()
}

fn restored(package: &FlowFile, version: Version) -> Result<Vec<FlowFile>> {
    let entries = version.unpack(&package.content().resident()?)?;
    Ok(entries.into_iter().map(|entry| fill(package.child(""), entry)).collect())
}

fn fill(mut file: FlowFile, Entry { attributes, content }: Entry) -> FlowFile {
    file.set_content(content);
    file.set(MIME_TYPE, OCTET_STREAM);
    attributes.iter().for_each(|(name, value)| file.set(name, value));
    file
}
