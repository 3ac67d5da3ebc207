//! Follows the tutorial as a reader would. Only its two port numbers are changed.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, iter};

use tempfile::{NamedTempFile, TempDir};

use super::{TUTORIAL, blocks, fits};
use crate::harness::{Process, eventually, free_address};

/// A reader who works through the tutorial's code blocks in order.
struct Reader {
    /// The language and the text of each block that is still ahead.
    blocks: VecDeque<(String, String)>,
    folder: PathBuf,
    server_address: String,
}

/// A program that keeps running in a terminal of its own.
struct Terminal {
    _process: Process,
    output: NamedTempFile,
    /// How many lines of the output have been compared with the page.
    lines_read: usize,
}

impl Reader {
    fn new(folder: &Path) -> Self {
        let server_address = free_address().to_string();
        let receiver_port = free_address().port().to_string();
        let blocks = blocks(TUTORIAL).into_iter().map(|(language, text)| {
            let text = text.replace("8099", &receiver_port);
            (language, text.replace("127.0.0.1:3131", &server_address))
        });
        Self { blocks: blocks.collect(), folder: folder.to_owned(), server_address }
    }

    #[track_caller]
    fn next_block(&mut self, expected_language: &str) -> String {
        let (language, text) = self.blocks.pop_front().expect("the page has another block");
        assert_eq!(language, expected_language, "{text}");
        text
    }

    /// A shell in which `triplewire` is the command under test.
    fn shell(&self, script: &str) -> Command {
        let programs = Path::new(env!("CARGO_BIN_EXE_triplewire")).parent().unwrap();
        let path = env::var_os("PATH").unwrap();
        let path = iter::once(programs.to_owned()).chain(env::split_paths(&path));
        let mut shell = Command::new("sh");
        for (name, _) in env::vars().filter(|(name, _)| name.starts_with("TRIPLEWIRE_")) {
            shell.env_remove(name);
        }
        shell.args(["-ec", script]).current_dir(&self.folder);
        shell.env("PATH", env::join_paths(path).unwrap()).env("no_proxy", "*").env("NO_PROXY", "*");
        shell
    }

    /// Runs the next block to its end, and returns its standard output.
    #[track_caller]
    fn run(&mut self) -> String {
        let script = self.next_block("sh");
        let output = self.shell(&script).output().unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        if let Some(folder) = script.lines().find_map(|line| line.strip_prefix("cd ")) {
            self.folder.push(folder);
        }
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs the next block, which must print the block after it.
    #[track_caller]
    fn run_and_compare(&mut self) {
        let output = self.run();
        assert!(fits(&output, &self.next_block("text")), "{output}");
    }

    /// Runs the next block, which must print nothing.
    #[track_caller]
    fn run_silently(&mut self) {
        assert_eq!(self.run(), "");
    }

    /// Saves the next block as a file.
    #[track_caller]
    fn save(&mut self, language: &str, name: &str) {
        let text = self.next_block(language);
        fs::write(self.folder.join(name), text).unwrap();
    }

    /// Starts the next block in a new terminal.
    #[track_caller]
    fn start(&mut self) -> Terminal {
        // With `exec`, killing the shell's process kills the program.
        let script = format!("exec env {}", self.next_block("sh"));
        let output = NamedTempFile::new().unwrap();
        let file = File::create(output.path()).unwrap();
        let mut shell = self.shell(&script);
        // Python writes each line at once only to a real terminal.
        shell.env("TRIPLEWIRE_LISTEN", &self.server_address).env("PYTHONUNBUFFERED", "1");
        shell.stdout(file.try_clone().unwrap()).stderr(file);
        Terminal { _process: Process(shell.spawn().unwrap()), output, lines_read: 0 }
    }

    /// Waits for the terminal's next lines, which must be the next block.
    #[track_caller]
    fn watch(&mut self, terminal: &mut Terminal) {
        let shown = self.next_block("text");
        let count = shown.lines().count();
        let printed = eventually(&shown, || {
            let output = fs::read_to_string(terminal.output.path()).unwrap();
            let lines = output.split_inclusive('\n').filter(|line| line.ends_with('\n'));
            let lines: Vec<_> = lines.skip(terminal.lines_read).collect();
            (lines.len() >= count).then(|| lines.concat())
        });
        assert!(fits(&printed, &shown), "the page shows\n{shown}but the terminal has\n{printed}");
        terminal.lines_read += printed.lines().count();
    }
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES, for curl, openssl and python3")]
fn each_step_gives_what_is_shown() {
    let folder = TempDir::new().unwrap();
    let mut reader = Reader::new(folder.path());

    // Create a project, and run its test.
    reader.run_and_compare();
    reader.run_and_compare();

    // Create the secret, and start the receiver.
    reader.run_silently();
    reader.save("python", "receiver.py");
    let mut receiver = reader.start();
    reader.watch(&mut receiver);

    // Write a rule, check it, and start the server.
    reader.save("turtle", "rules/customers.ttl");
    reader.run_and_compare();
    let mut server = reader.start();
    reader.watch(&mut server);

    // The receiver verifies the server's webhook, and refuses a made-up signature.
    reader.run_silently();
    reader.watch(&mut receiver);
    reader.run_silently();
    reader.watch(&mut receiver);

    // Add the staged rule, open an instance, and list it.
    reader.save("turtle", "rules/customers.ttl");
    reader.watch(&mut server);
    reader.run_silently();
    reader.watch(&mut receiver);
    reader.run_and_compare();

    // Complete the instance.
    reader.run_silently();
    reader.watch(&mut receiver);

    assert!(reader.blocks.is_empty(), "these blocks were not run: {:?}", reader.blocks);
}
