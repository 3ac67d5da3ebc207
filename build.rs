//! Tells the tests what this machine has, so that those that cannot run are reported as ignored.

use std::env;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_shared_data, has_curl)");
    println!("cargo::rerun-if-env-changed=SHARED_DATA");
    if env::var_os("SHARED_DATA").is_some() {
        println!("cargo::rustc-cfg=has_shared_data");
    }
    if env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join("curl").exists())
    {
        println!("cargo::rustc-cfg=has_curl");
    }
}
