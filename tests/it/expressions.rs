//! Operators and functions give the standard's results, in queries, updates and rules alike.

use serde_json::json;

use crate::harness::Server;

const XSD: &str = "http://www.w3.org/2001/XMLSchema#";

/// Expressions, and the `STR` of their values. An error has none.
const CASES: &[(&str, Option<&str>)] = &[
    // Regular expressions
    (r#"REPLACE("north-17", "(.+)-(.+)", "$1_$2")"#, Some("north_17")),
    (r#"REPLACE("ab", "(a)", "$10$2\\$\\\\")"#, Some(r"a0$\b")),
    (r#"REPLACE("a.b", ".", "$1", "q")"#, Some("a$1b")),
    (r#"REPLACE("The the", "(\\w+) \\1", "$1", "i")"#, Some("The")),
    (r#"REPLACE("bc", "(a)?b\\1c", "x")"#, Some("x")),
    (r#"REPLACE("abcde", "[a-e-[bd]]", "_")"#, Some("_b_d_")),
    (r#"REPLACE("a_b$c٣", "\\w", "x")"#, Some("x_xxxx")),
    (r#"REPLACE("1a:b-c d", "\\i\\c*", "x")"#, Some("1x x")),
    (r#"REPLACE("aαb", "\\p{IsGreek}|\\P{IsBasicLatin}", "x")"#, Some("axb")),
    (r#"REPLACE("aA", "[\\p{Lu}]", "x", "i")"#, Some("ax")),
    (r#"REPLACE("a#b c", "a # b [ ] c", "x", "x")"#, Some("x")),
    (r#"REPLACE("a&b~c", "[&&~~]", "")"#, Some("abc")),
    (r#"REPLACE("a\u00A0b c", "\\s", "")"#, Some("a\u{a0}bc")),
    (r#"REPLACE("cat concat", "(?i)\\bCAT\\b", "x")"#, Some("x concat")),
    (r#"LANG(REPLACE("ab"@en, "b", "c"))"#, Some("en")),
    (r#"REGEX("a\rb", "a.b")"#, Some("false")),
    (r#"REGEX("a\rb", "a.b", "s")"#, Some("true")),
    (r#"REGEX("a\n", "a$")"#, Some("false")),
    (r#"REGEX("a\nb\n", "^b$", "m") && !REGEX("a\n", "^$", "m")"#, Some("true")),
    (r#"REPLACE("a\nb\n", "[a\n]$", "x", "m")"#, Some("x\nb\n")),
    (r#"REPLACE("a\nb\n", "\n^|^a", "x", "m")"#, Some("xxb\n")),
    (r#"REPLACE("a\nb\n", "\n^", "x", "m")"#, Some("axb\n")),
    (r#"REPLACE("a\nb\n", "b$(?=\n)\\s+|\n^", "x", "m")"#, Some("axx")),
    (r#"REGEX("a\n\n", "^$", "m") && !REGEX("a\n", "a$\n.", "ms")"#, Some("true")),
    (r#"REPLACE("a1]_b", "(?u)(?<x>[[:alpha:]])(?P<y>[]\\d]+)", "$2$1")"#, Some("1]a_b")),
    (r#"REGEX("a", "(?:)*a") && REGEX("a@b.c", "^[\\w.]{1,64}@[\\w.]{1,255}$")"#, Some("true")),
    (r#"REGEX("abc", "^\\w{1,100}()$")"#, Some("true")),
    (r#"REGEX("a", CONCAT("(", ""))"#, None),
    (r#"REPLACE("a", CONCAT("b*", ""), "x")"#, None),
    (r#"REPLACE("a", "a", CONCAT("$", ""))"#, None),
    // Terms stay as they were written
    ("-1.50", Some("-1.50")),
    ("IF(1 = 1, 01, 1 + 1)", Some("01")),
    ("COALESCE(1 / 0, 1.50)", Some("1.50")),
    (r#"STRDT("01", xsd:integer)"#, Some("01")),
    (r#"DATATYPE(COALESCE(1 / 0, "1"^^xsd:int)) = xsd:int"#, Some("true")),
    (r#"sameTerm(STRLEN("a"), 1) && !sameTerm(0 + 1, 01)"#, Some("true")),
    (r#"STRLANG("a", "zh-Classical") = "a"@zh-classical"#, Some("true")),
    (r#"STRLANG("a", "1")"#, None),
    (r#"IRI("http://e/a#b#c")"#, Some("http://e/a#b#c")),
    // Truth and order
    (r#"IF("a"@en, 1, 2)"#, Some("1")),
    (r#"!"x"^^xsd:integer && !"x"^^xsd:boolean && !"300"^^xsd:byte"#, Some("true")),
    ("IF(:a, 1, 2)", None),
    ("!(!2)", Some("true")),
    ("false < true", Some("true")),
    (":a <= :a", None),
    (r#""a"^^:t <= "a"^^:t"#, None),
    (r#""NaN"^^xsd:double < 1 || "NaN"^^xsd:double >= 1"#, Some("false")),
    (r#""NaN"^^xsd:double != "NaN"^^xsd:double && 0 = -0e0"#, Some("true")),
    ("(1 / 0) IN ()", Some("false")),
    ("2 IN (1 / 0, 2)", Some("true")),
    ("2 NOT IN (1 / 0, 3)", None),
    (r#""2020-01-01T10:00:00"^^xsd:dateTime < "2020-01-01T11:00:00Z"^^xsd:dateTime"#, Some("true")),
    // Numbers
    ("9223372036854775807 + 1", Some("9223372036854775808")),
    ("-9223372036854775808 * -10 / 4", Some("23058430092136939520")),
    ("123456789012345678901234567891 > 123456789012345678901234567890", Some("true")),
    ("0.1234567890123456789012 * -2", Some("-0.2469135780246913578024")),
    ("ROUND(-2.5e0)", Some("-2")),
    ("ROUND(-2.5)", Some("-2")),
    ("ROUND(0.49999999999999994e0)", Some("0")),
    ("ROUND(1e308) = 1e308", Some("true")),
    (r#"isNumeric("300"^^xsd:byte) || isNumeric("inf"^^xsd:double)"#, Some("false")),
    (r#"SUBSTR("hello", 0, 3)"#, Some("he")),
    (r#"SUBSTR("hello", 1.5, 2.6)"#, Some("ell")),
    (r#"SUBSTR("hello", -7)"#, Some("hello")),
    // Casts and dates
    (r#"xsd:integer(" 12\n")"#, Some("12")),
    (r#"xsd:double("infinity")"#, None),
    ("xsd:decimal(0.1e0)", Some("0.1")),
    ("xsd:string(1e7)", Some("1.0E7")),
    ("xsd:string(1.50)", Some("1.5")),
    ("DATATYPE(xsd:int(2.9)) = xsd:int && xsd:int(2.9) = 2", Some("true")),
    ("xsd:byte(300)", None),
    (r#"xsd:yearMonthDuration("P1Y2D"^^xsd:duration)"#, Some("P1Y")),
    (r#"YEAR("2019-12-31T24:00:00Z"^^xsd:dateTime)"#, Some("2020")),
    (r#""P1D"^^xsd:dayTimeDuration + "2020-02-28"^^xsd:date"#, Some("2020-02-29")),
];

#[test]
fn a_query_gives_the_values_of_the_standard() {
    let server = Server::start("", &[]);
    for (expression, expected) in CASES {
        let query = format!("SELECT (STR({expression}) AS ?text) {{}}");
        let answer = server.query(&query, "application/sparql-results+json").expect(200, "").json();
        assert_eq!(
            answer["results"]["bindings"][0]["text"]["value"].as_str(),
            *expected,
            "{expression}"
        );
    }
}

#[test]
fn a_rule_gives_the_same_values() {
    let filter = |(expression, expected): &(&str, Option<&str>)| match expected {
        Some(text) => format!("STR({expression}) = {}", json!(text)),
        None => format!("COALESCE(STR({expression}), 'error') = 'error'"),
    };
    let rules = CASES.iter().enumerate().map(|(number, case)| {
        let filter = json!(filter(case));
        format!(":Case{number} a ev:ComplexEvent ; ev:stages ( [ ev:await [ ev:event :Ping ; ev:where {filter} ] ] ) .\n")
    });
    let rules =
        ":Ping a ev:AtomicEvent ; ev:on ev:External .\n".to_owned() + &String::from_iter(rules);
    let server = Server::start(&rules, &[]);
    server.post("/-/events/Ping?wait=true", "application/json", "{}").expect(200, "");
    for (number, (expression, _)) in CASES.iter().enumerate() {
        assert_eq!(server.firings(&format!("Case{number}")).len(), 1, "{expression}");
    }
}

#[test]
fn aggregates_and_order_keep_terms_and_digits() {
    let server = Server::start("", &[]);
    server.update(
        "INSERT DATA { :a :n 01, 1, 1.0 ; :big 100000000000000000000000000002, 100000000000000000000000000001, -3 }",
    );
    let text = |aggregate: &str, predicate: &str| {
        server.rows(&format!("SELECT (STR({aggregate}) AS ?x) {{ :a {predicate} ?o }}")).concat()
    };
    assert_eq!(text("SUM(DISTINCT ?o)", ":n"), "\"3\"");
    assert_eq!(text("COUNT(DISTINCT COALESCE(1 / 0, ?o))", ":n"), "\"3\"");
    assert_eq!(text("SUM(?o)", ":big"), "\"200000000000000000000000000000\"");
    assert_eq!(text("MAX(?o + 0)", ":big"), "\"100000000000000000000000000002\"");
    assert_eq!(text("AVG(?o)", ":none"), "\"0\"");
    assert_eq!(
        server.rows("SELECT ?o { :a :big ?o } ORDER BY DESC(?o)"),
        ["100000000000000000000000000002", "100000000000000000000000000001", "-3"]
    );
    // These make the order of a plain comparison run in a circle.
    let mixed = String::from_iter(
        (0..300).map(|n| format!("{} '{}' '{n}x'^^xsd:integer ", n * 7 % 300, n * 11 % 300)),
    );
    let rows = server.rows(&format!("SELECT ?o {{ VALUES ?o {{ {mixed} }} }} ORDER BY ?o"));
    assert_eq!(rows[..300], Vec::from_iter((0..300).map(|n| n.to_string())));
    assert_eq!(rows[301], format!("\"0x\"^^<{XSD}integer>"));
}

#[test]
fn line_anchors_work_on_a_long_text() {
    let rule = r#":Failed a ev:AtomicEvent ; ev:on ev:Insert ;
        ev:match "?s :log ?o FILTER(REGEX(?o, '.*ERROR$', 'm'))" ."#;
    let server = Server::start(rule, &[]);
    server.update(&format!(r"INSERT DATA {{ :a :log '{}\nan ERROR\n' }}", "x".repeat(1_200_000)));
    assert_eq!(server.firings("Failed").len(), 1);
    let query = "SELECT (STRLEN(REPLACE(?o, '^x+$', '', 'm')) AS ?n) { :a :log ?o }";
    assert_eq!(server.rows(query), ["10"]);
}

#[test]
fn a_regular_expression_that_must_fail_is_refused() {
    let server = Server::start("", &[]);
    server.update("INSERT DATA { :a :code 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!' }");
    let replace = |arguments: &str| {
        server.try_update(&format!(
            "DELETE {{ ?s :code ?o }} INSERT {{ ?s :code ?new }}
             WHERE {{ ?s :code ?o BIND(REPLACE(?o, {arguments}) AS ?new) }}"
        ))
    };
    for (pattern, cause) in [
        ("'('", "`(` is not closed"),
        ("'[b-a]'", "range"),
        ("'*a'", "nothing to repeat"),
        ("'a{2,1}'", "no number of repeats"),
        (r"'\\1(a)'", "before the end of its group"),
        (r"'\\p{Nothing}'", "no Unicode category"),
        (r"'\\y'", "no escape"),
    ] {
        replace(&format!("{pattern}, 'x'")).expect(400, cause);
        server.query(&format!("ASK {{ FILTER(REGEX('a', {pattern})) }}"), "*/*").expect(400, cause);
    }
    let large_parts = String::from_iter((0..100).map(|n| format!(r"(?=\\w{{200}}{n})")));
    replace(&format!("'{large_parts}a', 'x'")).expect(400, "too large");
    replace("'a', 'x', 'g'").expect(400, "'g' is no flag");
    replace("'b*', 'x'").expect(400, "matches the empty string");
    replace("'a', '$'").expect(400, "write a dollar sign as");
    replace(r"'^(a|aa)+\\1b', 'x'").expect(400, "backtracks past the limit");
    assert_eq!(server.rows("SELECT (STRLEN(?o) AS ?n) { :a :code ?o }"), ["51"]);

    let rule = r#":Coded a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :code ?o FILTER(REGEX(?o, '('))" ."#;
    server.put_rules("urn:rules", rule).expect(422, "`(` is not closed");
}
