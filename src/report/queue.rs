//! What waits for a person, question by question.

use super::class::Student;
use super::clip;
use crate::result::TaskResult;
use anyhow::{Context, Result};
use minijinja::value::Serde;
use minijinja::{Error, ErrorKind, Value, context};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use tempfile::SpooledTempFile;

const LONGEST_ANSWER: usize = 4000;
/// In bytes.
const ANSWERS_IN_MEMORY: usize = 1 << 20;

pub struct Queue {
    /// By task, the review's id and its prompt.
    questions: BTreeMap<(String, String, String), Question>,
    /// Every answer as JSON, since a large class writes more than should be held in memory.
    answers: SpooledTempFile,
}

#[derive(Default)]
struct Question {
    place: (usize, usize),
    rubric: String,
    model_answer: String,
    marked: usize,
    /// Each with the place of their answer in `Queue::answers`.
    waiting: Vec<(Arc<Student>, Range<u64>)>,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    max: f64,
    text: String,
    files: Vec<String>,
    stale: bool,
}

impl Default for Queue {
    fn default() -> Queue {
        Queue { questions: BTreeMap::new(), answers: SpooledTempFile::new(ANSWERS_IN_MEMORY) }
    }
}

impl Queue {
    pub fn add(
        &mut self,
        task_place: usize,
        student: &Arc<Student>,
        task: &TaskResult,
    ) -> Result<()> {
        for (place, review) in task.reviews.iter().enumerate() {
            let key = (task.id.clone(), review.id.clone(), review.prompt.clone());
            let question = self.questions.entry(key).or_insert_with(|| Question {
                rubric: review.rubric.clone(),
                model_answer: review.model_answer.clone(),
                ..Question::default()
            });
            question.place = question.place.max((task_place, place));
            if review.points.is_some() && !review.stale {
                question.marked += 1;
                continue;
            }
            let answer = serde_json::to_vec(&Answer {
                max: review.max,
                text: clip(&review.answer, LONGEST_ANSWER),
                files: review.files.clone(),
                stale: review.stale,
            })?;
            let start = self.answers.stream_position()?;
            self.answers.write_all(&answer).context("cannot write to the temporary folder")?;
            question.waiting.push((student.clone(), start..start + answer.len() as u64));
        }
        Ok(())
    }

    /// The questions that have answers waiting, in the assignment's order.
    pub fn show(self) -> Vec<Value> {
        let file = Arc::new(Mutex::new(self.answers));
        let mut questions: Vec<_> = self.questions.into_iter().collect();
        questions.retain(|(_, question)| !question.waiting.is_empty());
        questions.sort_by_key(|(_, question)| question.place);
        let shown = questions.into_iter().map(|((task, id, prompt), mut question)| {
            question.waiting.sort_by(|one, other| one.0.cmp(&other.0));
            let count = question.waiting.len();
            let answers =
                Value::make_object_iterable((question.waiting, file.clone()), |(waiting, file)| {
                    Box::new(waiting.iter().map(|(student, place)| match read(file, place) {
                        Ok(answer) => Value::from(Serde((&**student, answer))),
                        Err(error) => {
                            Error::new(ErrorKind::InvalidOperation, error.to_string()).into()
                        }
                    }))
                });
            context! {
                task,
                id,
                prompt,
                rubric => question.rubric,
                model_answer => question.model_answer,
                marked => question.marked,
                waiting => count,
                answers,
            }
        });
        shown.collect()
    }
}

fn read(file: &Mutex<SpooledTempFile>, place: &Range<u64>) -> Result<Answer> {
    let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
    let mut bytes = vec![0; (place.end - place.start) as usize];
    file.seek(SeekFrom::Start(place.start))?;
    file.read_exact(&mut bytes)?;
    Ok(serde_json::from_slice(&bytes)?)
}
