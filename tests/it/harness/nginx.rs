//! A real nginx in front of a server, with no setting for the proxy but `proxy_pass`.

use std::fs;
use std::net::TcpStream;
use std::process::Command;

use tempfile::TempDir;

use super::{Process, eventually, free_address};

pub struct Nginx {
    pub url: String,
    _process: Process,
    _folder: TempDir,
}

impl Nginx {
    pub fn before(server_url: &str) -> Self {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let address = free_address();
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let temporary = temporary.map(|kind| format!("{kind}_temp_path {kind};")).concat();
        let settings = format!(
            "daemon off; master_process off; pid pid; error_log stderr crit; events {{}}
             http {{ access_log off; {temporary}
                     server {{ listen {address}; location / {{ proxy_pass {server_url}; }} }} }}"
        );
        fs::write(folder.path().join("nginx.conf"), settings).unwrap();
        let mut command = Command::new("nginx");
        command.arg("-p").arg(folder.path()).args(["-c", "nginx.conf", "-e", "stderr"]);
        let mut process = Process(command.spawn().expect("nginx is on the PATH"));
        eventually("nginx to listen", || {
            assert!(process.0.try_wait().unwrap().is_none(), "nginx ended");
            TcpStream::connect(address).ok()
        });
        Self { url: format!("http://{address}"), _process: process, _folder: folder }
    }
}
