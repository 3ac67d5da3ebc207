//! `ev:Mail`: a message by SMTP.

use std::error::Error;
use std::time::Duration;

use lettre::message::header::{self, ContentType};
use lettre::message::{Mailbox, Mailboxes};
use lettre::transport::smtp;
use lettre::{Address, AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use serde::{Deserialize, Serialize};
use triplewire_engine::event::Event;
use triplewire_engine::rules::{
    Action, ActionKind, ActionProperties, ActionReader, Problem, RuleNode,
};
use triplewire_engine::template::{EscapeContext, Template};
use url::Host;

use crate::action::clients::{Client, ClientError};
use crate::action::content_type::read_content_type;
use crate::action::error::{DeliveryError, FailureKind, Result};
use crate::action::execute::{Attempt, Execute, Receipt};
use crate::action::io::ActionIo;
use crate::action::nats::NatsServers;
use crate::action::template_context::TemplateContext;
use crate::outbox::Delivery;

/// The replies of RFC 4954 that refuse the login, or ask for one.
const LOGIN_REFUSALS: [u16; 4] = [530, 534, 535, 538];
/// The enhanced status code for too many recipients. It is transient only for a client that splits the mail.
const TOO_MANY_RECIPIENTS: &str = "4.5.3";
const NO_SERVER: &str = "no SMTP server is set (smtp)";

#[derive(Serialize, Deserialize)]
pub struct Mail {
    to: Vec<Template>,
    subject: Option<Template>,
    body: Option<Template>,
    content_type: Option<String>,
}

impl ActionKind for Mail {
    const CLASS: &str = "Mail";
    const TEMPLATE_TERMS: &[&str] = &["body", "to", "subject"];
    const OTHER_TERMS: &[&str] = &["contentType"];

    fn read<'g>(node: RuleNode<'g>, _: ActionReader<'_, 'g>) -> Result<Self, Problem> {
        let to = node.each("to")?.into_iter().map(read_recipient).collect::<Result<Vec<_>, _>>()?;
        if to.is_empty() {
            return Err(node.problem("the mail has no recipient", "add ev:to \"{{ email }}\""));
        }
        Ok(Self {
            to,
            subject: node.get("subject", RuleNode::template)?,
            body: node.get("body", RuleNode::template)?,
            content_type: read_content_type(node)?,
        })
    }

    fn properties(&self) -> ActionProperties {
        let target = self.to.first().map(|to| to.text().into());
        ActionProperties { target, ..ActionProperties::default() }
    }
}

fn read_recipient(value: RuleNode<'_>) -> Result<Template, Problem> {
    let to = value.template()?;
    let addresses = to.start().strip_prefix("mailto:").unwrap_or(to.start()).parse::<Mailboxes>();
    if to.is_fixed() && !addresses.is_ok_and(|addresses| addresses.iter().next().is_some()) {
        let help = "write it as \"ops@example.org\" or \"{{ email }}\"";
        return Err(value.wrong("a mail address", help));
    }
    Ok(to)
}

impl Execute for Mail {
    type Client = Mailer;

    async fn execute(
        &self,
        attempt: &Attempt<'_, impl ActionIo>,
        _: &[Delivery],
    ) -> Result<Receipt> {
        let id = format!("<{}@triplewire>", attempt.templates.id_for(attempt.action));
        let email = self.render(id, &attempt.templates)?;
        if let Some(mailer) = attempt.client::<Mailer>()? {
            mailer.send(email, attempt.timeout).await?;
        }
        Ok(Receipt::new("the mail server took the message"))
    }
}

struct Email {
    id: String,
    to: Mailboxes,
    subject: String,
    content_type: ContentType,
    body: String,
}

impl Mail {
    fn render(&self, id: String, templates: &TemplateContext<'_>) -> Result<Email> {
        let event = &templates.firing.event;
        let to = self.recipients(templates)?;
        let subject = match &self.subject {
            Some(subject) => templates.render("subject", subject, EscapeContext::Line)?,
            None => event.rule.to_string(),
        };
        let media_type = self.content_type.as_deref().unwrap_or("text/plain");
        let charset =
            if media_type.to_lowercase().contains("charset") { "" } else { "; charset=utf-8" };
        let content_type =
            [media_type, charset].concat().parse().map_err(DeliveryError::permanent)?;
        let body = match &self.body {
            Some(body) => {
                templates.render("body", body, EscapeContext::of_media_type(media_type))?
            }
            None => default_body(event),
        };
        Ok(Email { id, to, subject, content_type, body })
    }

    fn recipients(&self, templates: &TemplateContext<'_>) -> Result<Mailboxes> {
        let mut recipients = Mailboxes::new();
        for template in &self.to {
            let text = templates.render("to", template, EscapeContext::Address)?;
            let text = text.trim().trim_start_matches("mailto:").trim_end_matches(',');
            if !text.is_empty() {
                let addresses: Mailboxes = text.parse().map_err(|_| {
                    DeliveryError::permanent(format!("ev:to: {text:?} is not a mail address"))
                })?;
                recipients.extend(addresses.into_iter().map(with_ascii_domain));
            }
        }
        if recipients.iter().next().is_none() {
            return Err(DeliveryError::permanent("ev:to gives no address"));
        }
        Ok(recipients)
    }
}

fn default_body(event: &Event) -> String {
    let fields = event.fields.iter().map(|(name, value)| format!("{name}: {}\n", value.text()));
    format!("{} fired at {}.\n\n{}", event.rule, event.time, String::from_iter(fields))
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Mail")]
pub struct MailSettings {
    /// SMTP server, as smtp://host:25, smtps://user:password@host or smtp://host:587?tls=required
    #[arg(long, value_name = "URL", hide_env_values = true)]
    smtp: Option<String>,
    /// Sender of the mail that rules write
    #[arg(long, value_name = "ADDRESS", default_value = "triplewire@localhost")]
    mail_from: Mailbox,
}

/// The message does not quote the URL, which may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("write smtp as smtp://host:25, smtps://user:password@host or smtp://host:587?tls=required")]
struct MalformedSmtpUrl;

type Transport = AsyncSmtpTransport<Tokio1Executor>;

pub struct Mailer {
    transport: Option<Transport>,
    from: Mailbox,
}

impl Client for Mailer {
    type Settings = MailSettings;

    fn new(settings: &MailSettings, _: Option<&NatsServers>) -> Result<Self, ClientError> {
        let transport = match &settings.smtp {
            Some(url) => Some(Transport::from_url(url).map_err(|_| MalformedSmtpUrl)?.build()),
            None => None,
        };
        Ok(Self { transport, from: with_ascii_domain(settings.mail_from.clone()) })
    }

    fn missing_service(&self, _: &Action) -> Option<String> {
        self.transport.is_none().then(|| format!("mail will wait, since {NO_SERVER}"))
    }
}

impl Mailer {
    async fn send(&self, email: Email, timeout: Duration) -> Result<()> {
        let transport = self.transport.as_ref().ok_or_else(|| {
            DeliveryError::transient(NO_SERVER).of_kind(FailureKind::Unconfigured)
        })?;
        let message = lettre::Message::builder()
            .from(self.from.clone())
            .mailbox(header::To::from(email.to))
            .subject(email.subject)
            .message_id(Some(email.id))
            .header(email.content_type)
            .body(email.body)
            .map_err(DeliveryError::permanent)?;
        let attempt = async {
            let Err(error) = transport.send(message).await else { return Ok(()) };
            // The error does not say whether it came before the mail, from the greeting, STARTTLS or the
            // login. If a connection can be made, it did not.
            if self.may_blame_the_mail(&error) && transport.test_connection().await.unwrap_or(false)
            {
                return Err(DeliveryError::permanent(format!("SMTP: {error}")));
            }
            Err(DeliveryError::transient(format!("SMTP: {error}")))
        };
        tokio::time::timeout(timeout, attempt)
            .await
            .map_err(|_| DeliveryError::transient("the SMTP server did not answer in time"))?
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
