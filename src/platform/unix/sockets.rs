//! What listening needs.

use std::io;
use std::net::IpAddr;

/// Lets a server that restarts have its TCP port back at once.
pub fn allow_restart(socket: &socket2::Socket) -> io::Result<()> {
    socket.set_reuse_address(true)
}

/// The addresses of a network interface, or `None` where interfaces cannot be asked.
pub fn interface_addresses(name: &str) -> Option<Vec<IpAddr>> {
    let interfaces = nix::ifaddrs::getifaddrs().into_iter().flatten().filter(|it| it.interface_name == name);
    let addresses = interfaces.filter_map(|it| it.address).filter_map(|address| {
        address.as_sockaddr_in().map(|it| it.ip().into()).or(address.as_sockaddr_in6().map(|it| it.ip().into()))
    });
    Some(addresses.collect())
}
