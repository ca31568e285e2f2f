//! The checks of what comes with the code.

use crate::figures::{Label, Number, numbers};
use crate::files::{File, files, lacking};
use crate::program::run;
use faultmark_kit::caller::no_helpers;
use faultmark_kit::checks::{Checked, Subject};
use faultmark_kit::protocol::{Call, Cause, Failure};
use regex::regex;
use std::collections::BTreeSet;

const REPORT_NAMES: &[&str] = &["report", "readme", "writeup", "write-up", "design"];
const RUN_NAMES: &[&str] = &["run", "out", "result", "sample", "log", "script", "experiment"];
const DOCUMENTS: &[&str] = &["pdf", "doc", "docx", "odt", "rtf", "pages"];
const PICTURES: &[&str] = &["png", "jpg", "jpeg", "gif"];
const MOST_RERUNS: usize = 5;
const LONGEST_RERUN: u64 = 2_000_000;

pub fn makefile(subject: &mut Subject) -> Checked {
    let files = files(subject)?;
    if !files.iter().any(|file| file.is_makefile() && has_content(file)) {
        let cmake: Vec<_> = files.iter().filter(|file| file.stem == "cmakelists").collect();
        return Err(lacking("No makefile was handed in.", &cmake));
    }
    let complaint =
        subject.caller.call(Call::new(subject.name, Vec::new()), &mut no_helpers).output;
    if !complaint.is_empty() {
        let message = "The makefile did not build the program here, so it was compiled without it. \
            Is the makefile at fault, or did it need its own machine or folders? make said:";
        return Err(Box::new(Failure::new(Cause::Unclear, format!("{message}\n{complaint}"))));
    }
    Ok(())
}

fn has_content(file: &File) -> bool {
    file.text.as_ref().is_none_or(|text| !text.trim().is_empty())
}

fn is_paper(file: &&File) -> bool {
    !file.is_code() && !file.is_makefile() && file.stem != "cmakelists" && has_content(file)
}

pub fn report(subject: &mut Subject) -> Checked {
    let files = files(subject)?;
    // The handout asks only for such tests as were used, so they carry no points.
    if !files.iter().any(File::is_test) {
        subject.notes.push("No test programs were found. Hand in any that you used.".into());
    }
    let papers = files.iter().filter(is_paper);
    if papers.clone().any(|file| file.stem.contains("report")) {
        return Ok(());
    }
    let could_be = |file: &&File| {
        let prose = ["txt", "md", "tex", "html"].contains(&&*file.extension)
            && !file.is_called(RUN_NAMES)
            && !file.is_test()
            && runs_in(file).is_empty();
        prose || file.is_called(REPORT_NAMES) || DOCUMENTS.contains(&&*file.extension)
    };
    let doubts: Vec<_> = papers.filter(could_be).collect();
    Err(lacking("No report was found under a name such as report.txt or report.pdf.", &doubts))
}

/// The rounds and seed of each run in a file, from command lines or else from labelled numbers.
fn runs_in(file: &File) -> BTreeSet<(u64, u64)> {
    let text = file.text.as_deref().unwrap_or_default();
    let command = regex!(r"(?m-u)\.[/\\][\w./\\-]+ +(\d+) +(\d+)\s*$");
    let typed = (command.captures_iter(text))
        .filter_map(|found| Some((found[1].parse().ok()?, found[2].parse().ok()?)));
    let (mut rounds, mut seed, mut printed) = (None, None, BTreeSet::new());
    for number in numbers(text, &[]).iter().filter(|number| number.is_whole()) {
        if number.label.contains(Label::SEED) {
            seed = Some(number);
        } else if number.label.contains(Label::ROUNDS) && !number.label.has_subject() {
            rounds = Some(number);
        }
        if let Some((found_rounds, found_seed)) = rounds.zip(seed)
            && found_rounds.line.abs_diff(found_seed.line) <= 2
        {
            printed.insert((found_rounds.value as u64, found_seed.value as u64));
            (rounds, seed) = (None, None);
        }
    }
    let typed: BTreeSet<_> = typed.collect();
    if typed.len() >= printed.len() { typed } else { printed }
}

pub fn sample_runs(subject: &mut Subject) -> Checked {
    let files = files(subject)?;
    let papers: Vec<_> = files.iter().filter(is_paper).collect();
    let runs: Vec<_> = (papers.iter())
        .flat_map(|&file| runs_in(file).into_iter().map(move |arguments| (arguments, file)))
        .collect();
    let short = runs.iter().filter(|((rounds, _), _)| (1..=LONGEST_RERUN).contains(rounds));
    for &((rounds, seed), file) in short.take(MOST_RERUNS) {
        let Ok(again) = run(subject, rounds, Some(seed)) else {
            subject.notes.push("The sample runs were not run again: the program failed.".into());
            break;
        };
        if !has_figures_of(file, &again.printout.numbers) {
            subject.notes.push(format!(
                "`{}` gives other figures here than in {}. Another C library can cause that.",
                again.printout.command(),
                file.path
            ));
        }
    }
    if runs.iter().map(|(arguments, _)| arguments).collect::<BTreeSet<_>>().len() > 1 {
        return Ok(());
    }
    let could_be = |file: &&File| match &file.text {
        Some(text) => {
            file.is_called(RUN_NAMES)
                || numbers(text, &[]).iter().filter(|number| !number.is_whole()).count() > 2
        }
        None => {
            [DOCUMENTS, PICTURES].concat().contains(&&*file.extension) || file.is_called(RUN_NAMES)
        }
    };
    let doubts: Vec<_> = papers.into_iter().filter(could_be).collect();
    Err(lacking("The output of several runs, with their rounds and seeds, was not found.", &doubts))
}

fn has_figures_of(file: &File, printed: &[Number]) -> bool {
    let recorded = numbers(file.text.as_deref().unwrap_or_default(), &[]);
    let recorded: BTreeSet<_> = recorded.iter().map(|number| number.value.to_bits()).collect();
    let figures = printed.iter().filter(|number| {
        number.label.intersects(Label::WIN | Label::ROLL) && !number.label.contains(Label::ASIDE)
    });
    figures.map(|number| number.value.to_bits()).all(|figure| recorded.contains(&figure))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(bytes: &[u8]) -> Vec<(u64, u64)> {
        runs_in(&File::new("runs.txt", bytes)).into_iter().collect()
    }

    #[test]
    fn runs_are_found_however_they_were_recorded() {
        let labelled =
            "Seed\r\n7\r\nRounds\r\n1,000\r\nRounds won: 480\r\n\r\nSeed: 8\r\nGames: 50\r\n";
        let utf16 =
            format!("\u{feff}{labelled}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for text in [
            labelled.into(),
            utf16,
            b"$ ./craps 1000 7\n0.48\nme@zoo> ./Debug/PS2 50 8\n0.5\n".to_vec(),
            b"Simulating 1000 rounds with seed 7\nWins: 480\nSimulating 50 rounds with seed 8\n"
                .to_vec(),
        ] {
            assert_eq!(runs(&text), [(50, 8), (1000, 7)], "{}", text.escape_ascii());
        }
        assert_eq!(runs(b"A seed gives the same rounds. I wrote 3 classes."), []);
    }
}
