//! Types that NiFi 2 removed, run on their successors.
//!
//! An entry declares the old type's properties, and says how they configure the successor. A type that only changed its
//! name needs no entry: its spec says `.formerly`.

use super::text::{CryptographicHashContent, EncodeContent, Mode};
use crate::component::{Configuration, Field, ProcessorType, Spec, doc_text};
use crate::prelude::*;

macro_rules! aliases {
    ($(
        $(#[doc = $doc:literal])+
        $name:ident { $($properties:tt)* }
        |$old:ident| $successor:ident { $($key:literal: $value:expr,)* } $(.$adjust:ident($($argument:expr),*))*;
    )+) => {
        $(properties!($name { $($properties)* });)+

        pub const TYPES: &[ProcessorType] = &[$(ProcessorType {
            name: stringify!($name),
            spec: || Spec {
                name: stringify!($name).into(),
                description: doc_text(concat!(
                    $($doc, "\n",)+ "\nNiFi 2 has removed this type. It runs on `", stringify!($successor), "`."
                )),
                properties: <$name as Field>::declare(group()),
                former_classes: Vec::new(),
                writes: Vec::new(),
                ..($successor::TYPE.spec)()
            },
            read: |config| {
                let $old = <$name as Field>::read(&group(), config)?;
                let settings = [$(($key, $value.into_text())),*];
                let successor: $successor = configure(&$successor::TYPE, settings, config)?;
                Some(Box::new(successor$(.$adjust($($argument),*))*))
            },
        }),+];
    };
}

aliases! {
    /// Encodes content as Base64, in lines of 76 characters that end with CRLF, or decodes it.
    Base64EncodeContent {
        /// The direction.
        mode: Mode = key("Mode").default("Encode"),
    }
    |old| EncodeContent {
        "Mode": old.mode,
        "Encoding": "base64",
        "Line Output Mode": "MULTIPLE_LINES",
        "Encoded Line Length": "76",
    }.ending_lines_with_crlf();

    /// Writes a hash of the content, in small hexadecimal digits, to the attribute that is named.
    HashContent {
        /// The attribute that gets the hash.
        attribute: Text = key("Hash Attribute Name").default("hash.value").non_empty(),
        /// The hash function, by its name in Java: MD2, MD5, or one of the SHA-1, SHA-2, SHA-3 and BLAKE2B families.
        algorithm: Text = key("Hash Algorithm").default("MD5"),
    }
    |old| CryptographicHashContent {
        "Hash Algorithm": match old.algorithm.as_str() {
            "SHA" => "SHA-1".to_owned(),
            name => name.replace("BLAKE2B", "BLAKE2"),
        },
    }.writing_to(old.attribute);
}

/// The successor with these settings. One that it refuses was good for the old type, and so is unsupported.
fn configure<T: Field>(
    successor: &ProcessorType,
    settings: impl IntoIterator<Item = (&'static str, Text)>,
    config: &mut Config,
) -> Option<T> {
    let properties = settings.into_iter().map(|(key, value)| (key.into(), value)).collect();
    let configuration = Configuration { properties, ..config.configuration().clone() };
    let built = Config::build(&(successor.spec)(), &configuration, config.context(), |it| T::read(&group(), it));
    for problem in built.as_ref().err().into_iter().flatten() {
        let refusal = format!("it runs on {}, where {}", successor.name, problem.cause);
        config.report(problem.property.as_deref(), Cause::unsupported(refusal, problem.cause.remedy()));
    }
    built.ok()
}
