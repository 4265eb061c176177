//! What listening needs.

use std::io;
use std::net::IpAddr;

/// Windows allows it anyway. Its `SO_REUSEADDR` would share a port that is in use.
pub fn allow_restart(_: &socket2::Socket) -> io::Result<()> {
    Ok(())
}

pub fn interface_addresses(_: &str) -> Option<Vec<IpAddr>> {
    None
}
