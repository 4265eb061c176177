//! Processors that read and write this machine's files.

mod accounts;
mod delete_file;
mod fetch_file;
mod get_file;
mod get_file_resource;
mod list_file;
mod listing;
mod put_file;
mod source;
mod tail_file;

use std::path::Path;

use crate::prelude::*;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    delete_file::DeleteFile::TYPE,
    fetch_file::FetchFile::TYPE,
    get_file::GetFile::TYPE,
    get_file_resource::GetFileResource::TYPE,
    list_file::ListFile::TYPE,
    put_file::PutFile::TYPE,
    tail_file::TailFile::TYPE,
];

/// Reports a folder that this machine lacks.
fn require_folder(config: &mut Config, property: &str, folder: &Path) {
    if !folder.is_dir() {
        let problem = format!("there is no directory {folder:?} on this machine");
        config.report(Some(property), Cause::environment(problem, "create it, or name another"));
    }
}

fn report(session: &mut Session, kind: TransitKind, file: &FlowFile, path: &Path) {
    session.report(kind, file, format_args!("file:{}", path.display()));
}
