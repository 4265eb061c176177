//! Processors that receive and send messages over TCP and UDP.

mod delimited;
mod get_tcp;
mod listen_syslog;
mod listen_tcp;
mod listen_udp;
mod listen_udp_record;
mod put_syslog;
mod put_tcp;
mod put_udp;
mod reception;
mod sending;

use crate::java::charset::Charset;
use crate::prelude::*;

#[rustfmt::skip]
pub const TYPES: &[crate::component::ProcessorType] = &[
    get_tcp::GetTCP::TYPE,
    listen_syslog::ListenSyslog::TYPE,
    listen_tcp::ListenTCP::TYPE,
    listen_udp::ListenUDP::TYPE,
    listen_udp_record::ListenUDPRecord::TYPE,
    put_syslog::PutSyslog::TYPE,
    put_tcp::PutTCP::TYPE,
    put_udp::PutUDP::TYPE,
];

choices!(Transport {
    Tcp = "TCP",
    Udp = "UDP",
});

/// The bytes of a delimiter, in which `\n`, `\r` and `\t` stand for those characters.
fn delimiter(text: &str, charset: Charset) -> Vec<u8> {
    charset.encode_owned(text.replace("\\n", "\n").replace("\\r", "\r").replace("\\t", "\t"))
}
