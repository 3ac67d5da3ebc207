//! A real PgBouncer in transaction mode, in front of a [`Postgres`].

use std::fs;
use std::net::TcpStream;
use std::process::Stdio;

use super::super::{Process, eventually, exits_with};
use super::{Postgres, free_port};

pub struct PgBouncer<'d> {
    database: &'d Postgres,
    url: String,
    _process: Process,
}

impl<'d> PgBouncer<'d> {
    /// All its clients take turns on this many backends.
    pub fn start(database: &'d Postgres, backends: usize) -> Self {
        let port = free_port();
        let folder = database.folder.path();
        let config = format!(
            "[databases]\npostgres = host={} port={} user=watcher\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n\
             pool_mode = transaction\ndefault_pool_size = {backends}\nserver_round_robin = 1\n",
            folder.display(),
            database.port,
        );
        fs::write(folder.join("pgbouncer.ini"), config).unwrap();
        let mut command = database.as_owner("pgbouncer");
        let process = Process(command.arg("pgbouncer.ini").stderr(Stdio::null()).spawn().unwrap());
        eventually("PgBouncer to listen", || TcpStream::connect(("127.0.0.1", port)).ok());
        let url = format!("postgres://watcher@127.0.0.1:{port}/postgres");
        Self { database, url, _process: process }
    }

    /// The value of the setting `postgres`.
    pub fn setting(&self) -> String {
        format!("shop={}", self.url)
    }

    /// As another client of the pool.
    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        exits_with(0, self.database.psql().args(["-d", &self.url, "-c", sql])).trim().to_owned()
    }
}
