mod common;

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::{ffi::OsStrExt, fs::symlink};

use common::{Files, folder, paths, skipped, tarball, zip};
use faultmark_lms::{Class, Layout, Refusal};

/// Each student as `id: path path`.
fn summary(class: &Class) -> Vec<String> {
    let line = |student: &faultmark_lms::Student| match class.submission(student) {
        Ok(submission) => format!("{}: {}", student.id, paths(&submission).join(" ")),
        Err(_) => format!("{} refused", student.id),
    };
    class.students.iter().map(line).collect()
}

fn open_zip(files: &Files) -> Class {
    Class::open(&folder(&[("class.zip", &zip(files))]).path().join("class.zip")).unwrap()
}

/// Holds the same files to one answer as a folder and as a zip, bare and in a wrapping folder.
fn check(files: &Files, layout: Layout, students: &[&str], unclaimed: &[&str]) -> Class {
    for wrapper in ["", "download/"] {
        let named: Vec<_> =
            files.iter().map(|(name, bytes)| (format!("{wrapper}{name}"), *bytes)).collect();
        let files: Vec<_> = named.iter().map(|(name, bytes)| (name.as_str(), *bytes)).collect();
        let root = folder(&files);
        let unclaimed: Vec<_> = unclaimed.iter().map(|name| format!("{wrapper}{name}")).collect();
        for class in [Class::open(root.path()).unwrap(), open_zip(&files)] {
            assert_eq!(class.layout, layout);
            assert_eq!(summary(&class), students);
            assert_eq!(skipped(&class.unclaimed), unclaimed);
        }
    }
    open_zip(files)
}

#[test]
fn plain_students_are_folders_or_archives() {
    let files: &Files = &[
        ("a/hw/hw.py", b"1"),
        ("b.zip", &zip(&[("hw.py", b"2"), ("__MACOSX/._hw.py", b"")])),
        ("b/hw.py", b"2"),
        ("c.tar.gz", &tarball(&[("./hw.py", b"3")])),
        ("empty/", b""),
        ("Zoe\u{308}/hw.py", b"4"),
        ("notes.txt", b""),
        ("__MACOSX/a/._hw.py", b""),
    ];
    let students = ["Zoë: hw.py", "a: hw/hw.py", "b: hw.py", "c: hw.py", "empty: "];
    check(files, Layout::Plain, &students, &["__MACOSX", "notes.txt"]);

    let with_script = open_zip(&[("a/hw.py", b""), ("b/hw.py", b""), ("grade.py", b"")]);
    assert_eq!(skipped(&with_script.unclaimed), ["grade.py"]);
}

#[test]
fn canvas_keys_on_the_user_id() {
    let files: &Files = &[
        ("studenta_1001_5001_hw-1.py", b"1"),
        ("studenta_1001_5002_2024_01_notes.txt", b""),
        ("studenta_LATE_1002_5003_hw.zip", &zip(&[("hw/hw.py", b"2")])),
        ("学生_1003_text.html", b""),
        ("team_1_1004_5004_hw.py", b""),
        ("studentb_late_1005_5005_hw.py~", b""),
        ("LATE_anon_x7Kp2_5006_hw.py", b""),
        ("studentc_7_301_1_intro.py", b""),
        ("._studentd_1006_5007_hw.py", b""),
        ("notes.txt", b""),
    ];
    let students = [
        "1001: 2024_01_notes.txt hw-1.py",
        "1002: hw.zip/hw/hw.py",
        "1003: text.html",
        "1004: hw.py",
        "1005: ",
        "7: 1_intro.py",
        "anon_x7Kp2: hw.py",
    ];
    let class =
        check(files, Layout::Canvas, &students, &["._studentd_1006_5007_hw.py", "notes.txt"]);
    let late: Vec<_> = class.students.iter().filter(|s| s.late).map(|s| s.id.as_str()).collect();
    assert_eq!(late, ["1002", "1005", "anon_x7Kp2"]);
    assert_eq!(class.students[3].name, "team_1");
}

#[test]
fn moodle_keys_on_the_participant_id() {
    let files: &Files = &[
        ("Student A_701_assignsubmission_file_/src/main.c", b""),
        ("Student A_701_assignsubmission_onlinetext_/onlinetext.html", b""),
        ("Student A_702_assignsubmission_file/main.c", b""),
        (". B_703_assignsubmission_file_my_main.c", b""),
        ("Default group_assignsubmission_file/main.c", b""),
    ];
    let students = [
        "701: onlinetext.html src/main.c",
        "702: main.c",
        "703: my_main.c",
        "Default group: main.c",
    ];
    assert_eq!(check(files, Layout::Moodle, &students, &[]).students[1].name, "Student A");
}

#[test]
fn gradescope_lists_every_submitter() {
    let metadata = "---
submission_1:
  :submitters:
  - :name: Student A
    :sid: 00123
    :email: a@example.edu
  - :name: Student B
    :sid:
    :email: b@example.edu
  :results:
    tests:
    - {name: adds, score: 1}
  :history:
  - :submitters:
    - :name: Student X
...
submission_2:
  :created_at: 2025-01-31 18:00:00.000000000 Z
  :submitters:
  - :name: Student C
    :sid: '1003'
";
    let files: &Files = &[
        ("submission_metadata.yml", metadata.as_bytes()),
        ("submission_1/hw.py", b""),
        ("submission_3/hw.py", b""),
    ];
    let students = ["00123: hw.py", "1003: ", "b@example.edu: hw.py", "submission_3: hw.py"];
    let class = check(files, Layout::Gradescope, &students, &[]);
    assert_eq!(class.students[0].aliases, ["a@example.edu"]);
}

#[test]
fn a_class_of_one_is_not_unwrapped() {
    for (files, expected) in [
        (&[("a/hw.py", &b""[..]), ("a/old/hw.py", b"")][..], "a: hw.py old/hw.py"),
        (&[("a/src/x.rs", b""), ("a/tests/x.rs", b"")], "a: src/x.rs tests/x.rs"),
        (&[("a/hw.py", b""), ("a/b/x", b""), ("a/c/x", b"")], "a: b/x c/x hw.py"),
        (&[("a/hw/hw.py", b"")], "a: hw/hw.py"),
        (&[("a/", b"")], "a: "),
    ] {
        assert_eq!(summary(&Class::open(folder(files).path()).unwrap()), [expected]);
    }
}

#[test]
fn a_folder_that_holds_only_the_download_is_that_class() {
    let root = folder(&[("submissions.zip", &zip(&[("a_1001_5001_hw.py", b"")]))]);
    assert_eq!(summary(&Class::open(root.path()).unwrap()), ["1001: hw.py"]);
}

#[test]
fn what_is_not_a_class_is_named() {
    let error = |files: &Files, name| {
        format!("{:#}", Class::open(&folder(files).path().join(name)).unwrap_err())
    };
    assert!(error(&[(".DS_Store", b"")], "").contains("it is empty"));
    assert!(error(&[("hw.py", b""), ("old/hw.py", b"")], "").contains("one student's work"));
    assert!(
        error(&[("Cargo.toml", b""), ("src/lib.rs", b""), ("target/x", b"")], "")
            .contains("one student's work")
    );
    assert!(error(&[("class.zip", b"PK\x03\x04cut")], "class.zip").contains("download it again"));
    assert!(error(&[("submission_metadata.yml", b"a: [")], "").contains("is damaged"));
}

#[test]
fn an_escape_costs_that_student_alone() {
    let class = open_zip(&[
        ("a/hw.py", b""),
        ("b/../../hw.py", b""),
        ("c/hw.zip", &zip(&[("..\\hw.py", b"")])),
        ("d.tgz", &tarball(&[("/hw.py", b"")])),
        ("e\\hw.py", b""),
        ("../hw.py", b""),
    ]);
    assert_eq!(summary(&class), ["a: hw.py", "b refused", "c refused", "d refused", "e: hw.py"]);
    assert_eq!(skipped(&class.unclaimed), [".."]);
}

#[test]
fn only_the_staffs_links_are_followed() {
    let elsewhere = folder(&[("hw.py", b"1")]);
    let root = folder(&[("b/", b"")]);
    symlink(elsewhere.path(), root.path().join("b/one")).unwrap();
    symlink(elsewhere.path(), root.path().join("b/two")).unwrap();
    assert_eq!(summary(&Class::open(root.path()).unwrap()), ["b: "]);

    symlink(elsewhere.path(), root.path().join("a")).unwrap();
    symlink(root.path().join("gone"), root.path().join("c")).unwrap();
    let class = Class::open(root.path()).unwrap();
    assert_eq!(summary(&class), ["a: hw.py", "b: ", "c refused"]);
    assert!(matches!(class.submission(&class.students[2]), Err(Refusal::Unreadable(_))));
}

#[test]
fn names_that_read_alike_stay_apart() {
    let root = folder(&[("José/hw.py", b"1"), ("Jose\u{301}/hw.py", b"2"), ("josé/hw.py", b"3")]);
    let ids = || {
        Class::open(root.path()).unwrap().students.into_iter().map(|s| s.id).collect::<HashSet<_>>()
    };
    let before = ids();
    fs::create_dir(root.path().join(OsStr::from_bytes(b"Jos\xe9"))).unwrap();
    assert!(before.is_subset(&ids()));
    assert_eq!(ids().iter().map(|id| id.to_lowercase()).collect::<HashSet<_>>().len(), 4);
}

#[test]
fn any_names_give_safe_ids_and_paths() {
    let words = [
        "a",
        "A",
        "_",
        "_",
        "1001",
        "7",
        "/",
        "\\",
        ".",
        "..",
        "é",
        "\n",
        ".zip",
        "LATE",
        "anon",
        "_assignsubmission_",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut classes = 0;
    for _ in 0..400 {
        let mut name = || (0..random.usize(1..9)).map(|_| random.choice(words).unwrap()).collect();
        let names: HashSet<String> = (0..6).map(|_| name()).collect();
        let mut files: Vec<_> = names.iter().map(|name| (name.as_str(), name.as_bytes())).collect();
        files.sort();
        let root = folder(&[("class.zip", &zip(&files))]);
        let Ok(class) = Class::open(&root.path().join("class.zip")) else { continue };
        classes += 1;
        let mut ids = HashSet::new();
        for student in &class.students {
            assert!(ids.insert(student.id.to_lowercase()), "{names:?}");
            assert!(!student.id.starts_with('.') && !student.id.contains(['/', '\n']), "{names:?}");
            for file in class.submission(student).unwrap_or_default().files {
                assert!(
                    file.path.split('/').all(|name| !matches!(name, "" | "." | "..")),
                    "{names:?}"
                );
            }
        }
    }
    assert!(classes > 200);
}

#[test]
fn threads_share_a_class() {
    let class = open_zip(&[("a/hw.py", b"a"), ("b/hw.py", b"b")]);
    std::thread::scope(|scope| {
        for student in &class.students {
            scope.spawn(|| {
                assert_eq!(class.submission(student).unwrap().files[0].bytes, student.id.as_bytes())
            });
        }
    });
}
