//! A run finds its home the same, whatever the one before it did.

use std::collections::BTreeMap;

use super::*;

fn fixture() -> Vec<(PathBuf, Vec<u8>)> {
    layout(&[("Desktop/more.txt", "cat\n"), ("Desktop/words.txt", "dog\n")])
}

fn reset(cell: &Rig<'_>) {
    cell.reset_home(&fixture(), &["Empty".into()]).unwrap();
}

#[test]
fn no_change_survives_a_reset() {
    let look = "stat -c '%n %F %a %h %s %X %Y' .. . Empty Desktop Desktop/*; ls -AR; cat Desktop/*";
    let crowd = "for n in $(seq 30); do : > $(printf %0200d $n); done; rm 0*";
    let changes = [
        "cat Desktop/*",
        "echo new > Desktop/new; mkfifo pipe; ln -s / root",
        "echo cow > Desktop/words.txt",
        "PROBE map Desktop/words.txt",
        "ln Desktop/words.txt Desktop/link",
        "cd Desktop; mv words.txt x; mv more.txt words.txt; mv x more.txt",
        "rm -r Desktop; ln -s Empty Desktop",
        "rmdir Empty; umask 777; mkdir Empty",
        "chmod +x Desktop/words.txt",
        "mkdir -p $(seq -s / 200) || :",
        crowd,
        &format!("cd Desktop; {crowd}"),
    ];
    in_all_cells(|cell| {
        let probe = probe(cell);
        reset(cell);
        let fresh = output(cell, look);
        for change in changes {
            let ending = shell(cell, &change.replace("PROBE", &probe)).ending;
            assert!(ending == SUCCESS || change.starts_with("mkdir"), "{change}: {ending}");
            reset(cell);
            assert_eq!(output(cell, look), fresh, "{change}");
        }
    });
}

#[test]
fn nothing_can_be_left_beside_the_home_or_in_the_times_of_what_is_given() {
    in_confining_cells(|cell| {
        fs::write(cell.given.join("work"), "mine").unwrap();
        let look = format!("stat -c '%x %w' {0}/work; cat {0}/work; ls ..", cell.given.display());
        let first = output(cell, &look);
        assert!(first.contains(" -\n"), "a birth time shows: {first}");
        assert_ne!(shell(cell, "echo 1 > ../count || mv ../home ../1").ending, SUCCESS);
        reset(cell);
        assert_eq!(output(cell, &look), first);
    });
}

#[test]
fn an_untouched_file_is_kept_and_a_planted_copy_is_not() {
    in_all_cells(|cell| {
        let words = cell.home().join("Desktop/words.txt");
        let survives_reset = || {
            let held = fs::File::open(&words).unwrap();
            reset(cell);
            std::os::unix::fs::MetadataExt::nlink(&held.metadata().unwrap()) == 1
        };
        reset(cell);
        output(cell, "cat Desktop/words.txt > Desktop/copy");
        assert!(survives_reset());
        output(
            cell,
            "cat Desktop/words.txt > copy; cat copy > Desktop/copy; cd Desktop; mv copy words.txt",
        );
        assert!(!survives_reset());
    });
}

#[test]
fn another_layout_replaces_the_last() {
    in_all_cells(|cell| {
        let other_text = layout(&[("Desktop/more.txt", "cat\n"), ("Desktop/words.txt", "hen\n")]);
        for files in [other_text, layout(&[("Desktop/more.txt", "cat\n")]), vec![]] {
            reset(cell);
            cell.reset_home(&files, &["Empty".into()]).unwrap();
            assert_eq!(cell.changed_files(&files).unwrap(), BTreeMap::new());
        }
        assert!(cell.reset_home(&layout(&[("../out", "")]), &[]).is_err());
    });
}

#[test]
fn changed_files_are_those_added_altered_or_removed() {
    in_all_cells(|cell| {
        reset(cell);
        assert_eq!(cell.changed_files(&fixture()).unwrap(), BTreeMap::new());
        output(cell, "cd Desktop; rm more.txt; echo eel >> words.txt; : > new; mkfifo pipe");
        let expected = [("more.txt", None), ("new", Some("")), ("words.txt", Some("dog\neel\n"))];
        let expected =
            expected.map(|(name, text)| (Path::new("Desktop").join(name), text.map(Vec::from)));
        assert_eq!(cell.changed_files(&fixture()).unwrap(), BTreeMap::from(expected));
    });
}
