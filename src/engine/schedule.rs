//! Shares students and their tasks among workers.

use super::work::Work;
use super::{Engine, Worker};
use crate::manifest::Task;
use crate::marks;
use crate::result::{FORMAT, StudentResult, TaskResult};
use anyhow::Result;
use faultmark_confine::Core;
use faultmark_lms::{Refusal, Submission};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::thread;

/// Relaying recurses once for each nested callback.
const STACK: usize = 16 << 20;
const POISONED: &str = "another worker panicked";

pub struct Entrant<T> {
    pub id: String,
    pub name: String,
    pub submission: Arc<Result<Submission, Refusal>>,
    /// Whatever the caller wants back with the result.
    pub tag: T,
}

/// A student who is being graded.
struct Ticket<T> {
    entrant: Entrant<T>,
    work: Work,
    claimed: AtomicUsize,
    results: Mutex<Vec<(usize, Option<TaskResult>)>>,
}

struct Queue<T, I> {
    entrants: I,
    open: Vec<Weak<Ticket<T>>>,
}

impl<T, I: Iterator<Item = Entrant<T>>> Queue<T, I> {
    /// A new student if there is one, since a second worker on a student must warm up a second host.
    fn next(&mut self, task_count: usize) -> Option<Arc<Ticket<T>>> {
        self.open.retain(|ticket| {
            ticket.upgrade().is_some_and(|ticket| ticket.claimed.load(Relaxed) < task_count)
        });
        let Some(entrant) = self.entrants.next() else {
            return self.open.iter().find_map(Weak::upgrade);
        };
        let work = Work::new(entrant.submission.clone());
        let ticket = Arc::new(Ticket {
            entrant,
            work,
            claimed: AtomicUsize::new(0),
            results: Mutex::default(),
        });
        self.open.push(Arc::downgrade(&ticket));
        Some(ticket)
    }
}

impl Engine {
    /// Grades entrants as workers come free, and calls back from those workers. `on_task` gets a task's
    /// place in [`Engine::tasks`], and no result for an optional task that was not attempted.
    pub fn grade<T: Send + Sync>(
        &self,
        entrants: impl Iterator<Item = Entrant<T>> + Send,
        on_task: impl Fn(usize, Option<&TaskResult>) + Sync,
        on_student: impl Fn(&Entrant<T>, StudentResult) -> Result<()> + Sync,
    ) -> Result<()> {
        let mut tasks: Vec<(usize, &Task)> = self.tasks().enumerate().collect();
        // A task with a raised limit is likely the slowest, so it starts first.
        tasks.sort_by_key(|(_, task)| {
            Reverse(self.assignment.manifest.allowance(Some(task)).own_code)
        });
        let most_useful = entrants
            .size_hint()
            .1
            .map_or(usize::MAX, |students| students.saturating_mul(tasks.len()));
        let queue = Mutex::new(Queue { entrants: entrants.fuse(), open: Vec::new() });
        let failed = AtomicBool::new(false);

        let finish = |worker: &Worker, ticket: &Ticket<T>| {
            while let Some(&(place, task)) = tasks.get(ticket.claimed.fetch_add(1, Relaxed)) {
                let result = worker.grade_task(&ticket.work, task);
                on_task(place, result.as_ref());
                let mut results = ticket.results.lock().expect(POISONED);
                results.push((place, result));
                if results.len() == tasks.len() {
                    on_student(
                        &ticket.entrant,
                        self.student_result(&ticket.entrant, std::mem::take(&mut results)),
                    )?;
                }
            }
            worker.site.stop_students_hosts();
            anyhow::Ok(())
        };
        self.on_workers(most_useful, |worker| {
            let next = || queue.lock().expect(POISONED).next(tasks.len());
            while let Some(ticket) = (!failed.load(Relaxed)).then(next).flatten() {
                finish(worker, &ticket).inspect_err(|_| failed.store(true, Relaxed))?;
            }
            Ok(())
        })
    }

    /// Does a job for each item, and returns what they make in the items' order.
    pub fn in_parallel<Item: Sync, Made: Send>(
        &self,
        items: &[Item],
        job: impl Fn(&Worker, &Item) -> Result<Made> + Sync,
    ) -> Result<Vec<Made>> {
        let (waiting, made) = (Mutex::new(items.iter().enumerate()), Mutex::new(BTreeMap::new()));
        let next = || waiting.lock().expect(POISONED).next();
        self.on_workers(items.len(), |worker| {
            while let Some((place, item)) = next() {
                let product = job(worker, item)?;
                made.lock().expect(POISONED).insert(place, product);
            }
            Ok(())
        })?;
        Ok(made.into_inner().expect(POISONED).into_values().collect())
    }

    fn on_workers(
        &self,
        most_useful: usize,
        work: impl Fn(&Worker) -> Result<()> + Sync,
    ) -> Result<()> {
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        let jobs = self.options.jobs.unwrap_or_else(cores).min(most_useful).max(1);
        let core = |place| Core::hold(place, jobs, self.options.self_check);
        let work = |place| work(&Worker { core: core(place), ..self.worker()? });
        thread::scope(|scope| {
            let start = |place| {
                thread::Builder::new().stack_size(STACK).spawn_scoped(scope, move || work(place))
            };
            let threads: Vec<_> = (0..jobs).map(start).collect::<Result<_, _>>()?;
            threads.into_iter().try_for_each(|thread| thread.join().expect(POISONED))
        })
    }

    fn student_result<T>(
        &self,
        entrant: &Entrant<T>,
        mut tasks: Vec<(usize, Option<TaskResult>)>,
    ) -> StudentResult {
        tasks.sort_by_key(|(place, _)| *place);
        let mut result = StudentResult {
            format: FORMAT,
            student: entrant.id.clone(),
            name: entrant.name.clone(),
            assignment: self.assignment.manifest.name.clone(),
            term: self.assignment.term.name.clone(),
            seed: Some(self.seed()),
            tasks: tasks.into_iter().filter_map(|(_, task)| task).collect(),
            skipped: (*entrant.submission)
                .as_ref()
                .map(|submission| submission.skipped.clone())
                .unwrap_or_default(),
            ..StudentResult::default()
        };
        marks::total(&mut result);
        result
    }

    /// Grades one submission.
    pub fn grade_one(
        &self,
        id: &str,
        submission: Result<Submission, Refusal>,
        on_task: impl Fn(usize, Option<&TaskResult>) + Sync,
    ) -> Result<StudentResult> {
        let graded = Mutex::default();
        let entrant =
            Entrant { id: id.into(), name: id.into(), submission: submission.into(), tag: () };
        self.grade(std::iter::once(entrant), on_task, |_, result| {
            *graded.lock().expect(POISONED) = result;
            Ok(())
        })?;
        Ok(graded.into_inner().expect(POISONED))
    }
}
