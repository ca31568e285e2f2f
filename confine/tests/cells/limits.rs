//! Each limit ends a process with its own name, and nothing outlives a run.

use faultmark_confine::Limit;

use super::*;

fn exceeds(limit: Limit, cpu: Duration, scripts: &[&str]) {
    let policy = Policy { limits: Limits { cpu, memory: 32 << 20, ..policy().limits }, ..policy() };
    in_all_cells(|cell| {
        let probe = probe(cell);
        for script in scripts {
            cell.reset_home(&[], &[]).unwrap();
            let ending = shell_with(cell, &policy, &script.replace("PROBE", &probe)).ending;
            assert_eq!(ending, Ending::Exceeded(limit), "{script}");
        }
    });
}

const SHORT: Duration = Duration::from_millis(100);
const AMPLE: Duration = Duration::from_secs(20);

#[test]
fn cpu_time_counts_children_and_orphans() {
    let orphan = "(while :; do :; done &); while :; do :; done";
    exceeds(Limit::Cpu, SHORT, &["while :; do :; done", orphan]);
}

#[test]
fn sleep_is_bounded() {
    exceeds(Limit::Waiting, SHORT, &["sleep 600", "mkfifo pipe; cat pipe"]);
}

#[test]
fn memory_counts_all_processes_and_shared_mappings() {
    let scripts = ["PROBE hoard 48", "PROBE hoard-shared 48", "PROBE hoard 20 | PROBE hoard 20"];
    exceeds(Limit::Memory, AMPLE, &scripts);
}

#[test]
fn processes_and_threads_are_counted() {
    exceeds(Limit::Processes, AMPLE, &["PROBE multiply 6", "PROBE threads 40"]);
}

#[test]
fn disk_counts_all_files_with_a_name_or_without() {
    let several = "for n in 1 2 3; do head -c 3M /dev/zero > $n; done";
    let nameless =
        "exec 3>a 4>b; rm a b; head -c 5M /dev/zero >&3; head -c 5M /dev/zero >&4; sleep 60";
    exceeds(Limit::Disk, AMPLE, &["cat /dev/zero > one", several, nameless]);
}

#[test]
fn output_is_bounded() {
    exceeds(Limit::Output, AMPLE, &["cat /dev/zero"]);
}

#[test]
fn long_input_and_output_pass_through_with_both_ends_kept() {
    let input = [b"start".as_slice(), &vec![b'.'; 6 << 20], b"end"].concat();
    in_all_cells(|cell| {
        let finished = cell.run(Command::new("cat"), &policy(), &input).unwrap();
        let text = finished.output.text();
        assert_eq!((finished.ending, finished.output.total()), (SUCCESS, input.len() as u64));
        assert!(text.starts_with("start") && text.ends_with("end") && text.contains("left out"));
    });
}

#[test]
fn an_abort_is_called_an_abort() {
    in_all_cells(|cell| {
        let probe = probe(cell);
        assert_eq!(shell(cell, &format!("exec {probe} abort")).ending.to_string(), "aborted");
    });
}

#[test]
fn a_process_that_leaves_its_parent_is_killed_and_reaped() {
    in_confining_cells(|cell| {
        let script = format!("{} escape > pid; until [ -s pid ]; do :; done; cat pid", probe(cell));
        let pid: u32 = output(cell, &script).parse().unwrap();
        assert!(!Path::new(&format!("/proc/{pid}")).exists());
    });
}

#[test]
fn what_is_left_in_a_shared_folder_is_counted_and_removed() {
    in_confining_cells(|cell| {
        let unique = tempfile::NamedTempFile::new_in("/tmp").unwrap();
        let left = unique.path().with_extension("left");
        shell(cell, &format!("head -c 1M /dev/zero > {}", left.display()));
        assert_eq!(cell.disk_used(), if cell.user_id().is_some() { 1 << 20 } else { 0 });
        cell.reset_home(&[], &[]).unwrap();
        assert!(!left.exists());
    });
}
