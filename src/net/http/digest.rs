//! Digest authentication (RFC 7616).

use super::{Headers, parameter};
use crate::flowfile::new_uuid;
use crate::java::digest::Algorithm;
use crate::net::Credentials;

/// The value of `Authorization` for the first challenge that can be met.
pub(super) fn answer(login: &Credentials, response: &Headers, method: &str, target: &str) -> Option<String> {
    response.all("WWW-Authenticate").find_map(|challenge| {
        let (_, challenge) = challenge.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Digest"))?;
        let field = |name| parameter(challenge, ',', name);
        let (realm, nonce, client_nonce) = (field("realm")?, field("nonce")?, new_uuid());
        let name = field("algorithm").unwrap_or_else(|| "MD5".into());
        let algorithm = Algorithm::for_name(name.trim_end_matches("-sess"))?;
        let hash = |parts: &[&str]| hex::encode(algorithm.digest(parts.join(":").as_bytes()));

        let mut secret = hash(&[&login.user, &realm, &login.password]);
        if name.ends_with("-sess") {
            secret = hash(&[&secret, &nonce, &client_nonce]);
        }
        let request = hash(&[method, target]);
        let (proof, protection) = match field("qop") {
            None => (hash(&[&secret, &nonce, &request]), String::new()),
            Some(offered) if offered.split(',').any(|quality| quality.trim() == "auth") => (
                hash(&[&secret, &nonce, "00000001", &client_nonce, "auth", &request]),
                format!(", qop=auth, nc=00000001, cnonce=\"{client_nonce}\""),
            ),
            Some(_) => return None,
        };
        let opaque = field("opaque").map(|opaque| format!(", opaque={}", quoted(&opaque))).unwrap_or_default();
        let [user, realm, nonce, target] = [login.user.as_str(), &realm, &nonce, target].map(quoted);
        Some(format!(
            "Digest username={user}, realm={realm}, nonce={nonce}, uri={target}, algorithm={name}, \
             response=\"{proof}\"{protection}{opaque}"
        ))
    })
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
