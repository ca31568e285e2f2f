//! Grading a suite for a module: the bank example's, or one made for the test.
#![allow(dead_code, reason = "each test binary uses only some of these")]

use crate::common::{check_with, folder, read, repo, task, unexposed, write};
use serde_json::Value;
use std::process::Command;

pub const BANK: &str = "examples/bank/graders/bank.toml";

pub fn model(file: &str) -> String {
    read(repo("examples/bank/fixtures/bank/model").join(file))
}

pub fn bank(command: Command, code: &str, suite: &str) -> Value {
    let work = folder(&[("bank.py", code), ("test_bank.py", suite)]);
    task(&check_with(command, repo(BANK), &work, &[]), "bank").clone()
}

/// Grades a suite for one module. The first file is the reference, and the student's code unless it recurs.
pub fn on_module(command: Command, name: &str, files: &[(&str, String)], faults: &str) -> Value {
    let manifest = format!(
        "format = 1\nname = '{name}'\ncatalogue = 'python'\n[limits]\ncall_seconds = 1\n\
         [[task]]\nid = '{name}'\npoints.test = 1\nhelpers = ['random.randint']\n\
         python = {{ module = '{name}', file = '{name}.py', test_file = 'test_{name}.py', test = '*' }}"
    );
    let course = folder(&[
        ("graders/course.toml", manifest),
        (&format!("reference/{name}.py"), files[0].1.clone()),
        (
            &format!("graders/checks_{name}.py"),
            format!("import {name}\ndef test_it(): assert {name}"),
        ),
        (&format!("faulty/{name}.py"), format!("from faultmark import fault\n{faults}")),
    ]);
    for (file, text) in files.iter().filter(|(file, _)| !file.ends_with(".py")) {
        write(course.path().join("reference").join(file), text);
    }
    let manifest = course.path().join("graders/course.toml");
    task(&check_with(command, manifest, folder(files), &[]), name).clone()
}

/// Files of tests/suites.
pub fn samples<const N: usize>(names: [&str; N]) -> [(&str, String); N] {
    names.map(|name| (name, read(repo("tests/suites").join(name))))
}

pub fn tests_that_are<'a>(validity: &str, task: &'a Value) -> Vec<&'a str> {
    let tests = task["tests"].as_array().unwrap().iter();
    let chosen = tests.filter(|test| test["validity"] == validity);
    chosen.map(|test| test["name"].as_str().unwrap()).collect()
}

pub fn exposed(task: &Value) -> Vec<&str> {
    let faults = task["faults"].as_object().unwrap().keys().map(String::as_str);
    faults.filter(|id| !unexposed(task).contains(id)).collect()
}
