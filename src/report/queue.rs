//! What waits for a person, question by question.

use super::class::Student;
use super::{clip, lazily};
use crate::result::TaskResult;
use minijinja::{Value, context};
use serde::Serialize;
use std::collections::BTreeMap;

const LONGEST_ANSWER: usize = 4000;

/// By task, the review's id and its prompt.
#[derive(Default)]
pub struct Queue(BTreeMap<(String, String, String), Question>);

#[derive(Default)]
struct Question {
    place: (usize, usize),
    rubric: String,
    model_answer: String,
    marked: usize,
    answers: Vec<Answer>,
}

#[derive(Serialize)]
struct Answer {
    student: Student,
    max: f64,
    text: String,
    files: Vec<String>,
    stale: bool,
}

impl Queue {
    pub fn add(&mut self, task_place: usize, student: &Student, task: &TaskResult) {
        for (place, review) in task.reviews.iter().enumerate() {
            let key = (task.id.clone(), review.id.clone(), review.prompt.clone());
            let question = self.0.entry(key).or_insert_with(|| Question {
                rubric: review.rubric.clone(),
                model_answer: review.model_answer.clone(),
                ..Question::default()
            });
            question.place = question.place.max((task_place, place));
            if review.points.is_some() && !review.stale {
                question.marked += 1;
                continue;
            }
            question.answers.push(Answer {
                student: student.clone(),
                max: review.max,
                text: clip(&review.answer, LONGEST_ANSWER),
                files: review.files.clone(),
                stale: review.stale,
            });
        }
    }

    /// The questions that have answers waiting, in the assignment's order.
    pub fn show(self) -> Vec<Value> {
        let mut questions: Vec<_> = self.0.into_iter().collect();
        questions.retain(|(_, question)| !question.answers.is_empty());
        questions.sort_by_key(|(_, question)| question.place);
        let shown = questions.into_iter().map(|((task, id, prompt), mut question)| {
            question.answers.sort_by(|one, other| one.student.cmp(&other.student));
            context! {
                task,
                id,
                prompt,
                rubric => question.rubric,
                model_answer => question.model_answer,
                marked => question.marked,
                waiting => question.answers.len(),
                answers => lazily(question.answers),
            }
        });
        shown.collect()
    }
}
