//! The books on tasks, timers and event handlers: who made each, and what it waits for.
//! [`super::turns`] runs them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use mlua::{Function, Thread};
use rustc_hash::FxHashMap;

use crate::bots::BotId;

/// Names a task, a timer or a handler. Jobs that are due together run in the order of their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(pub u64);

/// One load of the script. What is typed at the prompt belongs to none, and outlives them all.
pub type Owner = Option<u64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wait {
    /// It has been woken, and goes on at the end of this tick.
    Ready,
    Tick(u64),
    /// The end of a bot's order with this number.
    Order(BotId, u64),
    End(JobId),
}

/// What a bot has one of at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Duty {
    Behaviour,
    QuickThought,
    SlowThought,
    /// Travelling a link of a script's own kind.
    Travel,
}

#[derive(Clone, Default)]
pub struct Origin {
    pub owner: Owner,
    /// `file:line` of its function.
    pub site: Rc<str>,
    /// The bot that it acts for.
    pub bot: Option<BotId>,
}

pub struct Timer {
    pub action: Function,
    /// In simulated seconds.
    pub period: f64,
    pub due: f64,
    /// It does not keep a run going by itself.
    pub background: bool,
    /// The bot that each turn is given. No turn is taken while it is dead.
    pub thinker: Option<BotId>,
    pub last_turn: Option<JobId>,
}

pub enum Kind {
    Task(Thread),
    Timer(Timer),
    Handler { event: String, action: Function },
}

pub struct Job {
    pub kind: Kind,
    pub origin: Origin,
    pub wait: Option<Wait>,
}

#[derive(Default)]
pub struct Scheduler {
    jobs: FxHashMap<JobId, Job>,
    waiting: BTreeSet<(Wait, JobId)>,
    handlers: BTreeSet<(String, JobId)>,
    /// The tasks that are running, each inside a call from the one before.
    pub running: Vec<(JobId, Origin)>,
    /// What the innermost task is about to yield for.
    pub pending: Option<Wait>,
    pub duties: BTreeMap<(BotId, Duty), JobId>,
    /// Those of tasks that ended well. Using them again spares the collector most of its work.
    pub spare_threads: Vec<Thread>,
    jobs_made: u64,
}

impl Scheduler {
    pub fn add(&mut self, kind: Kind, origin: Origin, wait: Option<Wait>) -> JobId {
        self.jobs_made += 1;
        let id = JobId(self.jobs_made);
        if let Kind::Handler { event, .. } = &kind {
            self.handlers.insert((event.clone(), id));
        }
        self.jobs.insert(id, Job { kind, origin, wait: None });
        self.set_wait(id, wait);
        id
    }

    pub fn get(&self, id: JobId) -> Option<&Job> {
        self.jobs.get(&id)
    }

    pub fn timer(&mut self, id: JobId) -> Option<&mut Timer> {
        match &mut self.jobs.get_mut(&id)?.kind {
            Kind::Timer(timer) => Some(timer),
            _ => None,
        }
    }

    /// The ids of the jobs that are `wanted`, in order.
    pub fn ids(&self, wanted: impl Fn(&Job) -> bool) -> Vec<JobId> {
        let mut ids: Vec<_> = self.jobs.iter().filter(|(_, job)| wanted(job)).map(|(&id, _)| id).collect();
        ids.sort_unstable();
        ids
    }

    pub fn is_live(&self, id: JobId) -> bool {
        self.jobs.contains_key(&id)
    }

    pub fn current(&self) -> Option<JobId> {
        self.running.last().map(|&(id, _)| id)
    }

    /// The origin of the running task, which whatever it makes inherits.
    pub fn origin(&self) -> Origin {
        self.running.last().map(|(_, origin)| origin.clone()).unwrap_or_default()
    }

    /// A task that waits for another job is kept going by that job, if at all.
    pub fn has_work(&self) -> bool {
        self.jobs.values().any(|job| match job.kind {
            Kind::Task(_) => !matches!(job.wait, Some(Wait::End(_))),
            Kind::Timer(ref timer) => !timer.background,
            Kind::Handler { .. } => false,
        })
    }

    pub fn handlers_of(&self, event: &str) -> Vec<JobId> {
        self.handlers
            .range((event.into(), JobId(0))..=(event.into(), JobId(u64::MAX)))
            .map(|&(_, id)| id)
            .collect()
    }

    pub fn set_wait(&mut self, id: JobId, wait: Option<Wait>) {
        let Some(job) = self.jobs.get_mut(&id) else { return };
        if let Some(before) = std::mem::replace(&mut job.wait, wait) {
            self.waiting.remove(&(before, id));
        }
        self.waiting.extend(wait.map(|wait| (wait, id)));
    }

    /// Also wakes those that wait for its end.
    pub fn remove(&mut self, id: JobId) -> Option<Job> {
        let job = self.jobs.remove(&id)?;
        job.wait.inspect(|&wait| _ = self.waiting.remove(&(wait, id)));
        if let Kind::Handler { event, .. } = &job.kind {
            self.handlers.remove(&(event.clone(), id));
        }
        for waiter in self.waiting_for(Wait::End(id), Wait::End(id)) {
            self.set_wait(waiter, Some(Wait::Ready));
        }
        Some(job)
    }

    pub fn waiting_for(&self, first: Wait, last: Wait) -> Vec<JobId> {
        self.waiting.range((first, JobId(0))..=(last, JobId(u64::MAX))).map(|&(_, id)| id).collect()
    }

    /// Keeps each wait's time when ticks become `factor` times as frequent.
    pub fn rescale(&mut self, factor: f64) {
        for (wait, id) in self.waiting.clone() {
            if let Wait::Tick(tick) = wait {
                self.set_wait(id, Some(Wait::Tick((tick as f64 * factor).round() as u64)));
            }
        }
    }
}
