//! The system's users and groups.

use std::collections::HashMap;
use std::fs::Metadata;

use crate::component::file_facts::{self, ACCESSED, CREATED, GROUP, OWNER, PERMISSIONS};
use crate::platform::files;
use crate::prelude::*;

/// Remembers the names of users and groups, since each look-up reads a file or asks a server.
#[derive(Default)]
pub struct Accounts {
    users: HashMap<u32, Text>,
    groups: HashMap<u32, Text>,
}

impl Accounts {
    /// Gives a FlowFile the file's owner, group and permissions, and its times of creation and last access.
    pub fn describe(&mut self, metadata: &Metadata, file: &mut FlowFile) {
        if let Some((user, group, mode)) = files::ownership(metadata) {
            let user_name = || files::user_name(user).map_or(user.into_text(), Text::from);
            let group_name = || files::group_name(group).map_or(group.into_text(), Text::from);
            file.set(OWNER, &*self.users.entry(user).or_insert_with(user_name));
            file.set(GROUP, &*self.groups.entry(group).or_insert_with(group_name));
            file.set(PERMISSIONS, file_facts::format_mode(mode));
        }
        for (name, time) in
            [(CREATED, metadata.created().or_else(|_| metadata.modified())), (ACCESSED, metadata.accessed())]
        {
            if let Some(time) = time.ok().and_then(|time| time.try_into().ok()) {
                file.set(name, file_facts::format_time(time));
            }
        }
    }
}

pub fn user_id(name: &str) -> Option<u32> {
    files::user_id(name).or_else(|| name.parse().ok())
}

pub fn group_id(name: &str) -> Option<u32> {
    files::group_id(name).or_else(|| name.parse().ok())
}
