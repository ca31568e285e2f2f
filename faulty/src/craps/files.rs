//! What is handed in. The reference is the outline of a project, so that it gives no answer away.

use faultmark_kit::Value;
use faultmark_kit::catalogue::Task;
use std::collections::BTreeMap;

type Files = BTreeMap<String, String>;

fn outline() -> Files {
    let mut files = Files::new();
    for class in ["Dice", "Game", "Simulator"] {
        files.insert(format!("{class}.hpp"), format!("class {class} {{ void print(); }};\n"));
        files.insert(format!("{class}.cpp"), format!("void {class}::print() {{}}\n"));
    }
    let others = [
        ("main.cpp", "int main() {}\n"),
        ("Makefile", "craps: main.o Dice.o Game.o Simulator.o\n"),
        ("runs.txt", "Rounds: 100\nSeed: 1\n\nRounds: 1000\nSeed: 2\n"),
        ("test.cpp", "int main() {}\n"),
        ("report.txt", "The design choices.\n"),
    ];
    files.extend(others.map(|(path, text)| (path.into(), text.into())));
    files
}

fn remove(files: &mut Files, start: &str) {
    files.retain(|path, _| !path.starts_with(start));
}

fn merge(files: &mut Files, from: &str, into: &str) {
    let text = files.remove(from).unwrap_or_default();
    files.entry(into.into()).or_default().push_str(&text);
}

pub fn task() -> Task<Files> {
    Task::new("files", 0, outline(), |files, _| {
        let entries = files.clone().into_iter();
        Ok(Value::Dict(
            entries.map(|(path, text)| (path.into(), Value::Bytes(text.into()))).collect(),
        ))
    })
    .alternative("no-tests", "test programs are handed in", |files| remove(files, "test"))
    .fault("two-classes", "There are three classes or more.", |files| remove(files, "Game"))
    .fault("header-only", "Each class has an implementation file.", |files| {
        merge(files, "Dice.cpp", "Dice.hpp")
    })
    .fault("shared-header", "Each class has a header of its own.", |files| {
        merge(files, "Dice.hpp", "Game.hpp")
    })
    .fault("no-print", "Each class has a print function.", |files| {
        files.insert("Dice.hpp".into(), "class Dice { void roll(); };\n".into());
        files.insert("Dice.cpp".into(), "void Dice::roll() {}\n".into());
    })
    .fault("main-beside-a-class", "main has a file of its own.", |files| {
        merge(files, "main.cpp", "Simulator.cpp")
    })
    .fault("no-makefile", "A makefile is handed in.", |files| remove(files, "Makefile"))
    .fault("no-sample-runs", "The output of several runs is handed in.", |files| {
        remove(files, "runs")
    })
    .fault("no-report", "A report is handed in.", |files| remove(files, "report"))
}
