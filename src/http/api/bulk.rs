//! Lets a request for many deliveries or instances count them first, and then take no others.

use serde::Serialize;
use utoipa::{IntoParams, ToSchema};

use super::extract::Parameters;
use crate::http::error::{HttpError, Result};
use crate::http::request::HttpRequest;
use crate::http::shards::{Cursor, Shards};
use crate::inspect::Resolved;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct BulkParameters {
    /// Only count
    #[param(rename = "dry-run", required = false)]
    pub dry_run: bool,
    /// The `asOf` of a dry run. Whatever has come into the list since is left alone.
    #[param(rename = "as-of", value_type = Option<String>)]
    as_of: Option<Cursor>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BulkCount {
    count: usize,
    /// Only after a dry run
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    as_of: Option<String>,
}

impl Parameters for BulkParameters {
    fn parse(request: &HttpRequest, shards: &Shards) -> Result<Self> {
        let as_of = request.one("as-of")?.map(|text| {
            shards
                .cursor(text)
                .ok_or_else(|| HttpError::bad_request("as-of must be the asOf of a dry run"))
        });
        Ok(Self { dry_run: request.flag("dry-run")?, as_of: as_of.transpose()? })
    }
}

impl BulkParameters {
    pub fn as_of(&self, shard: usize) -> Option<u64> {
        self.as_of.as_ref().map(|cursor| cursor.0[shard])
    }

    pub fn count(&self, by_shard: &[Resolved]) -> BulkCount {
        let as_of = Cursor(by_shard.iter().map(|resolved| resolved.as_of).collect());
        BulkCount {
            count: by_shard.iter().map(|resolved| resolved.count).sum(),
            as_of: self.dry_run.then(|| as_of.to_string()),
        }
    }
}
