//! Canvas's flat download: `<name>[_LATE]_<user id>_<attachment id>_<file name>`.

use super::{Layout, Part, Roster, plain};
use crate::listing::Item;
use crate::names::is_number;

struct Upload {
    name: String,
    id: String,
    late: bool,
    file: String,
}

pub fn read(items: &[Item]) -> Option<Roster> {
    let uploads: Vec<_> = items.iter().map(|item| (item, parse(&item.name))).collect();
    // Canvas keeps no punctuation in a name, so `notes-v2_1_2_a.py` is no sign of it.
    let is_sign = |upload: &Upload| !upload.name.contains(['-', '.', ' ']);
    let files = uploads
        .iter()
        .filter(|(item, upload)| !item.is_folder && upload.as_ref().is_some_and(is_sign))
        .count();
    let others =
        uploads.iter().filter(|(item, upload)| upload.is_none() && plain::is_student(item));
    if files == 0 || files < others.count() {
        return None;
    }
    let mut roster = Roster::new(Layout::Canvas);
    for (item, upload) in uploads {
        let Some(Upload { name, id, late, file }) = upload else {
            roster.disown(item);
            continue;
        };
        let student = roster.student(id.as_bytes(), &id, &name);
        student.late |= late;
        student.parts.push(Part::new(item, &file));
    }
    Some(roster)
}

fn is_late(word: &str) -> bool {
    word.eq_ignore_ascii_case("late")
}

/// Whether the words name a text or link entry, which has no attachment id.
fn is_typed(words: &[&str]) -> bool {
    matches!(words, ["text.html" | "link.html"])
}

/// The file's name, from the words that follow the student's id.
fn file_name(words: &[&str]) -> Option<String> {
    let name = match words {
        _ if is_typed(words) => words.join("_"),
        [attachment, name @ ..] if is_number(attachment) => name.join("_"),
        _ => return None,
    };
    (!matches!(&*name, "" | "." | "..")).then_some(name)
}

fn parse(entry: &str) -> Option<Upload> {
    let words: Vec<_> = entry.split('_').collect();
    let late = is_late(words[0]);
    if let ["anon", id, rest @ ..] = &words[usize::from(late)..]
        && let Some(file) = file_name(rest)
    {
        let id = format!("anon_{id}");
        return Some(Upload { name: id.clone(), id, late, file });
    }
    (1..words.len()).find_map(|at| {
        let (name, id, rest) = (&words[..at], words[at], &words[at + 1..]);
        let late = at > 1 && is_late(name[at - 1]);
        let name = name[..at - usize::from(late)].join("_");
        let file =
            file_name(rest).filter(|_| is_number(id) && (late || !ends_group_name(id, rest)))?;
        Some(Upload { name, id: id.to_owned(), late, file })
    })
}

/// In `team_1_1001_5001_main.c`, a short number before two long ones is part of the group's name.
fn ends_group_name(number: &str, rest: &[&str]) -> bool {
    let is_long = |word: &str| word.len() > 2 && is_number(word);
    !is_long(number)
        && is_long(rest[0])
        && (is_typed(&rest[1..]) || rest.len() > 2 && is_long(rest[1]))
}
