//! Gradescope's export: a folder for each submission, and a file that says whose each one is.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

use anyhow::{Context, Result, ensure};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::{Layout, Part, Roster};
use crate::listing::{Download, Item};
use crate::names;

const METADATA: &str = "submission_metadata.yml";

#[derive(Default)]
struct Submitter {
    name: String,
    sid: String,
    email: String,
}

pub fn read(download: &Download, items: &[Item]) -> Result<Option<Roster>> {
    let Some(metadata) = items.iter().find(|item| item.name == METADATA && !item.is_folder) else {
        return Ok(None);
    };
    let mut submissions = download
        .read(metadata, submitters)
        .with_context(|| format!("{METADATA} is damaged; export the submissions again"))?;
    let mut roster = Roster::new(Layout::Gradescope);
    for item in items.iter().filter(|item| item.name != METADATA) {
        match submissions.remove(&item.name) {
            Some(group) => enrol(&mut roster, &item.name, group, Some(item)),
            None if item.name.starts_with("submission_") && item.is_folder => {
                enrol(&mut roster, &item.name, Vec::new(), Some(item));
            }
            None => roster.disown(item),
        }
    }
    for (submission, group) in submissions {
        enrol(&mut roster, &submission, group, None);
    }
    ensure!(roster.len() > 0, "the export is empty; export the submissions again");
    Ok(Some(roster))
}

/// Makes a student of each submitter, or of the submission itself if it names none.
fn enrol(roster: &mut Roster, submission: &str, mut group: Vec<Submitter>, item: Option<&Item>) {
    if group.is_empty() {
        group.push(Submitter::default());
    }
    for (index, Submitter { name, sid, email }) in group.iter().enumerate() {
        let id = [sid, email].into_iter().find(|id| !id.is_empty()).map_or(submission, |id| id);
        let key = format!("{submission}/{index}");
        let student = roster.student(key.as_bytes(), id, if name.is_empty() { id } else { name });
        student.parts.extend(item.map(Part::whole));
        student.aliases.extend((!email.is_empty() && email != id).then(|| email.clone()));
    }
}

/// Where the parser is in a list or a mapping.
#[derive(PartialEq)]
enum Step {
    List,
    AwaitingKey,
    Key(String),
}

/// Reads the file as a stream, since it also holds the results of every attempt.
fn submitters(content: &mut dyn Read) -> Result<BTreeMap<String, Vec<Submitter>>> {
    let mut failure = None;
    let lines = BufReader::new(content).split(b'\n');
    let lines = lines.map_while(|line| line.map_err(|error| failure = Some(error)).ok());
    let characters = lines.flat_map(|line| {
        let line = String::from_utf8_lossy(&line);
        line.trim_start_matches('\u{feff}').chars().chain(['\n']).collect::<Vec<_>>()
    });
    let submissions = collect(Parser::new(characters));
    failure.map_or(submissions, |error| Err(error.into()))
}

fn collect(
    mut parser: Parser<impl Iterator<Item = char>>,
) -> Result<BTreeMap<String, Vec<Submitter>>> {
    let mut submissions = BTreeMap::<String, Vec<Submitter>>::new();
    let mut steps = Vec::new();
    loop {
        let event = parser.next_token()?.0;
        if let (Event::Scalar(key, ..), Some(step @ Step::AwaitingKey)) = (&event, steps.last_mut())
        {
            *step = Step::Key(key.trim_start_matches(':').to_owned());
            continue;
        }
        if let [Step::Key(submission), Step::Key(field), Step::List, below @ ..] = &steps[..]
            && field == "submitters"
        {
            note(submissions.entry(names::tidy(submission)).or_default(), below, &event);
        }
        match event {
            Event::StreamEnd => return Ok(submissions),
            Event::MappingStart(..) => steps.push(Step::AwaitingKey),
            Event::SequenceStart(..) => steps.push(Step::List),
            Event::MappingEnd | Event::SequenceEnd | Event::Scalar(..) | Event::Alias(_) => {
                if matches!(event, Event::MappingEnd | Event::SequenceEnd) {
                    steps.pop();
                }
                if let Some(step @ Step::Key(_)) = steps.last_mut() {
                    *step = Step::AwaitingKey;
                }
            }
            _ => {}
        }
    }
}

/// Records an event from within a submission's list of submitters.
fn note(group: &mut Vec<Submitter>, steps: &[Step], event: &Event) {
    match (steps, event, group.last_mut()) {
        ([], Event::MappingStart(..), _) => group.push(Submitter::default()),
        (_, Event::Scalar(text, TScalarStyle::Plain, ..), _) if matches!(&**text, "~" | "null") => {
        }
        ([Step::Key(key)], Event::Scalar(text, ..), Some(submitter)) => {
            let text = names::tidy(text.trim());
            match key.as_str() {
                "name" => submitter.name = text,
                "sid" => submitter.sid = text,
                "email" => submitter.email = text,
                _ => {}
            }
        }
        _ => {}
    }
}
