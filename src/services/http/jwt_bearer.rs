use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine as _};
use serde_json::{Map, Value as Json, json};
use sha2::{Digest, Sha256};

use super::{WebClientServiceProvider, token};
use crate::component::{AccessToken, OAuth2AccessTokenProvider};
use crate::net::http::Url;
use crate::prelude::*;
use crate::services::tls::{PrivateKeyService, SSLContextProvider};

const THUMBPRINT: &str = "Set JWT Header X.509 Cert Thumbprint";

service! {
    /// Gets OAuth 2 access tokens with a signed JSON Web Token (RFC 7523).
    JWTBearerOAuth2AccessTokenProvider = spec("org.apache.nifi.oauth2").bundle("nifi-oauth2-provider-nar");
    provides [dyn OAuth2AccessTokenProvider];
    properties {
        /// The token endpoint.
        url: Url = key("Token Endpoint URL"),
        /// Makes the requests.
        web: Service<dyn WebClientServiceProvider> = key("Web Client Service"),
        /// Has the key that signs.
        keys: Service<dyn PrivateKeyService> = key("Private Key Service"),
        /// How it signs. `ES512` is not supported.
        algorithm: Algorithm = key("Signing Algorithm").default("PS256"),
        /// The claim `iss`.
        issuer: Option<Env<Text>> = key("Issuer"),
        /// The claim `sub`.
        subject: Option<Env<Text>> = key("Subject"),
        /// The claim `aud`, with spaces between its values.
        audience: Option<Env<Text>> = key("Audience"),
        /// The claim `scope`.
        scope: Option<Env<Text>> = key("Scope"),
        /// The claim `jti`, evaluated for each token.
        id: Option<Expr<Text>> = key("JWT ID").environment_only(),
        /// Whether the header has `x5t#S256`.
        _has_thumbprint: bool = key(THUMBPRINT).default("false"),
        /// Has the certificate for that.
        tls: Option<Service<dyn SSLContextProvider>> = key("SSL Context Service").depends_on(THUMBPRINT, ["true"]).required(),
        /// The header's `kid`.
        key_id: Option<Env<Text>> = key("Key ID"),
        /// The form's `grant_type`.
        grant: Env<Text> = key("Grant Type").default("urn:ietf:params:oauth:grant-type:jwt-bearer"),
        /// The form's field for the signed token.
        field: Env<Text> = key("Assertion Parameter Name").default("assertion"),
        /// How long before its end an access token is renewed.
        window: Duration = key("Refresh Window").default("5 minutes"),
        /// How long the signed token holds.
        lifetime: Duration = key("JWT Expiration Time").default("1 hour"),
        /// Under the key `CLAIM.NAME` a further claim, and under `FORM.NAME` a further field.
        extras: Dynamic<Env<Text>> = dynamic(),
        context: Arc<Context> = group(),
    }
    state {
        header: Json,
        current: Mutex<Option<Arc<AccessToken>>>,
    }
}

choices!(Algorithm {
    Rs256 = "RS256",
    Rs384 = "RS384",
    Rs512 = "RS512",
    Ps256 = "PS256",
    Ps384 = "PS384",
    Ps512 = "PS512",
    Es256 = "ES256",
    Es384 = "ES384",
    Es512 = "ES512",
    Ed25519 = "Ed25519",
});

impl ControllerService for JWTBearerOAuth2AccessTokenProvider {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        let algorithm = self.algorithm.into_text();
        if self.algorithm == Algorithm::Es512 {
            return Err(Cause::unsupported("Headrace cannot sign with ES512", "use a key for ES256 or ES384"));
        }
        if self.keys.key().sign(&algorithm, b"").is_none() {
            return Err(Cause::invalid(
                format!("the key is not one for {algorithm}"),
                "choose the key's own algorithm",
            ));
        }
        self.header = json!({"typ": "JWT", "alg": algorithm});
        if let Some(id) = &self.key_id {
            self.header["kid"] = id.as_str().into();
        }
        if let Some(service) = &self.tls {
            let certificate = service.tls().identity.as_ref().and_then(|identity| identity.chain().first());
            let lacking = || Cause::invalid("the SSL context service has no certificate", "give it a key store");
            self.header["x5t#S256"] = BASE64_STANDARD.encode(Sha256::digest(certificate.ok_or_else(lacking)?)).into();
        }
        token::require_prefixes(&self.extras, &["CLAIM.", "FORM."])
    }
}

impl OAuth2AccessTokenProvider for JWTBearerOAuth2AccessTokenProvider {
    fn token(&self) -> Result<Arc<AccessToken>> {
        let (mut current, now) = (self.current.lock(), self.context.now());
        if let Some(token) = current.as_ref().filter(|token| token::is_fresh(token, self.lifetime, self.window, now)) {
            return Ok(token.clone());
        }
        let assertion = self.assertion(now.as_second())?;
        let mut form: Vec<_> = token::prefixed(&self.extras, "FORM.").collect();
        for own in [("grant_type", self.grant.as_str()), (self.field.as_str(), assertion.as_str())] {
            form.extend(form.iter().all(|(name, _)| *name != own.0).then_some(own));
        }
        Ok(current.insert(Arc::new(token::ask(self.web.client(), &self.url, &form, now)?)).clone())
    }

    fn refresh(&self) -> Result<()> {
        *self.current.lock() = None;
        self.token().map(drop)
    }
}

impl JWTBearerOAuth2AccessTokenProvider {
    fn assertion(&self, now: i64) -> Result<String> {
        let times = [("iat", now), ("nbf", now), ("exp", now + self.lifetime.as_secs() as i64)];
        let mut claims: Map<_, _> = times.into_iter().map(|(name, time)| (name.into(), time.into())).collect();
        let id = self.id.as_ref().map(|id| id.eval_with(&Attributes::default())).transpose()?;
        let texts =
            [("iss", self.issuer.as_deref()), ("sub", self.subject.as_deref()), ("scope", self.scope.as_deref())];
        let texts = texts.into_iter().chain([("aud", self.audience.as_deref()), ("jti", id.as_deref())]);
        claims.extend(texts.filter_map(|(name, text)| Some((name.into(), text?.as_str().into()))));
        if let Some(audiences) = self.audience.as_ref().filter(|audience| audience.contains(' ')) {
            claims["aud"] = audiences.split(' ').collect();
        }
        claims.extend(token::prefixed(&self.extras, "CLAIM.").map(|(name, value)| (name.into(), value.into())));

        let encode = |json: &Json| BASE64_URL_SAFE_NO_PAD.encode(json.to_string());
        let signed = format!("{}.{}", encode(&self.header), encode(&claims.into()));
        let signature = self.keys.key().sign(&self.algorithm.into_text(), signed.as_bytes());
        let signature = signature.ok_or_else(|| Error::outside("the token could not be signed"))?;
        Ok(format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)))
    }
}
