use faultmark_lms::{Column, Grade, Gradebook, Layout};

const CANVAS: &str = "\
Student,ID,SIS User ID,SIS Login ID,Section,HW 50 (1),Homework 5: Dice (2),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,100.00,(read only)
\"Student, Á\",1001,1002,student-a,\"One\",007,<a>,1.50
\"Student, B\",1002,00077,student-b,One,,<b>,
\"Student, B\",1003,S3,student-c,One,,<c>,
";

const MOODLE: &str = "\
Identifier,Full name,Group,Grade,Maximum Grade,Grade can be changed,Feedback comments
Participant 55,Student A,Team_2,<a>,10.00,Yes,\"kept
as is\"
Participant 56,Student B,Team 1,<b>,10.00,Yes,-
Participant 57,Student C,Team 1,<c>,10.00,No,
";

fn with(template: &str, [a, b, c]: [&str; 3]) -> String {
    template.replace("<a>", a).replace("<b>", b).replace("<c>", c)
}

fn grade(id: &str, score: f64) -> Grade {
    Grade { id: id.into(), name: id.into(), aliases: Vec::new(), score: Ok(score), max: 100.0 }
}

/// The filled gradebook, and each note as `Kind id`.
fn fill(book: impl AsRef<[u8]>, class: Layout, grades: &[Grade]) -> (String, Vec<String>) {
    let book = Gradebook::parse(book.as_ref(), class, Column::Like(&["hw5"])).unwrap();
    let mut out = Vec::new();
    let notes = book.fill(grades, &mut out).unwrap().notes;
    let notes = notes.iter().map(|note| format!("{:?} {}", note.kind, note.id));
    (String::from_utf8(out).unwrap(), notes.collect())
}

#[test]
fn only_final_scores_are_written() {
    let waiting = Grade { score: Err("4 points await review".into()), ..grade("1002", 0.0) };
    let grades = [grade("1001", 41.5), waiting, grade("9", 1.0)];
    let (out, notes) = fill(with(CANVAS, ["3", "", "7"]), Layout::Canvas, &grades);
    assert_eq!(out, with(CANVAS, ["41.50", "", "7"]));
    assert_eq!(notes, ["NoRow 9", "NoSubmission 1003", "NotFinal 1002", "Replaced 1001"]);
}

#[test]
fn the_excused_stay_excused() {
    let grades = [grade("1001", 0.0), grade("1002", 5.0), grade("1003", 105.0)];
    let (out, notes) = fill(with(CANVAS, ["", "EX", "105"]), Layout::Canvas, &grades);
    assert_eq!(out, with(CANVAS, ["0.00", "EX", "105.00"]));
    assert_eq!(notes, ["Protected 1002"]);
}

#[test]
fn other_layouts_match_one_row_or_none() {
    let blank = with(CANVAS, [""; 3]);
    let (out, _) = fill(&blank, Layout::Gradescope, &[grade("1002", 1.0), grade("77", 2.0)]);
    assert_eq!(out, with(CANVAS, ["1.00", "2.00", ""]));

    let ids = ["1002", "Student, B", "STUDENT-A", "student-c", "s3"];
    let (out, notes) = fill(&blank, Layout::Plain, &ids.map(|id| grade(id, 1.0)));
    assert_eq!(out, with(CANVAS, ["1.00", "", ""]));
    assert_eq!(notes.iter().filter(|note| note.starts_with("Ambiguous")).count(), 4);
}

#[test]
fn moodle_is_scaled_and_capped() {
    let grades = [grade("55", 85.0), grade("56", 110.0), grade("57", 50.0)];
    let (out, notes) = fill(with(MOODLE, [""; 3]), Layout::Moodle, &grades);
    assert_eq!(out, with(MOODLE, ["8.50", "10.00", ""]));
    assert_eq!(notes, ["Protected 57", "Capped 56"]);
}

#[test]
fn a_moodle_groups_number_is_not_a_participants() {
    let grades = [Grade { name: "Team 1".into(), ..grade("55", 80.0) }];
    let (out, _) = fill(with(MOODLE, [""; 3]), Layout::Moodle, &grades);
    assert_eq!(out, with(MOODLE, ["", "8.00", ""]));
}

#[test]
fn the_files_own_conventions_are_kept() {
    let book =
        "\u{feff}Grades\r\n\r\nSTUDENT;id;hw5 (2)\r\nPoints Possible;;100,00\r\n;;\r\nÁ;1001<a>";
    let expected = with(book, [";41,50", "", ""]);
    let blank = with(book, [""; 3]);
    let utf16: Vec<_> = blank.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [blank.into_bytes(), utf16] {
        assert_eq!(fill(bytes, Layout::Canvas, &[grade("1001", 41.5)]).0, expected);
    }
}

#[test]
fn the_points_are_found_under_any_label() {
    let book = "Student,ID,A (1)\n,,Manual Posting\nMögliche Punkte,,20\nA,1001,<a>\n";
    let (out, _) = fill(with(book, ["7", "", ""]), Layout::Canvas, &[grade("1001", 50.0)]);
    assert_eq!(out, with(book, ["10.00", "", ""]));
}

#[test]
fn a_column_is_never_guessed_among_several() {
    let heading = |columns: &str, column| {
        let book = format!("Student,ID,Section,{columns}\n");
        let book = Gradebook::parse(book.as_bytes(), Layout::Canvas, column);
        book.map_or_else(|error| error.to_string(), |book| book.heading())
    };
    let like = Column::Like(&["hw5"]);
    assert_eq!(heading("Dice (1),Final Score", like), "Dice (1)");
    assert_eq!(heading("HW5 quiz (1),hw 05 (2)", like), "hw 05 (2)");
    assert!(heading("HW5 quiz (1),HW5 code (2)", like).contains("--column"));
    assert!(heading("Lab (1),Essay (2)", like).contains("\"Lab (1)\", \"Essay (2)\""));
    assert!(heading("Final Score", like).contains("no assignment's column"));
    for name in ["essay", "2", "Essay (2)"] {
        assert_eq!(heading("Lab (1),Essay (2)", Column::Named(name)), "Essay (2)");
    }
    assert!(heading("Lab (1)", Column::Named("Essay")).contains("--column"));
}

#[test]
fn the_wrong_file_is_named() {
    for (book, cause) in [
        (MOODLE, "it is from Moodle and the submissions are from Canvas"),
        ("Identifier,Grade,Scale\n", "on a scale"),
        ("name,score\n", "no header with the columns Student, ID"),
        ("Student,ID,A (1)\nPoints Possible,,about 10\n", "not a number"),
        ("PK\x03\x04", "save it as CSV"),
    ] {
        let error = Gradebook::parse(book.as_bytes(), Layout::Canvas, Column::Like(&[])).err();
        assert!(error.unwrap().to_string().contains(cause), "{cause}");
    }
}
