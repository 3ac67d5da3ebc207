//! The order in which a query is written does not decide how many quads it reads.

use std::cell::Cell;
use std::time::Duration;

use triplewire_sparql::guard::Deadline;
use triplewire_sparql::term::{Time, Value};
use triplewire_sparql::{
    Binding, EVALUATOR, Part, Spelling, bind, parse_query, parser, pattern_of,
};

use super::quads::{Id, Ids, Pattern, Quads, Scan};
use super::{Request, Store, rows};
use crate::config::Limits;
use crate::disk::Result;

const CUSTOMERS: usize = 2_000;

struct Counting<'a>(&'a dyn Quads, Cell<usize>);

impl Quads for Counting<'_> {
    fn id(&self, value: &Value) -> Result<Option<Id>> {
        self.0.id(value)
    }

    fn value(&self, id: Id) -> Result<Value> {
        self.0.value(id)
    }

    fn scan(&self, pattern: Pattern) -> Scan<'_> {
        Box::new(self.0.scan(pattern).inspect(|_| self.1.update(|count| count + 1)))
    }

    fn contains(&self, ids: Ids) -> Result<bool> {
        self.0.contains(ids)
    }

    fn contains_graph(&self, graph: Id) -> Result<bool> {
        self.0.contains_graph(graph)
    }

    fn named_graphs(&self) -> Result<Scan<'_, Id>> {
        self.0.named_graphs()
    }
}

#[test]
fn a_join_starts_from_its_smallest_pattern_however_it_is_written() {
    let customer = |n| {
        format!(
            ":c{n} :status :Active ; :email 'e{n}' ; :city :t{} . :t{} :in :Land .",
            n % 500,
            n % 500
        )
    };
    let data = String::from_iter((0..CUSTOMERS).map(customer));
    let update = format!("PREFIX : <urn:x:> INSERT DATA {{ GRAPH :g {{ {data} :c7 :vip 1 }} }}");
    let request = Request::parse(
        &parser(),
        &update,
        Spelling::Normal,
        None,
        "".into(),
        &|_, _| unreachable!(),
    );
    let store = Store::in_memory().unwrap();
    store.execute(request.unwrap().operations, &Limits::default()).unwrap();
    let snapshot = store.snapshot().unwrap();
    for (pattern, count) in [
        ("?o :status :Active ; :email 'e7'", 1),
        ("?o :email 'e7' ; :status :Active", 1),
        ("?o :status :Active ; :email 'none'", 0),
        ("?o :status :Active ; :vip ?v", 1),
        ("?t :in :Land . ?other :city ?t ; :status :Active . ?o :city ?t ; :email 'e7'", 4),
        ("GRAPH ?g { ?o :status :Active } GRAPH :g { ?o :email 'e7' }", 1),
        ("?o :status :Active OPTIONAL { ?o :vip ?v } ?o :email 'e7'", 1),
        ("?o :status :Active BIND(1 AS ?one) ?o :email 'e7'", 1),
        ("?o :email 'e7' OPTIONAL { ?other :status :Active ; :city ?t . ?o :city ?t }", 4),
        ("?o :email 'e7' FILTER EXISTS { ?other :status :Active ; :vip 2 }", 0),
        ("?o :email 'e7' MINUS { ?o :status :Active }", 0),
        ("?o :status :Active { ?o :email 'e7' } UNION { ?o :email 'e8' }", 2),
        ("?o :status :Active ; :email ?m FILTER(?m = 'e7')", 1),
        ("?o :status :Active ; :email ?m FILTER(?m IN ('e7', 'e8', 'e7'))", 2),
        ("?o :status :Active VALUES ?o { :c1 :c2 }", 2),
        ("?o :status :Active ; :city/:in :Land ; :email 'e7'", 1),
    ] {
        let mut query =
            parse_query(&parser(), &format!("PREFIX : <urn:x:> SELECT * {{ {pattern} }}")).unwrap();
        bind(Part::Pattern(pattern_of(&mut query)), Time(0), &|_| Binding::Free);
        let counting = Counting(snapshot.tables(), Cell::new(0));
        let deadline = Deadline::after(Duration::from_secs(600));
        let found = rows(&counting, &EVALUATOR, query, deadline, Limits::default().rows()).unwrap();
        assert_eq!(found.len(), count, "{pattern}");
        assert!(
            counting.1.get() < CUSTOMERS / 10,
            "{} quads were read for {pattern}",
            counting.1.get()
        );
    }
}
