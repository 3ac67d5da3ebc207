//! Tells the tests what this machine has, so that those that cannot run are reported as ignored.

use std::env;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_shared_data, has_fuseki_jar, has_stores, has_curl)");
    for variable in ["SHARED_DATA", "FUSEKI_JAR", "STORES"] {
        println!("cargo::rerun-if-env-changed={variable}");
        if env::var_os(variable).is_some() {
            println!("cargo::rustc-cfg=has_{}", variable.to_lowercase());
        }
    }
    if env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join("curl").exists())
    {
        println!("cargo::rustc-cfg=has_curl");
    }
}
