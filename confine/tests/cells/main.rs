//! Real processes in cells, under each protection that this machine and user can have.
#![cfg(target_os = "linux")]

mod homes;
mod limits;
mod reach;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use faultmark_confine::{
    Cell, Ending, Finished, Limits, Policy, Protection, Sandbox, best_protection,
};

const NOBODY: u32 = 65534;
const SUCCESS: Ending = Ending::Exited(0);

/// A cell, and a folder of the grader's that it may read, as it would a submission.
struct Rig<'a> {
    cell: Cell<'a>,
    given: PathBuf,
}

impl<'a> Rig<'a> {
    fn new(sandbox: &'a Sandbox) -> Self {
        let given = tempfile::tempdir_in(sandbox.scratch()).unwrap().keep();
        Rig { cell: sandbox.cell().unwrap(), given }
    }
}

impl<'a> std::ops::Deref for Rig<'a> {
    type Target = Cell<'a>;

    fn deref(&self) -> &Cell<'a> {
        &self.cell
    }
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

fn confining() -> Vec<Protection> {
    let best = best_protection().expect("these tests need Landlock or root");
    let also = (is_root() && best != Protection::UserId).then_some(Protection::UserId);
    [best].into_iter().chain(also).collect()
}

fn in_cells(protections: Vec<Protection>, test: impl Fn(&Rig<'_>)) {
    for protection in protections {
        println!("under {protection:?}");
        // The real janitor is tested with the command line; this one only takes its input.
        let sandbox = Sandbox::new(protection, Command::new("cat")).unwrap();
        test(&Rig::new(&sandbox));
    }
}

fn in_confining_cells(test: impl Fn(&Rig<'_>)) {
    in_cells(confining(), test);
}

fn in_all_cells(test: impl Fn(&Rig<'_>)) {
    in_cells([confining(), vec![Protection::LimitsOnly]].concat(), test);
}

fn policy() -> Policy {
    let limits =
        Limits { cpu: Duration::from_secs(20), memory: 256 << 20, disk: 8 << 20, processes: 16 };
    Policy { read: vec![], system_tools: true, may_fork: true, drops_user_itself: false, limits }
}

fn layout(files: &[(&str, &str)]) -> Vec<(PathBuf, Vec<u8>)> {
    files.iter().map(|(path, text)| (path.into(), text.as_bytes().to_vec())).collect()
}

fn shell_with(cell: &Rig<'_>, policy: &Policy, script: &str) -> Finished {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    cell.run(command, &Policy { read: vec![cell.given.clone()], ..policy.clone() }, b"").unwrap()
}

fn shell(cell: &Rig<'_>, script: &str) -> Finished {
    shell_with(cell, &policy(), script)
}

/// The output of a script that must succeed.
fn output(cell: &Rig<'_>, script: &str) -> String {
    let finished = shell(cell, script);
    assert_eq!(finished.ending, SUCCESS, "{script}: {}", finished.output.text());
    finished.output.text()
}

/// Puts probe.cpp's program in the given folder, and returns its path.
fn probe(cell: &Rig<'_>) -> String {
    static PROGRAM: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let sandbox = Sandbox::new(Protection::LimitsOnly, Command::new("cat")).unwrap();
        let cell = Rig::new(&sandbox);
        cell.reset_home(&layout(&[("probe.cpp", include_str!("probe.cpp"))]), &[]).unwrap();
        output(&cell, "c++ -pthread probe.cpp -o probe");
        fs::read(cell.home().join("probe")).unwrap()
    });
    let path = cell.given.join("probe");
    fs::write(&path, &*PROGRAM).unwrap();
    set_mode(&path, 0o700);
    path.display().to_string()
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// Runs all the other tests again, with the oldest Landlock, and as an ordinary user if this is root.
#[test]
fn all_of_it_holds_again_with_less_to_go_on() {
    if best_protection() != Ok(Protection::Landlock) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    set_mode(folder.path(), 0o755);
    let copy = folder.path().join("tests");
    // Another process writes the copy, so that no fork of this one can keep it busy.
    let mut install = Command::new("install");
    assert!(install.arg(std::env::current_exe().unwrap()).arg(&copy).status().unwrap().success());
    let mut again = Command::new(copy);
    again.args(["--skip", "again"]).current_dir("/").env("FAULTMARK_PROTECTION", "old-landlock");
    if is_root() {
        again.uid(NOBODY).gid(NOBODY);
    }
    let again = again.output().unwrap();
    assert!(again.status.success(), "{}", String::from_utf8_lossy(&again.stdout));
}
