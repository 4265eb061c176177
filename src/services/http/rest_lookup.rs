use super::{Reach, credentials};
use crate::component::OAuth2AccessTokenProvider;
use crate::component::lookup::{Coordinates, LookupService, RecordLookupService};
use crate::component::records::RecordReaderFactory;
use crate::java::charset::Charset;
use crate::net::http::{Client, Login, Request, Url, parameter};
use crate::prelude::*;
use crate::record::path::RecordPath;
use crate::record::{self, Record};

service! {
    /// Looks a record up with an HTTP request.
    ///
    /// The URL's expressions see the coordinates and the FlowFile's attributes. The coordinates `request.method`,
    /// `request.body` and `mime.type` make it another request than a GET.
    RestLookupService = spec("org.apache.nifi.lookup").bundle("nifi-lookup-services-nar");
    provides [dyn LookupService, dyn RecordLookupService];
    properties {
        /// The URL. Pass a value that may hold `/`, `?` or `&` through `urlEncode()`.
        url: Expr<Text> = key("URL").formerly("rest-lookup-url"),
        /// Reads the response, whose first record is the result.
        reader: Service<dyn RecordReaderFactory> = key("Record Reader").formerly("rest-lookup-record-reader"),
        /// Picks the result out of that record.
        path: Option<Env<RecordPath>> = key("Record Path").formerly("rest-lookup-record-path"),
        /// What becomes of a response whose status is not 2xx.
        handling: Handling =
            key("Response Handling Strategy").formerly("rest-lookup-response-handling-strategy").default("RETURNED"),
        reach: Reach = group(),
        /// Which way to log in is shown. As in NiFi, a user or a token provider that is set is used either way.
        _strategy: Strategy = key("Authentication Strategy").formerly("rest-lookup-authentication-strategy").default("NONE"),
        /// Gives the bearer token of each request.
        tokens: Option<Service<dyn OAuth2AccessTokenProvider>> =
            key("OAuth2 Access Token Provider").formerly("rest-lookup-oauth2-access-token-provider"),
        /// The user to log in as.
        user: Option<Env<Text>> = key("Basic Authentication Username").formerly("rest-lookup-basic-auth-username"),
        /// That user's password.
        password: Option<Env<Secret>> = key("Basic Authentication Password").formerly("rest-lookup-basic-auth-password"),
        /// Whether the login is by digest, and not basic.
        digest: bool = key("Use Digest Authentication").formerly("rest-lookup-digest-auth").default("false"),
        /// How long connecting may take.
        connect_timeout: Duration = key("Connection Timeout").formerly("rest-lookup-connection-timeout").default("5 secs"),
        /// How long the server may be silent.
        read_timeout: Duration = key("Read Timeout").formerly("rest-lookup-read-timeout").default("15 secs"),
        /// A header.
        headers: Dynamic<Expr<Text>> = dynamic(),
    }
    state {
        client: Option<Client>,
    }
}

choices!(Handling {
    /// It is read like any other.
    Returned = "RETURNED" shown "Returned",
    /// The lookup fails.
    Evaluated = "EVALUATED" shown "Evaluated",
});

choices!(Strategy {
    None = "NONE" shown "None",
    Basic = "BASIC" shown "Basic",
    OAuth2 = "OAUTH2" shown "OAuth2",
});

impl ControllerService for RestLookupService {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        let client = self.client.insert(Client::new(self.reach.dialer(self.connect_timeout, self.read_timeout)));
        let login = credentials(self.user.as_deref(), self.password.as_deref());
        client.login = login.map(if self.digest { Login::Digest } else { Login::Basic });
        Ok(())
    }

    fn disable(&self, _: &Context) {
        self.client.iter().for_each(Client::close_idle);
    }
}

impl RecordLookupService for RestLookupService {}

impl LookupService for RestLookupService {
    fn lookup(&self, coordinates: Coordinates, attributes: &Attributes) -> Result<Option<record::Value>> {
        let client = self.client.as_ref().expect("it has been prepared");
        let response = client.send(self.request(coordinates, attributes)?).map_err(Error::outside)?;
        if self.handling == Handling::Evaluated && !response.is_success() {
            return Err(Error::Outside(format!("the server answered {}", response.summary())));
        }
        let (file, mut record) = (FlowFile::from_parts(attributes.clone(), response.body), Record::default());
        if !self.reader.open(&file)?.read(&mut record)? {
            return Ok(None);
        }
        let Some(path) = &self.path else { return Ok(Some(record::Value::Record(record.into()))) };
        let Some(selected) = path.select(&record)?.into_iter().next() else { return Ok(None) };
        let name = Text::new(selected.name());
        Ok(Some(match selected.into_value() {
            whole @ record::Value::Record(_) => whole,
            record::Value::Map(entries) => record::Value::Record(Record::from_pairs(*entries).into()),
            value => record::Value::Record(Record::from_pairs([(name, value)]).into()),
        }))
    }

    fn required_keys(&self) -> &[&str] {
        &[]
    }

    fn is_pure(&self) -> bool {
        false
    }
}

impl RestLookupService {
    fn request(&self, coordinates: Coordinates, attributes: &Attributes) -> Result<Request> {
        let given = |name: &str| coordinates.get(name).map(ToString::to_string).filter(|text| !text.trim().is_empty());
        let named = coordinates.0.iter().filter_map(|(name, value)| Some((name, value.non_null()?.to_string())));
        let mut visible: Attributes = named.collect();
        visible.extend(attributes.iter());
        let method = given("request.method").map_or("GET".into(), |method| method.trim().to_uppercase());
        let request = Request::new(&method, Url::parse(&self.url.eval_with(&visible)?).map_err(Error::data)?);
        let mut request = match (method.as_str(), given("request.body"), given(MIME_TYPE)) {
            (_, Some(_), None) => return Err(Error::data("the lookup has a request.body and no mime.type")),
            ("POST" | "PUT" | "DELETE", Some(body), Some(media_type)) => match parameter(&media_type, ';', "charset") {
                Some(name) => {
                    request.with_body(&media_type, Charset::for_name(&name).map_err(Error::data)?.encode_owned(body))
                }
                None => request.with_body(&format!("{media_type}; charset=utf-8"), body),
            },
            ("GET" | "DELETE", ..) => request,
            ("POST" | "PUT", ..) => return Err(Error::Data(format!("{method} needs the coordinate request.body"))),
            _ => return Err(Error::Data(format!("a lookup cannot use the method {method:?}"))),
        };
        for header in &self.headers {
            request.headers.add(&header.name, &*header.value.eval_with(attributes)?);
        }
        if let Some(tokens) = self.tokens.as_ref().filter(|_| self.user.is_none()) {
            request.headers.set("Authorization", format!("Bearer {}", tokens.token()?.access_token));
        }
        Ok(request)
    }
}
