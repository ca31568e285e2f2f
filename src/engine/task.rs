//! Grades one task of one submission.

use super::Worker;
use super::attempted::{Attempted, Presence};
use super::work::Work;
use crate::manifest::{Role, Task};
use crate::marks;
use crate::result::{FaultDetail, FaultStatus, Implementation, TaskResult, Validity};
use anyhow::{Result, bail};
use faultmark_kit::protocol::{Cause, Entry, Failure};
use faultmark_lms::{Refusal, Submission};

impl Worker<'_> {
    /// Grades one task of a submission, on this thread.
    pub fn grade_alone(&self, submission: Submission, task: &Task) -> Option<TaskResult> {
        self.grade_task(&Work::new(Ok(submission).into()), task)
    }

    /// `None` for an optional task that was not attempted.
    pub(super) fn grade_task(&self, work: &Work, task: &Task) -> Option<TaskResult> {
        let graded = self.try_task(work, task).or_else(|_| {
            self.site.stop_all_hosts();
            self.try_task(work, task)
        });
        graded.unwrap_or_else(|error| {
            self.site.stop_all_hosts();
            let mut message =
                format!("The grader failed, so this task is not marked yet: {error:#}");
            self.site.scrub(&mut message);
            Some(self.undecided(task, Implementation::Error, Validity::Error, message))
        })
    }

    fn try_task(&self, work: &Work, task: &Task) -> Result<Option<TaskResult>> {
        let for_review = |reason| {
            Some(self.undecided(task, Implementation::NeedsReview, Validity::NeedsReview, reason))
        };
        let submission = match &*work.submission {
            Ok(submission) => submission,
            Err(_) if task.role == Role::Practice => return Ok(None),
            Err(Refusal::Rejected(reason)) => {
                return Ok(for_review(format!("The submission was not opened: {reason}")));
            }
            Err(Refusal::Unreadable(reason)) => bail!("{reason}"),
        };
        let Some(entry) = self.engine.entry(task) else {
            return self.grade_written(work, submission, task);
        };
        let mut languages: Vec<_> = (task.languages())
            .map(|(language, names)| {
                Attempted::new(self, work, submission, (task, entry), language, names)
            })
            .collect();
        languages.sort_by_key(|attempted| std::cmp::Reverse(attempted.presence()));
        if task.role != Role::Graded && !languages.iter().any(Attempted::is_begun) {
            return Ok(None);
        }
        if languages.iter().filter(|attempted| attempted.presence() == Presence::Found).count() > 1
        {
            return Ok(for_review(
                "It was handed in in more than one language. Keep only the one that you mean."
                    .into(),
            ));
        }
        let mut result = self.blank(task);
        languages[0].grade_implementation(&mut result)?;
        languages[0].grade_tests(&mut result)?;
        languages[0].translate_calls(&mut result);
        result.problems.dedup();
        marks::mark(task, &mut result);
        Ok(Some(result))
    }

    /// The faults that this grading runs.
    pub(super) fn faults(&self, task: &Task) -> Vec<&Entry> {
        let faults = self
            .engine
            .entry(task)
            .into_iter()
            .flat_map(|entry| &entry.faults)
            .filter(|_| task.has_test());
        faults
            .filter(|fault| {
                !(self.engine.options.self_check
                    && self.engine.assignment.is_held_back(task.id(), &fault.id))
            })
            .collect()
    }

    fn blank(&self, task: &Task) -> TaskResult {
        let assignment = &self.engine.assignment;
        let mut result =
            TaskResult { id: task.id().into(), role: task.role, ..TaskResult::default() };
        for fault in self.faults(task) {
            let held_back = assignment.is_held_back(task.id(), &fault.id)
                && !assignment.manifest.release_held_back;
            result.faults.insert(fault.id.clone(), FaultStatus::NotRun);
            result.fault_details.insert(
                fault.id.clone(),
                FaultDetail { hint: fault.text.clone(), held_back, ..FaultDetail::default() },
            );
            result.held_back.count += usize::from(held_back);
        }
        if self.engine.options.self_check {
            let all = self
                .engine
                .entry(task)
                .filter(|_| task.has_test())
                .map_or(0, |entry| entry.faults.len());
            result.held_back.count =
                all - result.faults.len() + assignment.term.left_out.get(task.id()).unwrap_or(&0);
        }
        result
    }

    fn undecided(
        &self,
        task: &Task,
        implementation: Implementation,
        test: Validity,
        reason: String,
    ) -> TaskResult {
        let test = if task.has_test() { test } else { Validity::Missing };
        let problems = vec![Failure::new(Cause::Unclear, reason)];
        let mut result = TaskResult { implementation, test, problems, ..self.blank(task) };
        marks::mark(task, &mut result);
        result
    }
}
