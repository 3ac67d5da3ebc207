//! Random shapes, and random updates of the few terms that they know.

use fastrand::Rng;

const NODES: [&str; 5] = [":n0", ":n1", ":n2", ":n3", ":n4"];
const LINKS: [&str; 3] = [":p", ":q", ":r"];
const CLASSES: [&str; 3] = [":A", ":B", ":C"];
const NUMBERS: [&str; 3] = ["1", "2", "30"];
const TEXTS: [&str; 4] = ["'a'", "'abc'", "'a'@en", "'b'@en"];
const GRAPHS: [&str; 2] = [":g", ":h"];

/// The patterns of constraints in SPARQL. `P`, `Q` and `C` stand for two links and a class.
const QUERIES: [&str; 9] = [
    "$this P ?value . ?value Q ?other",
    "$this P ?value FILTER NOT EXISTS { ?value a C }",
    "$this P ?value . ?other P ?value FILTER(?other != $this)",
    "$this P ?value OPTIONAL { ?value Q ?far . ?far a C } FILTER(!BOUND(?far))",
    "{ $this P ?value } UNION { ?value Q $this } ?value :low ?number",
    "$this P+ ?value . ?value ^Q/:high ?number",
    "$this P ?value FILTER NOT EXISTS { ?value Q ?far FILTER NOT EXISTS { ?far a C } }",
    "$this :low ?value . :n0 :high ?most FILTER(?value > ?most)",
    "$this P ?value FILTER EXISTS { ?any Q ?other . ?other a C }",
];

struct Generator<'r> {
    random: &'r mut Rng,
    /// Whether a shape may refer to any named shape, and so to itself.
    is_recursive: bool,
    turtle: String,
    count: usize,
}

/// Every shape has an IRI, so that all validators call it the same.
pub fn shapes(random: &mut Rng, is_recursive: bool) -> String {
    let mut generator = Generator { random, is_recursive, turtle: String::new(), count: 0 };
    for root in 0..3 {
        let target = generator.target();
        let body = generator.node_body(2, true);
        generator.turtle += &format!(":Root{root} a sh:NodeShape ; {target} ; {body} .\n");
    }
    generator.turtle
}

impl Generator<'_> {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn name(&mut self, body: String) -> String {
        self.count += 1;
        self.turtle += &format!(":S{} {body} .\n", self.count);
        format!(":S{}", self.count)
    }

    fn query(&mut self, columns: &str, pattern: &str) -> String {
        let [first, second, class] = [&LINKS, &LINKS, &CLASSES].map(|choices| self.pick(choices));
        let pattern =
            pattern.replace(" P ", &format!(" {first} ")).replace(" P+", &format!(" {first}+"));
        let pattern = pattern.replace('Q', second).replace(" C", &format!(" {class}"));
        format!(
            "sh:select \"PREFIX : <http://example.org/shop/> SELECT {columns} WHERE {{ {pattern} }}\""
        )
    }

    fn target(&mut self) -> String {
        match self.random.u8(..9) {
            0..4 => format!("sh:targetClass {}", self.pick(&CLASSES)),
            4 | 5 => format!("sh:targetNode {}, {}", self.pick(&NODES), self.pick(&NODES)),
            6 => format!("sh:targetSubjectsOf {}", self.pick(&LINKS)),
            7 => format!("sh:targetObjectsOf {}", self.pick(&LINKS)),
            _ => {
                let query = self.query("?this", "?this P ?other FILTER NOT EXISTS { ?other a C }");
                format!("sh:target [ a sh:SPARQLTarget ; {query} ]")
            }
        }
    }

    fn path(&mut self, depth: u8) -> String {
        let kind = self.random.u8(..if depth == 0 { 1 } else { 11 });
        let mut inner = || self.path(depth - 1);
        match kind {
            5 => format!("[ sh:inversePath {} ]", self.pick(&LINKS)),
            6 => format!("( {} {} )", inner(), inner()),
            7 => format!("[ sh:alternativePath ( {} {} ) ]", inner(), inner()),
            8 => format!("[ sh:zeroOrMorePath {} ]", inner()),
            9 => format!("[ sh:oneOrMorePath {} ]", inner()),
            10 => format!("[ sh:zeroOrOnePath {} ]", inner()),
            _ => self.pick(&LINKS).into(),
        }
    }

    /// `is_positive` says that no negation lies between here and the root.
    fn node_shape(&mut self, depth: u8, is_positive: bool) -> String {
        if self.is_recursive && is_positive && self.random.bool() {
            return format!(":Root{}", self.random.u8(..3));
        }
        let body = self.node_body(depth.saturating_sub(1), is_positive);
        self.name(format!("a sh:NodeShape ; {body}"))
    }

    fn node_body(&mut self, depth: u8, is_positive: bool) -> String {
        let mut parts = Vec::new();
        for _ in 0..self.random.usize(1..=1 + usize::from(depth)) {
            parts.push(format!("sh:property {}", self.property_shape(depth, is_positive)));
        }
        match self.random.u8(..10) {
            0 => parts
                .push("sh:closed true ; sh:ignoredProperties ( rdf:type :p :q :low :high )".into()),
            1 | 2 => {
                let pattern = self.pick(&QUERIES);
                parts.push(format!("sh:sparql [ {} ]", self.query("$this ?value", pattern)));
            }
            3..6 => parts.push(self.link_constraint(depth, is_positive)),
            _ => {}
        }
        parts.join(" ; ")
    }

    fn property_shape(&mut self, depth: u8, is_positive: bool) -> String {
        let severity = self.pick(&["", "", "", "sh:severity sh:Warning ; "]);
        let body = match self.random.u8(..8) {
            0 => format!(
                "sh:path {} ; {}",
                self.pick(&[":low", "( :p :low )"]),
                self.pick(&[
                    "sh:lessThan :high",
                    "sh:lessThanOrEquals :high",
                    "sh:minExclusive 1",
                    "sh:maxInclusive 2",
                    "sh:equals :high",
                    "sh:in ( 1 30 )",
                ])
            ),
            1 => format!(
                "sh:path {} ; {}",
                self.pick(&[":label", "( [ sh:inversePath :q ] :label )"]),
                self.pick(&[
                    "sh:uniqueLang true",
                    "sh:languageIn ( 'en' )",
                    "sh:datatype xsd:string",
                    "sh:pattern '^a'",
                    "sh:minLength 2",
                    "sh:maxLength 1",
                ])
            ),
            _ => {
                let constraint = match self.random.u8(..if depth == 0 { 6 } else { 10 }) {
                    0 => format!("sh:minCount {}", self.random.u8(1..3)),
                    1 => format!("sh:maxCount {}", self.random.u8(..3)),
                    2 => format!(
                        "{} {}",
                        self.pick(&["sh:equals", "sh:disjoint"]),
                        self.pick(&LINKS)
                    ),
                    6 => format!("sh:property {}", self.property_shape(depth - 1, is_positive)),
                    7 => {
                        let end = self.pick(&["Min", "Max"]);
                        let shape = self.node_shape(depth, is_positive && end == "Min");
                        format!("sh:qualified{end}Count 1 ; sh:qualifiedValueShape {shape}")
                    }
                    _ => self.link_constraint(depth, is_positive),
                };
                format!("sh:path {} ; {constraint}", self.path(2))
            }
        };
        self.name(format!("a sh:PropertyShape ; {severity}{body}"))
    }

    fn link_constraint(&mut self, depth: u8, is_positive: bool) -> String {
        let kind = self.random.u8(..if depth == 0 { 4 } else { 11 });
        let mut shape = |stays_positive| self.node_shape(depth, is_positive && stays_positive);
        match kind {
            4..7 => format!("sh:node {}", shape(true)),
            7 => format!("sh:not {}", shape(false)),
            8 => format!("sh:and ( {} {} )", shape(true), shape(true)),
            9 => format!("sh:or ( {} {} )", shape(true), shape(true)),
            10 => format!("sh:xone ( {} {} )", shape(false), shape(false)),
            0 => format!("sh:hasValue {}", self.pick(&NODES)),
            1 => "sh:nodeKind sh:IRI".into(),
            _ => format!("sh:class {}", self.pick(&CLASSES)),
        }
    }
}

/// With `has_blank_nodes`, it may add some, and delete them by a pattern.
pub fn update(random: &mut Rng, has_blank_nodes: bool) -> String {
    let count = random.usize(1..5);
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let mut operation = || {
        let [node, graph] = [pick(&NODES), pick(&GRAPHS)];
        let triple = match pick(&[
            "link", "link", "link", "link", "type", "type", "class", "number", "number", "text",
        ]) {
            "link" => [node, pick(&LINKS), pick(&NODES)],
            "type" => [node, "a", pick(&CLASSES)],
            "class" => [pick(&CLASSES), "rdfs:subClassOf", pick(&CLASSES)],
            "number" => [node, pick(&[":low", ":high"]), pick(&NUMBERS)],
            _ => [node, ":label", pick(&TEXTS)],
        };
        let [subject, predicate, object] = triple;
        match pick(&["add", "add", "add", "add", "remove", "remove", "clear", "blank"]) {
            "remove" => format!("DELETE WHERE {{ GRAPH ?g {{ {subject} {predicate} ?any }} }}"),
            "clear" => format!("DELETE WHERE {{ GRAPH {graph} {{ ?any {predicate} {object} }} }}"),
            "blank" if has_blank_nodes => {
                format!(
                    "INSERT DATA {{ GRAPH {graph} {{ {node} {} [ {predicate} {object} ] }} }}",
                    pick(&LINKS)
                )
            }
            _ => format!("INSERT DATA {{ GRAPH {graph} {{ {subject} {predicate} {object} }} }}"),
        }
    };
    Vec::from_iter((0..count).map(|_| operation())).join(" ; ")
}
