//! Syncing, permissions, owners and free space.

use std::ffi::OsStr;
use std::fs::{DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
pub use std::os::unix::fs::chown;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, Group, User, access, getuid};

/// Whether a file has an owner, a group and a mode.
pub const HAS_OWNERS: bool = true;
/// SQLite's name for access to files that takes no locks.
pub const SQLITE_WITHOUT_LOCKS: &str = "unix-none";

/// Makes the names in a folder survive a power loss.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

pub fn sync_file(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

/// Whether the process or the system has too many files open, which can pass.
pub fn lacks_handles(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(nix::libc::EMFILE | nix::libc::ENFILE))
}

/// Creates a folder and those above it that are missing.
pub fn create_folders(path: &Path, mode: u32) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(mode).create(path)
}

/// Makes temporary files and folders with this mode.
pub fn temporary<'a>(mode: u32) -> tempfile::Builder<'a, 'a> {
    let mut builder = tempfile::Builder::new();
    builder.permissions(Permissions::from_mode(mode));
    builder
}

pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
}

pub fn check_readable(file: &Path) -> io::Result<()> {
    Ok(access(file, AccessFlags::R_OK)?)
}

pub fn check_writable(folder: &Path) -> io::Result<()> {
    Ok(access(folder, AccessFlags::W_OK)?)
}

/// It may move the file's cursor.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

/// What a file keeps when it is written or renamed. Files that differ in it are not the same.
pub fn identity(metadata: &Metadata) -> impl PartialEq + use<> {
    (metadata.dev(), metadata.ino())
}

/// The user, the group and the mode.
pub fn ownership(metadata: &Metadata) -> Option<(u32, u32, u32)> {
    Some((metadata.uid(), metadata.gid(), metadata.mode()))
}

pub fn user_name(id: u32) -> Option<String> {
    Some(User::from_uid(id.into()).ok()??.name)
}

pub fn group_name(id: u32) -> Option<String> {
    Some(Group::from_gid(id.into()).ok()??.name)
}

pub fn user_id(name: &str) -> Option<u32> {
    Some(User::from_name(name).ok()??.uid.into())
}

pub fn group_id(name: &str) -> Option<u32> {
    Some(Group::from_name(name).ok()??.gid.into())
}

pub fn own_user_name() -> Option<String> {
    user_name(getuid().into())
}

/// The free and the total bytes of the disk that holds a path.
#[allow(clippy::useless_conversion, reason = "the counts have 32 bits on macOS")]
pub fn disk_space(path: &Path) -> io::Result<(u64, u64)> {
    let disk = nix::sys::statvfs::statvfs(path)?;
    let block = u64::from(disk.fragment_size());
    Ok((u64::from(disk.blocks_available()) * block, u64::from(disk.blocks()) * block))
}

/// The path that gave these encoded bytes.
pub fn path_of(bytes: &[u8]) -> io::Result<PathBuf> {
    Ok(OsStr::from_bytes(bytes).into())
}
