//! The list of jobs, and what each waits for. A job is a task, a timer or an event handler.
//! Only a task runs code: a timer or a handler starts a new task each time that it fires.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use mlua::{Function, Thread};
use rustc_hash::FxHashMap;

use crate::bots::BotId;

/// Jobs that are due together run in the order of their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(pub u64);

/// Numbers the loads of the script.
pub type LoadId = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wait {
    /// The task has been woken, and goes on at the end of this tick.
    Ready,
    Tick(u64),
    /// The end of a bot's order with this number.
    Order(BotId, u64),
    End(JobId),
    /// The end of the work in the background that the task has asked for.
    Work,
}

/// A bot has at most one job in each slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BotSlot {
    Behaviour,
    QuickThink,
    SlowThink,
    /// Travelling a link of a kind that a script has defined.
    Travel,
}

/// Where a job comes from.
#[derive(Clone, Default)]
pub struct JobInfo {
    /// The load that owns the job. A job from the prompt has none, and outlives every load.
    pub load: Option<LoadId>,
    /// `file:line` of the job's function.
    pub site: Rc<str>,
    /// The bot that the job acts for.
    pub bot: Option<BotId>,
    /// The bot that the job is taking over a link, whose orders it gives without cancelling the one that led there.
    pub traveller: Option<BotId>,
}

#[derive(Clone)]
pub struct Timer {
    pub action: Function,
    /// In simulated seconds.
    pub period: f64,
    pub due: f64,
    /// A background timer does not keep a run going by itself.
    pub is_background: bool,
    /// The argument of `action`. The timer does not fire while this bot is dead.
    pub bot: Option<BotId>,
    pub last_task: Option<JobId>,
}

pub enum JobKind {
    Task(Thread),
    Timer(Timer),
    Handler { event: String, action: Function },
}

pub struct Job {
    pub kind: JobKind,
    pub info: JobInfo,
    pub wait: Option<Wait>,
    /// The bot that the job's errors and waits are about: its own, its event's, or the last that it has waited for.
    pub subject: Option<BotId>,
}

#[derive(Default)]
pub struct Scheduler {
    jobs: FxHashMap<JobId, Job>,
    waiting: BTreeSet<(Wait, JobId)>,
    handlers: BTreeSet<(String, JobId)>,
    /// The tasks that are running, each inside a call from the one before.
    pub running: Vec<(JobId, JobInfo)>,
    /// What the innermost task is about to yield for.
    pub next_wait: Option<Wait>,
    pub bot_jobs: BTreeMap<(BotId, BotSlot), JobId>,
    /// The threads of tasks that ended without an error. Reusing them spares the collector most of its work.
    pub spare_threads: Vec<Thread>,
    last_id: u64,
}

impl Scheduler {
    pub fn add(&mut self, kind: JobKind, info: JobInfo, wait: Option<Wait>) -> JobId {
        self.last_id += 1;
        let id = JobId(self.last_id);
        if let JobKind::Handler { event, .. } = &kind {
            self.handlers.insert((event.clone(), id));
        }
        self.jobs.insert(id, Job { kind, subject: info.bot, info, wait: None });
        self.set_wait(id, wait);
        id
    }

    pub fn get(&self, id: JobId) -> Option<&Job> {
        self.jobs.get(&id)
    }

    pub fn timer(&mut self, id: JobId) -> Option<&mut Timer> {
        match &mut self.jobs.get_mut(&id)?.kind {
            JobKind::Timer(timer) => Some(timer),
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

    /// The running task's info, which the jobs that it makes inherit.
    pub fn current_info(&self) -> JobInfo {
        self.running.last().map(|(_, info)| info.clone()).unwrap_or_default()
    }

    pub fn current_subject(&self) -> Option<BotId> {
        let (id, info) = self.running.last()?;
        info.bot.or_else(|| self.get(*id)?.subject)
    }

    pub fn set_subject(&mut self, id: JobId, bot: Option<BotId>) {
        if let Some(job) = self.jobs.get_mut(&id) {
            job.subject = job.info.bot.or(bot);
        }
    }

    /// Whether a task waits for this, or is about to.
    pub fn is_awaited(&self, wait: Wait) -> bool {
        self.next_wait == Some(wait) || !self.waiting_for(wait).is_empty()
    }

    pub fn has_timers(&self) -> bool {
        self.jobs.values().any(|job| matches!(job.kind, JobKind::Timer(_)))
    }

    /// A task that waits for another job is kept going by that job, if at all.
    pub fn has_work(&self) -> bool {
        self.jobs.values().any(|job| match job.kind {
            JobKind::Task(_) => !matches!(job.wait, Some(Wait::End(_))),
            JobKind::Timer(ref timer) => !timer.is_background,
            JobKind::Handler { .. } => false,
        })
    }

    pub fn handlers(&self, event: &str) -> Vec<JobId> {
        let range = (event.into(), JobId(0))..=(event.into(), JobId(u64::MAX));
        self.handlers.range(range).map(|&(_, id)| id).collect()
    }

    pub fn set_wait(&mut self, id: JobId, wait: Option<Wait>) {
        let Some(job) = self.jobs.get_mut(&id) else { return };
        if let Some(before) = std::mem::replace(&mut job.wait, wait) {
            self.waiting.remove(&(before, id));
        }
        self.waiting.extend(wait.map(|wait| (wait, id)));
    }

    /// Also wakes the tasks that wait for the job's end.
    pub fn remove(&mut self, id: JobId) -> Option<Job> {
        let job = self.jobs.remove(&id)?;
        if let Some(wait) = job.wait {
            self.waiting.remove(&(wait, id));
        }
        if let JobKind::Handler { event, .. } = &job.kind {
            self.handlers.remove(&(event.clone(), id));
        }
        for waiter in self.waiting_for(Wait::End(id)) {
            self.set_wait(waiter, Some(Wait::Ready));
        }
        Some(job)
    }

    /// For [`Wait::Tick`], includes the jobs that wait for an earlier tick.
    pub fn waiting_for(&self, last: Wait) -> Vec<JobId> {
        let first = if matches!(last, Wait::Tick(_)) { Wait::Tick(0) } else { last };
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
