//! Where events come from, other than writes to the store.
//!
//! Every source turns what it gets into a [`Proposal`](crate::pipeline::Proposal), with ids or numbers by
//! which the pipeline drops repeats. [`posted`] and [`satellite`] do that for a request that has come to the
//! API. A source that fetches its events implements [`EventSource`], and has one line in `register!`.

mod event_source;
pub mod posted;
mod rule_errors;
pub mod satellite;

use tokio::task::JoinSet;
use triplewire_sparql::term::Name;

pub use event_source::SourceContext;
use event_source::{EventSource, SetupError};

/// Declares the module of each source, and all that has to list the sources.
macro_rules! register {
    ($($module:ident::$source:ident,)*) => {
        $(mod $module;)*

        // The settings of all sources. A doc comment would become a part of `--help`.
        #[derive(clap::Args)]
        #[group(skip)]
        pub struct SourceSettings {
            $(#[command(flatten)] $module: <$module::$source as EventSource>::Settings,)*
        }

        pub struct Sources {
            $($module: $module::$source,)*
        }

        impl Sources {
            pub fn new(settings: SourceSettings) -> Result<Self, SetupError> {
                Ok(Self { $($module: EventSource::new(settings.$module)?,)* })
            }

            /// The names that `ev:database` may have.
            pub fn databases(&self) -> Vec<Name> {
                [$(self.$module.databases()),*].concat()
            }

            /// Gives the tasks of all sources, which run until they are aborted.
            pub async fn start(self, context: &SourceContext) -> JoinSet<()> {
                let mut tasks = JoinSet::new();
                $(self.$module.start(context, &mut tasks).await;)*
                tasks
            }
        }
    };
}

register! {
    postgres::Databases,
    mqtt::Messages,
}
