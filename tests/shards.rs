//! Grading a class in parts.

mod common;
mod day;

use common::{BINARY, expect, repo, write};
use day::{Day, RIGHT, says};
use std::fs;
use std::process::Command;

const BOOK: &str = "Student,ID,Section,hw5 (1)\nA,1001,One,\nB,1002,One,\n";

fn shard(day: &Day, out: &str, options: &str) {
    expect(0, &mut day.grading(&format!("--out {out} --shard {options}")));
}

#[track_caller]
fn merge(day: &Day, status: i32, words: &str) -> String {
    expect(status, &mut day.command(&format!("merge {words} --out out")))
}

#[test]
fn shards_add_up_to_one_run() {
    let day = Day::of_size(6);
    write(day.path("book.csv"), BOOK);
    write(day.path("class/stray.txt"), "");
    write(day.path("class/student_1007_5000_hw.zip"), "not a zip");
    expect(0, &mut day.grading("--out whole --gradebook book.csv"));
    for index in 1..=3 {
        shard(&day, &format!("part{index}"), &format!("{index}/3"));
        assert!(day.rows(&format!("part{index}/grades.csv")).len() < 7);
    }
    merge(&day, 0, "part3 part1 part2 --gradebook book.csv");
    assert_eq!(day.contents("out"), day.contents("whole"));
    says(&expect(0, &mut day.command("replay out 1001 isYahtzee checks")), "isYahtzee(");
    says(&day.grade(0, ""), "graded 0 of 7");
}

#[test]
fn marks_survive_a_merge() {
    let day = Day::of_size(4);
    day.upload(1003, "answers.txt", day::ESSAY);
    shard(&day, "a", "1/2");
    shard(&day, "b", "2/2");
    merge(&day, 0, "a b");
    let holder = |id: &str| {
        ["a", "b"].into_iter().find(|out| day.path(&format!("{out}/students/{id}")).exists())
    };
    day.mark(holder("1002").unwrap(), "1002", &[("points", "1"), ("comment", "- thin")]);
    day.mark("out", "1003", &[("points", "2")]);
    for _ in 0..2 {
        merge(&day, 0, "a b");
        assert_eq!(day.grades()[1..3], ["1002 1 0 final", "1003 8 0 final"]);
        assert_eq!(day.rows("out/marks.csv").len(), 2);
    }
    day.mark("out", "1002", &[("points", "3")]);
    says(&merge(&day, 2, "a b"), "out/marks.csv disagree");
}

#[test]
fn a_missing_or_mismatched_shard_is_an_error() {
    let day = Day::of_size(2);
    for (out, options) in
        [("a", "1/2"), ("b", "2/2"), ("again", "1/2"), ("seed", "2/2 --seed 1"), ("count", "2/3")]
    {
        shard(&day, out, options);
    }
    expect(0, &mut day.grading("--out whole"));
    fs::create_dir_all(day.path("cut/state")).unwrap();
    write(day.path("cut/state/lock"), "");
    fs::create_dir(day.path("cut/grades.csv")).unwrap();
    expect(2, &mut day.grading("--out cut --shard 2/2"));
    day.upload(1002, "dice.py", RIGHT);
    shard(&day, "later", "2/2");
    for (words, cause) in [
        ("a", "give the folder of 2/2"),
        ("a gone", "gone holds no results"),
        ("a b ./a", "given twice"),
        ("a b again", "both shard 1/2"),
        ("a seed", "differ in their seed;"),
        ("a count", "differ in their count of shards;"),
        ("a later", "differ in their submissions;"),
        ("a whole", "whole was not graded with --shard"),
        ("a cut", "shard 2/2 in cut is unfinished"),
    ] {
        says(&merge(&day, 2, words), cause);
        assert!(!day.path("out").exists());
    }
    says(&expect(2, &mut day.command("merge a b --out b")), "one of the shards");
    says(&expect(2, &mut day.grading("--out a --shard 2/2")), "holds shard 1/2");
}

#[test]
#[ignore = "needs root and Slurm; see docs/cluster.md"]
fn a_slurm_array_adds_up_to_one_run() {
    let day = Day::of_size(6);
    write(day.path("my book.csv"), BOOK);
    expect(0, day.grading("--out whole --seed 7 --gradebook").arg("my book.csv"));
    let mut slurm = Command::new(repo("scripts/slurm-local"));
    slurm.arg(repo("scripts/slurm-grade")).env("FAULTMARK", BINARY).current_dir(day.path(""));
    slurm.args(["course/graders/hw5.toml", "class", "out", "3", "--seed", "7"]);
    expect(0, slurm.args(["--", "--gradebook", "my book.csv"]));
    assert_eq!(day.contents("out"), day.contents("whole"));

    fs::remove_dir_all(day.path("class")).unwrap();
    says(&expect(2, &mut slurm), "a shard did not finish");
}
