//! `makeKLetterWordListFile`

use crate::{Check, expect_answer, finding, malformed_counts, tells_apart, unclear};
use faultmark_kit::checks::{Checked, Subject};
use faultmark_kit::protocol::{Call, Failure};
use faultmark_kit::{Value, values};
use faultmark_reference::hw5::k_letter_words::{DESKTOP, Rules, of_length};
use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

pub const GROUPS: &[(&str, Check)] = &[
    ("words", words),
    ("other-files", other_files),
    ("success", success),
    ("bad-input", bad_input),
];

/// The handout's own example. The groups put lists of their own under this name.
const USUAL: &str = "words.txt";
const PETS: &str = "rat\nox\ncat\nmouse\nfrog\nyak\ndog\n";
const LONGER: &str = "zoo\na\nstrawberries\nto\nant\nblackberry\ni\nmoon\nzoo\napplesauce\n\
                      grasshopper\nbe\nacre\nelk\n";

type Written = Result<Vec<String>, Box<Failure>>;

fn on_desktop(subject: &Subject, name: &str) -> PathBuf {
    subject.home().join(DESKTOP).join(name)
}

fn put(subject: &Subject, name: &str, text: &str) -> Checked {
    fs::write(on_desktop(subject, name), text).map_err(unclear)
}

fn target(subject: &Subject, name: &str, k: u8) -> PathBuf {
    Rules::default().target(&on_desktop(subject, name), k.into())
}

fn shown(subject: &Subject, name: &str, k: u8) -> Call {
    Call::new(subject.name, values![name, k])
}

/// Makes the call, and reads the lines of the file that it should have written.
fn lines_written(subject: &mut Subject, name: &str, k: u8) -> Written {
    let path = target(subject, name, k);
    let expected =
        format!("write {} on the Desktop", path.file_name().unwrap_or_default().display());
    if let raised @ Err(_) = subject.call(values![name, k]) {
        return Err(subject.mismatch(values![name, k], expected, raised));
    }
    let bytes = path.is_file().then(|| fs::read(&path).ok()).flatten().ok_or_else(|| {
        Failure::mismatch(shown(subject, name, k), expected, "left no such file there")
    })?;
    // The handout does not say how a line ends, nor the file.
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_end().lines().map(|line| line.trim_end().into()).collect())
}

/// The same, for a fresh list and with no file left from an earlier call.
fn lines_from(subject: &mut Subject, name: &str, list: &str, k: u8) -> Written {
    put(subject, name, list)?;
    let earlier = target(subject, name, k);
    if earlier.is_file() {
        fs::remove_file(earlier).map_err(unclear)?;
    }
    lines_written(subject, name, k)
}

fn words(subject: &mut Subject) -> Checked {
    let mut cases = vec![("cat\n", 3), (PETS, 3), (PETS, 2), (PETS, 5), (PETS.trim_end(), 3)];
    cases.extend([(PETS.trim_end(), 2), (PETS, 9)]);
    cases.extend([1, 3, 4, 10, 12].map(|k| (LONGER, k)));
    for (list, k) in cases {
        let lines = lines_from(subject, USUAL, list, k)?;
        let all = of_length(&list.lines().collect::<Vec<_>>(), k.into());
        let mut seen = HashSet::new();
        let once_each: Vec<_> = all.iter().copied().filter(|word| seen.insert(*word)).collect();
        if lines != all && lines != once_each {
            let (all, list) = (Value::from(all), Value::from(list));
            let expected = format!("write the lines {all} when the file holds {list}");
            return finding(shown(subject, USUAL, k), expected, wrote(lines));
        }
    }
    Ok(())
}

fn wrote(lines: Vec<String>) -> String {
    format!("wrote {}", faultmark_kit::shorten(Value::from(lines), faultmark_kit::protocol::SHOWN))
}

/// Holds the code to what it writes for the usual name, so a wrong choice of words costs nothing.
fn other_files(subject: &mut Subject) -> Checked {
    let first = lines_from(subject, USUAL, PETS, 3)?;
    if first.is_empty() {
        return finding(shown(subject, USUAL, 3), "write some words", "wrote none");
    }
    if fs::read(on_desktop(subject, USUAL)).ok().as_deref() != Some(PETS.as_bytes()) {
        return finding(shown(subject, USUAL, 3), "leave the word list as it is", "changed it");
    }
    let same = |subject: &Subject, name, lines: Vec<String>, when| {
        let expected = format!("write the lines {} {when}", Value::from(first.clone()));
        if lines == first {
            Ok(())
        } else {
            finding(shown(subject, name, 3), expected, wrote(lines))
        }
    };
    let again = lines_written(subject, USUAL, 3)?;
    same(subject, USUAL, again, "again when it is called a second time")?;
    put(subject, USUAL, LONGER)?;
    for name in ["pets.txt", "My Pets.v2.txt"] {
        let lines = lines_from(subject, name, PETS, 3)?;
        same(subject, name, lines, "as it does for the same list under another name")?;
    }
    Ok(())
}

fn success(subject: &mut Subject) -> Checked {
    put(subject, USUAL, PETS)?;
    let desktop = on_desktop(subject, "");
    let files = || fs::read_dir(&desktop).map(Iterator::count).map_err(unclear);
    let before = files()?;
    subject.expect([3, 2, 9].map(|k| (values![USUAL, k], true.into())))?;
    if files()? == before {
        let expected = "return True once it has made the new file";
        return finding(shown(subject, USUAL, 3), expected, "returned True and made no file");
    }
    Ok(())
}

fn bad_input(subject: &mut Subject) -> Checked {
    put(subject, USUAL, PETS)?;
    let bad_k = malformed_counts().into_iter().map(|k| values![USUAL, k]);
    for args in std::iter::once(values!["no-such-file.txt", 3]).chain(bad_k) {
        let answer = subject.call(args.clone());
        expect_answer(subject, args, &false.into(), answer)?;
    }
    tells_apart(subject, &[values![USUAL, 3]], &[], &false.into())
}
