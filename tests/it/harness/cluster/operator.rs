//! An operator, an account and a user of NATS, with the JWTs that a hosted service would issue.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use nkeys::KeyPair;
use serde_json::{Value as Json, json};

pub struct Operator {
    /// The part of a server's configuration that trusts it.
    pub config: String,
    /// The user's credentials file.
    pub creds: String,
}

impl Operator {
    /// The account has these limits on JetStream.
    pub fn new(mut limits: Json) -> Self {
        let operator = KeyPair::new_operator();
        let system = KeyPair::new_account();
        let account = KeyPair::new_account();
        let user = KeyPair::new_user();
        for name in ["subs", "conn", "data", "payload"] {
            limits[name] = (-1).into();
        }
        let config = format!(
            "operator: {:?}\nsystem_account: {system_key}\nresolver: MEMORY\n\
             resolver_preload: {{ {system_key}: {:?}, {}: {:?} }}",
            jwt(&operator, &operator, json!({"type": "operator"})),
            jwt(&operator, &system, json!({"type": "account"})),
            account.public_key(),
            jwt(&operator, &account, json!({"type": "account", "limits": limits})),
            system_key = system.public_key(),
        );
        let creds = format!(
            "-----BEGIN NATS USER JWT-----\n{}\n------END NATS USER JWT------\n\n\
             -----BEGIN USER NKEY SEED-----\n{}\n------END USER NKEY SEED------\n",
            jwt(&account, &user, json!({"type": "user", "subs": -1, "data": -1, "payload": -1})),
            user.seed().unwrap(),
        );
        Self { config, creds }
    }
}

fn jwt(issuer: &KeyPair, subject: &KeyPair, mut claims: Json) -> String {
    claims["version"] = 2.into();
    let header = json!({"typ": "JWT", "alg": "ed25519-nkey"});
    let body = json!({"iss": issuer.public_key(), "sub": subject.public_key(), "nats": claims});
    let signed = [header, body].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let signature = URL_SAFE_NO_PAD.encode(issuer.sign(signed.as_bytes()).unwrap());
    format!("{signed}.{signature}")
}
