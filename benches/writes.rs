//! Durable writes a second, the delay from write to webhook, and the cost of replacing one value.
//!
//! `OXIGRAPH=path/to/oxigraph cargo bench --bench writes` runs the Oxigraph server beside Triplewire.
//! `docs/performance.md` has the method and the figures.

mod support;

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use support::harness::{PREFIXES, Process, Receiver, Server, eventually};
use support::{client, on_one_thread, quantile, rate};
use tempfile::TempDir;

const ROUNDS: usize = 3;
const ROUND_TIME: Duration = Duration::from_secs(5);
/// Fires for every write of the benchmark.
const TRIGGER: &str = r#":Counted a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :n ?n" ."#;

fn main() {
    let oxigraph = std::env::var("OXIGRAPH").ok();
    if oxigraph.is_none() {
        eprintln!(
            "OXIGRAPH does not name the Oxigraph server, so there is no peer to compare with"
        );
    }
    println!("Appends with fdatasync on this disk: {:.0} a second\n", syncs_per_second());
    for clients in [1, 16] {
        let (mut own, mut peer) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            own.push(writes_per_second(&Endpoint::triplewire(TRIGGER), clients));
            peer.extend(
                oxigraph
                    .as_ref()
                    .map(|program| writes_per_second(&Endpoint::oxigraph(program), clients)),
            );
        }
        print!("{clients:>2} clients, writes a second: Triplewire {own:.0?}");
        if !peer.is_empty() {
            print!(
                ", Oxigraph {peer:.0?}, ratio of medians {:.2}",
                quantile(&own, 0.5) / quantile(&peer, 0.5)
            );
        }
        println!();
    }
    delay();
    replacements("Triplewire without rules", || Endpoint::triplewire(""), 100_000);
    replacements("Triplewire with a trigger", || Endpoint::triplewire(TRIGGER), 100_000);
    if let Some(program) = &oxigraph {
        replacements("Oxigraph", || Endpoint::oxigraph(program), 20_000);
    }
}

/// An update URL, and whatever must live for it to answer.
struct Endpoint(String, #[allow(dead_code, reason = "it is held to be dropped")] Box<dyn Send>);

impl Endpoint {
    fn triplewire(rules: &str) -> Self {
        let server = Server::start(rules, &[]);
        Self(format!("{}/ds/update", server.url), Box::new(server))
    }

    fn oxigraph(program: &str) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let (folder, mut command) = (scratch(), Command::new(program));
        command.args(["serve", "--bind", &address, "--location"]).arg(folder.path());
        let process = Process(command.stderr(Stdio::null()).spawn().unwrap());
        eventually("Oxigraph to listen", || TcpStream::connect(&address).ok());
        Self(format!("http://{address}/update"), Box::new((process, folder)))
    }
}

/// On the same disk as Triplewire's data directory.
fn scratch() -> TempDir {
    TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

struct Client(reqwest::Client, String);

impl Client {
    fn of(endpoint: &Endpoint) -> Self {
        Self(client(), endpoint.0.clone())
    }

    async fn update(&self, update: &str) {
        let request = self.0.post(&self.1).header("content-type", "application/sparql-update");
        assert_eq!(request.body([PREFIXES, update].concat()).send().await.unwrap().status(), 204);
    }
}

fn syncs_per_second() -> f64 {
    let folder = scratch();
    let (mut file, start) =
        (std::fs::File::create(folder.path().join("file")).unwrap(), Instant::now());
    for _ in 0..2_000 {
        file.write_all(&[0; 400]).and_then(|()| file.sync_data()).unwrap();
    }
    2_000.0 / start.elapsed().as_secs_f64()
}

fn writes_per_second(endpoint: &Endpoint, clients: usize) -> f64 {
    let client = Client::of(endpoint);
    let write = async |own, count| {
        client.update(&format!("INSERT DATA {{ :s{own}-{count} :n {count} }}")).await
    };
    rate(clients, ROUND_TIME, async |own, count| (write(own, count).await, true).1).0
}

fn delay() {
    let receiver = Receiver::accepting();
    let endpoint = Endpoint::triplewire(&format!(
        "{TRIGGER} :Counted ev:takeAction [ {} ] .",
        receiver.action()
    ));
    let (client, mut sent, mut answers) = (Client::of(&endpoint), Vec::new(), Vec::new());
    on_one_thread(async {
        for n in 0..2_000 {
            sent.push(Instant::now());
            client.update(&format!("INSERT DATA {{ :a :n {n} }}")).await;
            answers.push(millis(sent[n].elapsed()));
            tokio::time::sleep(Duration::from_millis(3)).await;
        }
    });
    let arrivals = receiver.wait_for(sent.len()).into_iter().map(|webhook| {
        millis(
            webhook.at - sent[webhook.verified()["data"]["fields"]["n"].as_u64().unwrap() as usize],
        )
    });
    println!();
    for (what, times) in [("its answer", answers), ("its signed webhook", arrivals.collect())] {
        println!(
            "From sending a write to {what}: median {:.2} ms, 99th percentile {:.2} ms",
            quantile(&times, 0.5),
            quantile(&times, 0.99)
        );
    }
}

fn replacements(name: &str, start: impl Fn() -> Endpoint, count: usize) {
    let endpoints = [start(), start()];
    let [aged, fresh] = endpoints.each_ref().map(Client::of);
    let replace = async |client: &Client, n: usize| {
        let update = format!(
            "DELETE {{ :a :n ?old }} INSERT {{ :a :n {n} }} WHERE {{ OPTIONAL {{ :a :n ?old }} }}"
        );
        let start = Instant::now();
        client.update(&update).await;
        millis(start.elapsed())
    };
    let (mut times, mut late, mut early) = (Vec::new(), Vec::new(), Vec::new());
    on_one_thread(async {
        for n in 0..count {
            times.push(replace(&aged, n).await);
        }
        // Taking turns gives both the same share of the machine's noise.
        for n in 0..2_000 {
            late.push(replace(&aged, n).await);
            early.push(replace(&fresh, n).await);
        }
    });
    let tenths: Vec<_> = times.chunks(count / 10).map(mean).collect();
    println!("\n{name}, {count} replacements of one value, mean ms in each tenth: {tenths:.2?}");
    let (late, early) = (mean(&late), mean(&early));
    println!(
        "Then {late:.2} ms, against {early:.2} ms on a fresh server: ratio {:.2}",
        late / early
    );
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1_000.0
}
