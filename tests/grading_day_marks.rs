//! The TA's marks in marks.csv.

mod common;
mod day;

use common::write;
use day::{Day, ESSAY, RIGHT, says};
use std::fs;

/// Two students, each with 6 points and an essay to mark.
fn graded() -> Day {
    let day = Day::new(&[]);
    for id in [7, 1002] {
        day.upload(id, "dice.py", RIGHT);
        day.upload(id, "answers.txt", ESSAY);
    }
    says(&day.grade(0, ""), "Awaiting review: 2, with 8 points unmarked");
    day
}

#[test]
fn marks_are_folded_in_and_left_as_they_were_saved() {
    let day = graded();
    let rows = day.rows("out/marks.csv");
    assert_eq!(rows[0]["answer"], "'=1+1 is what a test checks.");
    let saved = format!(
        "\u{feff}Marking\r\n\r\nKey;Student;Task;Points;Comment;Flag;By\r\n\
         {};007;essay;2,5;\"Très bien; \"\"clear\"\"\";;me\r\n;;;;;;\r\n{};1002;essay;;;;\r\n",
        rows[1]["key"], rows[0]["key"]
    );
    write(day.path("out/marks.csv"), &saved);
    says(&day.grade(0, ""), "7 (student): 6 -> 8.5, as the marks from marks.csv changed");
    assert_eq!(day.grades(), ["1002 6 4 needs-review", "7 8.5 0 final"]);
    says(&day.read("out/students/7/feedback.txt"), "Très bien; \"clear\"");

    day.upload(1003, "answers.txt", ESSAY);
    day.grade(0, "--seed 5");
    says(day.read("out/marks.csv").strip_prefix(&saved).unwrap(), ";1003;essay;;;;\r\n");
    assert_eq!(day.grades()[2], "7 8.5 0 final");
}

#[test]
fn a_mark_that_cannot_be_right_is_refused_with_its_row() {
    let day = graded();
    day.mark("out", "7", &[("points", "4")]);
    day.grade(0, "");
    let (sheet, others) = (day.read("out/marks.csv"), day.rows("out/marks.csv").remove(0));
    for (cells, cause) in [
        (&[("points", "4.5")][..], "row 3: 4.5 is above the maximum of 4"),
        (&[("points", "9"), ("max", "9")], "row 3: 9 is above the maximum of 4"),
        (&[("points", "-1")], "row 3: the points are \"-1\""),
        (&[("points", "NaN")], "row 3: the points are \"NaN\""),
        (&[("key", "")], "row 3: it has no key"),
        (&[("key", &others["key"])], "row 3: its key is that of 1002's essay"),
    ] {
        day.mark("out", "7", cells);
        let before = day.contents("out");
        says(&day.grade(2, ""), cause);
        assert_eq!(day.contents("out"), before);
        write(day.path("out/marks.csv"), &sheet);
    }
    let again = sheet.lines().last().unwrap().replace(",4,4,", ",4,3,");
    write(day.path("out/marks.csv"), format!("{sheet}{again}\n"));
    says(&day.grade(2, ""), "row 4: row 3 marks the same thing otherwise");
}

#[test]
fn a_mark_on_changed_work_is_flagged_until_it_is_confirmed() {
    let day = graded();
    day.mark("out", "7", &[("points", "3"), ("comment", "Good")]);
    day.grade(0, "");
    for id in [7, 1002] {
        day.upload(id, "answers.txt", "[why]\nTo find faults.\n");
    }
    for _ in 0..2 {
        says(&day.grade(0, ""), "flagged and not counted (1):\n  7 (student): essay (why)");
        assert_eq!(day.grades()[1], "7 6 4 needs-review");
        let rows = day.cells("out/marks.csv", "answer points comment flag");
        assert_eq!(rows[0], "To find faults.");
        says(&rows[1], "To find faults. 3 Good CHANGED");
    }
    day.mark("out", "7", &[("flag", "")]);
    day.grade(0, "");
    assert_eq!(day.grades()[1], "7 9 0 final");
}

#[test]
fn a_mark_outlasts_its_review() {
    let day = graded();
    day.mark("out", "7", &[("points", "3")]);
    for id in [7, 1002] {
        fs::remove_file(day.path(&format!("class/student_{id}_5000_answers.txt"))).unwrap();
    }
    day.grade(0, "");
    assert_eq!(day.grades()[1], "7 6 0 final");
    let rows = || day.cells("out/marks.csv", "student points flag");
    assert_eq!(rows(), ["7 3 no longer asked for, and not counted"]);

    day.upload(7, "answers.txt", ESSAY);
    day.grade(0, "");
    assert_eq!(day.grades()[1], "7 9 0 final");
    assert_eq!(rows(), ["7 3"]);
}

#[test]
fn marks_that_vanish_are_kept_in_a_backup() {
    let day = graded();
    day.mark("out", "7", &[("points", "3"), ("comment", "Good")]);
    day.grade(0, "");
    let sheet = day.path("out/marks.csv");
    let slips: [&dyn Fn(); 4] = [
        &|| fs::remove_file(&sheet).unwrap(),
        &|| write(&sheet, "\u{feff}\r\n"),
        &|| day.mark("out", "7", &[("points", "")]),
        &|| write(&sheet, day.read("out/marks.csv").lines().next().unwrap()),
    ];
    for (number, slip) in (1..).zip(slips) {
        slip();
        let backup = format!("out/marks-backup-{number}.csv");
        says(&day.grade(0, ""), &format!("kept in {backup} (1):\n  7: essay (row 3)"));
        assert_eq!(day.grades()[1], "7 6 4 needs-review");
        assert!(!day.grade(0, "").contains("backup"));
        fs::copy(day.path(&backup), &sheet).unwrap();
        day.grade(0, "");
        assert_eq!(day.grades()[1], "7 9 0 final");
    }
    day.mark("out", "7", &[("points", "2"), ("comment", "Fair")]);
    assert!(!day.grade(0, "").contains("backup"));
}
