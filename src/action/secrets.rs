//! The server's secrets by name. No message ever holds a value.

use std::collections::HashMap;

use standardwebhooks::Webhook as Signer;
use url::Url;

pub const SECRET_PREFIX: &str = "TRIPLEWIRE_SECRET_";
/// A shorter value would be found in replies by chance.
const SHORTEST_HIDDEN: usize = 6;

/// Why a secret cannot be used. The messages follow a sentence that names it.
#[derive(Debug, thiserror::Error)]
pub enum SecretError {
    #[error("set {variable}, or {name} under [secrets] in the settings file")]
    Unset { name: String, variable: String },
    #[error(
        "a rule that was written over HTTP may use only a secret whose setting lists its hosts"
    )]
    NoHosts,
    #[error("its setting does not list the host {0}")]
    UnlistedHost(String),
    #[error("its value must be whsec_ and a base64 key, as from `openssl rand -base64 32`")]
    NotASigningKey,
    #[error("its value must be an http or https URL")]
    NotAUrl,
}

#[derive(Default)]
pub struct Secrets(HashMap<String, Secret>);

#[derive(Default)]
struct Secret {
    value: Option<String>,
    /// The hosts that the secret may go to. With none, it goes wherever a rule file sends it.
    hosts: Vec<String>,
}

impl Secrets {
    pub fn set(&mut self, name: &str, value: &str) {
        self.0.entry(variable(name)).or_default().value = Some(value.trim().to_owned());
    }

    pub fn allow(&mut self, name: &str, host: &str) {
        self.0.entry(variable(name)).or_default().hosts.push(host.to_lowercase());
    }

    /// The value of a secret that is to go to a URL. The URL is not known yet if a field gives it.
    pub fn get(
        &self,
        name: &str,
        url: Option<&Url>,
        is_trusted: bool,
    ) -> Result<&str, SecretError> {
        let variable = variable(name);
        let Some(Secret { value: Some(value), hosts }) = self.0.get(&variable) else {
            return Err(SecretError::Unset { name: name.into(), variable });
        };
        if hosts.is_empty() {
            return if is_trusted { Ok(value) } else { Err(SecretError::NoHosts) };
        }
        let Some(host) = url.and_then(Url::host_str) else { return Ok(value) };
        let with_port =
            url.and_then(Url::port_or_known_default).map(|port| format!("{host}:{port}"));
        if hosts.iter().any(|listed| listed == host || Some(listed) == with_port.as_ref()) {
            Ok(value)
        } else {
            Err(SecretError::UnlistedHost(host.into()))
        }
    }

    /// Takes the secrets out of what another server has said, which may become a field or an error.
    pub fn hide(&self, text: String) -> String {
        let values = self
            .0
            .values()
            .filter_map(|secret| secret.value.as_deref())
            .filter(|value| value.len() >= SHORTEST_HIDDEN);
        values.fold(text, |text, value| text.replace(value, "[secret]"))
    }
}

pub fn signer(value: &str) -> Result<Signer, SecretError> {
    if matches!(value, "" | "whsec_") {
        return Err(SecretError::NotASigningKey);
    }
    Signer::new(value).map_err(|_| SecretError::NotASigningKey)
}

pub fn parse_url(value: &str) -> Result<Url, SecretError> {
    let url = Url::parse(value).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or(SecretError::NotAUrl)
}

fn variable(name: &str) -> String {
    [
        SECRET_PREFIX,
        &name.to_uppercase().replace(|character: char| !character.is_alphanumeric(), "_"),
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_the_standards_known_answer() {
        let mut secrets = Secrets::default();
        secrets.set("MY_HOOK", "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw\n");
        let signer = signer(secrets.get("my-hook", None, true).unwrap()).unwrap();
        let signature =
            signer.sign("msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, br#"{"test": 2432232314}"#);
        assert_eq!(signature.unwrap(), "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }
}
