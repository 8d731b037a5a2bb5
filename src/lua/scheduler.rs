//! Tasks, timers and event handlers, on simulated time.
//!
//! A blocking call tells the scheduler what its task waits for and then yields. The values with
//! which the task is resumed become the call's results.

use std::collections::{BTreeMap, BTreeSet};

use mlua::{Function, IntoLuaMulti, Lua, MultiValue, Result, Thread};

use super::Context;
use crate::bots::{BotId, News, Status};

/// Names a task, a timer or a handler. Jobs that are due together run in the order of their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct JobId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wait {
    Tick(u64),
    /// The end of a bot's order with this number.
    Order(BotId, u64),
}

pub struct Timer {
    pub action: Function,
    /// In simulated seconds.
    pub period: f64,
    pub due: f64,
    /// It does not keep a run going by itself.
    pub background: bool,
    pub last_turn: Option<JobId>,
}

pub enum Job {
    Task(Thread),
    Timer(Timer),
    Handler { event: String, action: Function },
}

#[derive(Default)]
pub struct Scheduler {
    jobs: BTreeMap<JobId, (Job, Option<Wait>)>,
    waiting: BTreeSet<(Wait, JobId)>,
    handlers: BTreeMap<String, BTreeSet<JobId>>,
    /// The tasks that are running, each inside a call from the one before.
    running: Vec<JobId>,
    /// What the innermost task is about to yield for.
    pub pending: Option<Wait>,
    pub behaviours: BTreeMap<BotId, JobId>,
    jobs_made: u64,
}

impl Scheduler {
    pub fn add(&mut self, job: Job, wait: Option<Wait>) -> JobId {
        self.jobs_made += 1;
        let id = JobId(self.jobs_made);
        if let Job::Handler { event, .. } = &job {
            self.handlers.entry(event.clone()).or_default().insert(id);
        }
        self.jobs.insert(id, (job, None));
        self.set_wait(id, wait);
        id
    }

    pub fn is_live(&self, id: JobId) -> bool {
        self.jobs.contains_key(&id)
    }

    pub fn current(&self) -> Option<JobId> {
        self.running.last().copied()
    }

    pub fn has_work(&self) -> bool {
        self.jobs
            .values()
            .any(|(job, _)| matches!(job, Job::Task(_) | Job::Timer(Timer { background: false, .. })))
    }

    /// Gives what the job waited for before.
    fn set_wait(&mut self, id: JobId, wait: Option<Wait>) -> Option<Wait> {
        let before = std::mem::replace(&mut self.jobs.get_mut(&id)?.1, wait);
        before.inspect(|&before| _ = self.waiting.remove(&(before, id)));
        self.waiting.extend(wait.map(|wait| (wait, id)));
        before
    }

    fn remove(&mut self, id: JobId) -> Option<(Job, Option<Wait>)> {
        let wait = self.set_wait(id, None);
        let (job, _) = self.jobs.remove(&id)?;
        if let Job::Handler { event, .. } = &job {
            self.handlers.entry(event.clone()).or_default().remove(&id);
        }
        Some((job, wait))
    }

    fn waiting_for(&self, first: Wait, last: Wait) -> Vec<JobId> {
        self.waiting.range((first, JobId(0))..=(last, JobId(u64::MAX))).map(|&(_, id)| id).collect()
    }
}

impl Context {
    /// Starts a task, and runs it up to its first wait.
    pub(super) fn spawn(&self, lua: &Lua, action: Function, args: impl IntoLuaMulti) -> Result<JobId> {
        let id = self.prepare(lua, action)?;
        self.resume(id, args.into_lua_multi(lua)?);
        Ok(id)
    }

    /// Makes a task that [`Self::resume`] will start.
    pub(super) fn prepare(&self, lua: &Lua, action: Function) -> Result<JobId> {
        let thread = lua.create_thread(action)?;
        Ok(self.scheduler.borrow_mut().add(Job::Task(thread), None))
    }

    pub(super) fn resume(&self, id: JobId, values: MultiValue) {
        let mut scheduler = self.scheduler.borrow_mut();
        let Some((Job::Task(thread), _)) = scheduler.jobs.get(&id).filter(|_| !self.quitting.get()) else {
            return;
        };
        let thread = thread.clone();
        scheduler.set_wait(id, None);
        scheduler.running.push(id);
        drop(scheduler);

        let outcome = thread.resume::<()>(values);

        let mut scheduler = self.scheduler.borrow_mut();
        scheduler.running.pop();
        let wait = scheduler.pending.take();
        if thread.is_resumable() {
            // A bare `coroutine.yield()` asks for nothing, and waits one tick.
            scheduler.set_wait(id, wait.or(Some(Wait::Tick(0))));
        } else {
            scheduler.remove(id);
        }
        outcome.unwrap_or_else(|error| self.report(&error));
    }

    /// Ends a job, with the turn that a timer is running or the move that a task waits on.
    pub(super) fn cancel(&self, id: JobId) -> bool {
        let removed = self.scheduler.borrow_mut().remove(id);
        match removed {
            Some((Job::Timer(Timer { last_turn: Some(turn), .. }), _)) => _ = self.cancel(turn),
            Some((_, Some(wait @ Wait::Order(bot, order))))
                if self.scheduler.borrow().waiting_for(wait, wait).is_empty() =>
            {
                if let Some(bot) = self.session.borrow_mut().world.bot_mut(bot) {
                    bot.withdraw(order, "the task that sent it was cancelled");
                }
            }
            Some(_) => {}
            None => return false,
        }
        true
    }

    /// Runs each handler of an event as a task of its own.
    pub(super) fn emit(&self, lua: &Lua, event: &str, args: impl IntoLuaMulti) -> Result<()> {
        let handlers = self.scheduler.borrow().handlers.get(event).cloned().unwrap_or_default();
        let args = args.into_lua_multi(lua)?;
        for id in handlers {
            let action = match self.scheduler.borrow().jobs.get(&id) {
                Some((Job::Handler { action, .. }, _)) => action.clone(),
                _ => continue,
            };
            self.spawn(lua, action, args.clone())?;
        }
        Ok(())
    }

    pub(super) fn tick(&self, lua: &Lua) -> Result<()> {
        let (news, now) = {
            let world = &mut self.session.borrow_mut().world;
            (world.tick(), world.ticks())
        };
        let due = self.scheduler.borrow().waiting_for(Wait::Tick(0), Wait::Tick(now));
        for (bot, item) in news {
            self.tell(lua, bot, item)?;
        }
        for id in due {
            self.take_turn(lua, id)?;
            self.resume(id, MultiValue::new());
        }
        Ok(())
    }

    /// Starts a timer's next turn, unless the last still runs. Does nothing for other jobs.
    fn take_turn(&self, lua: &Lua, id: JobId) -> Result<()> {
        let mut scheduler = self.scheduler.borrow_mut();
        let Some((Job::Timer(timer), _)) = scheduler.jobs.get_mut(&id) else { return Ok(()) };
        timer.due += timer.period;
        let (action, last_turn, next) =
            (timer.action.clone(), timer.last_turn, self.session.borrow().world.ticks_in(timer.due));
        scheduler.set_wait(id, Some(Wait::Tick(next)));
        let overrunning = last_turn.is_some_and(|turn| scheduler.is_live(turn));
        drop(scheduler);
        if !overrunning {
            let turn = self.prepare(lua, action)?;
            if let Some((Job::Timer(timer), _)) = self.scheduler.borrow_mut().jobs.get_mut(&id) {
                timer.last_turn = Some(turn);
            }
            self.resume(turn, MultiValue::new());
        }
        Ok(())
    }

    fn tell(&self, lua: &Lua, id: BotId, news: News) -> Result<()> {
        let bot = self.bot_of(id)?;
        match news {
            News::UnseenEnd(pos) => self.session.borrow_mut().warn_of_unseen_end(pos),
            News::Died(reason) if !bot.is_nil() => self.emit(lua, "died", (bot, reason))?,
            News::Died(_) => {}
            News::Ended { order, status, reason } => {
                if matches!(status, Status::Arrived | Status::Stuck) && !bot.is_nil() {
                    self.emit(lua, status.name(), (bot, reason.clone()))?;
                }
                let wait = Wait::Order(id, order);
                let waiters = self.scheduler.borrow().waiting_for(wait, wait);
                for task in waiters {
                    self.resume(
                        task,
                        [status.name()]
                            .into_iter()
                            .chain(reason.as_deref())
                            .collect::<mlua::Variadic<_>>()
                            .into_lua_multi(lua)?,
                    );
                }
            }
        }
        Ok(())
    }
}
