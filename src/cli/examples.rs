//! The examples that `--help` ends with.

use clap::Command;

/// Each example has the subcommand whose help shows it, its purpose, and its arguments.
const EXAMPLES: [(&str, &str, &str); 22] = [
    ("", "Write a first rule, its test and a settings file", "init"),
    ("", "Test the rule", "test rules"),
    (
        "",
        "Serve it, with the console at http://127.0.0.1:3131/-/ui",
        "serve --config triplewire.toml",
    ),
    ("init", "Start in a new folder", "init my-rules"),
    ("serve", "On the embedded store", "serve --rules rules"),
    ("serve", "In front of Fuseki", "serve --rules rules --upstream http://localhost:3030/ds"),
    ("serve", "See what would fire, and send nothing", "serve --rules rules --no-actions"),
    ("serve", "As a front end of a cluster", "serve --rules rules --nats nats://localhost:4222"),
    ("worker", "Join that cluster", "worker --nats nats://localhost:4222"),
    ("check", "Check a folder of rules", "check rules"),
    ("test", "Run a folder's tests, with a report for CI", "test rules --junit report.xml"),
    (
        "replay",
        "Count what a file of events would fire",
        "replay --rules rules --event Click=clicks.csv --time at --count",
    ),
    ("tail", "Follow the server on this machine", "tail"),
    (
        "tail",
        "Follow one rule of another",
        "tail https://kg.example.org --user admin --rule Takeover",
    ),
    ("backup", "Save the server on this machine", "backup --to today.backup"),
    ("restore", "Make a new data directory", "restore today.backup --data restored"),
    ("user", "Add the first user, with all rights", "user add admin"),
    ("user", "Add one who may only query", "user add reports --rights read"),
    ("user", "Replace a lost password", "user password admin"),
    (
        "completions",
        "For bash",
        "completions bash > ~/.local/share/bash-completion/completions/triplewire",
    ),
    ("completions", "For zsh, with ~/.zfunc in $fpath", "completions zsh > ~/.zfunc/_triplewire"),
    ("completions", "For fish", "completions fish > ~/.config/fish/completions/triplewire.fish"),
];

pub fn with_examples(command: Command) -> Command {
    let text = |name: &str| {
        let examples = EXAMPLES.iter().filter(|(command, ..)| *command == name);
        let lines =
            examples.map(|(_, purpose, line)| format!("\n  # {purpose}\n  triplewire {line}"));
        format!("Examples:{}", String::from_iter(lines))
    };
    command.after_help(text("")).mut_subcommands(|subcommand| {
        let examples = text(subcommand.get_name());
        subcommand.after_help(examples)
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn each_command_has_examples_that_it_takes() {
        for (_, _, line) in EXAMPLES {
            let words =
                ["triplewire"].into_iter().chain(line.split(' ')).take_while(|word| *word != ">");
            Cli::command().try_get_matches_from(words).expect(line);
        }
        for command in Cli::command().get_subcommands().map(Command::get_name) {
            assert!(EXAMPLES.iter().any(|(name, ..)| *name == command), "{command}");
        }
    }
}
