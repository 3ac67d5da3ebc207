//! Checks that all that a setting needs follows from its declaration.
//!
//! `UPDATE_GENERATED=1 cargo test settings` brings the tables of `docs/settings.md` up to date. It
//! writes each name and default, and gives a new row its help text as the meaning. A meaning that is
//! there is kept, because the manual may say more than `--help` does.

use std::{env, fs};

use clap::{Arg, Args, Command};

use super::Settings;
use crate::config::Limits;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/settings.md");
const TABLE_HEADER: &str = "| Setting | Default |";

fn declared<T: Args>() -> Vec<Arg> {
    T::augment_args(Command::new("serve")).get_arguments().cloned().collect()
}

fn name(setting: &Arg) -> &str {
    setting.get_long().expect("every setting has a flag")
}

fn row(setting: &Arg, meaning: &str) -> String {
    let default = match setting.get_default_values() {
        [value] if !setting.is_hide_default_value_set() => format!("`{}` ", value.display()),
        _ => String::new(),
    };
    format!("| `{}` | {default}| {meaning} |", name(setting))
}

/// Splits a row of a table of settings into the name and the meaning.
fn parse_row(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.strip_prefix("| `")?.split_once("` |")?;
    Some((name, rest.split_once('|')?.1.strip_suffix('|')?.trim()))
}

/// Returns the page with one row for each setting. A new row follows that of the setting which is
/// declared before it.
fn with_rows_of(settings: &[Arg], page: &str) -> String {
    let mut lines = Vec::new();
    let mut is_in_table = false;
    for line in page.lines() {
        is_in_table = line.starts_with(TABLE_HEADER) || (is_in_table && line.starts_with('|'));
        let Some((listed, meaning)) = parse_row(line).filter(|_| is_in_table) else {
            lines.push((None, line.to_owned()));
            continue;
        };
        if let Some(setting) = settings.iter().find(|setting| name(setting) == listed) {
            lines.push((Some(name(setting)), row(setting, meaning)));
        }
    }
    let mut next = lines.iter().position(|(listed, _)| listed.is_some()).expect("a table has rows");
    for setting in settings {
        match lines.iter().position(|(listed, _)| *listed == Some(name(setting))) {
            Some(position) => next = position,
            None => {
                let help = setting.get_help().expect("every setting has a comment").to_string();
                lines.insert(next, (Some(name(setting)), row(setting, &help)));
            }
        }
        next += 1;
    }
    lines.into_iter().map(|(_, line)| line + "\n").collect()
}

#[test]
fn the_manual_lists_exactly_the_declared_settings_and_defaults() {
    let page = fs::read_to_string(PAGE).unwrap();
    let expected = with_rows_of(&declared::<Settings>(), &page);
    if env::var_os("UPDATE_GENERATED").is_some() {
        return fs::write(PAGE, expected).unwrap();
    }
    let difference = page.lines().zip(expected.lines()).find(|(found, wanted)| found != wanted);
    assert!(page == expected, "run this test with UPDATE_GENERATED=1: {difference:#?}");
}

#[test]
fn rows_are_added_corrected_and_removed() {
    let settings = [
        Arg::new("kept").long("kept").default_value("2").help("Short"),
        Arg::new("new").long("new").help("Its help"),
    ];
    let other_table = "\n| File | Holds | Size |\n| `lock` | Nothing | 0 |\n";
    let page = |rows: &str| format!("{TABLE_HEADER} Meaning |\n|---|---|---|\n{rows}{other_table}");
    assert_eq!(
        with_rows_of(&settings, &page("| `gone` | | Old |\n| `kept` | `1` | Long |\n")),
        page("| `kept` | `2` | Long |\n| `new` | | Its help |\n"),
    );
}

#[test]
fn each_setting_has_a_variable_named_after_its_flag() {
    for setting in declared::<Settings>() {
        let variable = format!("TRIPLEWIRE_{}", name(&setting).to_uppercase().replace('-', "_"));
        assert_eq!(setting.get_env(), Some(variable.as_ref()));
    }
}

#[test]
fn each_limit_reaches_its_metric_under_its_own_name() {
    let limits = declared::<Limits>();
    let value_of = |position: usize| 1_000 + position as u64;
    let pairs: Vec<_> = (limits.iter().enumerate())
        .map(|(position, limit)| (name(limit).to_owned(), value_of(position).to_string()))
        .collect();
    let metrics = Settings::from_pairs(&pairs).unwrap().common.limits.values();
    assert_eq!(metrics.len(), limits.len());
    for (position, limit) in limits.iter().enumerate() {
        let metric = (name(limit).to_owned(), value_of(position));
        assert!(metrics.contains(&metric), "{metric:?} is not in {metrics:?}");
    }
}
