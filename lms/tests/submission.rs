mod common;

use std::fs;
use std::os::unix::fs::symlink;

use common::{Files, folder, paths, skipped, tarball, zip};
use faultmark_lms::{File, Found, Submission, limits};

fn open(files: &Files) -> Submission {
    Submission::open(folder(files).path()).unwrap()
}

fn refusal(files: &Files) -> String {
    Submission::open(folder(files).path()).unwrap_err().to_string()
}

/// What `wanted` finds among files that all differ.
fn found(paths: &[&str], wanted: &str) -> Vec<String> {
    let files = paths.iter().map(|&path| File { path: path.into(), bytes: path.into() }).collect();
    match (Submission { files, skipped: Vec::new() }).find(wanted) {
        Found::Missing => Vec::new(),
        Found::One(file) => vec![file.path.clone()],
        Found::Rivals(files) => files.iter().map(|file| file.path.clone()).collect(),
    }
}

#[test]
fn a_file_is_found_as_students_name_it() {
    for name in [
        "HW5-Solo.PY",
        "hw5_solo.py",
        "hw5 solo.py",
        "hw5-solo (1).py",
        "hw5-solo(2)-1.py",
        "hw5-solo copy 2.py",
        "hw5-solo - Copy (2).py",
        "Copy of hw5-solo.py",
        "hw5-solo-12.py",
        "hw5-solo.py.py",
        "hw5-solo.py.txt",
        "hw5-solo.py-1.txt",
        "hw5-solo.txt",
        "a/b/hw5-solo.py",
        "hw5-solo-0f8fad5b-d9cb-469f-a165-70867728950e.py",
    ] {
        assert_eq!(found(&[name], "hw5-solo.py"), [name]);
    }
    assert_eq!(found(&["e\u{301}te\u{301}.py"], "été.py").len(), 1);
    assert_eq!(found(&["makefile.txt"], "Makefile").len(), 1);
}

#[test]
fn other_files_never_compete() {
    for name in [
        "hw5-solo.py~",
        "#hw5-solo.py#",
        "._hw5-solo.py",
        "__MACOSX/hw5-solo.py",
        ".ipynb_checkpoints/hw5-solo.py",
        "hw5-solo.py.bak",
        "hw5-solo.pyc",
        "hw5-solo2.py",
        "hw5-solo_2.py",
        "hw5-solo-tests.py",
        "hw5-solo",
        "test-hw5-solo.py",
        "hw5-solo.txt",
        "hw5-solo-2024.py",
        "hw5-soléé.py",
    ] {
        assert_eq!(found(&[name, "hw5-solo.py"], "hw5-solo.py"), ["hw5-solo.py"]);
    }
    assert_eq!(found(&["part-2.c", "part.c"], "part-1.c"), [""; 0]);
    assert_eq!(found(&["p/src/main.rs", "p/examples/main.rs"], "src/main.rs"), ["p/src/main.rs"]);
    assert_eq!(found(&["main.rs"], "src/main.rs"), ["main.rs"]);
}

#[test]
fn copies_are_one_and_versions_are_rivals() {
    let copies = open(&[("a/hw.py", b"1"), ("hw (1).py", b"1")]);
    assert_eq!(copies.find("hw.py"), Found::One(&copies.files[0]));
    assert_eq!(found(&["hw-1.py", "hw.py"], "hw.py"), ["hw.py", "hw-1.py"]);
    let twice = open(&[("hw.tgz", &tarball(&[("hw.py", b"1"), ("hw.py", b"2")]))]);
    assert_eq!(paths(&twice), ["hw.tgz/hw (2).py", "hw.tgz/hw.py"]);
    assert!(matches!(twice.find("hw.py"), Found::Rivals(_)));
}

#[test]
fn a_single_file_or_archive_opens() {
    let inner = tarball(&[("hw.py", b"1")]);
    let outer = zip(&[("src.tar-1.gz", &inner), ("essay.docx", &zip(&[("a.xml", b"")]))]);
    let root = folder(&[("hw.py", b"1"), ("hw.zip", &outer)]);
    let open = |name| Submission::open(&root.path().join(name));
    assert_eq!(paths(&open("hw.py").unwrap()), ["hw.py"]);
    assert_eq!(paths(&open("hw.zip").unwrap()), ["essay.docx", "src.tar-1.gz/hw.py"]);
    assert!(open("gone.py").unwrap_err().to_string().contains("gone.py"));
}

#[test]
fn generated_folders_are_listed_once() {
    let submission = open(&[
        ("hw.py", b""),
        (".git/a", b""),
        (".git/b", b""),
        ("py3/pyvenv.cfg", b""),
        ("py3/hw.py", b"x"),
        ("target/debug/x", b""),
        ("z.zip", &zip(&[("p/__pycache__/a", b""), ("p/__pycache__/b", b"")])),
    ]);
    assert_eq!(paths(&submission), ["hw.py"]);
    assert_eq!(skipped(&submission.skipped), [".git", "py3", "target", "z.zip/p/__pycache__"]);
    assert_eq!(submission.withheld("other.py"), None);
}

#[test]
fn links_are_listed_and_not_followed() {
    let mut packed = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    packed
        .add_symlink("hw.py", "../../answer.py", zip::write::SimpleFileOptions::default())
        .unwrap();
    let root = folder(&[("answer.py", b"1"), ("a/z.zip", &packed.finish().unwrap().into_inner())]);
    symlink("../answer.py", root.path().join("a/hw.py")).unwrap();
    let submission = Submission::open(&root.path().join("a")).unwrap();
    assert_eq!(skipped(&submission.skipped), ["hw.py", "z.zip/hw.py"]);
    assert_eq!(submission.find("hw.py"), Found::Missing);
    assert!(submission.withheld("hw.py").unwrap().reason.contains("link"));
}

#[test]
fn bulky_files_cost_only_themselves() {
    let video = vec![0; limits::FILE_BYTES as usize + 1];
    let root = folder(&[("hw.zip", &zip(&[("demo.mp4", &video), ("hw.py", b"1")]))]);
    for (name, size) in
        [("a.png", 15 << 20), ("b.png", 14 << 20), ("c.png", 13 << 20), ("film.mov", 5 << 30)]
    {
        fs::File::create(root.path().join(name)).unwrap().set_len(size).unwrap();
    }
    let submission = Submission::open(root.path()).unwrap();
    assert_eq!(paths(&submission), ["b.png", "c.png", "hw.zip/hw.py"]);
    assert_eq!(skipped(&submission.skipped), ["a.png", "film.mov", "hw.zip/demo.mp4"]);
}

#[test]
fn archives_past_the_limits_are_refused() {
    let zeros = vec![0; limits::RATIO_FROM_BYTES as usize + 1];
    assert!(refusal(&[("hw.zip", &zip(&[("zeros", &zeros)]))]).contains("200 times its size"));

    let nested =
        |depth| (1..depth).fold(zip(&[("hw.py", b"")]), |inner, _| zip(&[("a.zip", &inner)]));
    assert_eq!(open(&[("a.zip", &nested(limits::NESTING))]).files.len(), 1);
    assert!(refusal(&[("a.zip", &nested(limits::NESTING + 1))]).contains("more than 4 deep"));

    let names: Vec<_> = (0..=limits::FILES).map(|number| number.to_string()).collect();
    let many: Vec<_> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    assert!(refusal(&[("hw.tgz", &tarball(&many))]).contains("more than 10000 files"));
}

#[test]
fn an_unopened_archive_is_never_a_silent_miss() {
    assert!(refusal(&[("hw.rar", b"Rar!")]).contains("ordinary zip"));
    let submission = open(&[("hw.zip", b"PK\x03\x04cut"), ("notes.txt", b"")]);
    assert_eq!(submission.withheld("hw.py").unwrap().path, "hw.zip");
}

#[test]
fn a_damaged_archive_never_yields_altered_work() {
    let work = b"def roll():\n    return 4\n".repeat(9);
    let mut random = fastrand::Rng::with_seed(2);
    for (name, whole) in
        [("hw.zip", zip(&[("hw.py", &work)])), ("hw.tgz", tarball(&[("hw.py", &work)]))]
    {
        for _ in 0..300 {
            let mut bytes = whole.clone();
            bytes[random.usize(..whole.len())] ^= 1 << random.u8(..8);
            let submission = Submission::open(folder(&[(name, &bytes)]).path()).unwrap_or_default();
            if let Found::One(file) = submission.find("hw.py") {
                assert_eq!(file.bytes, work);
            }
        }
    }
}
