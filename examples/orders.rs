//! Embeds Triplewire in a program. Two orders are placed, and the one that is not paid within two
//! seconds makes a rule fire.
//!
//! Run it with `cargo run --example orders -- DIRECTORY`, where the directory is a new one.

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;

use triplewire::{Dataset, QueryResults, Rules, Start};

const RULES: &str = r#"
@prefix ev: <http://EventFramework/Schema/> .
@prefix :   <http://example.org/shop/> .

:OrderPlaced a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?order :total ?total" .
:OrderPaid a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?order :paid true" .

:OrderUnpaid a ev:ComplexEvent ;
  ev:partitionBy "?order" ;
  ev:stages (
    [ ev:await :OrderPlaced ]
    [ ev:await [ ev:operator ev:Not ; ev:operands :OrderPaid ] ; ev:within "PT2S" ]
  ) .
"#;

const PREFIX: &str = "PREFIX : <http://example.org/shop/>";

fn main() -> Result<(), Box<dyn Error>> {
    let directory = std::env::args_os().nth(1).ok_or("name a new data directory")?;
    run(Path::new(&directory), &mut io::stdout())
}

pub fn run(directory: &Path, out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let dataset = Dataset::builder(directory)
        .rules(Rules::from_turtle("orders.ttl", RULES))
        .set("query-timeout", "PT30S")
        .open()?;
    let firings = dataset.firings(Start::Now)?;

    let orders = format!("{PREFIX} INSERT DATA {{ :o1 :total 30 ; :paid true . :o2 :total 45 }}");
    let commit =
        dataset.update(&orders)?.ok_or("the orders are there already; name a new directory")?;
    writeln!(out, "placed two orders in commit {commit}")?;

    // The iterator waits for each firing, so this loop sleeps until the deadline has passed.
    for firing in firings {
        let firing = firing?;
        if let ("OrderUnpaid", Some(order)) = (firing.rule(), firing.field("order")) {
            writeln!(out, "{order} was not paid in time")?;
            dataset.update(&format!("{PREFIX} INSERT DATA {{ {order} :overdue true }}"))?;
            break;
        }
    }

    let overdue = dataset.query(&format!("{PREFIX} SELECT ?order {{ ?order :overdue true }}"))?;
    if let QueryResults::Solutions { rows, .. } = overdue {
        for row in rows {
            writeln!(out, "{} is marked as overdue", row["order"])?;
        }
    }
    Ok(dataset.close()?)
}
