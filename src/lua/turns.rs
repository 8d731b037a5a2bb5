//! Running jobs.
//!
//! A blocking call tells the scheduler what its task waits for and then yields. The values with
//! which the task is resumed become the call's results.

use std::time::Instant;

use mlua::{Error, FromLuaMulti, Function, IntoLuaMulti, Lua, MultiValue, Result, Thread, Variadic};

use super::errors::Fault;
use super::guard::{self, Cause};
use super::scheduler::{Duty, JobId, Kind, Origin, Timer, Wait};
use super::{Context, OWN_CHUNK};
use crate::bots::{BotEvent, BotId, Status};

/// What making a task costs its maker, in instructions. A short one would otherwise be free.
const TASK_COST: u64 = 20;
const MAX_SPARE_THREADS: usize = 8;

impl Context {
    /// The origin of a job that the running task makes from `action`.
    pub(super) fn origin_of(&self, action: &Function) -> Origin {
        let (info, inherited) = (action.info(), self.scheduler.borrow().origin());
        let source = info.source.filter(|source| !source.starts_with(OWN_CHUNK) && info.what != "C");
        let site = source.map(|source| {
            format!("{}:{}", source.trim_start_matches(['@', '=']), info.line_defined.unwrap_or(0).max(1))
        });
        Origin { site: site.map_or(inherited.site, Into::into), ..inherited }
    }

    /// Starts a task, and runs it up to its first wait.
    pub(super) fn spawn(
        &self,
        lua: &Lua,
        action: Function,
        origin: Origin,
        args: impl IntoLuaMulti,
    ) -> Result<JobId> {
        let args = args.into_lua_multi(lua)?;
        let id = self.prepare(lua, action, origin)?;
        self.resume(lua, id, args);
        Ok(id)
    }

    /// Makes a task that [`Self::resume`] will start.
    pub(super) fn prepare(&self, lua: &Lua, action: Function, origin: Origin) -> Result<JobId> {
        let spare = self.scheduler.borrow_mut().spare_threads.pop();
        let thread = match spare {
            Some(thread) => thread.reset(action).map(|()| thread)?,
            None => lua.create_thread(action)?,
        };
        guard::watch(&thread);
        guard::charge(TASK_COST);
        Ok(self.scheduler.borrow_mut().add(Kind::Task(thread), origin, None))
    }

    pub(super) fn resume(&self, lua: &Lua, id: JobId, values: MultiValue) {
        let mut scheduler = self.scheduler.borrow_mut();
        let Some(job) = scheduler.get(id).filter(|_| !self.quitting.get()) else { return };
        let Kind::Task(thread) = &job.kind else { return };
        let (thread, origin) = (thread.clone(), job.origin.clone());
        scheduler.set_wait(id, None);
        scheduler.running.push((id, origin.clone()));
        drop(scheduler);

        let outcome = self.run::<()>(lua, &thread, &origin, values);

        let mut scheduler = self.scheduler.borrow_mut();
        scheduler.running.pop();
        // A bare `coroutine.yield()` asks for nothing, and waits one tick.
        let wait =
            scheduler.pending.take().unwrap_or_else(|| Wait::Tick(self.session.borrow().world.ticks() + 1));
        let (waiting, cancelled) = (outcome.is_some() && thread.is_resumable(), !scheduler.is_live(id));
        if waiting {
            scheduler.set_wait(id, Some(wait))
        } else {
            drop(scheduler.remove(id))
        }
        if outcome.is_some() && !waiting && scheduler.spare_threads.len() < MAX_SPARE_THREADS {
            scheduler.spare_threads.push(thread.clone());
        }
        drop(scheduler);
        if waiting && cancelled {
            self.close(lua, &thread, &origin);
        }
    }

    /// Calls a function of the runtime's or a script's, under the budget but as no task.
    pub(super) fn call<T: FromLuaMulti>(
        &self,
        lua: &Lua,
        action: Function,
        origin: &Origin,
        args: impl IntoLuaMulti,
    ) -> Option<T> {
        let ready = lua.create_thread(action).and_then(|thread| Ok((thread, args.into_lua_multi(lua)?)));
        let (thread, args) = ready.inspect_err(|error| self.report(error)).ok()?;
        guard::watch(&thread);
        self.run(lua, &thread, origin, args)
    }

    /// The one door into Lua. `None` means that it failed, and that this has been reported.
    fn run<T: FromLuaMulti>(
        &self,
        lua: &Lua,
        thread: &Thread,
        origin: &Origin,
        values: MultiValue,
    ) -> Option<T> {
        let limits = self.limits.get();
        let outer_limit = lua.set_memory_limit(limits.memory + self.headroom.get()).unwrap_or(0);
        let (outcome, doom, time) = guard::metered(limits.instructions, || thread.resume::<T>(values));
        lua.set_memory_limit(0).ok();
        self.profile.borrow_mut().add(&origin.site, time);

        let starved = outcome.as_ref().is_err_and(is_out_of_memory);
        let fault =
            match (doom.as_ref().map(|doom| doom.cause).or(starved.then_some(Cause::Memory)), &outcome) {
                (Some(cause), _) => {
                    let traceback = doom.map(|doom| doom.traceback).filter(|traceback| !traceback.is_empty());
                    let traceback = traceback.unwrap_or_else(|| self.traceback(thread));
                    if cause == Cause::Memory {
                        self.relieve_memory(lua);
                    }
                    Some(Fault { cause: limits.describe(cause), traceback })
                }
                (None, outcome) => outcome.as_ref().err().map(Fault::from),
            };
        if let Some(fault) = &fault {
            self.report_fault(
                fault,
                &origin.site,
                origin.owner.is_none() && self.scheduler.borrow().current() == self.entry.get(),
            );
        }
        lua.set_memory_limit(if outer_limit == 0 { 0 } else { limits.memory + self.headroom.get() }).ok();
        outcome.ok().filter(|_| fault.is_none())
    }

    /// What a stopped task left in a global or in `memory` stays, so the others are given room above it.
    fn relieve_memory(&self, lua: &Lua) {
        let limit = self.limits.get().memory;
        self.headroom.set((lua.used_memory() + limit / 4).saturating_sub(limit).min(limit));
    }

    pub(super) fn traceback(&self, thread: &Thread) -> String {
        self.internal("traceback").and_then(|traceback| traceback.call(thread)).unwrap_or_default()
    }

    /// Runs the `<close>` handlers of a task that will never be resumed.
    fn close(&self, lua: &Lua, thread: &Thread, origin: &Origin) {
        if let Ok(close) = self.internal("close") {
            self.call::<()>(lua, close, origin, thread);
        }
    }

    /// Ends a job, with the turn that a timer is running or the move that a task waits on.
    pub(super) fn cancel(&self, lua: &Lua, id: JobId) -> bool {
        if self.defers_cancelling(id) {
            return true;
        }
        let Some(job) = self.scheduler.borrow_mut().remove(id) else { return false };
        if let Some(Wait::Order(bot, order)) = job.wait {
            self.withdraw(bot, order);
        }
        match job.kind {
            Kind::Timer(Timer { last_turn: Some(turn), .. }) => _ = self.cancel(lua, turn),
            Kind::Task(thread) if job.wait.is_some() => self.close(lua, &thread, &job.origin),
            _ => {}
        }
        true
    }

    /// Stops an order that a cancelled task gave, unless another task or a new load still wants it.
    pub(super) fn withdraw(&self, bot: BotId, order: u64) {
        let wait = Wait::Order(bot, order);
        if self.scheduler.borrow().waiting_for(wait, wait).is_empty()
            && !self.loads.borrow().commanded.contains(&bot)
            && let Some(bot) = self.session.borrow_mut().world.bot_mut(bot)
        {
            bot.cancel_order(order, "the task that sent it was cancelled");
        }
    }

    /// Gives a bot's duty to another job, or to none, and ends the one that had it.
    pub(super) fn assign(&self, lua: &Lua, bot: BotId, duty: Duty, job: Option<JobId>) {
        let last = match job {
            Some(job) => self.scheduler.borrow_mut().duties.insert((bot, duty), job),
            None => self.scheduler.borrow_mut().duties.remove(&(bot, duty)),
        };
        last.inspect(|&last| _ = self.cancel(lua, last));
    }

    /// Runs each handler of an event as a task of its own.
    pub(super) fn emit(&self, lua: &Lua, event: &str, args: impl IntoLuaMulti) -> Result<()> {
        let args = args.into_lua_multi(lua)?;
        self.pass_on(event, &args)?;
        self.call_handlers(lua, event, args)
    }

    pub(super) fn call_handlers(&self, lua: &Lua, event: &str, args: MultiValue) -> Result<()> {
        let handlers = self.scheduler.borrow().handlers_of(event);
        for id in handlers {
            let handler = self.scheduler.borrow().get(id).and_then(|job| match &job.kind {
                Kind::Handler { action, .. } => Some((action.clone(), job.origin.clone())),
                _ => None,
            });
            if let Some((action, origin)) =
                handler.filter(|(_, origin)| !self.loads.borrow().is_leaving(origin.owner))
            {
                self.spawn(lua, action, origin, args.clone())?;
            }
        }
        Ok(())
    }

    pub(super) fn tick(&self, lua: &Lua) -> Result<()> {
        let started = Instant::now();
        let (news, now) = {
            let world = &mut self.session.borrow_mut().world;
            (world.tick(), world.ticks())
        };
        self.profile.borrow_mut().moving.add(started.elapsed());
        let due = self.scheduler.borrow().waiting_for(Wait::Tick(0), Wait::Tick(now));
        for (bot, item) in news {
            self.tell(lua, bot, item)?;
        }
        for id in due {
            self.take_turn(lua, id)?;
            self.resume(lua, id, MultiValue::new());
        }
        self.finish_tick(lua)
    }

    fn finish_tick(&self, lua: &Lua) -> Result<()> {
        let ready = self.scheduler.borrow().waiting_for(Wait::Ready, Wait::Ready);
        ready.into_iter().for_each(|id| self.resume(lua, id, MultiValue::new()));
        if self.internals.raw_get("finalizers_due")? {
            self.call::<()>(lua, self.internal("finalize")?, &Origin::default(), ());
        }
        if self.headroom.get() > 0 && lua.used_memory() < self.limits.get().memory / 2 {
            self.headroom.set(0);
        }
        Ok(())
    }

    /// Starts a timer's next turn, unless the last still runs. Does nothing for other jobs.
    fn take_turn(&self, lua: &Lua, id: JobId) -> Result<()> {
        let (mut scheduler, session) = (self.scheduler.borrow_mut(), self.session.borrow());
        let Some(timer) = scheduler.timer(id) else { return Ok(()) };
        timer.due += timer.period;
        let (action, thinker, last_turn, next) =
            (timer.action.clone(), timer.thinker, timer.last_turn, timer.due);
        scheduler.set_wait(id, Some(Wait::Tick(session.world.ticks_in(next))));
        let overrunning = last_turn.is_some_and(|turn| scheduler.is_live(turn));
        let dead = thinker.is_some_and(|bot| !session.world.bot(bot).is_some_and(|bot| bot.is_alive()));
        let origin = scheduler.get(id).map(|job| job.origin.clone()).unwrap_or_default();
        drop((scheduler, session));
        if !overrunning && !dead {
            let args = thinker.map(|bot| self.bot_of(bot)).into_iter().collect::<Result<_>>()?;
            let turn = self.prepare(lua, action, origin)?;
            self.scheduler.borrow_mut().timer(id).map(|timer| timer.last_turn.replace(turn));
            self.resume(lua, turn, args);
        }
        Ok(())
    }

    fn tell(&self, lua: &Lua, id: BotId, news: BotEvent) -> Result<()> {
        let bot = self.bot_of(id)?;
        match news {
            BotEvent::UnseenEnd(pos) => self.session.borrow_mut().warn_of_unseen_end(pos),
            BotEvent::Died(reason) if !bot.is_nil() => self.emit(lua, "died", (bot, reason))?,
            BotEvent::Zone { from, to } if !bot.is_nil() => {
                let class = self.session.borrow().world.class_of(id).unwrap_or(0);
                self.emit(
                    lua,
                    "zone",
                    (bot, self.zone_of(lua, class, to)?, self.zone_of(lua, class, from)?),
                )?;
            }
            BotEvent::Scripted(leg) if !bot.is_nil() => self.start_travel(lua, id, leg)?,
            BotEvent::Died(_) | BotEvent::Zone { .. } | BotEvent::Scripted(_) => {}
            BotEvent::Ended { order, status, reason } => {
                self.assign(lua, id, Duty::Travel, None);
                if matches!(status, Status::Arrived | Status::Stuck) && !bot.is_nil() {
                    self.emit(lua, status.name(), (bot, Variadic::from_iter(reason.clone())))?;
                }
                let wait = Wait::Order(id, order);
                let waiters = self.scheduler.borrow().waiting_for(wait, wait);
                for task in waiters {
                    self.resume(
                        lua,
                        task,
                        (status.name(), Variadic::from_iter(reason.clone())).into_lua_multi(lua)?,
                    );
                }
            }
        }
        Ok(())
    }
}

pub fn is_out_of_memory(error: &Error) -> bool {
    match error {
        Error::CallbackError { cause, .. } => is_out_of_memory(cause),
        other => matches!(other, Error::MemoryError(_)),
    }
}
