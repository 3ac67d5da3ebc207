//! `triplewire tail`: follows `/-/stream`, and resumes where a lost connection left off.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use serde_json::Value as Json;

use super::Outcome;
use super::remote::{self, Remote};

const RECONNECT_DELAY: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    server: remote::Options,
    /// Print only this rule's firings; repeatable
    #[arg(long, value_name = "NAME")]
    rule: Vec<String>,
    /// Start after the firing with this id, or in a cluster a page's end; 0 is the beginning
    #[arg(long, value_name = "ID")]
    after: Option<String>,
}

pub fn tail(Options { server, rule, after }: Options) -> Outcome {
    server.run(async |server| follow(server, rule, after).await)
}

async fn follow(mut server: Remote, rules: Vec<String>, mut after: Option<String>) -> Outcome {
    for rule in &rules {
        server.url.query_pairs_mut().append_pair("rule", rule);
    }
    let mut was_connected = false;
    loop {
        let mut request = server.get("/-/stream");
        if let Some(id) = &after {
            request = request.header("last-event-id", id);
        }
        match request.send().await {
            Ok(response) if response.status().is_success() => {
                let start =
                    response.headers().get("triplewire-after").and_then(|id| id.to_str().ok());
                after = start.map(str::to_owned);
                was_connected = true;
                eprintln!("following the firings of {}", server.name());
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
                return Err(server.refusal(response).await);
            }
            Err(error) if !was_connected => return Err(server.unreachable(error)),
            _ => {}
        }
        tokio::time::sleep(RECONNECT_DELAY).await;
    }
}

/// Prints the whole CloudEvent into a pipe, and its time, rule and fields on a terminal.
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
