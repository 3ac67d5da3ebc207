//! Mail, by SMTP.

use std::error::Error;
use std::time::Duration;

use lettre::message::header::{self, ContentType};
use lettre::message::{Mailbox, Mailboxes};
use lettre::transport::smtp;
use lettre::{Address, AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use triplewire_engine::rules::{Action, Mail};
use triplewire_engine::template::Place;
use triplewire_sparql::term::Name;
use url::Host;

use super::wording::TemplateContext;
use super::{DeliveryError, Result};

/// The replies of RFC 4954 that refuse the login, or ask for one.
const LOGIN_REFUSALS: [u16; 4] = [530, 534, 535, 538];
/// The enhanced status code for too many recipients. It is transient only for a client that splits the mail.
const TOO_MANY_RECIPIENTS: &str = "4.5.3";

type Transport = AsyncSmtpTransport<Tokio1Executor>;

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

pub struct Email {
    /// The name of its action.
    pub sender: Name,
    id: String,
    to: Mailboxes,
    subject: String,
    content_type: ContentType,
    body: String,
    timeout: Duration,
}

impl Email {
    pub(super) fn write(
        action: &Action,
        mail: &Mail,
        wording: &TemplateContext<'_>,
        timeout: Duration,
    ) -> Result<Self> {
        let (event, mut to) = (&wording.notice.event, Mailboxes::new());
        for template in &mail.to {
            let text = wording.render("to", template, Place::Address)?;
            let text = text.trim().trim_start_matches("mailto:").trim_end_matches(',');
            let wrong = |_| DeliveryError::last(format!("ev:to: {text:?} is not a mail address"));
            to.extend(
                Some(text)
                    .filter(|it| !it.is_empty())
                    .map(str::parse::<Mailboxes>)
                    .transpose()
                    .map_err(wrong)?
                    .into_iter()
                    .flatten()
                    .map(with_ascii_domain),
            );
        }
        if to.iter().next().is_none() {
            return Err(DeliveryError::last("ev:to gives no address"));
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
            content_type: [content_type, charset].concat().parse().map_err(DeliveryError::last)?,
            body: body.unwrap_or_else(|| {
                Ok(format!("{} fired at {}.\n\n{}", event.rule, event.time, fields()))
            })?,
            timeout,
        })
    }
}

pub struct Mailer {
    transport: Option<Transport>,
    from: Mailbox,
}

impl Mailer {
    pub const NOT_SET: &str = "no SMTP server is set (smtp)";

    pub fn new(options: Options) -> std::result::Result<Self, &'static str> {
        let transport = options.smtp.map(|url| Transport::from_url(&url)).transpose();
        let transport = transport.map_err(|_| "write smtp as smtp://host:25, smtps://user:password@host or smtp://host:587?tls=required")?;
        Ok(Self {
            transport: transport.map(|builder| builder.build()),
            from: with_ascii_domain(options.mail_from),
        })
    }

    pub fn is_set(&self) -> bool {
        self.transport.is_some()
    }

    pub(super) async fn send(
        &self,
        Email { id, to, subject, content_type, body, timeout, .. }: Email,
    ) -> Result<()> {
        let transport = self.transport.as_ref().ok_or(DeliveryError::passing(Self::NOT_SET))?;
        let head = lettre::Message::builder()
            .from(self.from.clone())
            .mailbox(header::To::from(to))
            .subject(subject);
        let message = head
            .message_id(Some(id))
            .header(content_type)
            .body(body)
            .map_err(DeliveryError::last)?;
        let attempt = async {
            let Err(error) = transport.send(message).await else { return Ok(()) };
            // The error does not say whether it came before the mail, from the greeting, STARTTLS or the
            // login. If a connection can be made, it did not.
            let is_final = self.may_blame_the_mail(&error)
                && transport.test_connection().await.unwrap_or(false);
            let error = format!("SMTP: {error}");
            Err(if is_final { DeliveryError::last(error) } else { DeliveryError::passing(error) })
        };
        tokio::time::timeout(timeout, attempt)
            .await
            .map_err(|_| DeliveryError::passing("the SMTP server did not answer in time"))?
    }

    /// Whether the error would come again for this mail, while other mail gets through.
    fn may_blame_the_mail(&self, error: &smtp::Error) -> bool {
        match error.status() {
            Some(code) if error.is_permanent() => !LOGIN_REFUSALS.contains(&code.into()),
            Some(_) => {
                error.source().is_some_and(|text| text.to_string().starts_with(TOO_MANY_RECIPIENTS))
            }
            // The server lacks SMTPUTF8 or 8BITMIME. If the sender needs those, other settings cure it.
            None => error.is_client() && self.from.email.user().is_ascii(),
        }
    }
}

/// Every server takes an internationalized domain in its ASCII form.
fn with_ascii_domain(mailbox: Mailbox) -> Mailbox {
    let address = &mailbox.email;
    if address.domain().is_ascii() {
        return mailbox;
    }
    let domain = Host::parse(address.domain()).ok();
    match domain.and_then(|domain| Address::new(address.user(), domain.to_string()).ok()) {
        Some(email) => Mailbox { email, ..mailbox },
        None => mailbox,
    }
}
