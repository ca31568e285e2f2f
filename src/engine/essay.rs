//! Grades a written task: marks the numbers, and puts all else before a person.

use super::Worker;
use super::work::{Located, Work, locate};
use crate::assignment::Term;
use crate::manifest::{Language, Role, Task};
use crate::marks;
use crate::result::{CheckResult, Implementation, Points, Review, TaskResult};
use crate::run::{Event, Recording, Run, Target};
use crate::written::{Answers, Question, Written, is_right_number};
use anyhow::Result;
use faultmark_kit::protocol::{Cause, Failure, Job, Variant};
use faultmark_kit::shorten;
use faultmark_lms::{File, Submission, decode_text};

const DOCUMENT_ENDINGS: [&str; 9] =
    [".doc", ".docx", ".pdf", ".odt", ".rtf", ".pages", ".txt", ".md", ".html"];
/// In characters. The reviewer has the whole file as well.
const LONGEST_ANSWER: usize = 20_000;

/// What there is to look at for one question.
#[derive(Clone, Default)]
struct Evidence {
    text: String,
    /// Other files that may hold the answer.
    files: Vec<String>,
    /// Whether `text` is the answer to this question and no more.
    exact: bool,
}

impl Worker<'_> {
    pub(super) fn grade_written(
        &self,
        work: &Work,
        submission: &Submission,
        task: &Task,
    ) -> Result<Option<TaskResult>> {
        let Some(written) = &task.written else { return Ok(None) };
        let located = locate(submission, &written.file.0, None);
        let evidence = match (&located, &written.excerpt, &written.play) {
            (Located::Unclear(reason), ..) => {
                vec![
                    Evidence { text: reason.clone(), ..Evidence::default() };
                    written.questions.len()
                ]
            }
            (Located::At(file), _, Some(input)) => {
                vec![self.play(work, task, file, input)?; written.questions.len()]
            }
            (_, Some(name), _) => {
                vec![excerpt(submission, &located, name); written.questions.len()]
            }
            (_, None, Some(_)) => vec![Evidence::default(); written.questions.len()],
            _ => self.answers(submission, &located, written),
        };
        let is_blank = |evidence: &Evidence| evidence.text.is_empty() && evidence.files.is_empty();
        if evidence.iter().all(is_blank) && (task.role != Role::Graded || task.max() == 0.0) {
            return Ok(None);
        }
        let mut result = TaskResult {
            id: task.id().into(),
            role: task.role,
            max: task.max(),
            ..TaskResult::default()
        };
        let (mut score, mut unanswered) = (0.0, Vec::new());
        for (question, evidence) in written.questions.iter().zip(evidence) {
            let key =
                self.engine.assignment.term.key.get(&question.label).filter(|_| evidence.exact);
            match key.and_then(|key| is_right_number(&evidence.text, key)) {
                Some(right) => {
                    score += f64::from(right) * question.points.0;
                    let failure = (!right).then(|| {
                        Failure::new(
                            Cause::Assertion,
                            format!("{} is not the answer.", evidence.text),
                        )
                    });
                    result.checks.push(CheckResult { name: question.label.clone(), failure });
                }
                None if is_blank(&evidence) => unanswered.push(question.label.as_str()),
                None => {
                    result.reviews.push(review(question, evidence, &self.engine.assignment.term))
                }
            }
        }
        if !unanswered.is_empty() {
            let reason = match (&located, &written.excerpt) {
                (_, Some(name)) => format!("There is no {name} to read."),
                (Located::Missing(reason), _) => reason.clone(),
                _ => format!("{} has no answer for {}.", written.file.0, unanswered.join(", ")),
            };
            result.problems.push(Failure::new(Cause::BlewUp, reason));
        }
        result.implementation = match () {
            () if !result.reviews.is_empty() => Implementation::NeedsReview,
            () if result.checks.is_empty() => Implementation::Missing,
            () if score < result.max => Implementation::Wrong,
            () => Implementation::Correct,
        };
        let reviewed: f64 = result.reviews.iter().map(|review| review.max).sum();
        result.implementation_points = Some(Points { score, max: result.max - reviewed });
        marks::total_task(&mut result);
        Ok(Some(result))
    }

    fn answers(
        &self,
        submission: &Submission,
        located: &Located,
        written: &Written,
    ) -> Vec<Evidence> {
        let manifest = &self.engine.assignment.manifest;
        let own = if let Located::At(file) = located { Some(file) } else { None };
        // A word list that the student kept or made is no essay.
        let is_fixture = |path: &str| {
            manifest.home.files.keys().any(|fixture| {
                fixture.0.rsplit('/').next().is_some_and(|name| path.ends_with(name))
            })
        };
        let is_document = |path: &&String| {
            DOCUMENT_ENDINGS.iter().any(|ending| path.to_lowercase().ends_with(ending))
                && !is_fixture(path)
                && !path.contains("__MACOSX")
        };
        let others = submission
            .files
            .iter()
            .filter(|file| own.is_none_or(|own| own.bytes != file.bytes))
            .map(|file| &file.path);
        let unread = submission.skipped.iter().map(|skipped| &skipped.path);
        let documents: Vec<_> = others.chain(unread).filter(is_document).cloned().collect();
        let text = own.map(|file| decode_text(&file.bytes)).unwrap_or_default();
        let answers = Answers::parse(manifest, &text);
        let evidence = |question: &Question| match answers.get(&question.label) {
            Some(answer) if !answer.is_empty() => {
                Evidence { text: answer.into(), files: documents.clone(), exact: true }
            }
            None if !answers.is_blank() => {
                Evidence { text: text.clone(), files: documents.clone(), exact: false }
            }
            _ => {
                let preamble =
                    answers.get("").filter(|_| answers.has_preamble()).unwrap_or_default();
                Evidence { text: preamble.into(), files: documents.clone(), exact: false }
            }
        };
        written.questions.iter().map(evidence).collect()
    }

    fn play(&self, work: &Work, task: &Task, file: &File, input: &[String]) -> Result<Evidence> {
        let host = self.site.zygote(&work.ready(self, Language::Python)?)?;
        let plan = self.plan(task, Target::Variant(Variant::default()), 0, Recording::Off);
        let job = Job::Play { file: file.path.clone(), input: input.to_vec(), seed: plan.seed };
        let mut run = Run::start(&self.site, &host, job, plan)?;
        let end = loop {
            if let Event::End(end) | Event::Stopped(_, end) = run.next_event()? {
                break end;
            }
        };
        let ending = end.failure.map_or("it ended".into(), |failure| failure.message);
        let mut text = format!("{}\n[Then {ending}.]", end.notes.concat());
        self.site.scrub(&mut text);
        Ok(Evidence { text, files: vec![file.path.clone()], exact: false })
    }
}

fn review(question: &Question, evidence: Evidence, term: &Term) -> Review {
    Review {
        id: question.label.clone(),
        max: question.points.0,
        prompt: question.prompt.clone(),
        answer: shorten(evidence.text, LONGEST_ANSWER),
        files: evidence.files,
        rubric: question.rubric.clone(),
        model_answer: question.answer(term),
        ..Review::default()
    }
}

/// A function with the comments above it. In another language it is the test of the same name, however spelt.
fn excerpt(submission: &Submission, located: &Located, name: &str) -> Evidence {
    let fold = |text: &str| text.to_lowercase().replace('_', "");
    let wanted = fold(name);
    let defines = |line: &str| {
        ["def ", "fn "].iter().any(|word| {
            line.trim_start().strip_prefix(word).is_some_and(|rest| fold(rest).starts_with(&wanted))
        })
    };
    let files: Vec<_> = match located {
        Located::At(file) => vec![*file],
        _ => submission.files.iter().collect(),
    };
    for file in files {
        let text = decode_text(&file.bytes);
        let lines: Vec<_> = text.lines().collect();
        let Some(at) = lines.iter().rposition(|line| defines(line)) else { continue };
        let is_comment = |line: &str| line.trim_start().starts_with(['#', '/']);
        let indent = |line: &str| line.len() - line.trim_start().len();
        let above = lines[..at].iter().rev().take_while(|line| is_comment(line)).count();
        let body = lines[at + 1..].iter().take_while(|line| {
            line.trim().is_empty() || is_comment(line) || indent(line) > indent(lines[at])
        });
        let text = lines[at - above..=at + body.count()].join("\n").trim_end().into();
        return Evidence { text, files: vec![file.path.clone()], exact: false };
    }
    Evidence::default()
}
