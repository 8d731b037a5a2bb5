//! Starting, resuming and cancelling tasks.
//!
//! A blocking call tells the scheduler what its task waits for and then yields. The values with
//! which the task is resumed become the call's results.

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, MultiValue, Result, Thread};

use super::budget::{self, Metered, Overrun, StopReason};
use super::chunk::INTERNAL_CHUNK;
use super::context::Context;
use super::errors::{UncaughtError, is_out_of_memory};
use super::scheduler::{BotSlot, Job, JobId, JobInfo, JobKind, Timer, Wait};
use crate::bots::BotId;

/// What making a task costs its maker, in instructions. A short task would otherwise be free.
const TASK_COST: u64 = 20;
const MAX_SPARE_THREADS: usize = 8;
const NO_MEMORY_LIMIT: usize = 0;

impl Context {
    /// The info for a job that the running task makes from `action`.
    pub fn info_for(&self, action: &Function) -> JobInfo {
        let mut info = self.scheduler.borrow().current_info();
        let function = action.info();
        if let Some(source) = function.source
            && !source.starts_with(INTERNAL_CHUNK)
            && function.what != "C"
        {
            let line = function.line_defined.unwrap_or(0).max(1);
            info.site = format!("{}:{line}", source.trim_start_matches(['@', '='])).into();
        }
        info
    }

    /// Starts a task, and runs it up to its first wait.
    pub fn spawn(
        &self,
        lua: &Lua,
        action: Function,
        info: JobInfo,
        args: impl IntoLuaMulti,
    ) -> Result<JobId> {
        let args = args.into_lua_multi(lua)?;
        let id = self.create_task(lua, action, info)?;
        self.resume(lua, id, args);
        Ok(id)
    }

    /// Makes a task that [`Self::resume`] will start.
    pub fn create_task(&self, lua: &Lua, action: Function, info: JobInfo) -> Result<JobId> {
        let spare = self.scheduler.borrow_mut().spare_threads.pop();
        let thread = match spare {
            Some(thread) => thread.reset(action).map(|()| thread)?,
            None => lua.create_thread(action)?,
        };
        budget::charge(TASK_COST);
        let id = self.scheduler.borrow_mut().add(JobKind::Task(thread.clone()), info, None);
        budget::watch(&thread, id.0);
        Ok(id)
    }

    pub fn resume(&self, lua: &Lua, id: JobId, values: MultiValue) {
        if self.is_quitting() {
            return;
        }
        let mut scheduler = self.scheduler.borrow_mut();
        let Some(Job { kind: JobKind::Task(thread), info, .. }) = scheduler.get(id) else { return };
        let (thread, info) = (thread.clone(), info.clone());
        scheduler.set_wait(id, None);
        scheduler.running.push((id, info.clone()));
        drop(scheduler);

        self.speak_of_subject();
        let outcome = self.run::<()>(lua, &thread, &info, values);

        let mut scheduler = self.scheduler.borrow_mut();
        scheduler.running.pop();
        // A bare `coroutine.yield()` asks for nothing, and waits one tick.
        let wait =
            scheduler.next_wait.take().unwrap_or_else(|| Wait::Tick(self.session.borrow().world.ticks() + 1));
        let is_waiting = outcome.is_some() && thread.is_resumable();
        let was_cancelled = !scheduler.is_live(id);
        if is_waiting {
            scheduler.set_wait(id, Some(wait));
        } else {
            scheduler.remove(id);
            if outcome.is_some() && scheduler.spare_threads.len() < MAX_SPARE_THREADS {
                scheduler.spare_threads.push(thread.clone());
            }
        }
        drop(scheduler);
        self.speak_of_subject();
        if is_waiting && was_cancelled {
            self.close(lua, &thread, &info);
        }
    }

    /// Calls a function under the budget, but not as a task, so it cannot wait. `None` as for [`Self::run`].
    pub fn call<T: FromLuaMulti>(
        &self,
        lua: &Lua,
        action: Function,
        info: &JobInfo,
        args: impl IntoLuaMulti,
    ) -> Option<T> {
        let thread = self.report(lua.create_thread(action))?;
        let args = self.report(args.into_lua_multi(lua))?;
        budget::watch(&thread, 0);
        self.run(lua, &thread, info, args)
    }

    /// Calls a function that `scripts/runtime/` has put in the internals.
    pub fn call_internal<T: FromLuaMulti>(
        &self,
        lua: &Lua,
        name: &str,
        args: impl IntoLuaMulti,
    ) -> Option<T> {
        self.call(lua, self.internal(name).ok()?, &JobInfo::default(), args)
    }

    /// All of a script's code runs through here. `None` means that it failed, and the error has been logged.
    fn run<T: FromLuaMulti>(
        &self,
        lua: &Lua,
        thread: &Thread,
        info: &JobInfo,
        args: MultiValue,
    ) -> Option<T> {
        let limits = self.limits.get();
        let memory_limit = || limits.memory + self.extra_memory.get();
        let outer_limit = lua.set_memory_limit(memory_limit()).unwrap_or(NO_MEMORY_LIMIT);
        let planning_time = || self.session.borrow().world.planning_time();
        let (outcome, Metered { mut overrun, time, samples }) =
            budget::metered(limits.instructions, planning_time, || thread.resume::<T>(args));
        lua.set_memory_limit(NO_MEMORY_LIMIT).ok();
        self.profile.borrow_mut().add(&info.site, time, samples);

        if outcome.as_ref().is_err_and(is_out_of_memory) {
            overrun.get_or_insert(Overrun { reason: StopReason::Memory, traceback: String::new() });
        }
        let error = match overrun {
            Some(Overrun { reason, traceback }) => {
                let traceback = if traceback.is_empty() { self.traceback(thread) } else { traceback };
                if reason == StopReason::Memory {
                    self.allow_extra_memory(lua);
                }
                Some(UncaughtError { message: limits.describe(reason), traceback })
            }
            None => outcome.as_ref().err().map(UncaughtError::from),
        };
        if let Some(error) = &error {
            let is_entry = info.load.is_none() && self.scheduler.borrow().current() == self.entry.get();
            self.log_error(error, &info.site, is_entry);
        }
        if outer_limit != NO_MEMORY_LIMIT {
            lua.set_memory_limit(memory_limit()).ok();
        }
        if error.is_none() { outcome.ok() } else { None }
    }

    /// What a stopped task left in a global or in `memory` stays, so other tasks are given room above it.
    fn allow_extra_memory(&self, lua: &Lua) {
        let limit = self.limits.get().memory;
        self.extra_memory.set((lua.used_memory() + limit / 4).saturating_sub(limit).min(limit));
    }

    pub fn traceback(&self, thread: &Thread) -> String {
        self.internal("traceback").and_then(|traceback| traceback.call(thread)).unwrap_or_default()
    }

    /// Runs the `<close>` handlers of a task that will never be resumed.
    fn close(&self, lua: &Lua, thread: &Thread, info: &JobInfo) {
        if let Ok(close) = self.internal("close") {
            self.call::<()>(lua, close, info, thread);
        }
    }

    /// Ends a job, with a timer's running task or the order that a task waits for. False if it had ended.
    pub fn cancel(&self, lua: &Lua, id: JobId) -> bool {
        let Some(load) = self.scheduler.borrow().get(id).map(|job| job.info.load) else { return false };
        if self.loads.borrow_mut().defer_cancel(id, load) {
            return true;
        }
        let Some(job) = self.scheduler.borrow_mut().remove(id) else { return false };
        if let Some(Wait::Order(bot, order)) = job.wait {
            self.cancel_order(bot, order);
        }
        match job.kind {
            JobKind::Timer(Timer { last_task: Some(task), .. }) => {
                self.cancel(lua, task);
            }
            JobKind::Task(thread) if job.wait.is_some() => self.close(lua, &thread, &job.info),
            _ => {}
        }
        true
    }

    /// Stops an order that a cancelled task gave, unless another task or a new load still wants it.
    pub fn cancel_order(&self, bot: BotId, order: u64) {
        if self.scheduler.borrow().waiting_for(Wait::Order(bot, order)).is_empty()
            && !self.loads.borrow().ordered_bots.contains(&bot)
            && let Some(bot) = self.session.borrow_mut().world.bot_mut(bot)
        {
            bot.cancel_order(order, "the task that sent it was cancelled");
        }
    }

    /// Puts a job in a bot's slot, or empties the slot, and cancels the job that was there.
    pub fn set_bot_job(&self, lua: &Lua, bot: BotId, slot: BotSlot, job: Option<JobId>) {
        let last = match job {
            Some(job) => self.scheduler.borrow_mut().bot_jobs.insert((bot, slot), job),
            None => self.scheduler.borrow_mut().bot_jobs.remove(&(bot, slot)),
        };
        if let Some(last) = last {
            self.cancel(lua, last);
        }
    }
}
