//! Accepts the Bearer tokens of an OpenID Connect provider, and reads a name and rights from their claims.

mod login;
mod provider;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use clap::{Args, ValueEnum};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, Header, Validation};
use serde_json::Value as Json;
use url::Url;

use super::{AccessError, Caller, Right};
use crate::config::TOKEN_CLOCK_SKEW;
pub use login::{Authorization, Grant};
pub use provider::ProviderError;
use provider::{Keys, Provider};

#[derive(Args, Clone)]
#[command(next_help_heading = "OpenID Connect")]
pub struct OidcSettings {
    /// Provider whose Bearer tokens are accepted; with it, every request needs credentials
    #[arg(long, value_name = "URL")]
    pub oidc_issuer: Option<Url>,

    /// Audience that a token must have
    #[arg(long, value_name = "NAME")]
    pub oidc_audience: Option<String>,

    /// Claim that has the user's name
    #[arg(long, value_name = "CLAIM", default_value = "sub")]
    pub oidc_user_claim: String,

    /// Claim that has the user's rights, or the roles of oidc-roles; a dot leads into an object
    #[arg(long, value_name = "CLAIM", default_value = "rights")]
    pub oidc_rights_claim: String,

    /// Rights of each value of that claim, as in editors=read+write
    #[arg(long, value_name = "ROLES", value_delimiter = ',', value_parser = parse_role)]
    pub oidc_roles: Vec<Role>,

    /// Client as which the console logs its users in at the provider; by default the audience
    #[arg(long, value_name = "NAME")]
    pub oidc_client_id: Option<String>,

    /// Secret of that client, if it has one
    #[arg(long, value_name = "SECRET", hide_env_values = true)]
    pub oidc_client_secret: Option<String>,

    /// Scopes that the console asks for
    #[arg(long, value_name = "SCOPES", default_value = "openid profile email")]
    pub oidc_scopes: String,

    /// PEM file of further certificate authorities to trust for the provider
    #[arg(long, value_name = "FILE")]
    pub oidc_ca: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Role {
    name: String,
    rights: Vec<Right>,
}

fn parse_role(text: &str) -> Result<Role, String> {
    let (name, rights) = text.rsplit_once('=').ok_or("write a role as editors=read+write")?;
    let right =
        |name: &str| Right::from_str(name, false).map_err(|_| format!("{name:?} is no right"));
    Ok(Role { name: name.into(), rights: rights.split('+').map(right).collect::<Result<_, _>>()? })
}

pub struct Oidc {
    settings: OidcSettings,
    provider: Arc<Provider>,
}

impl Oidc {
    /// Gives nothing if the settings name no provider. The provider need not be running yet.
    pub fn start(settings: &OidcSettings) -> Result<Option<Self>, ProviderError> {
        let Some(issuer) = &settings.oidc_issuer else { return Ok(None) };
        let provider = Provider::start(issuer.clone(), settings.oidc_ca.as_deref())?;
        Ok(Some(Self { settings: settings.clone(), provider }))
    }

    pub async fn identify(&self, token: &str) -> Result<Caller, AccessError> {
        self.identify_for(token, self.settings.oidc_audience.as_deref().unwrap_or_default()).await
    }

    async fn identify_for(&self, token: &str, audience: &str) -> Result<Caller, AccessError> {
        let header = jsonwebtoken::decode_header(token).ok();
        let header = header.filter(|header| header.alg.family() != AlgorithmFamily::Hmac);
        let header =
            header.ok_or_else(|| invalid("is no JWT that is signed with a provider's key"))?;
        let mut claims = verify(token, &header, audience, &self.provider.keys())?;
        if claims.is_none() {
            // The provider may have begun to use a new key.
            let keys = self.provider.newest_keys().await.map_err(AccessError::Provider)?;
            claims = verify(token, &header, audience, &keys)?;
        }
        self.caller(&claims.ok_or_else(|| invalid("is not signed with a key of the issuer"))?)
    }

    fn caller(&self, claims: &Json) -> Result<Caller, AccessError> {
        let OidcSettings { oidc_user_claim, oidc_rights_claim, oidc_roles, .. } = &self.settings;
        let name = claim(claims, oidc_user_claim).as_str().filter(|name| !name.is_empty());
        let name = name
            .ok_or_else(|| invalid(&format!("has no claim {oidc_user_claim} (oidc-user-claim)")))?;
        let values = match claim(claims, oidc_rights_claim) {
            Json::Array(items) => Vec::from_iter(items.iter().filter_map(Json::as_str)),
            other => other.as_str().unwrap_or_default().split(' ').collect(),
        };
        let rights: BTreeSet<_> = if oidc_roles.is_empty() {
            Right::ALL.into_iter().filter(|right| values.contains(&right.name())).collect()
        } else {
            let roles = oidc_roles.iter().filter(|role| values.contains(&&*role.name));
            roles.flat_map(|role| role.rights.clone()).collect()
        };
        if rights.is_empty() {
            return Err(AccessError::Forbidden(format!(
                "the token's claim {oidc_rights_claim} gives no right (oidc-rights-claim, oidc-roles)"
            )));
        }
        let seconds = claims["exp"].as_f64().and_then(|end| Duration::try_from_secs_f64(end).ok());
        let expires = seconds.and_then(|seconds| SystemTime::UNIX_EPOCH.checked_add(seconds));
        Ok(Caller::User { name: name.into(), rights, expires, session: None })
    }
}

/// The claims of a token, or nothing if none of the keys has signed it.
fn verify(
    token: &str,
    header: &Header,
    audience: &str,
    keys: &Keys,
) -> Result<Option<Json>, AccessError> {
    let mut validation = Validation::new(header.alg);
    validation.set_required_spec_claims(&["exp", "iss", "aud"]);
    validation.set_issuer(&[&keys.issuer]);
    validation.set_audience(&[audience]);
    validation.validate_nbf = true;
    // Together these let a token start early, and never end late.
    validation.leeway = TOKEN_CLOCK_SKEW.as_secs();
    validation.reject_tokens_expiring_in_less_than = validation.leeway;
    for key in keys.candidates(header) {
        let error = match jsonwebtoken::decode::<Json>(token, key, &validation) {
            // The library also takes a list of issuers.
            Ok(data) if !data.claims["iss"].is_string() => {
                return Err(invalid("has no valid claim iss"));
            }
            Ok(data) => return Ok(Some(data.claims)),
            Err(error) => error,
        };
        return Err(match error.kind() {
            ErrorKind::ExpiredSignature => invalid("has expired"),
            ErrorKind::ImmatureSignature => invalid("is not valid yet"),
            ErrorKind::InvalidIssuer => invalid("is from another issuer (oidc-issuer)"),
            ErrorKind::InvalidAudience => invalid("is for another audience (oidc-audience)"),
            ErrorKind::MissingRequiredClaim(name) | ErrorKind::InvalidClaimFormat(name) => {
                invalid(&format!("has no valid claim {name}"))
            }
            ErrorKind::InvalidToken | ErrorKind::Base64(_) | ErrorKind::Json(_) => {
                invalid("is malformed")
            }
            _ => continue,
        });
    }
    Ok(None)
}

/// A claim whose name is a URL has dots of its own, so the whole name is tried first.
fn claim<'c>(claims: &'c Json, name: &str) -> &'c Json {
    claims.get(name).unwrap_or_else(|| name.split('.').fold(claims, |object, part| &object[part]))
}

fn invalid(cause: &str) -> AccessError {
    AccessError::InvalidToken(format!("the token {cause}"))
}
