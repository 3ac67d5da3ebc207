//! `triplewire tail`: follows `/-/stream`, and resumes where a lost connection left off.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use reqwest::Certificate;
use serde_json::Value as Json;
use url::Url;

use super::Outcome;
use super::files::about;
use crate::outside::{self, describe};

const PAUSE: Duration = Duration::from_secs(1);
/// The server sends something every 15 s, so a longer silence is a dead connection.
const SILENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Options {
    /// The server
    #[arg(default_value = "http://127.0.0.1:3131", value_parser = url)]
    url: Url,
    /// Print only this rule's firings
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Start after the firing with this id; 0 is the beginning
    #[arg(long, value_name = "ID")]
    after: Option<String>,
    /// Log in as this user. The password is asked for, or read from standard input
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// PEM file of the certificate authorities to trust, in place of the system's
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
}

fn url(text: &str) -> Result<Url, url::ParseError> {
    let scheme = if text.contains("://") { "" } else { "http://" };
    Url::parse(&[scheme, text].concat())?.join("/-/stream")
}

pub fn tail(options: Options) -> Outcome {
    super::set_up_tls()?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(follow(options))
}

async fn follow(Options { mut url, rule, mut after, user, ca }: Options) -> Outcome {
    let authorities = ca.map(|path| std::fs::read(&path).map_err(about(&path))).transpose()?;
    let authorities = authorities.map(|pem| Certificate::from_pem_bundle(&pem)).transpose()?;
    let client = outside::client(|builder| {
        authorities
            .iter()
            .cloned()
            .fold(builder.read_timeout(SILENCE), |it, all| it.tls_certs_only(all))
    })?;
    let login =
        user.map(|name| super::user::password().map(|password| (name, password))).transpose()?;
    rule.iter().for_each(|rule| _ = url.query_pairs_mut().append_pair("rule", rule));
    let (server, mut was_connected) = (url.origin().ascii_serialization(), false);
    loop {
        let request =
            after.iter().fold(client.get(url.clone()), |it, id| it.header("last-event-id", id));
        match login
            .iter()
            .fold(request, |it, (name, password)| it.basic_auth(name, Some(password)))
            .send()
            .await
        {
            Ok(response) if response.status().is_success() => {
                let start =
                    response.headers().get("triplewire-after").and_then(|id| id.to_str().ok());
                (after, was_connected) = (start.map(str::to_owned), true);
                eprintln!("following the firings of {server}");
                let mut events = response.bytes_stream().eventsource();
                while let Some(Ok(event)) = events.next().await {
                    match print(&event.data) {
                        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(true),
                        printed => printed?,
                    }
                    after = Some(event.id);
                }
                eprintln!("the connection ended; trying again");
            }
            Ok(response) if response.status().is_client_error() || !was_connected => {
                let (status, problem) =
                    (response.status(), response.text().await.unwrap_or_default());
                let problem: Json = serde_json::from_str(&problem).unwrap_or_default();
                return Err(format!(
                    "{server} answered {status}: {}",
                    problem["detail"].as_str().unwrap_or("is it Triplewire?")
                )
                .into());
            }
            Err(error) if !was_connected => {
                return Err(format!("cannot reach {server}: {}", describe(error)).into());
            }
            _ => {}
        }
        tokio::time::sleep(PAUSE).await;
    }
}

/// A program gets the whole CloudEvent, and a person its gist.
fn print(cloud_event: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if !out.is_terminal() {
        return writeln!(out, "{cloud_event}");
    }
    let event: Json = serde_json::from_str(cloud_event)?;
    let [time, rule] = [&event["time"], &event["data"]["rule"]]
        .map(|text| text.as_str().unwrap_or_default().escape_debug());
    writeln!(out, "{time}  {rule}  {}", event["data"]["fields"])
}
