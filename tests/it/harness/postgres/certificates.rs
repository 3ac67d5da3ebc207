//! Certificates as OpenSSL makes them, by the recipes in the manuals of PostgreSQL and NATS.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use super::super::exits_with;

const NEW_KEY: &str = "-nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1";

/// A folder with `NAME.crt` and `NAME.key` for each certificate.
pub struct Certificates(TempDir);

impl Certificates {
    /// It starts with the certificate `authority`.
    pub fn with_authority() -> Self {
        let certificates = Self(TempDir::new().unwrap());
        certificates.self_signed("authority", "Authority");
        certificates
    }

    /// It is marked as an authority, and has no alternative names.
    pub fn self_signed(&self, name: &str, common_name: &str) {
        self.openssl(&format!(
            "req -new -x509 {NEW_KEY} -out {name}.crt -keyout {name}.key -subj /CN={common_name}"
        ));
    }

    /// Without `extensions`, it has version 1.
    pub fn signed(&self, name: &str, common_name: &str, days: i32, extensions: Option<&str>) {
        self.openssl(&format!(
            "req -new {NEW_KEY} -out request -keyout {name}.key -subj /CN={common_name}"
        ));
        let mut line = format!(
            "x509 -req -in request -days {days} -CA authority.crt -CAkey authority.key -out {name}.crt"
        );
        if let Some(extensions) = extensions {
            fs::write(self.path("extensions"), extensions).unwrap();
            line += " -extfile extensions";
        }
        self.openssl(&line);
    }

    pub fn path(&self, file: &str) -> String {
        self.0.path().join(file).to_str().unwrap().into()
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn openssl(&self, line: &str) {
        exits_with(0, Command::new("openssl").args(line.split(' ')).current_dir(&self.0));
    }
}
