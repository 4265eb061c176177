use crate::java::charset::Charset;
use crate::java::text;
use crate::prelude::*;
use crate::processors::text::Algorithm;

processor! {
    /// Writes a hash of each chosen attribute, in small hexadecimal digits, to another attribute.
    ///
    /// NiFi 2 has removed this type.
    CryptographicHashAttribute = spec(STANDARD).needs_input().pure();
    properties {
        /// How a value is turned into bytes.
        encoding: Encoding = key("character_set").default("UTF-8"),
        /// Whether a FlowFile with none of the attributes goes to `failure`.
        fail_when_empty: bool = key("fail_when_empty").default("true"),
        /// The hash function. MD2, MD5 and SHA-1 do not resist forgery.
        algorithm: Algorithm = key("hash_algorithm").default("SHA-256"),
        /// What happens when some of the attributes are missing.
        missing: Missing = key("missing_attr_policy").default("ALLOW"),
        /// One hash: the key names the attribute to hash, and the value the attribute that gets it.
        targets: Dynamic<Text> = dynamic().non_blank(),
    }
    relationships {
        /// The FlowFile, with its hashes.
        SUCCESS = "success",
        /// Attributes are missing where that is not allowed.
        FAILURE = "failure",
    }
}

choices!(Encoding {
    Ascii = "US-ASCII",
    Latin1 = "ISO-8859-1",
    Utf8 = "UTF-8",
    BigEndian = "UTF-16BE",
    LittleEndian = "UTF-16LE",
    /// The same as UTF-16BE: no byte order mark is hashed.
    Utf16 = "UTF-16",
});

choices!(Missing {
    /// The others are hashed.
    Allow = "ALLOW" shown "Allow missing attributes",
    /// The FlowFile goes to `failure`.
    Prohibit = "PROHIBIT" shown "Fail if missing attributes",
});

impl Processor for CryptographicHashAttribute {
    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut file) = session.take() else {
            return Ok(());
        };
        let outcome = self.hashes(&file).map(|hashes| hashes.into_iter().for_each(|(name, hash)| file.set(name, hash)));
        session.route_or_fail(file, outcome.map(|()| SUCCESS));
        Ok(())
    }
}

impl CryptographicHashAttribute {
    fn hashes(&self, file: &FlowFile) -> Result<Vec<(Text, String)>> {
        let encoding = if self.encoding == Encoding::Utf16 { Encoding::BigEndian } else { self.encoding };
        let charset = Charset::for_name(&encoding.into_text()).map_err(Error::data)?;
        let mut targets: Vec<_> = self.targets.iter().collect();
        targets.sort_by(|a, b| text::compare(&a.name, &b.name));
        let mut hashes = Vec::new();
        for target in targets {
            match file.get(&target.name) {
                Some(value) => {
                    let bytes = Content::from(charset.encode(value).into_owned());
                    hashes.push((target.value.clone(), self.algorithm.hash(&bytes)?));
                }
                None if self.missing == Missing::Allow => {}
                None => return Err(Error::Data(format!("it has no attribute {:?}", target.name))),
            }
        }
        match hashes.is_empty() && self.fail_when_empty {
            true => Err(Error::data("it has none of the attributes to hash")),
            false => Ok(hashes),
        }
    }
}
