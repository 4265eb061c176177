//! PKCS #12 stores (RFC 7292).

use super::der::{Der, EXPLICIT_0, SEQUENCE, SET};
use super::{Entries, Key, StoreError, password};

const DATA: &str = "1.2.840.113549.1.7.1";
const ENCRYPTED_DATA: &str = "1.2.840.113549.1.7.6";
const KEY_BAG: &str = "1.2.840.113549.1.12.10.1.1";
const SHROUDED_KEY_BAG: &str = "1.2.840.113549.1.12.10.1.2";
const CERTIFICATE_BAG: &str = "1.2.840.113549.1.12.10.1.3";
const JAVA_TRUSTED: &str = "2.16.840.1.113894.746875.1.1";

pub fn read(bytes: &[u8], secret: &str) -> Result<Entries, StoreError> {
    let mut store = Der(bytes).take(SEQUENCE)?;
    store.number()?;
    let mut wrapper = store.take(SEQUENCE)?;
    wrapper.oid()?;
    let content = wrapper.take(EXPLICIT_0)?.octets()?;
    if let Some(mac) = store.optional(SEQUENCE)? {
        password::verify(mac, &content, secret)?;
    }
    let mut entries = Entries::default();
    let mut safes = Der(&content).take(SEQUENCE)?;
    while !safes.is_empty() {
        let mut safe = safes.take(SEQUENCE)?;
        let (kind, mut content) = (safe.oid()?, safe.take(EXPLICIT_0)?);
        let bags = match kind.as_str() {
            DATA => content.octets()?,
            ENCRYPTED_DATA => {
                let mut envelope = content.take(SEQUENCE)?;
                envelope.number()?;
                let mut encrypted = envelope.take(SEQUENCE)?;
                encrypted.oid()?;
                password::decrypt(encrypted.take(SEQUENCE)?, &encrypted.octets()?, secret)?.into()
            }
            _ => return Err(StoreError::Algorithm(kind)),
        };
        read_bags(Der(&bags).take(SEQUENCE)?, &mut entries)?;
    }
    Ok(entries)
}

fn read_bags(mut bags: Der, entries: &mut Entries) -> Result<(), StoreError> {
    while !bags.is_empty() {
        let mut bag = bags.take(SEQUENCE)?;
        let (kind, mut value) = (bag.oid()?, bag.take(EXPLICIT_0)?);
        match kind.as_str() {
            KEY_BAG => entries.keys.push(Key::Plain(rustls::pki_types::PrivateKeyDer::Pkcs8(value.0.to_vec().into()))),
            SHROUDED_KEY_BAG => entries.keys.push(Key::Encrypted(value.0.to_vec())),
            CERTIFICATE_BAG => {
                let mut typed = value.take(SEQUENCE)?;
                typed.oid()?;
                let certificate = typed.take(EXPLICIT_0)?.octets()?.into_owned().into();
                let list = if is_trusted(bag)? { &mut entries.trusted } else { &mut entries.chains };
                list.push(certificate);
            }
            _ => {}
        }
    }
    Ok(())
}

fn is_trusted(mut rest_of_bag: Der) -> Result<bool, StoreError> {
    let mut attributes = rest_of_bag.optional(SET)?.unwrap_or(Der(&[]));
    while !attributes.is_empty() {
        if attributes.take(SEQUENCE)?.oid()? == JAVA_TRUSTED {
            return Ok(true);
        }
    }
    Ok(false)
}
