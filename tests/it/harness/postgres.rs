//! A real PostgreSQL server, as Debian installs it, in a folder of its own.

use std::fs;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::{eventually, exits_with};

/// It has the superuser `postgres`, and `watcher`, who may make a schema and watch new tables.
pub struct Postgres {
    folder: TempDir,
    port: u16,
}

impl Postgres {
    pub fn start() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Self { folder: TempDir::new().unwrap(), port };
        if is_root() {
            exits_with(0, Command::new("chown").arg("postgres").arg(server.folder.path()));
        }
        let flags = "-U postgres -E UTF8 --no-locale --no-sync --auth-local trust --auth-host scram-sha-256";
        exits_with(0, server.tool("initdb").args(flags.split(' ')));
        server.run("");
        server.sql(
            "CREATE USER watcher PASSWORD 'p@ss'; GRANT CREATE ON DATABASE postgres TO watcher;
            ALTER DEFAULT PRIVILEGES GRANT SELECT, TRIGGER ON TABLES TO watcher",
        );
        server
    }

    /// The value of the setting `postgres`.
    pub fn setting(&self) -> String {
        format!("shop=postgres://watcher:p%40ss@localhost:{}/postgres", self.port)
    }

    /// Starts it, with more of its own flags.
    pub fn run(&self, flags: &str) {
        let (port, folder) = (self.port, self.folder.path().display());
        let flags = format!("-p {port} -k {folder} -h 127.0.0.1 -c fsync=off {flags}");
        // The processes of a killed server take a moment to notice.
        eventually("PostgreSQL to start", || {
            let start = self.tool("pg_ctl").args(["start", "-l", "log", "-o", &flags]).output();
            start.unwrap().status.success().then_some(())
        });
    }

    /// Ends it with no checkpoint, so that the next start is a recovery.
    pub fn kill(&self) {
        self.tool("pg_ctl").args(["stop", "-m", "immediate"]).output().unwrap();
    }

    /// Puts a file into its data directory, and gives its path.
    pub fn give(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.path().join("data").join(name);
        fs::write(&path, text).unwrap();
        exits_with(0, Command::new("chown").arg("--reference").arg(self.folder.path()).arg(&path));
        exits_with(0, Command::new("chmod").arg("600").arg(&path));
        path
    }

    /// A client that is the superuser.
    pub fn psql(&self) -> Command {
        let mut psql = Command::new(program("psql"));
        psql.args([
            "-XqAt",
            "-v",
            "ON_ERROR_STOP=1",
            "-U",
            "postgres",
            "-p",
            &self.port.to_string(),
        ]);
        psql.arg("-h").arg(self.folder.path()).env("PGCLIENTENCODING", "UTF8").stdin(Stdio::null());
        psql
    }

    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        exits_with(0, self.psql().args(["-c", sql])).trim().to_owned()
    }

    /// The server refuses to run as root.
    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new("env");
        if is_root() {
            command.args(["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"]);
        }
        command.arg(program(name)).args(["-D", "data"]).current_dir(&self.folder);
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.kill();
    }
}

fn is_root() -> bool {
    exits_with(0, Command::new("id").arg("-u")) == "0\n"
}

fn program(name: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").expect("Debian's postgresql is installed");
    versions
        .map(|it| it.unwrap().path().join("bin").join(name))
        .filter(|it| it.exists())
        .max()
        .unwrap()
}
