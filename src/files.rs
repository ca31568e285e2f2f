//! Sets of files, as pairs of a relative path and its bytes.

use anyhow::{Context, Result, ensure};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Files by their relative paths.
pub type Files = BTreeMap<String, Cow<'static, [u8]>>;

pub fn digest<P: AsRef<Path>, B: AsRef<[u8]>>(
    files: impl IntoIterator<Item = (P, B)>,
) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for (path, bytes) in files {
        for part in [path.as_ref().as_os_str().as_encoded_bytes(), bytes.as_ref()] {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
        }
    }
    hasher.finalize()
}

/// Writes the files below `folder`, making folders as needed.
pub fn write<P: AsRef<Path>, B: AsRef<[u8]>>(
    folder: &Path,
    files: impl IntoIterator<Item = (P, B)>,
) -> Result<()> {
    for (path, bytes) in files {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, bytes))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// Like [`write`], for a user's folder: writes nothing if that would replace a file that differs.
pub fn write_new<P: AsRef<Path>, B: AsRef<[u8]>>(
    folder: &Path,
    files: impl IntoIterator<Item = (P, B)>,
) -> Result<()> {
    let files: Vec<_> = files.into_iter().collect();
    for (path, bytes) in &files {
        let path = folder.join(path);
        ensure!(
            !path.exists() || fs::read(&path).is_ok_and(|present| present == bytes.as_ref()),
            "{} is already there, and nothing was written; choose a new folder",
            path.display()
        );
    }
    write(folder, files)
}

/// Like [`write`], and replaces no file until all the new ones are on disk.
pub fn replace<P: AsRef<Path>, B: AsRef<[u8]>>(
    folder: &Path,
    files: impl IntoIterator<Item = (P, B)>,
) -> Result<()> {
    let files: Vec<_> = files.into_iter().collect();
    let drafts = tempfile::tempdir_in(folder)
        .with_context(|| format!("cannot write in {}", folder.display()))?;
    write(drafts.path(), files.iter().map(|(path, bytes)| (path, bytes)))?;
    for (path, _) in &files {
        let target = folder.join(path);
        fs::create_dir_all(target.parent().unwrap_or(folder))
            .and_then(|()| fs::rename(drafts.path().join(path), &target))
            .with_context(|| format!("cannot write {}", target.display()))?;
    }
    Ok(())
}

/// Replaces `out` with a whole zip of the files, or not at all. Its `mode` is subject to the umask.
pub fn write_zip(
    out: &Path,
    mode: u32,
    files: &Files,
    is_program: impl Fn(&str) -> bool,
) -> Result<()> {
    ensure!(!out.is_dir(), "it is a folder; name a file that ends in .zip");
    let out = std::path::absolute(out)?;
    let folder = out.parent().unwrap_or(&out);
    fs::create_dir_all(folder)?;
    let draft =
        tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
    let mut zip = zip::ZipWriter::new(draft);
    for (path, bytes) in files {
        let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
        zip.start_file(
            path,
            options.unix_permissions(if is_program(path) { 0o755 } else { 0o644 }),
        )?;
        std::io::Write::write_all(&mut zip, bytes)?;
    }
    zip.finish()?.persist(out)?;
    Ok(())
}
