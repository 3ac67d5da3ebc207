//! The server's secrets by name. No message ever holds a value.

use std::collections::HashMap;

use standardwebhooks::Webhook as Signer;

pub const SECRET_PREFIX: &str = "TRIPLEWIRE_SECRET_";

#[derive(Default)]
pub struct Secrets(HashMap<String, String>);

impl Secrets {
    pub fn set(&mut self, name: &str, value: &str) {
        self.0.insert(variable(name), value.trim().to_owned());
    }

    /// The Standard Webhooks key of a name, or what to do to have one.
    pub fn signer(&self, name: &str) -> Result<Signer, String> {
        let variable = variable(name);
        let value = self.0.get(&variable);
        let value = value.ok_or_else(|| {
            format!("set {variable}, or {name} under [secrets] in the settings file")
        })?;
        let help = "its value must be whsec_ and a base64 key, as from `openssl rand -base64 32`";
        let signer = Signer::new(value).ok().filter(|_| !matches!(&**value, "" | "whsec_"));
        signer.ok_or_else(|| help.into())
    }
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
        let signer = secrets.signer("my-hook").unwrap();
        let signature =
            signer.sign("msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, br#"{"test": 2432232314}"#);
        assert_eq!(signature.unwrap(), "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }
}
