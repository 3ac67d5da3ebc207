//! A real PostgreSQL server, as `tests/services.sh` installs it, in a folder of its own.

mod certificates;
mod pgbouncer;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use tempfile::TempDir;

pub use certificates::Certificates;
pub use pgbouncer::PgBouncer;

use super::{eventually, exits_with, free_address};

const VERSION_18: &str = "/opt/triplewire-tests/postgresql-18/bin";

/// It has the superuser `postgres`, and `watcher`, who may make a schema and watch new tables.
pub struct Postgres {
    programs: PathBuf,
    folder: TempDir,
    port: u16,
}

impl Postgres {
    /// Debian's version.
    pub fn start() -> Self {
        let versions = fs::read_dir("/usr/lib/postgresql").expect("run tests/services.sh install");
        let folders = versions.map(|version| version.unwrap().path().join("bin"));
        Self::start_from(folders.filter(|folder| folder.join("initdb").exists()).max().unwrap())
    }

    pub fn start_18() -> Self {
        assert!(Path::new(VERSION_18).exists(), "run tests/services.sh install");
        Self::start_from(VERSION_18.into())
    }

    fn start_from(programs: PathBuf) -> Self {
        let server = Self { programs, folder: TempDir::new().unwrap(), port: free_port() };
        server.make_data_directory();
        server.run("");
        server.sql(
            "CREATE USER watcher PASSWORD 'p@ss'; GRANT CREATE ON DATABASE postgres TO watcher;
            ALTER DEFAULT PRIVILEGES GRANT SELECT, TRIGGER ON TABLES TO watcher",
        );
        server
    }

    /// `initdb` is slow, so it runs once for each version, and later servers unpack what it made.
    fn make_data_directory(&self) {
        static INITIALIZING: Mutex<()> = Mutex::new(());
        if is_root() {
            exits_with(0, Command::new("chown").arg("postgres").arg(self.folder.path()));
        }
        let version = exits_with(0, Command::new(self.programs.join("initdb")).arg("--version"));
        let name = version.replace(|c: char| !c.is_ascii_alphanumeric(), "-") + ".tar";
        let archive = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let tar = |mode: &str, archive: &Path| {
            exits_with(
                0,
                Command::new("tar").arg(mode).arg(archive).arg("data").current_dir(&self.folder),
            );
        };
        let turn = INITIALIZING.lock().unwrap();
        if archive.exists() {
            drop(turn);
            return tar("-xf", &archive);
        }
        let flags = "-U postgres -E UTF8 --no-locale --no-sync --wal-segsize 1 --auth-local trust --auth-host scram-sha-256";
        exits_with(0, self.tool("initdb").args(flags.split(' ')));
        let unfinished = archive.with_extension(std::process::id().to_string());
        tar("-cf", &unfinished);
        fs::rename(unfinished, archive).unwrap();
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

    /// Puts a file into its data directory.
    pub fn give(&self, name: &str, text: &str) {
        let path = self.folder.path().join("data").join(name);
        fs::write(&path, text).unwrap();
        exits_with(0, Command::new("chown").arg("--reference").arg(self.folder.path()).arg(&path));
        exits_with(0, Command::new("chmod").arg("600").arg(&path));
    }

    /// One of its client programs, which connects as this user to the database `postgres`.
    pub fn client(&self, program: &str, user: &str) -> Command {
        let mut client = Command::new(self.programs.join(program));
        client.env("PGHOST", self.folder.path()).env("PGPORT", self.port.to_string());
        client.env("PGUSER", user).env("PGDATABASE", "postgres").env("PGCLIENTENCODING", "UTF8");
        client.current_dir(&self.folder).stdin(Stdio::null());
        client
    }

    /// A client that is the superuser.
    pub fn psql(&self) -> Command {
        let mut psql = self.client("psql", "postgres");
        psql.args(["-XqAt", "-v", "ON_ERROR_STOP=1"]);
        psql
    }

    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        exits_with(0, self.psql().args(["-c", sql])).trim().to_owned()
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = self.as_owner(self.programs.join(name));
        command.args(["-D", "data"]);
        command
    }

    /// The servers refuse to run as root.
    fn as_owner(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("env");
        if is_root() {
            command.args(["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"]);
        }
        command.arg(program).current_dir(&self.folder);
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.kill();
    }
}

fn free_port() -> u16 {
    free_address().port()
}

fn is_root() -> bool {
    exits_with(0, Command::new("id").arg("-u")) == "0\n"
}
