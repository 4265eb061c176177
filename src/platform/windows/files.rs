//! Syncing and free space. A file has the access rights of its folder, and no mode.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::windows::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

pub const HAS_OWNERS: bool = false;
pub const SQLITE_WITHOUT_LOCKS: &str = "win32-none";

/// Windows documents no way to sync a folder. NTFS keeps names in its journal.
pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn sync_file(path: &Path) -> io::Result<()> {
    File::options().write(true).open(path)?.sync_all()
}

pub fn lacks_handles(error: &io::Error) -> bool {
    const ERROR_TOO_MANY_OPEN_FILES: i32 = 4;
    error.raw_os_error() == Some(ERROR_TOO_MANY_OPEN_FILES)
}

pub fn create_folders(path: &Path, _: u32) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn temporary<'a>(_: u32) -> tempfile::Builder<'a, 'a> {
    tempfile::Builder::new()
}

pub fn set_mode(_: &File, _: u32) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn chown(_: &Path, _: Option<u32>, _: Option<u32>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn check_readable(file: &Path) -> io::Result<()> {
    File::open(file).map(drop)
}

/// Only a write can tell.
pub fn check_writable(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.seek_read(buffer, offset)
}

pub fn identity(metadata: &Metadata) -> impl PartialEq + use<> {
    metadata.creation_time()
}

pub fn ownership(_: &Metadata) -> Option<(u32, u32, u32)> {
    None
}

pub fn user_name(_: u32) -> Option<String> {
    None
}

pub fn group_name(_: u32) -> Option<String> {
    None
}

pub fn user_id(_: &str) -> Option<u32> {
    None
}

pub fn group_id(_: &str) -> Option<u32> {
    None
}

pub fn own_user_name() -> Option<String> {
    std::env::var("USERNAME").ok()
}

pub fn disk_space(path: &Path) -> io::Result<(u64, u64)> {
    fs4::statvfs(path).map(|disk| (disk.available_space(), disk.total_space()))
}

pub fn path_of(bytes: &[u8]) -> io::Result<PathBuf> {
    str::from_utf8(bytes).map(PathBuf::from).map_err(io::Error::other)
}
