//! The server's secrets by name. No message ever holds a value.

use std::collections::HashMap;

use standardwebhooks::Webhook as Signer;
use url::Url;

pub const SECRET_PREFIX: &str = "TRIPLEWIRE_SECRET_";
/// A shorter value would be found in replies by chance.
const SHORTEST_HIDDEN: usize = 6;

#[derive(Default)]
pub struct Secrets(HashMap<String, Secret>);

#[derive(Default)]
struct Secret {
    value: Option<String>,
    /// Where it may go. With none, it goes wherever a rule file sends it.
    hosts: Vec<String>,
}

impl Secrets {
    pub fn set(&mut self, name: &str, value: &str) {
        self.0.entry(variable(name)).or_default().value = Some(value.trim().to_owned());
    }

    pub fn allow(&mut self, name: &str, host: &str) {
        self.0.entry(variable(name)).or_default().hosts.push(host.to_lowercase());
    }

    /// The value of a secret that is to go to a URL, or what to do to have it.
    pub fn get(&self, name: &str, url: Option<&Url>, is_trusted: bool) -> Result<&str, String> {
        let variable = variable(name);
        let Some(Secret { value: Some(value), hosts }) = self.0.get(&variable) else {
            return Err(format!("set {variable}, or {name} under [secrets] in the settings file"));
        };
        let host = url.and_then(Url::host_str);
        let with_port =
            url.and_then(|url| Some(format!("{}:{}", host?, url.port_or_known_default()?)));
        let is_listed = host.is_none()
            || hosts.iter().any(|own| Some(&**own) == host || Some(own) == with_port.as_ref());
        match (hosts.is_empty(), is_trusted, is_listed) {
            (true, true, _) | (false, _, true) => Ok(value),
            (true, false, _) => Err("a rule that was written over HTTP may use only a secret whose setting lists its hosts".into()),
            (false, _, false) => Err(format!("its setting does not list the host {}", host.unwrap_or_default())),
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

pub fn signer(value: &str) -> Result<Signer, String> {
    let help = "its value must be whsec_ and a base64 key, as from `openssl rand -base64 32`";
    Signer::new(value).ok().filter(|_| !matches!(value, "" | "whsec_")).ok_or_else(|| help.into())
}

fn variable(name: &str) -> String {
    [SECRET_PREFIX, &name.to_uppercase().replace(|c: char| !c.is_alphanumeric(), "_")].concat()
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
