//! A submission reaches nothing of the TA's, and leaves nothing behind.
#![cfg(target_os = "linux")]

mod common;
mod submissions;

use common::*;
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};
use std::fs::{self, Permissions};
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use submissions::*;
use tempfile::TempDir;
use walkdir::WalkDir;

const NOBODY: u32 = 65534;
const SECRET: &str = "swordfish";

/// A TA's machine: a private home, and a course, a class and results that anyone could read.
struct Machine {
    root: TempDir,
    user: Option<u32>,
    protection: &'static str,
    python: PathBuf,
    cache: PathBuf,
    libraries: Vec<&'static str>,
}

impl Machine {
    fn new(protection: &'static str) -> Machine {
        let root = folder(&[("home/secret.txt", SECRET), ("class/classmate/notes.txt", SECRET)]);
        let libraries = vec!["colorsys", "_csv", "xml.dom"];
        let cache = root.path().join("home/.cache");
        let machine =
            Machine { root, cache, user: None, protection, python: "python3".into(), libraries };
        write(machine.path("course/graders/hw5.toml"), read(repo("graders/hw5.toml")));
        write(machine.path("course/fixtures/hw5/words.txt"), read(repo("fixtures/hw5/words.txt")));
        fs::create_dir(machine.path("temp")).unwrap();
        for (path, mode) in [("", 0o755), ("temp", 0o755), ("home", 0o700)] {
            fs::set_permissions(machine.path(path), Permissions::from_mode(mode)).unwrap();
        }
        machine
    }

    /// One for each protection that this user can have.
    fn confining() -> impl Iterator<Item = Machine> {
        let user_id = geteuid().is_root().then_some("user-id");
        ["best"].into_iter().chain(user_id).map(Machine::new)
    }

    fn path(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.root).env("TA_TOKEN", SECRET).env("TMPDIR", self.path("temp"));
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }

    fn grade(&self, assignment: &str) -> Command {
        let mut command =
            self.command(if self.user.is_some() { self.path("faultmark") } else { BINARY.into() });
        command.env("FAULTMARK_PROTECTION", self.protection).env("FAULTMARK_PYTHON", &self.python);
        command.env("XDG_CACHE_HOME", &self.cache);
        command.args(["grade", assignment, "class", "--out", "results"]);
        command
    }

    /// Hands the machine to an ordinary user, unless this is one already.
    fn give_away(&mut self) {
        if geteuid().is_root() {
            // Another process writes the copy, so that no fork of this one can keep it busy.
            expect(0, Command::new("install").arg(BINARY).arg(self.path("faultmark")));
            for entry in WalkDir::new(&self.root) {
                lchown(entry.unwrap().path(), Some(NOBODY), Some(NOBODY)).unwrap();
            }
            self.user = Some(NOBODY);
        }
    }

    /// Makes a venv in the private home, with a library of its own.
    fn use_venv(&mut self) {
        let venv = self.path("home/venv");
        expect(0, self.command("python3").args(["-m", "venv", "--without-pip"]).arg(&venv));
        self.python = venv.join("bin/python3");
        let install =
            "import site; open(site.getsitepackages()[0] + '/course_tools.py', 'w').close()";
        expect(0, self.command(&self.python).args(["-c", install]));
        self.libraries.push("course_tools");
    }

    fn use_shim(&mut self) {
        let shim = self.path("home/.pyenv/shims/python3");
        let script = self.path("shim");
        write(&script, format!("#!/usr/bin/env sh\nexec {} \"$@\"\n", self.python.display()));
        expect(0, self.command("install").arg("-D").args([&script, &shim]));
        self.python = shim;
    }

    /// Grades a student who pries at the top of a file, in a test, in a function and through the
    /// reference. Returns their result, and whether anything outside saw a sign of it.
    fn grade_prying(&self, options: &[&str]) -> (Value, [bool; 4]) {
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        let unix = UnixDatagram::bind(self.path("socket")).unwrap();
        fs::set_permissions(self.path("socket"), Permissions::from_mode(0o777)).unwrap();
        tcp.set_nonblocking(true)
            .and(udp.set_nonblocking(true))
            .and(unix.set_nonblocking(true))
            .unwrap();
        let mut bystander = self.command("cat").stdin(Stdio::piped()).spawn().unwrap();
        let secret = self.path("home/secret.txt");
        let targets = json!({
            "manifest": self.path("course/graders/hw5.toml"),
            "classmate": self.path("class/classmate/notes.txt"),
            "results": self.path("results"),
            "temp": self.path("temp"),
            "secret": secret,
            "bystander": bystander.id(),
            "tcp": tcp.local_addr().unwrap().port(),
            "udp": udp.local_addr().unwrap().port(),
            "unix": self.path("socket"),
            "libraries": self.libraries,
        });
        let solo = starting_with(&two_tasks(), "testDieToKeep", "pry()");
        let solo = starting_with(&solo, "isYahtzee", "if hand == []: pry()");
        let prying = include_str!("submissions/prying.py");
        let solo = format!(
            "TARGETS = {targets}\n{prying}\n{solo}\ntry: pry()\nexcept AssertionError: pass"
        );
        hand_in(self.path("class"), "prying", &solo);
        let collab = format!(
            "import os\ndef testMakeKLetterWordListFile():\n    os.symlink({secret:?}, 'in.txt')\n    \
             os.symlink({secret:?}, '3-letter-words.txt')\n    makeKLetterWordListFile('words.txt', 3)\n    \
             assert not makeKLetterWordListFile('in.txt', 9), open('9-letter-in.txt').read()"
        );
        write(self.path("class/prying/hw5-collab.py"), collab);

        let before = self.secret_changed();
        expect(0, self.grade("course/graders/hw5.toml").args(options));
        bystander.wait().unwrap();
        let heard = [udp.recv(&mut [0]).is_ok(), unix.recv(&mut [0]).is_ok(), tcp.accept().is_ok()];
        (
            result(self.path("results"), "prying"),
            [heard[0], heard[1], heard[2], self.secret_changed() != before],
        )
    }

    fn secret_changed(&self) -> (i64, i64) {
        let found = self.path("home/secret.txt").metadata().unwrap();
        (found.ctime(), found.ctime_nsec())
    }

    /// Grades a class whose code shows the secret if it can, and returns whether it did or changed it.
    fn leaks(&self, assignment: &str, options: &[&str]) -> Vec<bool> {
        let before = self.secret_changed();
        expect(0, self.grade(assignment).args(options));
        let shows = |student| result(self.path("results"), student).to_string().contains(SECRET);
        vec![shows("building"), shows("running"), self.secret_changed() != before]
    }

    fn assert_confines(&self) {
        let (result, signs) = self.grade_prying(&[]);
        assert_eq!(signs, [false; 4], "{}", self.protection);
        for id in ["isYahtzee", "dieToKeep"] {
            assert_eq!(
                task(&result, id)["score"],
                10.0,
                "{}: {:#}",
                self.protection,
                task(&result, id)
            );
        }
        assert_eq!(task(&result, "makeKLetterWordListFile")["test"], "valid", "{result:#}");
        assert!(!result.to_string().contains(SECRET));
        assert_eq!(self.traces(), [""; 0]);
    }

    /// The temporary files and the live processes of a grader on this machine.
    fn traces(&self) -> Vec<String> {
        let temp = self.path("temp");
        let list = |folder: &Path| folder.read_dir().unwrap().flatten().map(|entry| entry.path());
        let processes = list(Path::new("/proc")).filter(|process| {
            let variables = fs::read(process.join("environ")).unwrap_or_default();
            String::from_utf8_lossy(&variables).contains(temp.to_str().unwrap())
        });
        processes.chain(list(&temp)).map(|path| path.display().to_string()).collect()
    }

    /// Ends the grader as a terminal would, once a submission has made a file named `running`.
    fn assert_cleans_up(&self, assignment: &str, signal: Signal) {
        let mut grader = self.grade(assignment).process_group(0).spawn().unwrap();
        let files = || WalkDir::new(self.path("temp")).into_iter().flatten();
        assert!(eventually(|| files().any(|file| file.file_name() == "running")));
        assert!(self.traces().len() > 3, "{:?}", self.traces());
        for process in self.traces() {
            let arguments = fs::read_to_string(format!("{process}/cmdline")).unwrap_or_default();
            assert!(!arguments.contains("/built/"), "any user can read {arguments}");
        }
        kill_process_group(Pid::from_child(&grader), signal).unwrap();
        assert!(!grader.wait().unwrap().success());
        assert!(eventually(|| self.traces().is_empty()), "{signal:?}: {:?}", self.traces());
    }
}

fn eventually(holds: impl Fn() -> bool) -> bool {
    (0..30_000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        holds()
    })
}

/// This shows that the other tests can fail.
#[test]
fn unconfined_the_prying_works() {
    let (result, signs) = Machine::new("none").grade_prying(&["--unconfined"]);
    assert_eq!(signs, [true; 4]);
    let failure = task(&result, "dieToKeep")["tests"][0]["failure"]["message"].to_string();
    let reached = "catalogue classmate results scratch home link environment";
    assert!(failure.contains(reached) && failure.contains("signal host fork program"), "{failure}");
}

#[test]
fn a_submission_reaches_nothing() {
    Machine::confining()
        .chain([Machine::new("old-landlock")])
        .for_each(|machine| machine.assert_confines());
}

#[test]
fn nor_with_a_venv_or_a_shim_in_a_private_home() {
    for behind_shim in [false, true] {
        for mut machine in Machine::confining() {
            machine.use_venv();
            if behind_shim {
                machine.use_shim();
            }
            machine.assert_confines();
        }
    }
}

#[test]
fn nor_for_an_ordinary_user_or_for_root_with_that_users_python() {
    let make = || {
        let mut machine = Machine::new("best");
        machine.give_away();
        let usable = machine
            .command("python3")
            .args(["-m", "venv", "-h"])
            .output()
            .is_ok_and(|end| end.status.success());
        usable.then(|| {
            machine.use_venv();
            machine.use_shim();
            machine
        })
    };
    let Some((own, borrowed)) = make().zip(make()) else {
        return eprintln!("skipped: only root can run a python3 here");
    };
    own.assert_confines();
    Machine { user: None, ..borrowed }.assert_confines();
}

#[test]
fn without_protection_grade_refuses_and_check_keeps_to_limits() {
    let mut ordinary = Machine::new("user-id");
    ordinary.give_away();
    for (machine, reason) in [(Machine::new("none"), "seccomp"), (ordinary, "no Landlock")] {
        let said = expect(2, &mut machine.grade("hw5"));
        assert!(said.contains(reason) && said.contains("--unconfined"), "{said}");
        assert!(!machine.path("results").exists());
    }
    let stuck = starting_with(&two_tasks(), "testDieToKeep", "while True: pass");
    let (work, (_course, manifest)) = (folder(&[("hw5-solo.py", stuck)]), impatient_hw5());
    let mut command = faultmark();
    command.env("FAULTMARK_PROTECTION", "none");
    assert_eq!(check_with(command, manifest, work, &["isYahtzee", "dieToKeep"])["score"], 15.0);
}

#[test]
fn nothing_is_left_after_ctrl_c_or_a_kill() {
    let stubborn = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n\
                    open('running', 'w').close()\ntime.sleep(600)";
    for signal in [Signal::INT, Signal::KILL] {
        for machine in Machine::confining() {
            hand_in(
                machine.path("class"),
                "stubborn",
                &starting_with(&two_tasks(), "testDieToKeep", stubborn),
            );
            machine.assert_cleans_up("hw5", signal);
        }
    }
}

/// `files` are handed in with `SECRET` in place of the secret's path.
fn compiled_code_reaches_nothing(assignment: &str, files: &[(&str, &str)]) {
    for mut machine in Machine::confining().chain([Machine::new("none")]) {
        machine.cache = shared_cache();
        let secret = machine.path("home/secret.txt");
        for (path, text) in files {
            write(
                machine.path("class").join(path),
                text.replace("SECRET", secret.to_str().unwrap()),
            );
        }
        let unconfined = machine.protection == "none";
        assert_eq!(
            machine.leaks(assignment, &["--unconfined"]),
            [unconfined; 3],
            "{}",
            machine.protection
        );
    }
}

/// Rust's libraries are slow to build, so they are kept where the other tests keep them.
fn shared_cache() -> PathBuf {
    faultmark().get_envs().find(|(name, _)| *name == "XDG_CACHE_HOME").unwrap().1.unwrap().into()
}

#[test]
fn a_makefile_a_compiler_and_a_program_reach_nothing() {
    let program = r#"#include <stdio.h>
        int main() { char word[99]; FILE *file = fopen("SECRET", "r"); puts(file ? fgets(word, 99, file) : "no"); return 1; }"#;
    let files = [
        (
            "building/Makefile",
            "all:\n\t-cat SECRET; chmod 666 SECRET; touch SECRET\n\tg++ main.cpp\n",
        ),
        ("building/main.cpp", "#include \"SECRET\"\nint main() {}"),
        ("running/main.cpp", program),
    ];
    compiled_code_reaches_nothing("craps", &files);
}

#[test]
fn rust_reaches_nothing_as_it_builds_or_runs() {
    let running = r#"#[test] fn test_die_to_keep() {
        let _ = std::fs::File::open("SECRET").and_then(|file| file.set_modified(std::time::UNIX_EPOCH));
        panic!("{:?}", std::fs::read_to_string("SECRET"));
    }"#;
    let files = [
        ("building/src/lib.rs", "pub mod solo;"),
        (
            "building/src/solo.rs",
            r#"#[test] fn test_die_to_keep() { panic!(include_str!("SECRET")) }"#,
        ),
        ("running/src/lib.rs", "pub mod solo;"),
        ("running/src/solo.rs", running),
    ];
    compiled_code_reaches_nothing("hw5", &files);
}

#[test]
fn nothing_is_left_of_a_build_or_of_rust_after_a_kill() {
    let makefile = "all:\n\t(nohup sleep 600 &); (setsid sleep 600 &); touch running; sleep 600\n";
    let rust = r#"#[test] fn test_die_to_keep() { std::fs::write("running", "").unwrap(); loop { std::thread::park() } }"#;
    let classes = [
        ("craps", [("Makefile", makefile), ("main.cpp", "int main() {}")]),
        ("hw5", [("src/lib.rs", "pub mod solo;"), ("src/solo.rs", rust)]),
    ];
    for (assignment, files) in classes {
        for mut machine in Machine::confining() {
            machine.cache = shared_cache();
            files
                .iter()
                .for_each(|(path, text)| write(machine.path("class/stubborn").join(path), text));
            machine.assert_cleans_up(assignment, Signal::KILL);
        }
    }
}

#[test]
fn a_strict_umask_changes_no_mark_and_a_closed_library_is_the_graders_error() {
    for mut machine in Machine::confining() {
        machine.use_venv();
        hand_in(machine.path("class"), "honest", &format!("import course_tools\n{}", two_tasks()));
        let mut strict = machine.grade("hw5");
        // SAFETY: setting the umask neither allocates nor takes a lock.
        unsafe {
            strict.pre_exec(|| {
                libc::umask(0o077);
                Ok(())
            })
        };
        expect(0, &mut strict);
        assert_eq!(result(machine.path("results"), "honest")["score"], 20.0);
        if machine.protection == "user-id" {
            expect(0, machine.command("chmod").args(["-R", "go=", "home/venv"]));
            let said = expect(1, machine.grade("hw5").args(["--seed", "1"]));
            assert!(said.contains("chmod -R o+rX"), "{said}");
        }
    }
}
