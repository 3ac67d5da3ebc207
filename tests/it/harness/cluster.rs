//! Real NATS servers with JetStream, and workers.

mod operator;

use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;

use serde_json::Value as Json;
use tempfile::TempDir;

pub use operator::Operator;

use super::{Process, Server, client, eventually, free_address, triplewire};

/// A process with a folder of its own, which has its log.
pub struct Daemon {
    pub process: Process,
    command: Command,
    folder: TempDir,
}

impl Daemon {
    pub(super) fn start(command: impl FnOnce(&TempDir) -> Command, sign_of_life: &str) -> Self {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let mut command = command(&folder);
        command.current_dir(&folder).stderr(File::create(folder.path().join("log")).unwrap());
        let daemon = Self { process: Process(command.spawn().unwrap()), command, folder };
        daemon.wait_for(sign_of_life);
        daemon
    }

    pub fn worker(flags: &[&str]) -> Self {
        let command = |folder: &TempDir| {
            let mut command = triplewire(folder.path());
            command.arg("worker").args(flags);
            command
        };
        Self::start(command, "this is worker")
    }

    /// A worker's name.
    pub fn name(&self) -> String {
        self.log().split_once("this is worker ").unwrap().1.split(' ').next().unwrap().into()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    #[track_caller]
    pub fn wait_for(&self, line: &str) {
        eventually(line, || self.log().contains(line).then_some(()));
    }

    pub fn signal(&self, name: &str) {
        self.process.signal(name);
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// With the files that it had.
    pub fn restart(&mut self) {
        self.process.kill();
        self.process = Process(self.command.spawn().unwrap());
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log();
            let lines = Vec::from_iter(log.lines());
            eprintln!(
                "{:?}:\n{}",
                self.command,
                lines[lines.len().saturating_sub(25)..].join("\n")
            );
        }
    }
}

pub struct JetStream {
    pub nodes: Vec<Daemon>,
    /// As `--nats` takes them.
    pub urls: String,
    /// Where each node tells of its health.
    monitors: Vec<SocketAddr>,
}

impl JetStream {
    pub fn start(count: usize) -> Self {
        Self::start_with(count, "")
    }

    /// One node, with this as its configuration file.
    pub fn configured(config: &str) -> Self {
        Self::start_with(1, config)
    }

    fn start_with(count: usize, config: &str) -> Self {
        // The nodes must know each other's ports before they start.
        let addresses = Vec::from_iter((0..3 * count).map(|_| free_address()));
        let [clients, peers, monitors] =
            [0, 1, 2].map(|group| &addresses[group * count..][..count]);
        let urls = |all: &[_]| {
            Vec::from_iter(all.iter().map(|address| format!("nats://{address}"))).join(",")
        };
        let node = |at: usize| {
            let mut command = Command::new("nats-server");
            command.args([
                "-js",
                "-sd",
                ".",
                "-a",
                "127.0.0.1",
                "-p",
                &clients[at].port().to_string(),
            ]);
            command.args(["-m", &monitors[at].port().to_string()]);
            if count > 1 {
                command.args(["-n", &format!("node{at}"), "--cluster_name", "test"]);
                command.args(["--cluster", &urls(&peers[at..=at]), "--routes", &urls(peers)]);
            }
            let configure = |folder: &TempDir| {
                fs::write(folder.path().join("config"), config).unwrap();
                command.args(["-c", "config"]);
                command
            };
            Daemon::start(configure, "Server is ready")
        };
        Self {
            nodes: (0..count).map(node).collect(),
            urls: urls(clients),
            monitors: monitors.into(),
        }
    }

    /// Waits until every node has caught up.
    pub fn wait_until_sound(&self) {
        for monitor in &self.monitors {
            let ask = || {
                client()
                    .get(format!("http://{monitor}/healthz"))
                    .send()
                    .ok()?
                    .error_for_status()
                    .ok()
            };
            eventually("NATS to be sound", ask);
        }
    }
}

impl Server {
    /// Waits until these workers, and no others, run all partitions. Gives the partitions.
    #[track_caller]
    pub fn wait_for_workers<'w>(&self, workers: impl IntoIterator<Item = &'w Daemon>) -> Vec<Json> {
        let mut names = Vec::from_iter(workers.into_iter().map(|worker| Json::from(worker.name())));
        names.sort_by_key(Json::to_string);
        eventually("the workers to share the partitions", || {
            let partitions = self.get("/-/api/cluster").json()["partitions"].as_array()?.clone();
            let mut owners =
                Vec::from_iter(partitions.iter().map(|partition| partition["worker"].clone()));
            owners.sort_by_key(Json::to_string);
            let loads = Vec::from_iter(owners.chunk_by(|a, b| a == b).map(<[_]>::len));
            owners.dedup();
            let is_even = loads.iter().max()? - loads.iter().min()? <= 1;
            (owners == names && is_even).then_some(partitions)
        })
    }
}
