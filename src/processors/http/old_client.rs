//! The client of GetHTTP and PostHTTP.

use crate::net::http::{Client, Login, Request, Url};
use crate::prelude::*;
use crate::services::http::{OwnProxy, Reach, credentials};

properties! {
    pub OldClient {
        /// The user to log in as, once the server asks.
        user: Option<Text> = key("Username").non_empty(),
        /// That user's password.
        password: Option<Secret> = key("Password"),
        /// How long connecting may take.
        connect_timeout: Duration = key("Connection Timeout").default("30 sec"),
        /// How long the server may be silent, or take nothing.
        data_timeout: Duration = key("Data Timeout").default("30 sec"),
        /// The `User-Agent` header.
        agent: Option<Text> = key("User Agent").non_empty(),
        reach: Reach = group(),
        own_proxy: OwnProxy = group(),
    }
}

impl OldClient {
    pub fn client(&self, follows_redirects: bool, context: &Context) -> Client {
        let mut dialer = self.reach.dialer(self.connect_timeout, self.data_timeout);
        dialer.proxy = dialer.proxy.or(self.own_proxy.proxy(None));
        let mut client = Client::new(dialer);
        client.login = credentials(self.user.as_ref(), self.password.as_ref()).map(Login::Either);
        (client.follows_redirects, client.cancelled) = (follows_redirects, context.cancellation());
        client
    }

    pub fn request(&self, method: &str, url: &Url) -> Request {
        let mut request = Request::new(method, url.clone());
        self.agent.iter().for_each(|agent| request.headers.add("User-Agent", agent));
        request
    }
}
