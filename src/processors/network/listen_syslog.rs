use super::Transport;
use super::reception::{Listening, Reception, Secured, joined};
use crate::component::Port;
use crate::prelude::*;
use crate::record::syslog;

processor! {
    /// Receives syslog messages, in the style of RFC 3164 or RFC 5424, over UDP or TCP.
    ///
    /// Syslog has no acknowledgement, so what has been sent and not committed is lost in a crash or a stop. Over UDP,
    /// so is what comes while the queue and the socket's buffer are full. TCP's keep-alive is always on.
    ListenSyslog = spec(STANDARD)
        .source()
        .ignores("socket-keep-alive")
        .ignores("Socket Keep Alive")
        .writes("syslog.<field>", "The `priority`, `severity`, `facility`, `version`, `timestamp`, `hostname` and `body`.")
        .writes("syslog.sender", "The sender's address.")
        .writes("syslog.protocol", "`TCP` or `UDP`.")
        .writes("syslog.port", "The port that it was received on.")
        .writes("syslog.valid", "`true`, on a message that was parsed.")
        .writes(MIME_TYPE, "`text/plain`.");
    properties {
        /// What messages come over.
        transport: Transport = key("Protocol").default("UDP"),
        /// The port.
        tcp_port: Option<Env<Port>> = key("TCP Port").formerly("Port").depends_on("Protocol", [Transport::Tcp]).required(),
        /// The port.
        udp_port: Option<Env<Port>> = key("UDP Port").formerly("Port").depends_on("Protocol", [Transport::Udp]).required(),
        listening: Listening = group(),
        secured: Secured = group().depends_on("Protocol", [Transport::Tcp]),
        /// How many messages from one host a FlowFile may have, if they are not parsed.
        batch: NonZeroU32 = key("Max Batch Size").default("1"),
        /// What ends a message on TCP, and stands between those of a batch.
        delimiter: Text = key("Message Delimiter").default("\\n").non_empty(),
        /// Whether a message's fields become attributes.
        parses: bool = key("Parse Messages").default("true"),
    }
    relationships {
        /// The messages.
        SUCCESS = "success",
        /// What could not be parsed.
        INVALID = "invalid",
    }
    state {
        between: Vec<u8>,
        reception: Option<Reception>,
    }
}

impl Processor for ListenSyslog {
    fn prepare(&mut self, _: &mut Config) -> Result<(), Cause> {
        if self.parses && self.batch.get() > 1 {
            return Err(Cause::invalid(
                "a batch cannot be parsed",
                "set Max Batch Size to 1, or Parse Messages to false",
            ));
        }
        self.between = super::delimiter(&self.delimiter, *self.listening.charset);
        self.listening.check().and(self.secured.config()).map(drop)
    }

    fn start(&mut self, _: &Context) -> Result<()> {
        let tcp =
            self.tcp_port.as_deref().map(|port| self.listening.tcp(*port, &self.secured, self.between.clone(), None));
        self.reception =
            tcp.or_else(|| self.udp_port.as_deref().map(|port| self.listening.udp(*port, None))).transpose()?;
        Ok(())
    }

    fn trigger(&self, session: &mut Session) -> Result<()> {
        let Some(reception) = &self.reception else { return Ok(()) };
        for mut batch in reception.batches(session, self.batch) {
            batch.retain(|message| !message.bytes.is_empty());
            let Some(first) = batch.first() else { continue };
            let mut file = joined(&batch, &self.between)
                .with("syslog.protocol", self.transport)
                .with("syslog.port", reception.port)
                .with("syslog.sender", &first.sender.host)
                .with(MIME_TYPE, "text/plain");
            let relationship = match self.parses.then(|| syslog::parse(&self.listening.charset.decode(&first.bytes))) {
                None => SUCCESS,
                Some(Err(_)) => INVALID,
                Some(Ok(values)) => {
                    for (name, value) in syslog::FIELDS.iter().zip(values) {
                        value.into_iter().for_each(|value| file.set(format!("syslog.{name}"), value));
                    }
                    file.set("syslog.valid", "true");
                    SUCCESS
                }
            };
            reception.pass(session, file, &first.sender, relationship);
        }
        Ok(())
    }

    fn stop(&mut self, _: &Context) {
        self.reception = None;
    }
}
