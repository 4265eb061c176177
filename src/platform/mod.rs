//! All that differs between Unix and Windows. Both halves have the same names, and nothing else asks which is in use.
//!
//! | File | Knows |
//! |---|---|
//! | `files` | syncing, permissions, owners and free space |
//! | `processes` | how to end a program with all that it has started |
//! | `sockets` | what listening needs |
//! | `worker` | how the engine and a Python worker reach each other |

#[cfg(unix)]
mod unix {
    pub mod files;
    pub mod processes;
    pub mod sockets;
    pub mod worker;
}
#[cfg(windows)]
mod windows {
    pub mod files;
    pub mod processes;
    pub mod sockets;
    pub mod worker;
}

#[cfg(unix)]
pub use self::unix::*;
#[cfg(windows)]
pub use self::windows::*;
