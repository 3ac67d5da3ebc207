use fastrand::Rng;

use super::*;
use crate::algebra::pattern_of;
use crate::parse_query;
use crate::parser;

const TERMS: &str = "0 1 -7 9223372036854775807 '01'^^xsd:int 2.5 0.0 1e0 -2.5e0 1e308 \
    'NaN'^^xsd:double '0.1'^^xsd:float 0.1 'x'^^xsd:integer 'a' 'b' '' 'a'@en <urn:a> <urn:b> true \
    '2026-01-01T00:00:00Z'^^xsd:dateTime 'PT1S'^^xsd:dayTimeDuration";

pub(super) fn parse(text: &str) -> Expression {
    let text = format!(
        "PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> PREFIX ev: <http://EventFramework/Schema/> \
 PREFIX math: <http://www.w3.org/2005/xpath-functions/math#> SELECT ({text} AS ?x) {{}}"
    );
    let mut query = parse_query(&parser(), &text).unwrap();
    let GraphPattern::Project { inner, .. } = pattern_of(&mut query) else { panic!("{text}") };
    let GraphPattern::Extend { expression, .. } = &**inner else { panic!("{text}") };
    expression.clone()
}

/// Further operands for the functions.
const MORE_TERMS: &str = "-9223372036854775808 99999999999999999999 1.50 '1'^^xsd:boolean false 'abcab' 'ß' '5' 'en' \
    'EN-gb' '*' 'i' '^a.*' 'a/b' 'urn:x' 'a-text-of-some-length' 'Ab'@en 'ab'@en-GB 'a'@de 'a'@en--ltr 'ltr' \
    '2026-03-04T05:06:07.50+02:00'^^xsd:dateTime '2026-03-04'^^xsd:date 'P1M'^^xsd:yearMonthDuration \
    'PT60M'^^xsd:dayTimeDuration 'x'^^<urn:type> xsd:integer <<(<urn:a><urn:b>1.0)>> <<(<urn:a><urn:b>1)>>";

/// The functions by their numbers of operands. The random ones are left out.
const FUNCTIONS: [&str; 4] = [
    "NOW CONCAT COALESCE math:pi",
    "- + STR LANG LANGDIR DATATYPE IRI ABS CEIL FLOOR ROUND STRLEN UCASE LCASE ENCODE_FOR_URI YEAR MONTH DAY HOURS \
     MINUTES SECONDS TIMEZONE TZ MD5 SHA1 SHA256 isIRI isBlank isLiteral isNumeric isTRIPLE hasLANG hasLANGDIR \
     SUBJECT OBJECT CONCAT xsd:integer xsd:int xsd:decimal xsd:double xsd:string xsd:boolean xsd:dateTime xsd:date \
     math:sqrt",
    "CONTAINS STRSTARTS STRENDS STRBEFORE STRAFTER LANGMATCHES REGEX SUBSTR CONCAT COALESCE sameTerm STRDT STRLANG \
     ADJUST math:pow ev:mod",
    "IF REGEX REPLACE SUBSTR CONCAT COALESCE TRIPLE STRLANGDIR",
];

fn random_word(random: &mut Rng, words: &str) -> String {
    random.choice(Vec::from_iter(words.split_whitespace())).unwrap().into()
}

fn random_text(random: &mut Rng, depth: u8) -> String {
    let operands = |random: &mut Rng, count: usize| {
        Vec::from_iter((0..count).map(|_| random_text(random, depth - 1))).join(", ")
    };
    match random.u8(if depth == 0 { 0..5 } else { 0..20 }) {
        0 => random_word(random, TERMS),
        1 | 2 => random_word(random, MORE_TERMS),
        3 | 4 => random_word(random, "?a ?a ?a ?b ?b ?b ?none BOUND(?a)"),
        5 => format!("(!({}))", operands(random, 1)),
        6 => {
            let count = random.usize(..5);
            format!("({} IN ({}))", operands(random, 1), operands(random, count))
        }
        7..12 => {
            let operator = random_word(random, "+ - * / = != < <= > >= && ||");
            format!("({} {operator} {})", operands(random, 1), operands(random, 1))
        }
        _ => {
            let count = random.choice([0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3]).unwrap();
            format!("({}({}))", random_word(random, FUNCTIONS[count]), operands(random, count))
        }
    }
}

#[test]
fn the_compiled_form_agrees_with_the_evaluator() {
    let mut random = Rng::with_seed(1);
    let now = Time(1_767_225_600_120);
    let base = Iri::parse("http://example.org/base/".to_owned()).unwrap();
    let constant = |text| evaluate(&parse(text), None, now, &Fields::default()).map(Value::new);
    let terms = TERMS.split_whitespace().chain(MORE_TERMS.split_whitespace());
    let mut values = Vec::from_iter(terms.map(|text| constant(text).unwrap()));
    values.push(Value::new(oxrdf::BlankNode::default()));
    let mut with_value = 0;
    for _ in 0..30_000 {
        let depth = random.u8(1..=2);
        let text = random_text(&mut random, depth);
        let [a, b] = [(); 2].map(|()| random.choice(&values));
        let lookup =
            &|name: &str| Binding::from(if name == "a" { a } else { b.filter(|_| name == "b") });
        let expression = parse(&text);
        let base = random.bool().then_some(&base);
        let compiled = CompiledExpr::new(&expression).expect(&text);
        let context = Context { bindings: lookup, now, base };
        let plain = evaluate(&expression, base, now, lookup).map(Value::new);
        assert_eq!(compiled.value(&context), plain, "{text} of {a:?} and {b:?}");
        let plain_truth = truth(&expression, base, now, lookup);
        assert_eq!(compiled.truth(&context), plain_truth, "{text} of {a:?} and {b:?}");
        with_value += usize::from(plain.is_some());
    }
    assert!(with_value > 10_000, "{with_value}");
}

#[test]
fn products_and_quotients_are_those_of_the_library_wherever_it_has_one() {
    for (a, b) in TERMS.split(' ').flat_map(|a| TERMS.split(' ').map(move |b| (a, b))) {
        for expression in ["*", "/"].map(|operator| parse(&format!("{a} {operator} {b}"))) {
            let expected = evaluate_closed(expression.clone(), None);
            let got = evaluate(&expression, None, Time(0), &Fields::default());
            // The library gives up on `0 / 2.5`, and beyond 64 bits.
            let is_beyond_it = a.starts_with('0') || [a, b].contains(&"9223372036854775807");
            assert!(got == expected || (expected.is_none() && is_beyond_it), "{expression}");
        }
    }
}

#[test]
fn decimals_with_many_places_multiply_and_zero_divides() {
    for (text, value) in [
        ("1.1 * (100 / 3)", Some("36.666666666666666666")),
        ("ABS(1.1 * (100 / 3))", Some("36.666666666666666666")),
        ("0 / 2.5", Some("0")),
        ("2.5 / 0", None),
        ("-7 * 9223372036854775807", Some("-64563604257983430649")),
    ] {
        let got = Expr::from(parse(text)).value(Time(0), &Fields::default());
        assert_eq!(got.map(|value| value.text()).as_deref(), value, "{text}");
    }
}
