//! Compiles the staff's reference, faults and checks, once for each state of their files.

use super::compiler::{Compiler, Goal, Setback, entry_point, render};
use super::dependencies::cache;
use crate::assignment::{Assignment, is_code};
use crate::files;
use anyhow::{Context, Result, bail};
use std::io::Write;
use std::path::PathBuf;

pub fn build(assignment: &Assignment, compiler: &Compiler) -> Result<Vec<u8>> {
    let root = format!("graders/{}.rs", assignment.manifest.name);
    let mut code: Vec<_> = (assignment.files.iter())
        .filter(|(path, _)| is_code(path) && **path != assignment.manifest_file)
        .map(|(path, bytes)| (PathBuf::from(path), bytes.to_vec()))
        .collect();
    let (_, text) = code.iter_mut().find(|(path, _)| *path == root).with_context(|| {
        format!("a Rust course needs {root}, with `pub fn course() -> Course`; `faultmark init` writes one")
    })?;
    text.extend(entry_point("::faultmark_runtime::run_course(socket, course())").bytes());

    let cache = cache()?;
    let cached = cache.join(format!(
        "course-{:.24}-{}",
        files::digest(code.iter().map(|(path, bytes)| (path, bytes))).to_hex(),
        compiler.dependencies.key
    ));
    if let Ok(library) = std::fs::read(&cached) {
        return Ok(library);
    }
    let library = match compiler.run(&code, &root, Goal::Course)? {
        Ok(library) => library,
        Err(Setback::Errors(errors)) => bail!("the course does not compile:\n{}", render(&errors)),
        Err(Setback::Stopped(ending)) => bail!("on the course's code, the compiler {ending}"),
    };
    let mut draft = tempfile::NamedTempFile::new_in(cache)?;
    draft.write_all(&library)?;
    draft.persist(cached)?;
    Ok(library)
}
