//! What the tests of Python courses share, such as interpreters with and without pytest.
#![allow(dead_code, reason = "each test binary uses only some of these")]

use crate::common::{expect, faultmark};
use serde_json::Value;
use std::fs::File;
use std::path::Path;
use std::process::Command;

pub fn failed_groups(task: &Value) -> Vec<&str> {
    let failed = task["checks"].as_array().unwrap().iter().filter(|it| !it["failure"].is_null());
    failed.map(|group| group["name"].as_str().unwrap()).collect()
}

pub fn with_pytest() -> Command {
    in_environment("with-pytest", &["pytest"])
}

pub fn with_numpy() -> Command {
    in_environment("with-numpy", &["numpy"])
}

pub fn python_without_pytest() -> Command {
    in_environment("without-pytest", &[])
}

fn in_environment(name: &str, packages: &[&str]) -> Command {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let (python, ready) = (folder.join("bin/python"), folder.join("ready"));
    let lock = File::create(folder.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    if !ready.exists() {
        let pip = packages.is_empty().then_some("--without-pip");
        expect(0, Command::new("python3").args(["-m", "venv"]).args(pip).arg(&folder));
        for package in packages {
            expect(0, Command::new(&python).args(["-m", "pip", "install", "--quiet", package]));
        }
        File::create(ready).unwrap();
    }
    let mut command = faultmark();
    command.env("FAULTMARK_PYTHON", python);
    command
}
