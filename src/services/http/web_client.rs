use super::Reach;
use crate::net::http::Client;
use crate::prelude::*;

/// Lends an HTTP client to other components.
pub trait WebClientServiceProvider: Send + Sync {
    fn client(&self) -> &Client;
}

service! {
    /// Holds the time-outs, the TLS and the proxy of an HTTP client that other components share.
    StandardWebClientServiceProvider =
        spec("org.apache.nifi.web.client.provider.service").bundle("nifi-web-client-provider-service-nar");
    provides [dyn WebClientServiceProvider];
    properties {
        /// How long connecting may take.
        connect_timeout: Duration = key("Connect Timeout").formerly("connect-timeout").default("10 secs"),
        /// How long the server may be silent.
        read_timeout: Duration = key("Read Timeout").formerly("read-timeout").default("10 secs"),
        /// How long the server may take nothing.
        write_timeout: Duration = key("Write Timeout").formerly("write-timeout").default("10 secs"),
        /// What becomes of redirects.
        redirects: Redirects = key("Redirect Handling Strategy").formerly("redirect-handling-strategy").default("FOLLOWED"),
        /// The version to prefer. HTTP/1.1 is spoken either way.
        _version: Version = key("HTTP Protocol Version").default("HTTP_2"),
        reach: Reach = group(),
    }
    state {
        client: Option<Client>,
    }
}

choices!(Redirects {
    Followed = "FOLLOWED",
    Ignored = "IGNORED",
});

choices!(Version {
    One = "HTTP_1_1",
    Two = "HTTP_2",
});

impl ControllerService for StandardWebClientServiceProvider {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        let client = self.client.insert(Client::new(self.reach.dialer(self.connect_timeout, self.read_timeout)));
        client.dialer.write_timeout = self.write_timeout;
        client.follows_redirects = self.redirects == Redirects::Followed;
        Ok(())
    }

    fn disable(&self, _: &Context) {
        self.client().close_idle();
    }
}

impl WebClientServiceProvider for StandardWebClientServiceProvider {
    fn client(&self) -> &Client {
        self.client.as_ref().expect("it has been prepared")
    }
}
