//! Generated SPARQL gives what it gives in Jena, but where the standard sides against Jena.
//! `expressions.rs` and `grammar.rs` have the standard's answers for those cases.

use fastrand::Rng;
use oxrdf::{Literal, NamedNode, Term};
use serde_json::Value as Json;
use spareval::ExpressionTerm;

use crate::harness::{Answer, Kind, Server, Store, project, seeds};

const TERMS: &str = r"0 1 -7 +02 9223372036854775807 123456789012345678901234567890 '01'^^xsd:int
    2.5 -2.5 1.50 0.1234567890123456789012 -0.4 1e0 -2.5e0 1e308 0.1e0 -0e0 1.5e-7 'NaN'^^xsd:double
    'INF'^^xsd:double '0.1'^^xsd:float true false '1'^^xsd:boolean
    '' 'a' 'abc' 'B' 'é😀ß' '12' '\t1.5\n' '1e2' 'true' 'en' '*' '2020-01-31' 'P1Y2D'
    'a'@en 'abc'@en-gb ''@en 'a'^^:t :a UNDEF
    '2020-01-31T10:00:00Z'^^xsd:dateTime '2020-01-31T11:00:00.50+01:00'^^xsd:dateTime
    '2020-01-31T10:00:00'^^xsd:dateTime '2019-12-31T24:00:00Z'^^xsd:dateTime '2020-01-31'^^xsd:date
    '2020-03-29'^^xsd:date '10:00:00'^^xsd:time '2020'^^xsd:gYear 'P1M'^^xsd:yearMonthDuration
    'PT36H'^^xsd:dayTimeDuration 'P1Y1D'^^xsd:duration
    '300'^^xsd:byte 'x'^^xsd:integer 'inf'^^xsd:double 'x'^^xsd:boolean 'x'^^xsd:dateTime";

/// Expressions of `?a`, and of `?a` and `?b`.
const UNARY: &str = "!?a | +?a | -?a | !(!?a) | IF(?a, 1, 2) | COALESCE(?a, 9) | BOUND(?a) | ?a IN () \
    | ?a NOT IN (1, 'a') | STR(IF(true, ?a, 1 + 1)) | SUBSTR('hello', ?a) | SUBSTR('hello', 2, ?a) \
    | SUBSTR(?a, 2, 1) | REGEX(?a, '^a') | REPLACE(?a, 'b', 'x') | IRI(CONCAT('urn:a:', ENCODE_FOR_URI(?a)))";
const UNARY_FUNCTIONS: &str = "STR LANG DATATYPE BNODE ABS CEIL FLOOR ROUND STRLEN UCASE LCASE YEAR MONTH \
    DAY HOURS MINUTES SECONDS TIMEZONE TZ MD5 SHA1 SHA256 SHA384 SHA512 isIRI isBlank isLiteral isNumeric \
    CONCAT xsd:string xsd:boolean xsd:integer xsd:decimal xsd:float xsd:double xsd:dateTime xsd:date \
    xsd:time xsd:int xsd:byte xsd:duration xsd:dayTimeDuration xsd:yearMonthDuration";
const OPERATORS: &str = "= != < <= > >= + - * / && ||";
const BINARY_FUNCTIONS: &str =
    "sameTerm LANGMATCHES CONTAINS STRSTARTS STRENDS STRBEFORE STRAFTER STRLANG STRDT CONCAT";

const ILL_TYPED: [&str; 5] =
    ["'300'^^", "'x'^^xsd:integer", "'inf'^^", "'x'^^xsd:boolean", "'x'^^xsd:dateTime"];

/// Why Jena 4.5 is no judge of an expression on these operands, if it is none.
fn departure(expression: &str, a: &str, b: &str) -> Option<&'static str> {
    let is = |starts: &[&str]| starts.iter().any(|start| expression.starts_with(start));
    let has = |term: &str, marks: &[&str]| marks.iter().any(|mark| term.contains(mark));
    let either = |marks: &[&str]| has(a, marks) || has(b, marks);
    let both = |marks: &[&str]| has(a, marks) && has(b, marks);
    let is_simple = |term: &str| term.ends_with('\'');
    let orders = is(&["?a <", "?a >"]);
    let compares = orders || is(&["?a =", "?a !="]);
    let casts_to_number = is(&["xsd:int", "xsd:byte", "xsd:decimal", "xsd:float", "xsd:double"]);
    let temporal = ["xsd:date", "xsd:time", "xsd:gYear", "uration"];
    let parts_of_dates = ["YEAR", "MONTH", "DAY", "HOURS", "MINUTES", "SECONDS", "TIMEZONE", "TZ"];
    let reasons = [
        (is(&["!", "IF", "?a &&", "?a ||"]) && either(&ILL_TYPED), "an ill-typed number is false"),
        (
            is(&["IF"]) && (either(&temporal) || either(&[":a", ":t", "UNDEF"])),
            "IF passes errors on",
        ),
        (is(&["?a IN ()"]) && a == "UNDEF", "nothing is in an empty list"),
        (
            is(&["SUBSTR('hello'"]) && !["1", "+02", "2.5", "'a'"].contains(&a),
            "SUBSTR is fn:substring",
        ),
        (is(&["ROUND"]) && either(&["-0e0", "NaN", "INF", "1e308"]), "ROUND is fn:round"),
        (compares && either(&["NaN", "-0e0"]), "numbers compare as IEEE 754 says"),
        (
            orders && a == b && (either(&ILL_TYPED) || either(&[":t"])),
            "unknown values have no order",
        ),
        (
            (compares || is(&["?a -"])) && a != b && either(&["T10:00:00'"]),
            "the implicit time zone",
        ),
        (
            either(&["T24"]) && (is(&parts_of_dates) || is(&["xsd:date(", "xsd:time"])),
            "24:00 is 0:00",
        ),
        (is(&["xsd:string"]) && !is_simple(a), "a cast gives the canonical form"),
        (casts_to_number && either(&["'300'", "gYear", "float", "1e308"]), "casts go by value"),
        (is(&["LANGMATCHES"]) && !(is_simple(a) && is_simple(b)), "it takes simple literals"),
        (is(&["STRLANG"]) && !["'en'", "'abc'", "''", ":a", "1"].contains(&b), "a tag must be one"),
        (is(&parts_of_dates) && a == ":a", "Jena fails the whole query"),
        (is(&parts_of_dates) && either(&["uration"]), "Jena's extension: the parts of a duration"),
        (is(&["?a +"]) && is_simple(a) && is_simple(b), "Jena's extension: adding strings"),
        (is(&["?a *"]) && either(&["dayTimeDuration"]), "Jena's extension: multiplying durations"),
        (
            is(&["?a +", "?a -"]) && either(&["xsd:time"]) && either(&["Month"]),
            "a time has no months",
        ),
        (
            is(&["?a -"])
                && both(&temporal)
                && !has(b, &["uration"])
                && (a.rsplit('^').next() != b.rsplit('^').next() || either(&["gYear"])),
            "Jena's extension: differences across types",
        ),
        (
            is(&["?a -"]) && both(&["uration"]) && a != b && either(&["dayTime"]),
            "Jena fails the whole query",
        ),
        (is(&["+", "-"]) && either(&["uration"]), "our extension: a sign before a duration"),
    ];
    reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
}

/// A result by its value, since the spelling of a computed one is each engine's own.
fn value(cell: &Json) -> String {
    let text = cell["value"].as_str().unwrap_or_default();
    // Jena keeps the white space of a string that it casts.
    let text = if cell["datatype"].is_string() { text.trim() } else { text };
    let Some(datatype) = cell["datatype"].as_str() else {
        let text = if cell["type"] == "bnode" { "" } else { text };
        return format!(
            "{} {text:?} {}",
            cell["type"],
            cell["xml:lang"].to_string().to_lowercase()
        );
    };
    let literal = Literal::new_typed_literal(text, NamedNode::new_unchecked(datatype));
    let digits = if datatype.ends_with("#float") { 5 } else { 13 };
    match (ExpressionTerm::from(Term::from(literal)), text.parse::<f64>()) {
        // A quotient has 18 places here, and 24 there.
        (_, Ok(number)) if datatype.ends_with("#decimal") && number.abs() < 1e3 => {
            format!("{:.13} {datatype}", (number * 1e13).round() / 1e13 + 0.0)
        }
        (_, Ok(number))
            if ["#decimal", "#float", "#double"].iter().any(|end| datatype.ends_with(end)) =>
        {
            format!("{number:.digits$e} {datatype}")
        }
        (ExpressionTerm::DayTimeDurationLiteral(length), _) => {
            oxsdatatypes::Duration::from(length).to_string()
        }
        (ExpressionTerm::DurationLiteral(length), _) => length.to_string(),
        (other, _) => Term::from(other).to_string(),
    }
}

/// The value of `?r` in each row, in the order of `?i`.
#[track_caller]
fn results(answer: Answer) -> Vec<String> {
    let json = answer.expect(200, "").json();
    let mut rows = json["results"]["bindings"].as_array().unwrap().clone();
    rows.sort_by_key(|row| row["i"]["value"].as_str().map(|number| number.parse::<u32>().unwrap()));
    rows.iter().map(|row| value(&row["r"])).collect()
}

struct Engines {
    ours: Server,
    jena: Store,
    compared: usize,
    differences: Vec<String>,
}

impl Engines {
    fn start() -> Self {
        let jena = Store::shared(Kind::Jena);
        Self { ours: Server::start("", &[]), jena, compared: 0, differences: Vec::new() }
    }

    /// Each row has the terms for `?a` and `?b`.
    fn compare(&mut self, expression: &str, rows: &[(&str, &str)]) {
        let table = rows.iter().enumerate().map(|(number, (a, b))| format!("({number} {a} {b})\n"));
        let table = String::from_iter(table);
        let query =
            format!("SELECT ?i ?r {{ VALUES (?i ?a ?b) {{ {table} }} BIND({expression} AS ?r) }}");
        let ours = results(self.ours.query(&query, "application/sparql-results+json"));
        let theirs = results(self.jena.query(&query));
        assert_eq!([ours.len(), theirs.len()], [rows.len(); 2], "{expression}");
        for ((operands, ours), theirs) in rows.iter().zip(ours).zip(theirs) {
            self.compared += 1;
            if ours != theirs {
                self.differences
                    .push(format!("{expression} of {operands:?}: {ours}, and in Jena {theirs}"));
            }
        }
    }

    #[track_caller]
    fn finish(self, at_least: usize) {
        assert!(self.differences.is_empty(), "{}", self.differences.join("\n"));
        assert!(self.compared >= at_least, "{}", self.compared);
    }
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn every_function_and_operator() {
    let mut engines = Engines::start();
    let terms = Vec::from_iter(TERMS.split_whitespace());
    let singles = Vec::from_iter(terms.iter().map(|a| (*a, "UNDEF")));
    let pairs = Vec::from_iter(terms.iter().flat_map(|a| terms.iter().map(move |b| (*a, *b))));
    let unary = UNARY.split(" | ").map(str::to_owned);
    let unary = unary.chain(UNARY_FUNCTIONS.split(' ').map(|name| format!("{name}(?a)")));
    let binary = OPERATORS.split(' ').map(|sign| format!("?a {sign} ?b"));
    let binary = binary.chain(BINARY_FUNCTIONS.split(' ').map(|name| format!("{name}(?a, ?b)")));
    let all = unary.map(|text| (text, &singles)).chain(binary.map(|text| (text, &pairs)));
    for (expression, rows) in all {
        let has_b = expression.contains("?b");
        let is_judged =
            |(a, b): &(&str, &str)| departure(&expression, a, if has_b { b } else { "" }).is_none();
        engines.compare(&expression, &Vec::from_iter(rows.iter().copied().filter(is_judged)));
    }
    engines.finish(65_000);
}

/// A pattern that means the same in XPath and in Java, on the texts of the test.
fn pattern(random: &mut Rng, depth: u8) -> String {
    let atoms = [
        "a", "b", "A", "-", ".", r"\\.", r"\\d", r"\\s", r"\\S", "[ab]", "[^a]", "[a-c1]",
        r"[\\d.-]",
    ];
    let repeats = ["", "", "", "?", "*", "+", "{2}", "{1,2}", "+?", "*?"];
    let pieces =
        (0..random.usize(1..4)).map(|_| match random.u8(..if depth == 0 { 4 } else { 6 }) {
            0..4 => [*random.choice(&atoms).unwrap(), random.choice(repeats).unwrap()].concat(),
            4 => format!("({})", pattern(random, depth - 1)),
            _ => format!("({}|{})", pattern(random, depth - 1), pattern(random, depth - 1)),
        });
    pieces.collect()
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn regular_expressions() {
    let mut engines = Engines::start();
    for seed in seeds(0..1) {
        let mut random = Rng::with_seed(seed);
        let mut rows = Vec::new();
        for _ in 0..150 {
            // The first group always takes a character, so the pattern never matches the empty string.
            let start = random.choice(["", "", "^"]).unwrap();
            let end = random.choice(["", "", "$", r"\\1"]).unwrap();
            let pattern = format!("'{start}([ab1])({}){end}'", pattern(&mut random, 2));
            for _ in 0..8 {
                let text = (0..random.usize(..10))
                    .map(|_| random.choice("aaabbA1 .-".as_bytes()).unwrap());
                rows.push((
                    format!("'{}'", String::from_iter(text.map(|byte| char::from(*byte)))),
                    pattern.clone(),
                ));
            }
        }
        let rows = Vec::from_iter(rows.iter().map(|(text, pattern)| (&**text, &**pattern)));
        engines.compare("REGEX(?a, ?b)", &rows);
        engines.compare("REGEX(?a, ?b, 'i')", &rows);
        engines.compare(r"REPLACE(?a, ?b, '<$2_$1x\\$$0\\\\>')", &rows);
    }
    engines.finish(3_600);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn names_numbers_tags_and_strings() {
    let Engines { ours, jena, .. } = Engines::start();
    let pieces = [
        "a", "1", ".", "-", "_", ":", "%41", r"\.", r"\-", "é", "·", "%", "e", "E", "+", "0", "'",
        "\"", r"\n",
    ];
    let ends = [(":", ""), (":", ""), ("", ""), ("'x'@", ""), ("'", "'"), ("\"\"\"", "\"\"\"")];
    let mut valid = 0;
    for seed in seeds(0..800) {
        let mut random = Rng::with_seed(seed);
        let (start, end) = random.choice(ends).unwrap();
        let middle =
            String::from_iter((0..random.usize(1..5)).map(|_| random.choice(pieces).unwrap()));
        let query =
            format!("SELECT ?r (STR(?r) AS ?text) {{ VALUES ?r {{ {start}{middle}{end} }} }}");
        let read = |answer: Answer| {
            let rows =
                (answer.status == 200).then(|| answer.json()["results"]["bindings"].take())?;
            let row = |row: &Json| format!("{} {}", value(&row["r"]), row["text"]["value"]);
            Some(Vec::from_iter(rows.as_array()?.iter().map(row)))
        };
        let terms = read(ours.query(&query, "application/sparql-results+json"));
        assert_eq!(terms, read(jena.query(&query)), "{query}");
        valid += usize::from(terms.is_some());
    }
    assert!(valid > 200, "{valid}");
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn requests_with_one_token_changed() {
    let Engines { ours, jena, .. } = Engines::start();
    let text = std::fs::read_to_string(project("tests/inputs/grammar.txt")).unwrap();
    let requests = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split(' '))));
    let all_tokens = requests.concat();
    let mut valid = 0;
    for seed in seeds(0..1_200) {
        let mut random = Rng::with_seed(seed);
        let mut tokens = random.choice(&requests).unwrap().clone();
        let at = random.usize(..tokens.len() - 1);
        let other = *random.choice(&all_tokens).unwrap();
        let joined = [tokens[at], tokens[at + 1]].concat();
        match random.u8(..5) {
            0 => drop(tokens.remove(at)),
            1 => tokens.insert(at, other),
            2 => tokens.swap(at, at + 1),
            // We also read `GRAPH:g` as `GRAPH :g`, unless that prefix is declared.
            3 if !tokens[at + 1].contains(':') => drop(tokens.splice(at..at + 2, [&*joined])),
            _ => tokens[at] = other,
        }
        let request = tokens.join(" ");
        let is_valid = ["query", "update"].iter().any(|form| {
            let answer = ours.post("/ds", &format!("application/sparql-{form}"), &request);
            !answer.body.contains("syntax error") && !answer.body.contains("starts an update")
        });
        assert_eq!(is_valid, jena.is_standard_sparql(&request), "{request}");
        valid += usize::from(is_valid);
    }
    assert!(valid > 200, "{valid}");
}
