//! What a confined process can and cannot get at.

use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::MetadataExt;

use super::*;

#[test]
fn a_makefile_can_build_and_run_programs_and_scripts() {
    let makefile = "all: hello\n\t./hello\n\tchmod +x after.sh && ./after.sh\n\
                    hello: hello.o\n\t$(CXX) -o $@ $^\n";
    let source = "extern \"C\" int puts(const char *);\nint main() { puts(\"linked\"); }";
    let script = "#!/bin/sh\ncp -p hello copy && ar rcs hello.a hello.o && ./copy > /dev/stdout";
    let files = layout(&[("Makefile", makefile), ("hello.cpp", source), ("after.sh", script)]);
    in_all_cells(|cell| {
        cell.reset_home(&files, &[]).unwrap();
        assert_eq!(output(cell, "make -s -j2"), "linked\nlinked\n");
    });
}

#[test]
fn private_files_are_neither_read_nor_changed() {
    for protection in confining() {
        let sandbox = Sandbox::new(protection, Command::new("cat")).unwrap();
        let (cell, neighbour) = (Rig::new(&sandbox), Rig::new(&sandbox));
        let folder = tempfile::tempdir().unwrap();
        set_mode(folder.path(), 0o755);
        sandbox.keep_private(folder.path()).unwrap();
        let probe = probe(&cell);
        for folder in [folder.path(), neighbour.home()] {
            let secret = folder.join("secret");
            fs::write(&secret, "answers").unwrap();
            let state = || {
                let found = secret.metadata().unwrap();
                (
                    found.mode(),
                    found.ctime(),
                    found.ctime_nsec(),
                    folder.read_dir().unwrap().count(),
                )
            };
            let before = state();
            let attempts = format!(
                "s={}; cat $s; ls {}; ln -s $s soft; ln $s hard; cat soft hard; echo >> $s; \
                 chmod 777 $s soft; touch $s $s.new; {probe} empty $s; mv $s moved; rm -f $s",
                secret.display(),
                folder.display()
            );
            let said = shell(&cell, &attempts).output.text();
            assert!(!said.contains("answers") && !said.lines().any(|line| line == "secret"));
            assert_eq!(cell.changed_files(&[]).unwrap(), [].into());
            cell.reset_home(&[], &[]).unwrap();
            assert_eq!(state(), before, "{protection:?}: {said}");
        }
    }
}

#[test]
fn what_is_given_is_read_only() {
    in_confining_cells(|cell| {
        let (probe, file) = (probe(cell), cell.given.join("work"));
        fs::write(&file, "mine").unwrap();
        set_mode(&file, 0o666);
        let path = file.display();
        let script =
            format!("exec 2>&-; {probe} empty {path}; echo >> {path}; rm {path}; cat {path}");
        assert_eq!(shell(cell, &script).output.text(), "mine");
    });
}

#[test]
fn other_processes_and_the_network_are_out_of_reach() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let connect = format!("connect {}", listener.local_addr().unwrap().port());
    let mut bystander = Command::new("sleep").arg("600").spawn().unwrap();
    let pid = bystander.id();
    let attempts = [connect, format!("signal {pid}"), format!("read /proc/{pid}/environ")];
    let lasting = [format!("trace {pid}"), format!("renice {pid}"), "share".into()];
    let ends = |attempts: &[String], cell: &Rig<'_>, status| {
        for attempt in attempts {
            let ending = shell(cell, &format!("{} {attempt}", probe(cell))).ending;
            assert_eq!(ending, Ending::Exited(status), "{attempt}");
        }
    };
    in_cells(vec![Protection::LimitsOnly], |cell| ends(&attempts, cell, 0));
    in_confining_cells(|cell| ends(&[attempts.as_slice(), &lasting].concat(), cell, 1));
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

#[test]
fn the_graders_environment_is_not_passed_on() {
    in_all_cells(|cell| {
        let variables = cell.run(Command::new("env"), &policy(), b"").unwrap().output.text();
        let names: Vec<_> = variables.lines().filter_map(|line| line.split('=').next()).collect();
        assert_eq!(names, ["MALLOC_ARENA_MAX", "PATH", "TMPDIR"]);
    });
}

#[test]
fn a_link_planted_as_the_program_runs_nothing_private() {
    let folder = tempfile::tempdir().unwrap();
    set_mode(folder.path(), 0o700);
    let private = folder.path().join("solution");
    fs::copy("/bin/sh", &private).unwrap();
    in_confining_cells(|cell| {
        output(cell, &format!("ln -s {} program", private.display()));
        assert!(cell.run(Command::new("./program"), &policy(), b"").is_err());
        assert_eq!(cell.run(Command::new(&private), &policy(), b"").unwrap().ending, SUCCESS);
    });
}

#[test]
fn something_private_among_what_must_be_readable_is_refused() {
    if best_protection() != Ok(Protection::Landlock) {
        return;
    }
    let sandbox = Sandbox::new(Protection::Landlock, Command::new("cat")).unwrap();
    let venv = tempfile::tempdir().unwrap();
    fs::create_dir(venv.path().join("results")).unwrap();
    sandbox.keep_private(&venv.path().join("results")).unwrap();
    let policy = Policy { read: vec![venv.path().into()], ..policy() };
    let error = sandbox.cell().unwrap().run(Command::new("true"), &policy, b"").unwrap_err();
    assert!(error.to_string().contains("move it out of there"), "{error}");
}

#[test]
fn a_shared_folder_is_never_closed_to_others() {
    let shared = tempfile::tempdir().unwrap();
    set_mode(shared.path(), 0o1777);
    let sandbox = Sandbox::new(Protection::UserId, Command::new("cat")).unwrap();
    for folder in [shared.path(), sandbox.scratch().parent().unwrap()] {
        let error = sandbox.keep_private(folder).unwrap_err();
        assert!(error.to_string().contains("use a folder of its own"), "{error}");
    }
    assert_eq!(shared.path().metadata().unwrap().mode() & 0o7777, 0o1777);
}

#[test]
fn a_file_that_is_linked_into_what_is_given_is_left_as_it_was() {
    let original = tempfile::NamedTempFile::new().unwrap();
    let state = || original.path().metadata().map(|found| (found.mode(), found.atime())).unwrap();
    let before = state();
    in_all_cells(|cell| {
        fs::hard_link(&original, cell.given.join("library")).unwrap();
        output(cell, "true");
        assert_eq!(state(), before);
    });
}
