//! A student's result as Gradescope's results.json.

use crate::feedback::{Printer, tame};
use crate::manifest::Role;
use crate::marks::{round, total_task};
use crate::result::{StudentResult, TaskResult, label};
use faultmark_kit::shorten;
use serde_json::{Value, json};

const LONGEST_ANSWER: usize = 20_000;

/// Students may submit again and again, so what held-back faults earn waits until grades are published.
pub fn results(result: &StudentResult) -> Value {
    let mut printer = Printer::plain();
    let mut tests = Vec::new();
    for task in &result.tasks {
        let mut shown = task.for_student();
        let withheld = withhold(&mut shown);
        let feedback = printer.task(&shown);
        let (_heading, remarks) = feedback.split_once('\n').unwrap_or_default();
        tests.push(scored(&shown, "visible", remarks.trim_end()));
        tests.extend(withheld);
        tests.extend(for_staff(task));
    }
    json!({
        "score": result.score,
        "output": summary(result),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"unmarked": result.unmarked, "error": result.has_error()},
        "tests": tests,
    })
}

/// Takes the test's points out of a task where held-back faults went into them.
fn withhold(task: &mut TaskResult) -> Option<Value> {
    let count = task.held_back.count;
    let caught = task.held_back.caught.take().filter(|_| count > 0)?;
    let points = task.test_points.take()?;
    let mut test = TaskResult {
        id: format!("{}: test", task.id),
        role: task.role,
        max: points.max,
        test_points: Some(points),
        reviews: task.reviews.extract_if(.., |review| review.id == "test").collect(),
        ..TaskResult::default()
    };
    task.max -= points.max;
    task.notes.push("The points for your test appear when grades are published.".into());
    [task, &mut test].into_iter().for_each(total_task);
    let output = format!("Your testing catches {caught} of {count} held-back faults.");
    Some(scored(&test, "after_published", &output))
}

/// Unmarked points are in neither the score nor the maximum, so that they never look lost.
fn scored(task: &TaskResult, visibility: &str, output: &str) -> Value {
    let mut name = task.id.clone();
    if task.role != Role::Graded {
        name += &format!(" ({})", label(task.role));
    }
    if task.has_error() {
        name += " (not marked: the grader failed)";
    } else if task.unmarked > 0.0 {
        name += &format!(" ({} more for the staff to mark)", task.unmarked);
    }
    let mut test = json!({"name": name, "visibility": visibility, "output": output});
    let marked = round(task.max - task.unmarked);
    if marked > 0.0 {
        test["score"] = task.score.into();
        test["max_score"] = marked.into();
    }
    test
}

fn for_staff(task: &TaskResult) -> Option<Value> {
    let is_held_back = |id: &String| task.fault_details.get(id).is_some_and(|it| it.held_back);
    let faults = task.faults.iter().filter(|(id, _)| is_held_back(id));
    let mut lines: Vec<_> =
        faults.map(|(id, status)| format!("Held-back fault {id}: {}", label(status))).collect();
    for review in &task.reviews {
        lines.push(format!("\nTo mark, up to {}: {}", review.max, review.prompt));
        let parts = [
            ("Answer", &shorten(&review.answer, LONGEST_ANSWER)),
            ("Files", &review.files.join(", ")),
            ("Rubric", &review.rubric),
            ("Model answer", &review.model_answer),
        ];
        let given = parts.into_iter().filter(|(_, text)| !text.is_empty());
        lines.extend(given.map(|(title, text)| format!("{title}: {text}")));
    }
    let (name, output) = (format!("{}: for the staff", task.id), tame(lines.join("\n").trim()));
    (!lines.is_empty()).then(|| json!({"name": name, "visibility": "hidden", "output": output}))
}

fn summary(result: &StudentResult) -> String {
    let mut lines = Vec::new();
    if result.has_error() {
        lines.push(
            "The grader failed on part of this submission. That part is not marked, and is not \
             a zero: submit again, and tell the staff if this message stays."
                .into(),
        );
    } else if result.unmarked > 0.0 {
        lines.push("This score is not final: the staff will add what they mark by hand.".into());
    }
    let unread = result.skipped.iter();
    lines.extend(unread.map(|file| format!("Not read: {} ({})", file.path, file.reason)));
    tame(&lines.join("\n"))
}
