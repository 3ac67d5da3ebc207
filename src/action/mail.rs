//! Mail, by SMTP.

use std::time::Duration;

use lettre::message::header::{self, ContentType};
use lettre::message::{Mailbox, Mailboxes};
use lettre::{AsyncSmtpTransport, AsyncTransport, Tokio1Executor};

use super::wording::Wording;
use super::{Rejection, Result};
use crate::event::Name;
use crate::rules::{Action, Mail};
use crate::template::Place;

#[derive(Clone, clap::Args)]
#[group(id = "mail")]
#[command(next_help_heading = "Mail")]
pub struct Options {
    /// SMTP server, as smtp://host:25, smtps://user:password@host or smtp://host:587?tls=required
    #[arg(long, value_name = "URL", hide_env_values = true)]
    smtp: Option<String>,
    /// Sender of the mail that rules write
    #[arg(long, value_name = "ADDRESS", default_value = "triplewire@localhost")]
    mail_from: Mailbox,
}

pub struct Letter {
    /// The name of its action.
    pub sender: Name,
    id: String,
    to: Mailboxes,
    subject: String,
    content_type: ContentType,
    body: String,
    timeout: Duration,
}

impl Letter {
    pub(super) fn write(
        action: &Action,
        mail: &Mail,
        wording: &Wording<'_>,
        timeout: Duration,
    ) -> Result<Self> {
        let (event, mut to) = (&wording.notice.event, Mailboxes::new());
        for template in &mail.to {
            let text = wording.render("to", template, Place::Address)?;
            let text = text.trim().trim_start_matches("mailto:").trim_end_matches(',');
            let wrong = |_| Rejection::last(format!("ev:to: {text:?} is not a mail address"));
            to.extend(
                Some(text)
                    .filter(|it| !it.is_empty())
                    .map(str::parse::<Mailboxes>)
                    .transpose()
                    .map_err(wrong)?
                    .into_iter()
                    .flatten(),
            );
        }
        if to.iter().next().is_none() {
            return Err(Rejection::last("ev:to gives no address"));
        }
        let content_type = mail.content_type.as_deref().unwrap_or("text/plain");
        let charset =
            if content_type.to_lowercase().contains("charset") { "" } else { "; charset=utf-8" };
        let fields = || {
            event
                .fields
                .iter()
                .map(|(name, value)| format!("{name}: {}\n", value.text()))
                .collect::<String>()
        };
        let subject = mail.subject.as_ref().map(|it| wording.render("subject", it, Place::Line));
        let body = mail
            .body
            .as_ref()
            .map(|it| wording.render("body", it, Place::of_media_type(content_type)));
        Ok(Self {
            sender: action.name.clone(),
            id: format!("<{}@triplewire>", wording.id_for(action)),
            to,
            subject: subject.unwrap_or_else(|| Ok(event.rule.to_string()))?,
            content_type: [content_type, charset].concat().parse().map_err(Rejection::last)?,
            body: body.unwrap_or_else(|| {
                Ok(format!("{} fired at {}.\n\n{}", event.rule, event.time, fields()))
            })?,
            timeout,
        })
    }
}

pub struct Mailer {
    transport: Option<AsyncSmtpTransport<Tokio1Executor>>,
    from: Mailbox,
}

impl Mailer {
    pub const NOT_SET: &str = "no SMTP server is set (smtp)";

    pub fn new(options: Options) -> std::result::Result<Self, &'static str> {
        let transport = options
            .smtp
            .map(|url| AsyncSmtpTransport::<Tokio1Executor>::from_url(&url))
            .transpose();
        let transport = transport.map_err(|_| "write smtp as smtp://host:25, smtps://user:password@host or smtp://host:587?tls=required")?;
        Ok(Self { transport: transport.map(|builder| builder.build()), from: options.mail_from })
    }

    pub fn is_set(&self) -> bool {
        self.transport.is_some()
    }

    pub(super) async fn send(
        &self,
        Letter { id, to, subject, content_type, body, timeout, .. }: Letter,
    ) -> Result<()> {
        let transport = self.transport.as_ref().ok_or(Rejection::passing(Self::NOT_SET))?;
        let head = lettre::Message::builder()
            .from(self.from.clone())
            .mailbox(header::To::from(to))
            .subject(subject);
        let message =
            head.message_id(Some(id)).header(content_type).body(body).map_err(Rejection::last)?;
        let sent = tokio::time::timeout(timeout, transport.send(message)).await;
        sent.map_err(|_| Rejection::passing("the SMTP server did not answer in time"))?
            .map(drop)
            .map_err(|error| {
                // 53x refuses the login, which is no fault of this mail.
                let is_final = error.is_permanent()
                    && error.status().is_some_and(|code| u16::from(code) / 10 != 53);
                Rejection {
                    wait: (!is_final).then_some(Duration::ZERO),
                    error: format!("SMTP: {error}"),
                }
            })
    }
}
