//! `triplewire test`: runs test files, and reports to people and as JUnit XML.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Failure, Outcome};
use crate::config::files::{FileError, find, read_text, rule_source, rule_sources};
use crate::rule_tests::{TestFile, TestResult};

pub fn test(paths: &[PathBuf], junit: Option<&Path>) -> Outcome {
    let files = find(paths, ".test.toml")?;
    if files.is_empty() {
        return Err("found no *.test.toml file".into());
    }
    let mut report = Report::new("triplewire");
    let mut out = io::stdout().lock();
    for path in files {
        let file = path.display().to_string();
        let mut suite = TestSuite::new(&file);
        let results = run(&path).unwrap_or_else(|cause| {
            vec![TestResult { name: "(the file)".into(), failure: Some(cause.to_string()) }]
        });
        for TestResult { name, failure } in results {
            let mut status = TestCaseStatus::success();
            if let Some(failure) = failure {
                writeln!(
                    out,
                    "FAIL {file}: {name}\n\n    {}\n",
                    failure.trim_end().replace('\n', "\n    ")
                )?;
                status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                status
                    .set_message(failure.lines().next().unwrap_or_default())
                    .set_description(&failure);
            } else {
                writeln!(out, "ok   {file}: {name}")?;
            }
            let mut case = TestCase::new(name, status);
            case.set_classname(&file);
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    writeln!(out, "\n{} passed, {} failed", report.tests - report.failures, report.failures)?;
    if let Some(path) = junit {
        std::fs::write(path, report.to_string()?).map_err(FileError::at(path))?;
    }
    Ok(report.failures == 0)
}

fn run(path: &Path) -> Result<Vec<TestResult>, Failure> {
    let text = read_text(path)?;
    let file = TestFile::parse(&text)?;
    let rule_paths: Vec<_> =
        file.rules.iter().map(|rules| path.parent().unwrap_or(path).join(rules)).collect();
    let sources = rule_sources(&rule_paths)?;
    Ok(file.run(&sources, &rule_source(path, text)))
}
