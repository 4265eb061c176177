//! Tunnels through an HTTP proxy (RFC 9110) or a SOCKS one (version 4a, and RFC 1928 with RFC 1929).

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpStream};

use base64::prelude::{BASE64_STANDARD, Engine as _};

const LONGEST_HEAD: usize = 64 << 10;

#[derive(Clone)]
pub struct Proxy {
    pub kind: ProxyKind,
    pub host: String,
    pub port: u16,
    pub credentials: Option<Credentials>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProxyKind {
    Http,
    Socks4,
    Socks5,
}

#[derive(Clone)]
pub struct Credentials {
    pub user: String,
    pub password: String,
}

impl Credentials {
    /// The value of a header for basic authentication. As in NiFi, it is ISO-8859-1 where that has the characters.
    pub fn basic(&self) -> String {
        let pair = format!("{}:{}", self.user, self.password);
        let latin: Option<Vec<u8>> = pair.chars().map(|character| u8::try_from(character).ok()).collect();
        format!("Basic {}", BASE64_STANDARD.encode(latin.unwrap_or_else(|| pair.into_bytes())))
    }
}

impl Proxy {
    /// Has the proxy at the other end of the stream connect it onward. The proxy resolves the name.
    pub(super) fn tunnel(&self, stream: &mut TcpStream, host: &str, port: u16) -> io::Result<()> {
        if !host.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the host's name is not valid"));
        }
        match self.kind {
            ProxyKind::Http => self.connect(stream, &super::authority(host, port)),
            ProxyKind::Socks4 => self.socks4(stream, host, port),
            ProxyKind::Socks5 => self.socks5(stream, host, port),
        }
    }

    fn connect(&self, stream: &mut TcpStream, target: &str) -> io::Result<()> {
        let login = self.credentials.as_ref().map(|login| format!("Proxy-Authorization: {}\r\n", login.basic()));
        let request = format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{}\r\n", login.unwrap_or_default());
        stream.write_all(request.as_bytes())?;
        // One byte at a time, because what follows the head belongs to the tunnel.
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") && head.len() < LONGEST_HEAD {
            head.extend(receive::<1>(stream)?);
        }
        let head = String::from_utf8_lossy(&head);
        let status = head.lines().next().and_then(|line| line.split_once(' ')).unwrap_or_default().1;
        if status.starts_with('2') { Ok(()) } else { Err(refused(format_args!("{status:.80}"))) }
    }

    fn socks4(&self, stream: &mut TcpStream, host: &str, port: u16) -> io::Result<()> {
        let user = self.credentials.as_ref().map_or("", |login| &login.user);
        let (address, name) = match host.parse::<Ipv4Addr>() {
            Ok(address) => (address.octets(), String::new()),
            Err(_) => ([0, 0, 0, 1], format!("{host}\0")),
        };
        let parts: [&[u8]; 6] = [&[4, 1], &port.to_be_bytes(), &address, user.as_bytes(), &[0], name.as_bytes()];
        stream.write_all(&parts.concat())?;
        match receive::<8>(stream)?[1] {
            90 => Ok(()),
            code => Err(refused(format_args!("SOCKS reply {code}"))),
        }
    }

    fn socks5(&self, stream: &mut TcpStream, host: &str, port: u16) -> io::Result<()> {
        stream.write_all(if self.credentials.is_some() { &[5, 2, 0, 2] } else { &[5, 1, 0] })?;
        match (receive(stream)?, &self.credentials) {
            ([5, 0], _) => {}
            ([5, 2], Some(login)) => {
                stream.write_all(&[vec![1], counted(&login.user)?, counted(&login.password)?].concat())?;
                if receive::<2>(stream)?[1] != 0 {
                    return Err(refused("the user or the password is wrong"));
                }
            }
            _ => return Err(refused("it wants another kind of login")),
        }
        stream.write_all(&[vec![5, 1, 0, 3], counted(host)?, port.to_be_bytes().into()].concat())?;
        let bound = match receive(stream)? {
            [5, 0, _, 1] => 4,
            [5, 0, _, 4] => 16,
            [5, 0, _, 3] => receive::<1>(stream)?[0].into(),
            [_, code, ..] => return Err(refused(format_args!("SOCKS reply {code}"))),
        };
        stream.read_exact(&mut vec![0; bound + 2])
    }
}

fn receive<const N: usize>(stream: &mut TcpStream) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes).map(|()| bytes)
}

fn counted(text: &str) -> io::Result<Vec<u8>> {
    let length = u8::try_from(text.len()).map_err(|_| io::Error::other("SOCKS takes names of up to 255 bytes"))?;
    Ok([&[length], text.as_bytes()].concat())
}

fn refused(why: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the proxy refused the connection: {why}"))
}
