//! Grades made-up C++ projects with the real binary, make and g++.

mod common;

use common::{
    check, copy_tree, expect, faultmark, grade, read, repo, result, task, unexposed, write,
};
use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

const RESULTS: &str = r#"printf("Win probability: %g\nMean rolls: %g\n", win, mean);"#;
const CODE: [&str; 7] =
    ["main.cpp", "dice.cpp", "dice.hpp", "game.cpp", "game.hpp", "simulator.cpp", "simulator.hpp"];

/// A copy of the model project, to be changed.
struct Project(TempDir);

fn project() -> Project {
    let folder = tempfile::tempdir().unwrap();
    copy_tree(repo("fixtures/craps/model"), folder.path());
    Project(folder).without("practice.py")
}

impl Project {
    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn with(self, file: &str, bytes: impl AsRef<[u8]>) -> Project {
        write(self.path(file), bytes);
        self
    }

    fn without(self, file: &str) -> Project {
        fs::remove_file(self.path(file)).unwrap();
        self
    }

    fn moving(self, from: &str, to: &str) -> Project {
        let text = read(self.path(from));
        self.without(from).with(to, text)
    }

    fn moving_all(self, files: &[&str], folder: &str) -> Project {
        files.iter().fold(self, |project, file| project.moving(file, &format!("{folder}/{file}")))
    }

    fn editing(self, file: &str, old: &str, new: &str) -> Project {
        let text = read(self.path(file));
        assert!(text.contains(old), "{file} has no {old}");
        self.with(file, text.replace(old, new))
    }

    fn printing(self, statements: &str) -> Project {
        self.editing("main.cpp", RESULTS, statements)
    }

    /// Checks which groups of a task fail, with a `?` after those that go to a person.
    #[track_caller]
    fn fails(&self, id: &str, groups: &[&str]) -> String {
        let result = check("craps", self.0.path(), &[id]);
        assert_eq!(failed(task(&result, id)), groups, "{result:#}");
        result.to_string()
    }

    /// The `files` task runs the sample runs again, so a project without notes was also built right.
    #[track_caller]
    fn builds(&self, failing: &[&str]) {
        let said = self.fails("files", failing);
        assert!(!said.contains("other figures") && !said.contains("not run again"), "{said}");
    }
}

fn failed(task: &Value) -> Vec<String> {
    let checks = task["checks"].as_array().unwrap_or_else(|| panic!("no checks ran: {task:#}"));
    let name = |check: &Value| {
        let mark = if check["failure"]["cause"] == "unclear" { "?" } else { "" };
        format!("{}{mark}", check["name"].as_str().unwrap())
    };
    checks.iter().filter(|check| !check["failure"].is_null()).map(name).collect()
}

#[test]
fn the_sample_class_gets_its_verdicts() {
    let out = grade("craps", repo("fixtures/craps/class"), &[]);
    let expected: Value =
        serde_json::from_str(&read(repo("fixtures/craps/expected.json"))).unwrap();
    for (student, verdicts) in expected.as_object().unwrap() {
        let result = result(&out, student);
        let implementation = &task(&result, "simulator")["implementation"];
        assert_eq!(implementation, &verdicts["simulator"]["implementation"], "{result:#}");
    }
    for student in ["plain", "banner-and-ratio"] {
        assert_eq!(result(&out, student)["score"], 100.0, "{student}");
    }
    let groups = |student, id| failed(task(&result(&out, student), id));
    assert_eq!(groups("ignores-seed", "simulator"), ["given-seed", "clock-seed"]);
    assert_eq!(groups("twelve-is-a-point", "files"), ["sample-runs", "report"]);
}

#[test]
fn the_reference_behaves_as_the_handout_says() {
    let run = |status, args: &[&str]| {
        expect(status, faultmark().args(["run", "craps", "simulator"]).args(args))
    };
    let figures = "Rounds: 1000000\nSeed: 1\nWin probability: 0.493690\nMean rolls: 3.378747\n";
    assert_eq!(run(0, &["1000000", "1"]), format!("Craps simulator\n{figures}"));
    let unseeded = run(0, &["1000"]);
    let seed = unseeded.lines().find_map(|line| line.strip_prefix("Seed: ")).unwrap();
    assert_eq!(run(0, &["1000", seed]), unseeded);
    for bad in [&[][..], &["0"], &["many"], &["10", "1.5"], &["1", "2", "3"]] {
        assert!(run(2, bad).contains("usage: simulator ROUNDS [SEED]"), "{bad:?}");
    }
}

#[test]
fn the_model_practice_catches_every_fault() {
    let result = check("craps", repo("fixtures/craps/model"), &["randomUniform", "playRound"]);
    for id in ["randomUniform", "playRound"] {
        let task = task(&result, id);
        assert_eq!((&task["implementation"], &task["test"]), (&"correct".into(), &"valid".into()));
        assert_eq!(unexposed(task), [""; 0]);
    }
}

#[test]
fn odd_output_and_an_odd_exit_status_cost_nothing() {
    let odd = r#"printf("\xff\xfe %.0f%% won \xa9\n%.1f\nrolls a round\nPress enter", 100 * win, mean); getchar();"#;
    let said =
        project().printing(odd).editing("main.cpp", "return 0", "return 1").fails("simulator", &[]);
    assert!(said.contains("exits with status 1"), "{said}");
}

#[test]
fn a_trace_of_every_round_is_read_past() {
    let trace = r#"bool won = game.play(); wins += won; printf("Round %ld: %s after %ld rolls\n", round, won ? "win" : "loss", game.rolls);"#;
    project().editing("simulator.cpp", "wins += game.play();", trace).fails("simulator", &[]);
}

#[test]
fn one_mistake_fails_one_group() {
    for (file, old, new, group) in [
        ("main.cpp", "double(simulator.game.rolls)", "simulator.game.rolls", "mean-rolls"),
        ("main.cpp", "double(simulator.wins)", "simulator.wins", "win-probability"),
        ("main.cpp", "srand(seed);", "", "given-seed"),
        ("main.cpp", ": time(NULL)", ": 42", "clock-seed"),
        ("main.cpp", "return 0;", "fflush(stdout); abort();", "ends-normally"),
        ("simulator.cpp", "round < rounds", "round <= rounds", "single-round"),
    ] {
        project().editing(file, old, new).fails("simulator", &[group]);
    }
}

#[test]
fn unreadable_output_is_shown_to_a_person() {
    let counts =
        project().printing(r#"printf("Tally %ld %ld\n", simulator.wins, simulator.game.rolls);"#);
    let unclear =
        ["win-probability?", "mean-rolls?", "single-round?", "given-seed?", "clock-seed?"];
    let said = counts.fails("simulator", &unclear);
    assert!(said.contains("needs-review") && said.contains("Tally 9"), "{said}");
}

#[test]
fn a_compile_error_is_shown_and_spares_the_structure() {
    let broken = project().editing("game.cpp", "++rolls;\n    if", "++rols;\n    if");
    let result = check("craps", broken.0.path(), &[]);
    let simulator = task(&result, "simulator");
    assert!(
        simulator.to_string().contains("game.cpp:7:7: error: 'rols' was not declared"),
        "{simulator:#}"
    );
    assert_eq!((&simulator["implementation"], &simulator["score"]), (&"wrong".into(), &0.0.into()));
    assert_eq!(task(&result, "files")["implementation"], "correct");
}

#[test]
fn a_stub_earns_nothing() {
    let stub = common::folder(&[("main.cpp", "int main() {}")]);
    assert_eq!(check("craps", stub.path(), &[])["score"], 0.0);
}

#[test]
fn tools_that_cannot_build_anything_cost_the_student_nothing() {
    let manifest = read(repo("graders/craps.toml")) + "\n[limits]\nbuild_seconds = 0.01\n";
    let course = common::folder(&[("graders/craps.toml", manifest)]);
    let result =
        check(course.path().join("graders/craps.toml"), project().0.path(), &["simulator"]);
    assert_eq!(task(&result, "simulator")["implementation"], "error", "{result:#}");
}

fn eclipse(project: Project, folder: &str) -> Project {
    let makefile = "-include ../makefile.init\n-include subdir.mk\nall: PS2\nPS2: $(OBJS)\n\tg++ -o \"PS2\" $(OBJS)\n";
    let rules = "OBJS += main.o dice.o game.o simulator.o\n-include dice.d\ndice.o: ../dice.hpp\n%.o: ../%.cpp\n\tg++ -c -MMD -o\"$@\" \"$<\"\n";
    (project.without("Makefile"))
        .with(&format!("{folder}makefile"), makefile)
        .with(&format!("{folder}subdir.mk"), rules)
        .with(&format!("{folder}dice.d"), "dice.o: /Users/someone/dice.hpp\n")
        .with(&format!("{folder}dice.o"), b"\xcf\xfa\xed\xfe")
        .with(&format!("{folder}PS2"), "stale")
}

#[test]
fn eclipse_projects_build_whole_or_flattened() {
    eclipse(project(), "Debug/").builds(&[]);
    eclipse(project(), "").builds(&[]);
}

#[test]
fn uploads_and_other_machines_do_not_break_a_build() {
    project().moving_all(&CODE, "my ps2").moving_all(&["Makefile"], "my ps2").builds(&[]);
    project().moving("dice.hpp", "dice-1.hpp").moving("Makefile", "Makefile-2").builds(&[]);
    let windows = "\u{feff}SOURCES = main.cpp simulator.cpp \\\r\n game.cpp dice.cpp\r\n\
        all:\r\n\tg++ -fsanitize=address -o bin/a.out $(SOURCES)\r\n\tbin/a.out\r\n";
    project().without("Makefile").with("makefile.txt", windows).builds(&[]);
}

#[test]
fn the_program_is_told_from_its_test_programs() {
    let makefile =
        "all: check unit_test z\nz: main.cpp simulator.cpp game.cpp dice.cpp\n\tg++ -o $@ $^\n";
    let others =
        project().with("check.cpp", "int main() {}").with("unit_test.cpp", "int main() { broken }");
    let others = others.with("Makefile", makefile);
    others.builds(&[]);
    others.without("Makefile").with("old/dice.cpp", "broken").builds(&["makefile"]);
}

#[test]
fn a_backup_does_not_stand_in_for_code_that_is_broken() {
    let both = project().editing("dice.cpp", "rand()", "rnad()");
    copy_tree(project().0.path(), both.path("backup"));
    assert!(both.fails("simulator", &["runs"]).contains("'rnad' was not declared"));
}

#[test]
fn code_is_compiled_without_a_makefile_that_does_not_work_here() {
    let flattened = project().editing("Makefile", "main.cpp", "src/main.cpp").editing(
        "main.cpp",
        "\"simulator.hpp\"",
        "\"../include/Simulator.hpp\"",
    );
    flattened.builds(&["makefile?"]);
}

#[test]
fn sources_may_have_any_ending_that_the_compiler_knows() {
    let sources = CODE.iter().filter(|file| file.ends_with(".cpp"));
    let renamed =
        sources.fold(project(), |project, file| project.moving(file, &file.replace(".cpp", ".cp")));
    renamed.editing("Makefile", ".cpp", ".cp").fails("simulator", &[]);
}

#[test]
fn deliverables_that_cannot_be_read_go_to_a_person() {
    let scanned = project().without("runs.txt").with("screenshot.png", b"\x89PNG\0");
    scanned.moving("report.txt", "README.md").fails("files", &["sample-runs?", "report?"]);
}

#[test]
fn sample_runs_that_differ_are_only_noted() {
    let elsewhere = project().editing("runs.txt", "Mean rolls: 3", "Mean rolls: 4");
    assert!(elsewhere.fails("files", &[]).contains("Another C library"));
}
