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

/// Says that a synced file is unlikely to be read, so that its memory can go to others at once. Only Linux is told.
pub fn uncache(_file: &std::fs::File) {
    #[cfg(target_os = "linux")]
    let _ = nix::fcntl::posix_fadvise(_file, 0, 0, nix::fcntl::PosixFadviseAdvice::POSIX_FADV_DONTNEED);
}

/// Asks for memory that is about to be filled to come in large pages, which take far fewer faults. Only Linux is asked.
#[cfg(feature = "python")]
pub fn prefer_huge_pages(_memory: &mut [std::mem::MaybeUninit<u8>]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = _memory.as_ptr().align_offset(HUGE_PAGE);
        let Some(aligned) = _memory.get_mut(start..) else { return };
        let length = aligned.len() - aligned.len() % HUGE_PAGE;
        // SAFETY: the range lies within the slice, and this advice changes none of its bytes.
        #[allow(unsafe_code)]
        let _ = unsafe { nix::libc::madvise(aligned.as_mut_ptr().cast(), length, nix::libc::MADV_HUGEPAGE) };
    }
}
