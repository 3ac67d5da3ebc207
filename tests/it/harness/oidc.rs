//! A real OpenID Connect provider.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::process::{Command, Stdio};

use reqwest::blocking::Client;
use reqwest::redirect::Policy;
use serde_json::Value as Json;
use url::{Url, form_urlencoded};

use super::{Process, eventually, free_address, send, use_ring};

const REDIRECT: &str = "http://client.invalid/";

pub struct Provider {
    pub issuer: String,
    address: SocketAddr,
    client: Client,
    process: Process,
}

impl Provider {
    /// `flags` are those of `oidc-provider-mock`.
    pub fn start(flags: &[&str]) -> Self {
        Self::start_at(free_address(), flags)
    }

    fn start_at(address: SocketAddr, flags: &[&str]) -> Self {
        use_ring();
        let mut command = Command::new("oidc-provider-mock");
        command.args(["--port", &address.port().to_string()]).args(flags);
        let process = Process(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        let client = Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .redirect(Policy::none())
            .build()
            .unwrap();
        let issuer = format!("http://{address}");
        eventually("the provider to listen", || client.get(format!("{issuer}/jwks")).send().ok());
        Self { issuer, address, client, process }
    }

    pub fn stop(&mut self) {
        self.process.kill();
    }

    /// It comes back with a new key.
    pub fn restart(&mut self, flags: &[&str]) {
        self.stop();
        *self = Self::start_at(self.address, flags);
    }

    /// Logs a user in by the authorization code flow, and gives the ID token.
    pub fn log_in(&self, user: &str, claims: Json, audience: &str) -> String {
        let put = self.client.put(format!("{}/users/{user}", self.issuer));
        send(put.header("content-type", "application/json").body(claims.to_string()))
            .expect(204, "");
        let query = format!(
            "client_id={audience}&redirect_uri={REDIRECT}&response_type=code&scope=openid+email"
        );
        let answer =
            send(self.post(&format!("authorize?{query}"), &[("sub", user)])).expect(302, "");
        let back = Url::parse(answer.header("location")).unwrap();
        let code = &back.query_pairs().collect::<HashMap<_, _>>()["code"];
        let form =
            [("grant_type", "authorization_code"), ("code", code), ("redirect_uri", REDIRECT)];
        let tokens =
            send(self.post("token", &form).basic_auth(audience, Some("secret"))).expect(200, "");
        tokens.json()["id_token"].as_str().unwrap().into()
    }

    fn post(&self, path: &str, form: &[(&str, &str)]) -> reqwest::blocking::RequestBuilder {
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        let request = self.client.post(format!("{}/oauth2/{path}", self.issuer));
        request.header("content-type", "application/x-www-form-urlencoded").body(body)
    }
}
