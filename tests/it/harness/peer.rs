//! Programs whose output a test reads line by line, such as the servers of `tests/peers.py`.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value as Json;

use super::{Process, project};

pub struct Lines(mpsc::Receiver<String>);

impl Lines {
    pub fn of(source: impl Read + Send + 'static) -> Self {
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(source)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self(lines)
    }

    /// The bound only keeps a failure from hanging.
    #[track_caller]
    pub fn next(&self) -> String {
        self.0.recv_timeout(Duration::from_secs(120)).expect("another line")
    }

    #[track_caller]
    pub fn json(&self) -> Json {
        serde_json::from_str(&self.next()).unwrap()
    }

    /// The id and the data of the next server-sent event that has an id.
    #[track_caller]
    pub fn event(&self) -> (String, String) {
        let (mut id, mut data) = (None, Vec::new());
        loop {
            match (self.next().split_once(": "), &id) {
                (Some(("id", own)), _) => id = Some(own.to_owned()),
                (Some(("data", line)), _) => data.push(line.to_owned()),
                (None, Some(id)) => return (id.clone(), data.join("\n")),
                _ => {}
            }
        }
    }
}

pub struct Peer {
    pub address: String,
    pub got: Lines,
    _process: Process,
}

pub fn python(arguments: &[&str]) -> Command {
    let mut python = Command::new("python3");
    python.arg(project("tests/peers.py")).args(arguments).env("no_proxy", "*");
    python
}

impl Peer {
    pub fn start(arguments: &[&str]) -> Self {
        let mut process = Process(
            python(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap(),
        );
        let got = Lines::of(process.0.stdout.take().unwrap());
        Self { address: format!("127.0.0.1:{}", got.next()), got, _process: process }
    }
}
