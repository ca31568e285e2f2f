//! The Python host: the user's own interpreter, running the package that the binary embeds.

use super::{Host, Launch, Prepared, Source};
use crate::assignment::embedded;
use crate::files;
use anyhow::{Context, Result, anyhow, ensure};
use rust_embed::Embed;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

const CHOICE: &str = "FAULTMARK_PYTHON";
const ADVICE: &str = "install Python 3.9 or later, or set FAULTMARK_PYTHON to its path";
/// A shim may start to choose another interpreter at any time, and takes longer than a whole check.
const SHIM_REMEMBERED: Duration = Duration::from_secs(600);

#[derive(Embed)]
#[folder = "python"]
#[include = "faultmark*/*.py"]
struct Package;

#[derive(Default)]
pub struct Python {
    /// Whether to ask the interpreter about itself even if the answer is cached.
    pub afresh: bool,
    found: OnceLock<Result<Interpreter, String>>,
}

/// What `locate.py` prints.
#[derive(Serialize, Deserialize)]
struct Interpreter {
    executable: PathBuf,
    /// Where modules are imported from, ending with our package's folder.
    path: Vec<PathBuf>,
    /// What else it needs in order to start.
    read: Vec<PathBuf>,
}

impl Interpreter {
    fn arguments(&self, module: &str) -> Vec<OsString> {
        let start = format!(
            "import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; from {module} import main; main()"
        );
        let flags = ["-s", "-S", "-B", "-c", &start].map(OsString::from);
        flags.into_iter().chain(self.path.iter().map(OsString::from)).collect()
    }
}

impl Python {
    pub fn new(afresh: bool) -> Python {
        Python { afresh, ..Python::default() }
    }

    /// Runs the `main` of one of the package's modules, unconfined, and returns what it prints.
    pub fn run_module(&self, module: &str, input: &[u8], scratch: &Path) -> Result<Vec<u8>> {
        let interpreter = self.find(scratch)?;
        let mut request = tempfile::tempfile_in(scratch)?;
        request.write_all(input)?;
        request.rewind()?;
        let answer = Command::new(&interpreter.executable)
            .arg("-E")
            .args(interpreter.arguments(module))
            .stdin(request)
            .output()?;
        ensure!(answer.status.success(), "{}", String::from_utf8_lossy(&answer.stderr));
        Ok(answer.stdout)
    }

    fn find(&self, scratch: &Path) -> Result<Interpreter> {
        let name = std::env::var_os(CHOICE).unwrap_or("python3".into());
        let command =
            which::which(&name).map_err(|_| anyhow!("cannot find {}; {ADVICE}", name.display()))?;
        let command = std::path::absolute(command)?;
        let cache = dirs::cache_dir().map(|folder| folder.join("faultmark"));
        let package =
            cache.and_then(|cache| install(&cache).ok()).map_or_else(|| install(scratch), Ok)?;
        let record = package.join(format!("{}.json", identity(&command)?));
        if let Some(known) = remembered(&record, &command).filter(|_| !self.afresh) {
            return Ok(known);
        }
        let answer = Command::new(&command)
            .args(["-E", "-c", include_str!("locate.py")])
            .arg(&package)
            .stdin(Stdio::null())
            .output()
            .with_context(|| format!("cannot start {}; {ADVICE}", command.display()))?;
        let complaint = String::from_utf8_lossy(&answer.stderr);
        let last_line =
            answer.stdout.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        ensure!(
            answer.status.success(),
            "{} will not do: {}; {ADVICE}",
            command.display(),
            complaint.trim()
        );
        // The record only saves time, and a torn one does not parse.
        let _ = fs::write(record, last_line);
        serde_json::from_slice(last_line)
            .with_context(|| format!("{} is not Python; {ADVICE}", command.display()))
    }
}

impl Host for Python {
    fn prepare(&self, source: &Source) -> Result<Prepared> {
        let found = self.found.get_or_init(|| {
            self.find(source.sandbox.scratch()).map_err(|error| format!("{error:#}"))
        });
        let interpreter = found.as_ref().map_err(|error| anyhow!("{error}"))?;

        Ok(Prepared::Forking(Launch {
            program: interpreter.executable.clone(),
            args: interpreter.arguments("faultmark_host.main"),
            env: vec![("PYTHONHASHSEED".into(), "0".into()), ("PYTHONUTF8".into(), "1".into())],
            read: [&interpreter.path[..], &interpreter.read].concat(),
            drops_user_itself: true,
            setup: source.setup.clone(),
            ..Launch::default()
        }))
    }
}

/// Puts the package in a folder named for its contents, all at once, unless it is there.
fn install(cache: &Path) -> Result<PathBuf> {
    let files = embedded::<Package>("");
    let folder = cache.join(format!("python-{}", &files::digest(&files).to_hex()[..16]));
    let is_whole = || files.keys().all(|path| folder.join(path).is_file());
    if !is_whole() {
        fs::create_dir_all(cache)?;
        let draft = tempfile::tempdir_in(cache)?;
        files::write(draft.path(), &files)?;
        faultmark_confine::share_read_only(draft.path())?;
        if fs::rename(draft.path(), &folder).is_err() && !is_whole() {
            files::write(&folder, &files)?;
        }
    }
    Ok(folder)
}

/// Covers all that commonly decides which interpreter a command starts.
fn identity(command: &Path) -> Result<String> {
    let versions: Vec<_> = std::env::vars_os()
        .filter(|(name, _)| name.as_encoded_bytes().ends_with(b"_VERSION"))
        .collect();
    let facts = format!("{command:?} {:?} {versions:?}", fs::metadata(command)?.modified()?);
    Ok(blake3::hash(facts.as_bytes()).to_hex()[..16].into())
}

fn remembered(record: &Path, command: &Path) -> Option<Interpreter> {
    let known: Interpreter = serde_json::from_slice(&fs::read(record).ok()?).ok()?;
    let is_recent = fs::metadata(record).ok()?.modified().ok()?.elapsed().ok()? < SHIM_REMEMBERED;
    let is_direct = command.canonicalize().ok()? == known.executable;
    (is_direct || is_recent && known.executable.is_file()).then_some(known)
}
