//! Documents and updates as they are published, and the values that they must store.

use std::io::Write;

use axum::response::IntoResponse;
use flate2::Compression;
use flate2::write::GzEncoder;
use http::Method;

use crate::harness::{Answer, EVERY_QUAD, Receiver, Server, project, send};

const RDF_XML: &str = "application/rdf+xml";
const JSON_LD: &str = "application/ld+json";
const XML_LITERAL: &str = "^^<http://www.w3.org/1999/02/22-rdf-syntax-ns#XMLLiteral>";

/// Each file of `tests/inputs`, with the objects that it stores, in order.
pub const INPUTS: [(&str, &[&str]); 14] = [
    ("replace-group.ru", &["\"north_17\""]),
    ("replace-dollar.ru", &["\"$5\""]),
    ("regex-back-reference.ru", &["\"the box\""]),
    ("dotted-name.ru", &["<http://example.org/v1.4.2>"]),
    ("carriage-return.ru", &[r#""keep\r\ndry""#]),
    ("crlf.rdf", &[r#""keep\ndry""#]),
    ("entity-in-comment.rdf", &["<http://example.org/new/Box>"]),
    ("entity-apostrophes.rdf", &["<http://example.org/new/Box>"]),
    ("latin1.rdf", &["\"für Äpfel\""]),
    ("cdata.rdf", &["\"Load: < 5 kg\""]),
    (
        "xml-literal.rdf",
        &["\"keep <b>dry</b>\"^^<http://www.w3.org/1999/02/22-rdf-syntax-ns#XMLLiteral>"],
    ),
    ("loose-tag.ttl", &["\"box\"@en", "\"箱\"@zh-classical"]),
    ("loose-iri.ttl", &["<http://example.org/list#top#end>"]),
    ("loose.jsonld", &["\"box\"@en", "\"箱\"@zh-classical", "<http://example.org/list#top#end>"]),
];

/// Posts a file of `tests/inputs`. `parameters` follow the path of the dataset.
pub fn post_input(server: &Server, name: &str, parameters: &str) -> Answer {
    let media_type = match name.rsplit_once('.').unwrap().1 {
        "ru" => "application/sparql-update",
        "rdf" => RDF_XML,
        "ttl" => "text/turtle",
        _ => JSON_LD,
    };
    let body = std::fs::read(project("tests/inputs").join(name)).unwrap();
    server.post(&format!("/ds{parameters}"), media_type, body)
}

/// The objects of the default graph, in order.
fn objects(server: &Server) -> Vec<String> {
    let mut rows = server.rows("SELECT ?o { ?s ?p ?o }");
    rows.sort();
    rows
}

fn put(server: &Server, media_type: &str, body: impl AsRef<[u8]>) -> Answer {
    send(server.with_body(Method::PUT, "/ds/data?default", media_type, body))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A document with these properties of one subject. `root` has more attributes for its root.
fn rdf_xml(prolog: &str, root: &str, properties: &str) -> String {
    format!(
        "{prolog}<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns:e='urn:e:' {root}>
         <rdf:Description rdf:about='urn:s'>{properties}</rdf:Description></rdf:RDF>"
    )
}

#[test]
fn each_input_stores_its_right_value_and_fires() {
    let server = Server::start(EVERY_QUAD, &[]);
    for (name, expected) in INPUTS {
        let answer = post_input(&server, name, "");
        assert!(answer.status < 300, "{name}: {answer:?}");
        assert_eq!(objects(&server), expected, "{name}");
        assert_eq!(server.fired_quads("Added", answer.commit()).len(), expected.len(), "{name}");
        // Each term can be named again.
        let triples = server.get("/ds/data?default&output=nt").expect(200, "").body;
        let commit = server.update(&format!("DELETE DATA {{ {triples} }}"));
        assert_eq!(server.fired_quads("Removed", commit).len(), expected.len(), "{name}");
    }
}

#[test]
fn every_format_gives_back_what_was_stored() {
    let server = Server::start("", &[]);
    server.update(
        r#"INSERT DATA { <urn:a#b#c> <urn:p%zz#x#y> "\ra\r\nb\r", " \t", "x"@zh-classical, "1"^^<urn:t#a#b>, <http://[x/> }"#,
    );
    let stored = objects(&server);
    for media_type in ["text/turtle", "application/n-triples", RDF_XML, JSON_LD] {
        let read =
            send(server.request(Method::GET, "/ds/data?default").header("accept", media_type));
        assert_eq!(
            put(&server, media_type, &read.body).expect(200, "").commit(),
            None,
            "{}",
            read.body
        );
    }
    assert_eq!(objects(&server), stored);
    let table = server.query("SELECT ?o { ?s ?p ?o FILTER(CONTAINS(?o, 'b')) }", "application/xml");
    let tree = roxmltree::Document::parse(&table.body).unwrap();
    let literal = tree.descendants().find(|node| node.tag_name().name() == "literal").unwrap();
    assert_eq!(literal.text(), Some("\ra\r\nb\r"));
}

#[test]
fn rdf_xml_is_read_as_xml_says() {
    let server = Server::start("", &[]);
    let entities = "<!DOCTYPE r [ <!ENTITY a 'x'> <!ENTITY a 'y'> <!ENTITY b '&a;>&#65;'>
        <!ELEMENT r ANY> <!ENTITY p '<e:p>&a;</e:p>'> ]>";
    let cases: &[(&str, &str, &str, &[&str])] = &[
        ("", "", "<e:p>a\rb\r\nc&#13;</e:p>", &[r#""a\nb\nc\r""#]),
        ("", "", "<e:p>a<!-- b -->c<?d e?>f<![CDATA[&\r\n]]></e:p>", &[r#""acf&\n""#]),
        ("", "", "<e:p>a\r&amp;b&amp;\r</e:p>", &[r#""a\n&b&\n""#]),
        ("\n <?xml version='1.0'?>", "", "<e:p>a</e:p>", &["\"a\""]),
        ("<?xml\nversion='1.0'?>", "", "<e:p>b</e:p>", &["\"b\""]),
        ("<!DOCTYPE r [<!ATTLIST unused a CDATA 'x'>]>", "", "<e:p>a</e:p>", &["\"a\""]),
        ("", "", "<e:p> </e:p><e:q/>", &["\" \"", "\"\""]),
        (entities, "", "<e:q>&b;</e:q>&p;", &["\"x\"", "\"x>A\""]),
        ("", "xml:lang='de-CH'", "<e:p>a</e:p><e:p xml:lang=''>b</e:p>", &["\"a\"@de-ch", "\"b\""]),
        ("", "xml:lang='de'", "<e:p rdf:datatype='urn:t'>a</e:p>", &["\"a\"^^<urn:t>"]),
        ("", "", "<e:p xml:lang='zh-classical'>a</e:p>", &["\"a\"@zh-classical"]),
        (
            "",
            "xml:lang='de'",
            "<e:p rdf:resource='urn:o' e:q='a\r\n\tb&#10;' xml:lang='fr'/>",
            &["\"a  b\\n\"@fr", "<urn:o>"],
        ),
        (
            "",
            "xml:base='http://e/a/b'",
            "<rdf:li rdf:resource='../c'/><rdf:li xml:base='d/' rdf:resource='e#f#g'/>",
            &["<http://e/a/d/e#f#g>", "<http://e/c>"],
        ),
    ];
    for (prolog, root, properties, expected) in cases {
        put(&server, RDF_XML, rdf_xml(prolog, root, properties)).expect(200, "");
        assert_eq!(objects(&server), *expected, "{properties}");
    }

    let literal = "<e:p rdf:parseType='Literal'><e:b z='\"' a='&lt;'><e:i/>&gt;</e:b><!--c--><u xmlns='urn:u'/></e:p>";
    put(&server, RDF_XML, rdf_xml("", "", literal)).expect(200, "");
    let canonical = r#""<e:b xmlns:e=\"urn:e:\" a=\"&lt;\" z=\"&quot;\"><e:i></e:i>&gt;</e:b><!--c--><u xmlns=\"urn:u\"></u>""#;
    assert_eq!(objects(&server), [[canonical, XML_LITERAL].concat()]);

    let nested = "<e:p rdf:ID='said' rdf:parseType='Collection'><e:A/><rdf:Description rdf:nodeID='n'/></e:p>
        <e:q rdf:parseType='Resource'><e:r><e:B rdf:nodeID='n' e:name='b'/></e:r></e:q>";
    put(&server, RDF_XML, rdf_xml("", "xml:base='urn:base'", nested)).expect(200, "\"count\":14");
    let shape = "PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> PREFIX e: <urn:e:>
        ASK { <urn:s> e:p ([ a e:A ] ?n), ?list ; e:q/e:r ?n . ?n a e:B ; e:name 'b' .
              <urn:base#said> a rdf:Statement ; rdf:subject <urn:s> ; rdf:predicate e:p ; rdf:object ?list }";
    server.query(shape, "*/*").expect(200, "true");
}

#[test]
fn an_entity_is_read_once_where_it_is_declared_and_again_where_it_is_used() {
    let server = Server::start("", &["--max-data-nesting", "10"]);
    let document = |value: &str, properties: &str| {
        let doctype = format!(r#"<!DOCTYPE r [<!ENTITY % x "no"><!ENTITY x "{value}">]>"#);
        rdf_xml(&doctype, "", properties)
    };
    let text = "<e:p>&x;</e:p>";
    let attribute = "<e:p><rdf:Description rdf:about='urn:o' e:q='&x;'/></e:p>";
    let markup = "<e:p rdf:parseType='Literal'>&x;</e:p>";
    let element = format!(r#""<e:q xmlns:e=\"urn:e:\">1</e:q>"{XML_LITERAL}"#);
    let cases: &[(&str, &str, &[&str])] = &[
        ("http://e/?a=1&#38;#38;b=2", "<e:p rdf:resource='&x;'/>", &["<http://e/?a=1&b=2>"]),
        ("x&#38;#38;y&amp;#38;", text, &["\"x&y&#38;\""]),
        ("&#60;e:q>1&#60;/e:q>", markup, &[&element]),
        ("a&lt;b'&#34;", attribute, &[r#""a<b'\"""#, "<urn:o>"]),
        ("a&#13;&#10;b\r\nc&#38;#10;", attribute, &[r#""a  b c\n""#, "<urn:o>"]),
        ("a&#13;&#10;b\r\nc", text, &[r#""a\r\nb\nc""#]),
        ("<![CDATA[&x;&#60;]]>]]", "<e:p>&x;><![CDATA[&x;]]></e:p>", &["\"&x;<]]>&x;\""]),
    ];
    for (value, properties, expected) in cases {
        put(&server, RDF_XML, document(value, properties)).expect(200, "");
        assert_eq!(objects(&server), *expected, "{value}");
    }
    put(&server, RDF_XML, document("%x;", text)).expect(400, "a parameter entity");
    let deep = ["<a>".repeat(10), "</a>".repeat(10)].concat();
    put(&server, RDF_XML, document(&deep, markup)).expect(400, "max-data-nesting");
}

#[test]
fn rdf_xml_is_decoded_as_it_is_labelled() {
    let server = Server::start("", &[]);
    let document = |label: &str| {
        rdf_xml(&format!("<?xml version='1.0' encoding='{label}'?>"), "", "<e:p>ü€</e:p>")
    };
    let legacy = |label| encoding_rs::WINDOWS_1252.encode(&document(label)).0.into_owned();
    let utf16 = format!("\u{feff}{}", document("UTF-16"));
    let cases = [
        (RDF_XML, legacy("windows-1252")),
        (RDF_XML, utf16.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        (RDF_XML, format!("\u{feff}{}", document("utf-8")).into()),
        ("application/rdf+xml; charset=windows-1252", legacy("utf-8")),
        ("application/rdf+xml; charset=utf-8", document("ISO-8859-1").into()),
    ];
    for (media_type, body) in cases {
        server.update("CLEAR DEFAULT");
        put(&server, media_type, body).expect(200, "");
        assert_eq!(objects(&server), ["\"ü€\""], "{media_type}");
    }
    for (label, expected) in
        [("latin1", "\"ü\u{80}\""), ("ISO-8859-9", "\"ü\u{80}\""), ("cp1252", "\"ü€\"")]
    {
        put(&server, RDF_XML, [b"\n", &legacy(label)[..]].concat()).expect(200, "");
        assert_eq!(objects(&server), [expected], "{label}");
    }
    put(&server, RDF_XML, document("US-ASCII")).expect(400, "are not US-ASCII");
    put(&server, RDF_XML, legacy("utf-8")).expect(400, "are not UTF-8");
    put(&server, RDF_XML, document("martian")).expect(400, "\"martian\" is not known");
}

#[test]
fn a_wrong_document_is_refused_with_its_cause() {
    let server = Server::start("", &[]);
    server.update("INSERT DATA { :a :p 1 }");
    let secret = server.file("log");
    let external = format!("<!DOCTYPE r [<!ENTITY x SYSTEM 'file://{}'>]>", secret.display());
    let default = "<!DOCTYPE r [<!ATTLIST rdf:RDF xml:lang CDATA 'en'>]>";
    let entity = |value: &str, properties: &str| {
        rdf_xml(&format!("<!DOCTYPE r [\n<!ENTITY x '{value}'>]>"), "", properties)
    };
    let cases = [
        (RDF_XML, entity("&#38;", "<e:p>&x;amp;</e:p>"), "line 3, an & starts no reference"),
        (RDF_XML, entity("&#60;", "<e:p e:q='&x;'/>"), "puts a < into an attribute"),
        (RDF_XML, entity("<e:p>", "&x;</e:p>"), "starts or ends in an entity"),
        (RDF_XML, entity("</e:p><e:p>", "<e:p>&x;</e:p>"), "starts or ends in an entity"),
        (RDF_XML, entity("&x;", "<e:p>&x;</e:p>"), "refer to each other"),
        (RDF_XML, entity("&#xD800;", "<e:p>&x;</e:p>"), "malformed entity reference"),
        (RDF_XML, entity("&#10;", "<e:p>&x;</e:p><p/>"), "line 3, in <p>"),
        (RDF_XML, rdf_xml(&external, "", "<e:p>&x;</e:p>"), "unknown entity"),
        (RDF_XML, rdf_xml(default, "", "<e:p>a</e:p>"), "default value"),
        (RDF_XML, rdf_xml("", "", "<e:p>a <e:b/></e:p>"), "line 2, in <e:p>"),
        (RDF_XML, rdf_xml("", "", "<e:p><e:A/><e:B/></e:p>"), "more than one object"),
        (RDF_XML, rdf_xml("", "", "<e:p rdf:resource='a b'/>"), "the character ' '"),
        (
            RDF_XML,
            rdf_xml("", "", "<e:p xml:lang='en_GB'>a</e:p>"),
            "\"en_GB\" is not a language tag",
        ),
        (RDF_XML, rdf_xml("", "", "<p>a</p>"), "no namespace"),
        (
            "text/turtle",
            "<urn:a> <urn:p> 1 .\n<urn:a> <urn:p> <a b> .".into(),
            "line 2, the IRI <a",
        ),
        ("text/turtle", r"<urn:a> <urn:p> <urn:\u0020> .".into(), "the character ' '"),
        ("text/turtle", "<urn:a> <urn:p> \"a .\n<urn:a> <urn:p> \" .".into(), "closing quote"),
        ("text/turtle", r"PREFIX : <urn:> :a-\'b :p :c-\u0039 .".into(), "a backslash in a name"),
        ("application/n-triples", "<urn:a> <urn:p> <b> .".into(), "\"b\" is not an IRI"),
        (
            JSON_LD,
            r#"{"@id": "urn:a", "urn:p": {"@id": "urn:a b"}}"#.into(),
            "\"urn:a b\" is not an IRI",
        ),
        (JSON_LD, r#"{"urn:p": {"@value": "a", "@language": "en GB"}}"#.into(), "\"en gb\" is not"),
        (JSON_LD, r#"{"note": 1, "urn:p": {"@id": "urn:a b"}}"#.into(), "\"urn:a b\" is not"),
        (JSON_LD, r#"{"note": 1, "http://e/a b": 1}"#.into(), "\"http://e/a b\" is not"),
        (JSON_LD, r#"[{"note": 1}, {"urn:p": 1}"#.into(), "not valid JSON-LD"),
    ];
    for (media_type, body, cause) in cases {
        put(&server, media_type, body).expect(400, cause);
    }
    assert_eq!(objects(&server), ["1"]);
}

#[test]
fn json_ld_leaves_out_only_the_keys_that_its_context_does_not_map() {
    let server = Server::start("", &[]);
    let cases: &[(&str, &[&str])] = &[
        (r#""urn:p": 1, "note": {"@id": "urn:b", "@type": "urn:T", "urn:p": 2}"#, &["1"]),
        (r#""urn:p": 2, "Note: see": "x", "list": {"@list": [1]}, "_:p": 1"#, &["2"]),
        (r#""urn:p": 3, "meta": {"urn:p": {"@value": "x", "@language": "en_US"}}"#, &["3"]),
        (r#""urn:p": 4, "meta": {"@id": 5}, "@reverse": {"k": {"@id": "urn:b"}}"#, &["4"]),
        (r#""@id": "_:a b", "urn:p": 5"#, &["5"]),
        (r#""@id": "_:a/b", "urn:p": 6, "k": 2"#, &["6"]),
        (r#""generated": "today", "@graph": [{"urn:p": 7}]"#, &["7"]),
        (r#""@context": {"g": "@graph"}, "g": [{"urn:p": 8}], "a": [], "b": null"#, &["8"]),
        (
            r#""k": 1, "urn:p": [{"@id": "urn:a#b#c"}, {"@value": "x", "@language": "zh-classical"}]"#,
            &["\"x\"@zh-classical", "<urn:a#b#c>"],
        ),
        // The same key is mapped in one place, and is no property at all in others.
        (
            r#""k": 1, "urn:p": {"@context": {"k": "urn:k"}, "@id": "urn:b", "k": 2}"#,
            &["2", "<urn:b>"],
        ),
        (
            r#""@context": {"p": {"@id": "urn:p", "@container": "@language"}}, "en": 1, "p": {"en": "a"}"#,
            &["\"a\"@en"],
        ),
        (
            r#""k": 1, "urn:p": {"@type": "@json", "@value": {"k": 2}}"#,
            &[r#""{\"k\":2}"^^<http://www.w3.org/1999/02/22-rdf-syntax-ns#JSON>"#],
        ),
    ];
    for (entries, expected) in cases {
        put(&server, JSON_LD, format!("{{{entries}}}")).expect(200, "");
        assert_eq!(objects(&server), *expected, "{entries}");
    }
    put(&server, JSON_LD, r#"{"urn:p": 1, "@graph": [{"urn:p": 2}]}"#)
        .expect(400, "names the graph");
}

#[test]
fn a_remote_context_comes_only_from_an_allowed_host() {
    let site = Receiver::down().up(|request, _| match &*request.path {
        "/context" => {
            ([("content-type", JSON_LD)], r#"{"@context": {"@vocab": "urn:v:"}}"#).into_response()
        }
        "/page" => {
            let link = r#"</context>; rel="alternate"; type="application/ld+json""#;
            ([("content-type", "text/html"), ("link", link)], "<html>").into_response()
        }
        "/data.jsonld" => r#"{"@context": "context", "@id": "urn:a", "n": 3}"#.into_response(),
        _ => http::StatusCode::NOT_FOUND.into_response(),
    });
    let document =
        |path: &str| format!(r#"{{"@context": "{}/{path}", "@id": "urn:a", "n": 1}}"#, site.url);
    put(&Server::start("", &[]), JSON_LD, document("context")).expect(400, "(allow-hosts)");
    assert!(site.received().is_empty());

    let server = Server::start("", &["--allow-hosts", "127.0.0.1"]);
    for path in ["context", "page"] {
        server.update("CLEAR DEFAULT");
        put(&server, JSON_LD, document(path)).expect(200, "");
        assert_eq!(server.rows("SELECT ?o { <urn:a> <urn:v:n> ?o }"), ["1"]);
    }
    put(&server, JSON_LD, document("none")).expect(400, "404");
    server.update(&format!("LOAD <{}/data.jsonld>", site.url));
    assert_eq!(objects(&server), ["1", "3"]);
}

#[test]
fn gzip_is_unpacked_within_the_limit_on_a_body() {
    let server = Server::start("", &["--max-body", "100000", "--allow-hosts", "127.0.0.1"]);
    let packed = |media_type: &str, body: &[u8]| {
        send(
            server
                .with_body(Method::POST, "/ds", media_type, body)
                .header("content-encoding", "gzip"),
        )
    };
    let file = std::fs::read(project("tests/inputs/data.ttl.gz")).unwrap();
    packed("text/turtle", &file).expect(200, "\"count\":1");
    packed("application/sparql-update", &gzip(b"CLEAR ALL ; INSERT DATA { <urn:a> <urn:p> 1 }"))
        .expect(204, "");
    let head = b"--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.ttl.gz\"\r\n\r\n";
    let form = [&head[..], &gzip(b"<urn:a> <urn:p> 2 ."), b"\r\n--b--\r\n"].concat();
    server.post("/ds", "multipart/form-data; boundary=b", form).expect(200, "");
    let site = Receiver::down().up(|_, _| gzip(b"<urn:a> <urn:p> 3 ."));
    server.update(&format!("LOAD <{}/dump.ttl.gz>", site.url));

    packed("text/turtle", &file[..file.len() - 4]).expect(400, "not whole gzip");
    packed("text/turtle", &gzip(&vec![b' '; 5_000_000])).expect(413, "max-body");
    send(server.with_body(Method::POST, "/ds", "text/turtle", "").header("content-encoding", "br"))
        .expect(415, "gzip");
    assert_eq!(objects(&server), ["1", "2", "3"]);
}
