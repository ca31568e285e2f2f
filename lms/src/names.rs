//! What can be told from a file's name alone.

use unicode_normalization::UnicodeNormalization;

const ARCHIVES: [&str; 4] = [".zip", ".tar.gz", ".tgz", ".tar"];
const FOREIGN_ARCHIVES: [&str; 5] = [".rar", ".7z", ".tar.bz2", ".tar.xz", ".tar.zst"];

/// A name from a disk or a tarball, neither of which says how it is encoded.
pub fn decode(raw: &[u8]) -> String {
    match std::str::from_utf8(raw) {
        Ok(name) => name.to_owned(),
        Err(_) => encoding_rs::WINDOWS_1252.decode_without_bom_handling(raw).0.into_owned(),
    }
}

/// Composes accents, which macOS stores apart, and drops what a terminal would obey.
pub fn tidy(name: &str) -> String {
    name.nfc().map(|c| if c.is_control() { '_' } else { c }).collect()
}

/// The form in which names are compared.
pub fn fold(name: &str) -> String {
    tidy(name).to_lowercase()
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn join(folder: &str, name: &str) -> String {
    let slash = if folder.is_empty() || name.is_empty() { "" } else { "/" };
    format!("{folder}{slash}{name}")
}

pub fn last(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folders and name in an archive entry's path, which Windows tools write with backslashes.
pub fn components(entry: &str) -> impl Iterator<Item = &str> {
    entry.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."))
}

pub fn is_absolute(entry: &str) -> bool {
    matches!(entry.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}

fn strip_any<'a>(name: &'a str, endings: &[&str]) -> Option<&'a str> {
    let lower = name.to_ascii_lowercase();
    endings.iter().find_map(|ending| lower.strip_suffix(ending)).map(|stem| &name[..stem.len()])
}

/// The name without its ending, if it is that of an archive of any kind.
pub fn archive_stem(name: &str) -> Option<&str> {
    // Canvas and browsers number a tarball as `src.tar-1.gz` and `src.tar (1).gz`.
    let numbered = || {
        let stem = strip_any(name, &[".gz"])?;
        strip_any(
            stem.trim_end_matches(|c: char| c.is_ascii_digit() || "- ()".contains(c)),
            &[".tar"],
        )
    };
    strip_any(name, &ARCHIVES).or_else(|| strip_any(name, &FOREIGN_ARCHIVES)).or_else(numbered)
}

/// Why a folder of this name never holds a student's own work.
pub fn folder_clutter(name: &str) -> Option<&'static str> {
    Some(match name {
        "__MACOSX" | ".Trash" | ".Trashes" | "$RECYCLE.BIN" => "made by the operating system",
        ".git" | ".hg" | ".svn" | ".jj" => "version control data",
        ".ipynb_checkpoints" | ".history" | ".idea" | ".vscode" | ".vs" => "made by an editor",
        "__pycache__" | ".mypy_cache" | ".pytest_cache" | ".ruff_cache" | ".cache" | "target" => {
            "build output or a cache"
        }
        "venv" | ".venv" | ".tox" | "site-packages" | "node_modules" => "installed packages",
        _ => return None,
    })
}

/// Why a file of this name is never a student's own work.
pub fn file_clutter(name: &str) -> Option<&'static str> {
    if name.starts_with("._") || matches!(name, ".DS_Store" | "Thumbs.db" | "desktop.ini") {
        return Some("made by the operating system");
    }
    let backup = strip_any(name, &["~", ".swp", ".swo", ".bak", ".orig"]).is_some()
        || name.starts_with(".#")
        || (name.starts_with('#') && name.ends_with('#'));
    backup.then_some("an editor's backup")
}

/// The outermost part of a file's path that is clutter, and why.
pub fn clutter(path: &str) -> Option<(&str, &'static str)> {
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    folders
        .find_map(|folder| Some((folder, folder_clutter(last(folder))?)))
        .or_else(|| Some((path, file_clutter(last(path))?)))
}
