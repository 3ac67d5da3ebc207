//! Logs a user of the console in at the provider, by the authorization code flow with PKCE.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::super::{random_text, token_hash};
use super::{AccessError, Caller, Oidc, ProviderError};

/// Where to send the browser, and what it must keep until it comes back
#[derive(Serialize, ToSchema)]
pub struct Authorization {
    url: String,
    /// The provider's answer must have it too
    state: String,
    verifier: String,
}

/// What the provider has granted.
pub struct Grant {
    pub caller: Caller,
    refresh_token: Option<String>,
}

#[derive(Deserialize)]
struct TokenAnswer {
    access_token: Option<String>,
    id_token: Option<String>,
    refresh_token: Option<String>,
    error: Option<String>,
    error_description: Option<String>,
}

impl Grant {
    pub fn has_expired(&self) -> bool {
        matches!(self.caller, Caller::User { expires: Some(end), .. } if end <= SystemTime::now())
    }
}

impl Oidc {
    fn client_id(&self) -> &str {
        let settings = &self.settings;
        settings.oidc_client_id.as_deref().or(settings.oidc_audience.as_deref()).unwrap_or_default()
    }

    /// The provider sends the browser back to `redirect`, if that is registered there. `is_fresh` has it ask for a login
    /// even if it knows the browser.
    pub async fn authorize(
        &self,
        redirect: &Url,
        is_fresh: bool,
    ) -> Result<Authorization, AccessError> {
        let keys = self.provider.known_keys().await.map_err(AccessError::Provider)?;
        let mut url = keys.authorization_endpoint.clone().ok_or_else(no_login)?;
        let (state, verifier) = (random_text(), random_text());
        url.query_pairs_mut()
            .extend_pairs([
                ("response_type", "code"),
                ("client_id", self.client_id()),
                ("redirect_uri", redirect.as_str()),
                ("scope", &self.settings.oidc_scopes),
                ("state", &state),
                ("code_challenge", &token_hash(&verifier)),
                ("code_challenge_method", "S256"),
            ])
            .extend_pairs(is_fresh.then_some(("prompt", "login")));
        Ok(Authorization { url: url.into(), state, verifier })
    }

    pub async fn redeem(
        &self,
        code: &str,
        verifier: &str,
        redirect: &Url,
    ) -> Result<Grant, AccessError> {
        self.request_tokens(&[
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", verifier),
            ("redirect_uri", redirect.as_str()),
        ])
        .await
    }

    /// The provider says anew who the user is, and with which rights.
    pub async fn renew(&self, Grant { refresh_token, .. }: &Grant) -> Result<Grant, AccessError> {
        let token = refresh_token.as_deref().ok_or_else(|| super::invalid("has expired"))?;
        let grant = self
            .request_tokens(&[("grant_type", "refresh_token"), ("refresh_token", token)])
            .await?;
        Ok(Grant { refresh_token: grant.refresh_token.or(refresh_token.clone()), ..grant })
    }

    /// Providers differ in whether the access token or the ID token has the rights.
    async fn request_tokens(&self, parameters: &[(&str, &str)]) -> Result<Grant, AccessError> {
        let keys = self.provider.known_keys().await.map_err(AccessError::Provider)?;
        let endpoint = keys.token_endpoint.as_ref().ok_or_else(no_login)?;
        let secret = self.settings.oidc_client_secret.as_deref();
        let answer = self.provider.post(endpoint, parameters, self.client_id(), secret).await;
        let TokenAnswer { access_token, id_token, refresh_token, error, error_description } =
            answer.map_err(|error| AccessError::Provider(error.into()))?;
        if let Some(error) = error {
            return Err(AccessError::LoginRefused(error_description.unwrap_or(error)));
        }
        let caller = match (self.identify(&access_token.unwrap_or_default()).await, id_token) {
            (Err(_), Some(token)) => self.identify_for(&token, self.client_id()).await,
            (caller, _) => caller,
        };
        Ok(Grant { caller: caller?, refresh_token })
    }
}

fn no_login() -> AccessError {
    AccessError::Provider(ProviderError::NoLogin.into())
}
