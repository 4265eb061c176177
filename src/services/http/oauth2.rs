use super::{Protocols, Reach, credentials, not_only_http2, token};
use crate::component::{AccessToken, OAuth2AccessTokenProvider};
use crate::net::http::{Client, Login, Url};
use crate::prelude::*;

const TIMEOUT: Duration = Duration::from_secs(10);
const GRANT: &str = "Grant Type";

service! {
    /// Gets OAuth 2 access tokens with a password, a client's credentials or a refresh token, and renews them.
    StandardOauth2AccessTokenProvider = spec("org.apache.nifi.oauth2").bundle("nifi-oauth2-provider-nar");
    provides [dyn OAuth2AccessTokenProvider];
    properties {
        /// The token endpoint.
        url: Env<Url> = key("Authorization Server URL").formerly("authorization-server-url"),
        /// Where the client's credentials go.
        placement: Placement =
            key("Client Authentication Strategy").formerly("client-authentication-strategy").default("REQUEST_BODY"),
        /// What a token is asked with.
        grant: Grant = key(GRANT).formerly("grant-type").default("password"),
        /// The user.
        user: Option<Env<Text>> = key("Username").formerly("service-user-name").depends_on(GRANT, [Grant::Password]).required(),
        /// That user's password.
        password: Option<Secret> = key("Password").formerly("service-password").depends_on(GRANT, [Grant::Password]).required(),
        /// The first refresh token. One that the server sends later is kept in memory only.
        refresh_token: Option<Env<Secret>> =
            key("Refresh Token").formerly("refresh-token").depends_on(GRANT, [Grant::Refresh]).required(),
        /// The client.
        client_id: Option<Env<Text>> = key("Client ID").formerly("client-id"),
        /// That client's secret.
        client_secret: Option<Secret> =
            key("Client Secret").formerly("client-secret").formerly("Client secret").depends_on_any("Client ID").required(),
        /// The scopes to ask for, with spaces between.
        scope: Option<Text> = key("Scope").formerly("scope"),
        /// The resource that the token is for.
        resource: Option<Text> = key("Resource").formerly("resource"),
        /// The audience that the token is for.
        audience: Option<Text> = key("Audience").formerly("audience"),
        /// How long before its end a token is renewed.
        window: Duration = key("Refresh Window").formerly("refresh-window").default("0 s"),
        /// A token's lifetime, if the server gives none.
        lifetime: Duration = key("Default Expiration Time").default("1 hour"),
        reach: Reach = group(),
        /// The versions of HTTP.
        _protocols: Protocols =
            key("HTTP Protocols").default("H2_HTTP_1_1").depends_on_any("SSL Context Service").check(not_only_http2),
        /// Under the key `FORM.NAME`, a further field of the request.
        fields: Dynamic<Env<Text>> = dynamic(),
        context: Arc<Context> = group(),
    }
    state {
        client: Option<Client>,
        current: Mutex<Option<Arc<AccessToken>>>,
    }
}

choices!(Placement {
    /// In the form.
    Body = "REQUEST_BODY",
    /// In a header.
    Basic = "BASIC_AUTHENTICATION",
});

choices!(Grant {
    /// A user's name and password.
    Password = "password" shown "User Password",
    /// The client's own credentials.
    Client = "client_credentials" shown "Client Credentials",
    /// A refresh token.
    Refresh = "refresh_token" shown "Refresh Token",
});

impl ControllerService for StandardOauth2AccessTokenProvider {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.grant == Grant::Client && self.client_id.is_none() {
            return Err(Cause::invalid("the grant needs a client", "set Client ID"));
        }
        let login = credentials(self.client_id.as_deref(), self.client_secret.as_ref());
        let client = self.client.insert(Client::new(self.reach.dialer(TIMEOUT, TIMEOUT)));
        client.login = login.filter(|_| self.placement == Placement::Basic).map(Login::Basic);
        token::require_prefixes(&self.fields, &["FORM."])
    }
}

impl OAuth2AccessTokenProvider for StandardOauth2AccessTokenProvider {
    fn token(&self) -> Result<Arc<AccessToken>> {
        let mut current = self.current.lock();
        match &*current {
            Some(token) if token::is_fresh(token, self.lifetime, self.window, self.context.now()) => Ok(token.clone()),
            _ => self.renew(&mut current),
        }
    }

    fn refresh(&self) -> Result<()> {
        self.renew(&mut self.current.lock()).map(drop)
    }
}

impl StandardOauth2AccessTokenProvider {
    fn renew(&self, current: &mut Option<Arc<AccessToken>>) -> Result<Arc<AccessToken>> {
        let given = self.refresh_token.as_ref().map(|token| token.expose());
        let token = match current.as_ref().and_then(|token| token.refresh_token.as_deref()).or(given) {
            Some(refresh_token) => match self.ask(Grant::Refresh, Some(refresh_token)) {
                Ok(token) => AccessToken { refresh_token: token.refresh_token.or(Some(refresh_token.into())), ..token },
                Err(error) if self.grant == Grant::Refresh => return Err(error),
                Err(_) => self.ask(self.grant, None)?,
            },
            None => self.ask(self.grant, None)?,
        };
        Ok(current.insert(Arc::new(token)).clone())
    }

    fn ask(&self, grant: Grant, refresh_token: Option<&str>) -> Result<AccessToken> {
        let (name, by_user, in_body) = (grant.into_text(), grant == Grant::Password, self.placement == Placement::Body);
        let fields = [
            ("grant_type", Some(name.as_str())),
            ("refresh_token", refresh_token),
            ("username", self.user.as_ref().filter(|_| by_user).map(|user| user.as_str())),
            ("password", self.password.as_ref().filter(|_| by_user).map(Secret::expose)),
            ("client_id", self.client_id.as_ref().filter(|_| in_body).map(|id| id.as_str())),
            ("client_secret", self.client_secret.as_ref().filter(|_| in_body).map(Secret::expose)),
            ("scope", self.scope.as_deref()),
            ("resource", self.resource.as_deref()),
            ("audience", self.audience.as_deref()),
        ];
        let given = fields.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let form: Vec<_> = given.chain(token::prefixed(&self.fields, "FORM.")).collect();
        token::ask(self.client.as_ref().expect("it has been prepared"), &self.url, &form, self.context.now())
    }
}
