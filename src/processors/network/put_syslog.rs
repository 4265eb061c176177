use super::Transport;
use super::sending::Destination;
use crate::java::charset::Charset;
use crate::net::Outlet;
use crate::prelude::*;
use crate::record::syslog;
use crate::services::tls::SSLContextProvider;

processor! {
    /// Sends a syslog message for each FlowFile, over UDP or TCP.
    ///
    /// Syslog has no acknowledgement. Over UDP, a message that the receiver is not there for, or has no room for, is
    /// lost. Over TCP, one that was sent just as the receiver failed may be.
    PutSyslog = spec(STANDARD).needs_input();
    properties {
        destination: Destination = group(),
        /// A connection that has been unused for longer is replaced.
        idle: Env<Duration> = key("Idle Connection Expiration").default("5 seconds"),
        /// What messages go over.
        transport: Transport = key("Protocol").default("UDP"),
        /// The trust and the key for TLS, which needs TCP.
        tls: Option<Service<dyn SSLContextProvider>> = key("SSL Context Service"),
        /// It has no effect.
        _batch: Env<NonZeroU32> = key("Batch Size").default("25"),
        /// The messages' character set.
        charset: Env<Charset> = key("Character Set").default("UTF-8"),
        /// Eight times the facility, plus the severity.
        priority: Expr<Text> = key("Message Priority"),
        /// The version, for the style of RFC 5424.
        version: Option<Expr<Text>> = key("Message Version"),
        /// The time, in the form of either RFC.
        timestamp: Expr<Text> = key("Message Timestamp").default("${now():format('MMM d HH:mm:ss')}"),
        /// The host that the message is about.
        hostname: Expr<Text> = key("Message Hostname").default("${hostname(true)}"),
        /// The rest, on one line.
        body: Expr<Text> = key("Message Body").non_empty(),
    }
    relationships {
        /// The message was sent.
        SUCCESS = "success",
        /// It could not be sent.
        FAILURE = "failure",
        /// The parts do not make one syslog message.
        INVALID = "invalid",
    }
    state {
        outlet: Option<Outlet>,
    }
}

impl Processor for PutSyslog {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.transport == Transport::Udp && self.tls.is_some() {
            return Err(Cause::invalid("TLS needs TCP", "set Protocol to TCP, or unset SSL Context Service"));
        }
        Ok(())
    }

    fn start(&mut self, _: &Context) -> Result<()> {
        self.outlet = Some(self.destination.outlet(self.transport, *self.idle, self.tls.as_ref()));
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(outlet) = &self.outlet else { return Ok(()) };
        let Some(file) = session.take() else { return Ok(()) };
        let outcome = self.message(&file).and_then(|message| {
            if message.contains(['\n', '\r']) || syslog::parse(&message).is_err() {
                return Ok(INVALID);
            }
            let end = if self.transport == Transport::Tcp { "\n" } else { "" };
            outlet.send(&self.charset.encode_owned(message + end).into())?;
            session.report(TransitKind::Send, &file, outlet.uri());
            Ok(SUCCESS)
        });
        session.route_or_fail(file, outcome);
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        self.outlet = None;
    }
}

impl PutSyslog {
    fn message(&self, file: &FlowFile) -> Result<String> {
        let version = self.version.as_ref().map(|version| version.eval(file)).transpose()?;
        let version = version.map(|version| format!("{version} ")).unwrap_or_default();
        let (priority, timestamp) = (self.priority.eval(file)?, self.timestamp.eval(file)?);
        Ok(format!("<{priority}>{version}{timestamp} {} {}", self.hostname.eval(file)?, self.body.eval(file)?))
    }
}
