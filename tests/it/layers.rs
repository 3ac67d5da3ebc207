//! Keeps the top-level modules of `src/` in layers, by reading their imports.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use fancy_regex::Regex;
use walkdir::WalkDir;

use crate::harness::project;

/// Every top-level module. A module may import only those that come before it.
const ORDER: &[&str] = &[
    "causes",
    "gzip",
    "clock",
    "tls",
    "config",
    "xml",
    "disk",
    "store",
    "trigger",
    "outside",
    "input",
    "mqtt",
    "history",
    "outbox",
    "action",
    "log",
    "storage",
    "pipeline",
    "dispatch",
    "source",
    "inspect",
    "rulebook",
    "rule_tests",
    "replay",
    "cluster",
    "http",
    "settings",
    "service",
    "dataset",
    "cli",
    "simulation",
    "fuzz",
];

/// The core works without a network, so whatever the order is, it never imports [`NETWORK`].
const CORE: [&str; 7] = ["store", "trigger", "outbox", "history", "log", "storage", "pipeline"];
const NETWORK: [&str; 2] = ["cluster", "http"];

/// For each module, the modules that it imports, each with a file that does so.
type Imports = BTreeMap<String, BTreeMap<String, String>>;

/// Splits Rust code into names, `::` and single signs. Comments and literals are left out.
fn tokens(code: &str) -> Vec<&str> {
    let skipped = r##"//[^\n]*|/\*(?s:.*?)\*/|r#"(?s:.*?)"#|r"[^"]*"|"(?s:\\.|[^"\\])*"|'\\?.'"##;
    let token = Regex::new(&format!(r"{skipped}|(\w+|::|\S)")).unwrap();
    token.captures_iter(code).filter_map(|found| Some(found.unwrap().get(1)?.as_str())).collect()
}

/// The first name of each path in the import tree that these tokens start with.
fn first_names<'a>(tree: &[&'a str]) -> Vec<&'a str> {
    if tree[0] != "{" {
        return vec![tree[0]];
    }
    let mut names = Vec::new();
    let mut depth = 0;
    for pair in tree.windows(2) {
        match pair[0] {
            "{" => depth += 1,
            "}" if depth == 1 => break,
            "}" => depth -= 1,
            _ => {}
        }
        if depth == 1 && matches!(pair[0], "{" | ",") && pair[1] != "}" {
            names.push(pair[1]);
        }
    }
    names
}

/// The items of the crate's root that a file names, in imports or in any other path. `depth` is the
/// number of `super`s that lead from the file to the root.
fn root_items(code: &str, depth: usize) -> BTreeSet<&str> {
    let tokens = tokens(code);
    let to_root = ["super", "::"].repeat(depth);
    let mut items = BTreeSet::new();
    for start in 0..tokens.len() {
        if let Some(tree) = tokens[start..].strip_prefix(&["crate", "::"]) {
            items.extend(first_names(tree));
        } else if let Some(tree) = tokens[start..].strip_prefix(&to_root[..]) {
            // In an inline module the same path ends below the root, so only modules count.
            items.extend(first_names(tree).into_iter().filter(|name| ORDER.contains(name)));
        }
    }
    items
}

fn read_imports(src: &Path) -> Imports {
    let mut imports = Imports::new();
    for entry in WalkDir::new(src).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let file = path.strip_prefix(src).unwrap();
        if file.extension().is_none_or(|ending| ending != "rs") {
            continue;
        }
        let stem = file.with_extension("");
        let names = stem.iter().map(|name| name.to_str().unwrap());
        let module_path: Vec<_> = names.filter(|name| *name != "mod").collect();
        let module = module_path[0];
        if matches!(module, "lib" | "main") {
            continue;
        }
        let code = fs::read_to_string(&path).unwrap();
        let imported = imports.entry(module.to_owned()).or_default();
        for item in root_items(&code, module_path.len()) {
            if item != module {
                imported.insert(item.to_owned(), file.display().to_string());
            }
        }
    }
    imports
}

/// Whether a chain of imports leads from `module` back to it.
fn is_in_circle(module: &str, imports: &Imports) -> bool {
    let mut reached = BTreeSet::new();
    let mut pending = vec![module];
    while let Some(next) = pending.pop() {
        let imported = imports.get(next).into_iter().flat_map(BTreeMap::keys);
        pending.extend(imported.map(String::as_str).filter(|name| reached.insert(*name)));
    }
    reached.contains(module)
}

fn violations(imports: &Imports) -> Vec<String> {
    let rank = |module: &str| ORDER.iter().position(|listed| *listed == module);
    let mut found = Vec::new();
    for (module, imported) in imports {
        if is_in_circle(module, imports) {
            found.push(format!("{module} is in an import circle"));
        }
        let Some(own_rank) = rank(module) else {
            found.push(format!("{module} has no place in ORDER"));
            continue;
        };
        for (other, file) in imported {
            if CORE.contains(&module.as_str()) && NETWORK.contains(&other.as_str()) {
                found.push(format!("{file} is in the core, and imports {other}"));
            } else if rank(other).is_none_or(|other_rank| other_rank > own_rank) {
                found.push(format!("{file} imports {other}, which does not come before {module}"));
            }
        }
    }
    found
}

#[test]
fn each_module_imports_only_lower_layers() {
    let imports = read_imports(&project("src"));
    let violations = violations(&imports);
    assert!(violations.is_empty(), "{violations:#?}");
    for module in ORDER {
        assert!(imports.contains_key(*module), "{module} is in ORDER, and not in src/");
    }
}

#[test]
fn each_kind_of_violation_is_found_however_it_is_written() {
    let src = tempfile::TempDir::new().unwrap();
    for (file, code) in [
        ("clock.rs", "// crate::http\nconst A: char = '\"'; const B: &str = \"crate::cli\";"),
        ("config/mod.rs", "use super::disk::File;"),
        ("disk/file.rs", "use crate::{clock::{Clock, http}, config}; use super::store;"),
        ("extra.rs", ""),
        ("store/deep/mod.rs", "fn f() { super::super::cluster::join(); crate::Dataset::new() }"),
    ] {
        let path = src.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, code).unwrap();
    }
    assert_eq!(
        violations(&read_imports(src.path())),
        [
            "config is in an import circle",
            "config/mod.rs imports disk, which does not come before config",
            "disk is in an import circle",
            "extra has no place in ORDER",
            "store/deep/mod.rs imports Dataset, which does not come before store",
            "store/deep/mod.rs is in the core, and imports cluster",
        ]
    );
}
