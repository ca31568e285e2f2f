//! The Landlock rules: which files a process may open.

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};

use crate::{Cell, Policy, Sandbox};

/// The newest version whose rights these rules were written for.
const NEWEST_VERSION: i32 = 6;

const LIBRARIES: &[&str] = &[
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/share/locale",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
];

const TOOLS: &[&str] = &[
    "/bin",
    "/usr/bin",
    "/usr/include",
    "/usr/libexec",
    "/usr/local/bin",
    "/usr/local/include",
    "/usr/local/libexec",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
];

pub(super) fn ruleset(
    cell: &Cell<'_>,
    policy: &Policy,
    program: Option<&Path>,
    version: i32,
) -> io::Result<OwnedFd> {
    let tools = if policy.system_tools { TOOLS } else { &[] };
    let roots = LIBRARIES
        .iter()
        .chain(tools)
        .map(Path::new)
        .chain(policy.read.iter().map(PathBuf::as_path));
    let program = program.filter(|program| program.is_file());
    let readable: Vec<PathBuf> =
        roots.chain(program).filter_map(|root| root.canonicalize().ok()).collect();
    readable.iter().try_for_each(|root| check_readable(cell.sandbox, root))?;
    let ruleset = build(&readable, &cell.home.yard, ABI::from(version.min(NEWEST_VERSION)))
        .map_err(io::Error::other)?;
    ruleset.ok_or_else(|| io::Error::new(io::ErrorKind::Unsupported, "this kernel has no Landlock"))
}

/// Refuses to make `root` readable if something private lies within it.
fn check_readable(sandbox: &Sandbox, root: &Path) -> io::Result<()> {
    let private = sandbox.private.lock().unwrap_or_else(PoisonError::into_inner);
    let Some(exposed) = private.iter().find(|path| path.starts_with(root)) else { return Ok(()) };
    let (exposed, root) = (exposed.display(), root.display());
    let message = format!(
        "submissions could read {exposed}, as they need {root} to run; move it out of there"
    );
    Err(io::Error::new(io::ErrorKind::PermissionDenied, message))
}

fn build(
    readable: &[PathBuf],
    home: &Path,
    abi: ABI,
) -> Result<Option<OwnedFd>, landlock::RulesetError> {
    let all = AccessFs::from_all(abi);
    let mut ruleset = Ruleset::default().handle_access(all)?;
    if !Scope::from_all(abi).is_empty() {
        ruleset = ruleset.scope(Scope::from_all(abi))?;
    }
    let ruleset = ruleset
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(["/dev/null"], AccessFs::ReadFile | AccessFs::WriteFile))?
        .add_rules(path_beneath_rules([home], all & !(AccessFs::MakeChar | AccessFs::MakeBlock)))?;
    Ok(ruleset.into())
}
