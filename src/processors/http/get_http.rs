use super::old_client::OldClient;
use crate::net::http::{Client, Cookies, Url};
use crate::prelude::*;

/// A key of the state, the header that it comes from, and the header that it goes back in.
const VALIDATORS: [(&str, &str, &str); 2] =
    [("LastModified", "Last-Modified", "If-Modified-Since"), ("ETag", "ETag", "If-None-Match")];

processor! {
    /// Fetches a URL whenever what is there has changed.
    ///
    /// NiFi 2 has removed this type. Unlike in NiFi, it yields after a status that is an error, and `https` needs no
    /// SSL context service.
    GetHTTP = spec(STANDARD)
        .source()
        .keeps_state(StateScope::Local, "Each URL's last `ETag` and `Last-Modified`.")
        .writes(MIME_TYPE, "The response's `Content-Type`.")
        .writes("gethttp.remote.source", "The URL's host.");
    properties {
        /// The URL.
        url: Expr<Text> = key("URL").environment_only(),
        /// The FlowFile's `filename`.
        filename: Expr<Text> = key("Filename").environment_only(),
        settings: OldClient = group(),
        /// The `Accept` header.
        accept: Option<Text> = key("Accept Content-Type").non_empty(),
        /// Whether redirects are followed.
        follows: bool = key("Follow Redirects").default("false"),
        /// Whether cookies are kept from one redirect to the next. All choices but `ignore` go by RFC 6265.
        cookies: CookiePolicy = key("redirect-cookie-policy").default("default"),
        /// A header. One that is blank is left out.
        headers: Dynamic<Expr<Text>> = dynamic().environment_only(),
    }
    relationships {
        /// What was fetched.
        SUCCESS = "success",
    }
    state {
        client: Option<Mutex<Client>>,
    }
}

choices!(CookiePolicy {
    Default = "default",
    Standard = "standard",
    Strict = "strict",
    Netscape = "netscape",
    Ignore = "ignore",
});

impl Processor for GetHTTP {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        self.url.constant().map_or(Ok(()), |url| <Url as Value>::parse(url).map(drop))
    }

    fn start(&mut self, context: &Context) -> Result<()> {
        self.client = Some(Mutex::new(self.settings.client(self.follows, context)));
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(mut client) = self.client.as_ref().map(Mutex::lock) else { return Ok(()) };
        let evaluate = |text: &Expr<Text>| text.eval_with(&Attributes::default()).map(|text| Text::clone(&text));
        let (text, mut state) = (evaluate(&self.url)?, StateMap::clone(&session.state(StateScope::Local)));
        let url = Url::parse(&text)?;
        let mut request = self.settings.request("GET", &url);
        for (key, _, condition) in VALIDATORS {
            if let Some((_, value)) = state.get(&format!("{key}:{text}")).and_then(|it| it.split_once(':')) {
                request.headers.add(condition, value);
            }
        }
        self.accept.iter().for_each(|accept| request.headers.add("Accept", accept));
        for header in &self.headers {
            let value = Some(evaluate(&header.value)?).filter(|value| !value.trim().is_empty());
            value.into_iter().for_each(|value| request.headers.add(&header.name, value));
        }
        client.cookies = (self.cookies != CookiePolicy::Ignore).then(Cookies::default);

        let response = client.send(request)?;
        if !response.is_success() || response.status == 204 {
            if response.status != 304 {
                session.log(Level::Error, format_args!("the server answered {}", response.summary()));
            }
            session.back_off();
            return Ok(());
        }
        let now = session.now().as_millisecond();
        for (key, header, _) in VALIDATORS {
            let value = response.headers.get(header).map(|value| format!("{now}:{value}"));
            state.extend(value.map(|value| (format!("{key}:{text}"), value)));
        }
        let mut file = FlowFile::new(response.body).with(FILENAME, evaluate(&self.filename)?);
        file.set("gethttp.remote.source", url.host);
        if let Some(media_type) = response.headers.get("Content-Type").filter(|text| !text.is_empty()) {
            file.set(MIME_TYPE, media_type);
        }
        session.set_state(StateScope::Local, state);
        session.report(TransitKind::Receive, &file, text);
        session.route(file, SUCCESS);
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        self.client = None;
    }
}
