//! The attributes that describe a file, on a disk, on a server or in an archive.

use jiff::Timestamp;

use crate::java::datetime::Zone;

pub const ABSOLUTE_PATH: &str = "absolute.path";
pub const MODIFIED: &str = "file.lastModifiedTime";
pub const CREATED: &str = "file.creationTime";
pub const ACCESSED: &str = "file.lastAccessTime";
pub const OWNER: &str = "file.owner";
pub const GROUP: &str = "file.group";
pub const PERMISSIONS: &str = "file.permissions";
pub const SIZE: &str = "file.size";

const RIGHTS: &str = "rwxrwxrwx";

/// A time such as `2024-05-01T09:30:00+0200`, in the system's zone.
pub fn format_time(time: Timestamp) -> String {
    time.to_zoned_datetime(Zone::system().rules().clone()).strftime("%Y-%m-%dT%H:%M:%S%z").to_string()
}

/// Reads what [`format_time`] writes, and any other ISO 8601 time that has an offset.
pub fn parse_time(text: &str) -> Option<Timestamp> {
    text.parse().ok()
}

/// Permissions such as `rw-r--r--`.
pub fn format_mode(mode: u32) -> String {
    RIGHTS.char_indices().map(|(place, right)| if mode & (0o400 >> place) == 0 { '-' } else { right }).collect()
}

/// Reads permissions that are written as `rw-r--r--` or as `644`.
pub fn parse_mode(text: &str) -> Option<u32> {
    match text.len() {
        3 => text.chars().try_fold(0, |mode, digit| Some(mode << 3 | digit.to_digit(8)?)),
        9 => text.chars().zip(RIGHTS.chars()).try_fold(0, |mode, (given, right)| {
            (given == right || given == '-').then_some(mode << 1 | u32::from(given == right))
        }),
        _ => None,
    }
}
