//! From a download to a gradebook, with nothing lost on the way.

mod common;
mod day;

use common::{BINARY, expect, said, write};
use day::{Day, ESSAY, MANIFEST, RIGHT, STUB, says};
use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};
use zip::write::SimpleFileOptions;

const BOOK: &str = "Student,ID,Section,Lab (1),Homework 5 (2)\r\n    Points Possible,,,5.00,10.00\r\n\
                    \"A, A\",1001,One,3,<1001>\r\n\"A, A\",1002,One,,<1002>\r\n\
                    C,1003,One,,<1003>\r\nD,1004,One,,<1004>\r\nE,1005,One,,<1005>\r\n";

/// The gradebook with these cells filled in.
fn book(cells: &[(u32, &str)]) -> String {
    (1001..=1005).fold(BOOK.into(), |book, id| {
        let cell = cells.iter().find(|(at, _)| *at == id).map_or("", |(_, cell)| cell);
        book.replace(&format!("<{id}>"), cell)
    })
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_canvas_download_becomes_a_gradebook() {
    let day = Day::new(&[]);
    let wrapped = zip(&[("hw/dice.py", RIGHT.as_bytes()), ("__MACOSX/._dice.py", b"")]);
    let download = zip(&[
        ("aa_1001_501_hw.zip", &wrapped),
        ("aa_LATE_1002_502_dice-1.py", STUB.as_bytes()),
        ("学生_1003_503_dice.py", RIGHT.as_bytes()),
        ("学生_1003_504_answers.txt", ESSAY.as_bytes()),
        ("d_1004_505_hw.zip", &zip(&[("../dice.py", b"")])),
        ("=f_1006_506_dice.py", RIGHT.as_bytes()),
        ("g_1007_507_lab2.c", b""),
        ("=notes.txt", b""),
    ]);
    write(day.path("class"), download);
    write(day.path("book.csv"), book(&[]));
    let said = day.grade(0, "--gradebook book.csv");

    assert_eq!(day.read("out/gradebook.csv"), book(&[(1001, "6.00"), (1002, "0.00")]));
    assert_eq!(
        day.cells("out/grades.csv", "student name score unmarked status late"),
        [
            "1001 aa 6 0 final no",
            "1002 aa 0 0 final yes",
            "1003 学生 6 4 needs-review no",
            "1004 d 0 10 needs-review no",
            "1006 '=f 6 0 final no",
            "1007 g 0 0 final no",
        ]
    );
    says(&said, "no row in the gradebook (2):\n  1006 (=f)\n");
    says(&said, "no file that the assignment asks for (1):\n  1007 (g)\n");
    says(&said, "no submission, left as it was (1):\n  1005 (E)\n");
    assert_eq!(
        day.cells("out/gradebook-notes.csv", "student"),
        ["1006", "1007", "1005", "1003", "1004"]
    );
    assert_eq!(
        day.cells("out/not-graded.csv", "student file"),
        [" '=notes.txt", "1001 hw.zip/__MACOSX", "1004 (all)", "1007 lab2.c"]
    );
    says(&day.read("out/students/1001/feedback.txt"), "isYahtzee");
    says(&day.read("out/index.html"), "students/1003/feedback.html");

    let script = "import xml.etree.ElementTree as xml\n\
                  for suite in xml.parse('out/junit.xml').getroot():\n \
                  print(suite.get('name'), suite.get('failures') != '0', suite.get('skipped'))";
    let suites = expect(0, Command::new("python3").args(["-c", script]).current_dir(day.path("")));
    says(&suites, "1002 True 0\n1003 False 1\n");

    day.mark("out", "1003", &[("points", "3")]);
    day.grade(0, "");
    let filled = book(&[(1001, "6.00"), (1002, "0.00"), (1003, "9.00")]);
    assert_eq!(day.read("out/gradebook.csv"), filled);
}

#[test]
fn only_what_changed_is_graded_again() {
    let day = Day::new(&[(1001, "dice.py", RIGHT), (1002, "dice.py", STUB)]);
    day.grade(0, "");
    let before = day.contents("out");
    says(&day.grade(0, "--jobs 1"), "graded 0 of 2");
    assert_eq!(day.contents("out"), before);

    day.upload(1002, "dice.py", RIGHT);
    let said = day.grade(0, "");
    says(&said, "graded 1 of 2");
    says(&said, "(1):\n  1002 (student): 0 -> 6, as the submission changed (isYahtzee 0 -> 6)");

    write(day.path("course/graders/hw5.toml"), MANIFEST.replace("= 6", "= 5"));
    says(&day.grade(0, ""), "1001 (student): 6 -> 5, as the assignment changed");
    assert_eq!(day.read("out/changes.txt").matches("1002").count(), 2);

    let said = day.grade(0, "--seed 9");
    says(&said, "graded 2 of 2");
    assert!(!said.contains("moved"), "{said}");

    // Copied by another process, as a file that any thread here has open for writing cannot run.
    let mut upgrade = Command::new("sh");
    upgrade.args(["-c", r#"cp "$0" new && echo >>new && exec ./new "$@""#, BINARY]);
    upgrade.args(day.grading("--out out --seed 9").get_args()).current_dir(day.path(""));
    says(&expect(0, &mut upgrade), "graded 2 of 2");
}

#[test]
fn a_student_missing_from_a_later_download_is_kept_up_to_date() {
    let day = Day::new(&[(1001, "dice.py", RIGHT)]);
    day.grade(0, "");
    fs::remove_dir_all(day.path("class")).unwrap();
    day.upload(1002, "dice.py", STUB);
    write(day.path("course/graders/hw5.toml"), MANIFEST.replace("= 6", "= 5"));
    says(&day.grade(0, ""), "delete their folders (1):\n  1001");
    assert_eq!(day.grades(), ["1001 5 0 final", "1002 0 0 final"]);
    says(&expect(0, &mut day.command("replay out 1001 isYahtzee checks")), "isYahtzee(");

    fs::remove_dir_all(day.path("out/students/1001")).unwrap();
    day.grade(0, "");
    assert_eq!(day.grades(), ["1002 0 0 final"]);
}

#[test]
fn an_error_replaces_no_result_and_is_tried_again() {
    let day = Day::new(&[(1001, "dice.py", RIGHT)]);
    write(day.path("book.csv"), book(&[]));
    day.grade(0, "--gradebook book.csv");
    day.upload(1001, "dice.py", STUB);
    day.upload(1002, "dice.py", RIGHT);
    expect(1, day.grading("--out out").env("FAULTMARK_PYTHON", "no-such-python"));
    assert_eq!(day.grades(), ["1001 6 0 error", "1002 0 6 error"]);
    assert_eq!(day.read("out/students/1001/submission/dice.py"), RIGHT);
    assert_eq!(day.read("out/gradebook.csv"), book(&[]));

    says(&day.grade(0, ""), "1002 (student): 0 -> 6, as an error was retried");
    assert_eq!(day.read("out/gradebook.csv"), book(&[(1001, "0.00"), (1002, "6.00")]));
}

#[test]
fn work_that_lacked_a_module_is_graded_again() {
    let at_the_top = format!("import dice_tools\n{}", RIGHT.replace("== 1", "== dice_tools.ONE"));
    let in_a_call = RIGHT.replace("(hand):", "(hand):\n    import dice_tools");
    let day = Day::new(&[
        (1001, "dice.py", &at_the_top),
        (1002, "dice.py", &in_a_call),
        (1003, "dice.py", RIGHT),
    ]);
    let run = |command: &mut Command| expect(0, command.current_dir(day.path("")));
    run(Command::new("python3").args(["-m", "venv", "--without-pip", "env"]));
    expect(0, Command::new("chmod").arg("a+rX").arg(day.path("")));
    let python = day.path("env/bin/python");
    let grade = || run(day.grading("--out out").env("FAULTMARK_PYTHON", &python));
    says(&grade(), "and grade again (1):\n  dice_tools: 1001 and 1 more");

    let libraries =
        run(Command::new(&python).args(["-c", "import site; print(site.getsitepackages()[0])"]));
    write(format!("{}/dice_tools.py", libraries.trim()), "ONE = 1\n");
    let said = grade();
    says(&said, "graded 2 of 3");
    says(&said, "1002 (student): 0 -> 6, as a missing module was found");
    assert_eq!(day.grades(), ["1001 6 0 final", "1002 6 0 final", "1003 6 0 final"]);
    says(&grade(), "graded 0 of 3");
}

#[test]
fn a_killed_run_is_finished_by_the_same_command() {
    let day = Day::of_size(12);
    let mut run = day.grading("--out out --jobs 1").stdout(Stdio::null()).spawn().unwrap();
    while !day.path("out/students/1003/result.json").exists() {
        assert!(run.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    let done = day.contents("out").keys().filter(|path| path.ends_with("result.json")).count();
    says(&day.grade(0, ""), &format!("{done} unchanged"));
    expect(0, &mut day.grading("--out whole"));
    assert_eq!(day.contents("out"), day.contents("whole"));
}

#[test]
fn a_failed_write_or_a_damaged_folder_is_made_good() {
    let day = Day::of_size(3);
    day.grade(0, "");
    let whole = day.contents("out");
    write(day.path("out/students/1001/result.json"), "{");
    fs::remove_dir_all(day.path("out/students/1002/submission")).unwrap();
    fs::remove_file(day.path("out/junit.xml")).unwrap();
    fs::create_dir(day.path("out/junit.xml")).unwrap();
    let said = day.grade(2, "");
    says(&said, "graded 1 of 3");
    says(&said, "cannot write out/junit.xml");

    fs::remove_dir(day.path("out/junit.xml")).unwrap();
    says(&day.grade(0, ""), "graded 0 of 3");
    assert_eq!(day.contents("out"), whole);
}

#[test]
fn two_runs_on_one_folder_take_turns() {
    let day = Day::of_size(4);
    let start =
        || day.grading("--out out").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let outputs = [start(), start()].map(|run| run.wait_with_output().unwrap());
    assert!(outputs.iter().all(|output| output.status.success()));
    let said = outputs.map(|output| said(&output)).concat();
    says(&said, "graded 4 of 4");
    says(&said, "graded 0 of 4");
}

#[test]
fn a_submission_cannot_read_the_class_the_course_or_the_results() {
    let day = Day::new(&[(1001, "dice.py", STUB)]);
    expect(0, Command::new("chmod").args(["-R", "a+rX"]).arg(day.path("")));
    let paths =
        ["class/student_1001_5000_dice.py", "course/graders/hw5.toml", "out/state/run.json"];
    let paths = paths.map(|path| day.path(path));
    let peek = format!(
        "(hand):\n    for path in {paths:?}:\n        try:\n            return open(path).read()\n        \
         except PermissionError:\n            pass"
    );
    day.upload(1002, "dice.py", &RIGHT.replace("(hand):", &peek));
    day.grade(0, "");
    assert_eq!(day.grades()[1], "1002 6 0 final");

    let mut unconfined = day.grading("--out out --seed 1");
    unconfined.env("FAULTMARK_PROTECTION", "none");
    says(&expect(2, &mut unconfined), "--unconfined");
    says(&expect(0, unconfined.arg("--unconfined")), "1002 (student): 6 -> 0");
}

#[test]
fn mistakes_are_refused_before_any_grading() {
    let day = Day::new(&[(1001, "dice.py", RIGHT)]);
    write(day.path("mine/grades.csv"), "mine");
    write(day.path("book.csv"), book(&[]));
    for (options, cause) in [
        ("--out class/results", "outside class"),
        ("--out mine", "a grades.csv that Faultmark did not write"),
        ("--out out --gradebook gone.csv", "gone.csv"),
        ("--out out --gradebook mine/grades.csv", "no header"),
        ("--out out --gradebook book.csv --column Essay", "Homework 5 (2)"),
        ("--out out --shard 0/2", "I from 1 to N"),
        ("--out out --jobs 0", "--jobs"),
    ] {
        says(&expect(2, &mut day.grading(options)), cause);
    }
    assert!(day.contents("out").is_empty());

    day.grade(0, "--gradebook book.csv");
    says(&day.grade(2, "--gradebook out/gradebook.csv"), "where the filled one is written");
    says(&day.grade(2, "--shard 1/2"), "holds a whole class");
    write(day.path("course/graders/hw5.toml"), MANIFEST.replace("name = \"hw5", "name = \"hw6"));
    says(&day.grade(2, ""), "holds the results of hw5");
}
