//! What the world brings to scripts: ticks, events, and bots that come and go.

use std::time::Instant;

use mlua::{IntoLuaMulti, Lua, MultiValue, Result, Table, Value, Variadic};

use super::context::Context;
use super::scheduler::{BotSlot, Job, JobId, JobKind, Timer, Wait};
use super::values::{Tables, object, record};
use crate::app::Session;
use crate::app::commands::formations;
use crate::body::FixtureEvent;
use crate::bots::{Bot, BotEvent, BotId, Status};

/// Events that may be queued for the game.
const MAX_EVENTS: usize = 100_000;

impl Context {
    pub fn tick(&self, lua: &Lua) -> Result<()> {
        let events = self.tick_world();
        let due = self.scheduler.borrow().waiting_for(Wait::Tick(self.session.borrow().world.ticks()));
        let changes = self.session.borrow_mut().world.take_fixture_events();
        for FixtureEvent { id, state, bot } in changes {
            let bot = bot.map_or(Ok(Value::Nil), |id| self.lua_bot(BotId(id)))?;
            self.emit(lua, "fixture", (self.lua_fixture(lua, id)?, state.name(), bot))?;
        }
        for (bot, event) in events {
            self.handle_bot_event(lua, bot, event)?;
        }
        for id in due {
            self.fire_timer(lua, id)?;
            self.resume(lua, id, MultiValue::new());
        }
        let ready = self.scheduler.borrow().waiting_for(Wait::Ready);
        for id in ready {
            self.resume(lua, id, MultiValue::new());
        }
        if self.internals.raw_get("finalizers_due")? {
            self.call_internal::<()>(lua, "finalize", ());
        }
        if self.extra_memory.get() > 0 && lua.used_memory() < self.limits.get().memory / 2 {
            self.extra_memory.set(0);
        }
        self.session.borrow_mut().after_tick();
        Ok(())
    }

    fn tick_world(&self) -> Vec<(BotId, BotEvent)> {
        let mut session = self.session.borrow_mut();
        let (started, planned_before) = (Instant::now(), session.world.planning_time());
        formations::revise_marches(&mut session.world);
        session.before_tick();
        let events = session.world.tick();
        let (time, planned) = (session.world.time(), session.world.planning_time());
        session.console.time = session.console.time.and(Some(time));
        drop(session);
        self.trace_changes(None);
        let mut profile = self.profile.borrow_mut();
        profile.moving.add(started.elapsed().saturating_sub(planned - planned_before));
        profile.count_planning(planned);
        events
    }

    /// Queues an event for the game, if the game listens for it, and runs the scripts' handlers.
    pub fn emit(&self, lua: &Lua, event: &str, args: impl IntoLuaMulti) -> Result<()> {
        let args = args.into_lua_multi(lua)?;
        let mut subscriptions = self.subscriptions.borrow_mut();
        if subscriptions.names.contains(event) && subscriptions.queued.len() < MAX_EVENTS {
            subscriptions.queued.push((event.into(), self.args_to_json(&args, Tables::Plain)?));
        }
        drop(subscriptions);
        self.call_handlers(lua, event, args)
    }

    /// Runs each handler of an event as a task of its own.
    pub fn call_handlers(&self, lua: &Lua, event: &str, args: MultiValue) -> Result<()> {
        let handlers = self.scheduler.borrow().handlers(event);
        for id in handlers {
            let (action, info) = match self.scheduler.borrow().get(id) {
                Some(Job { kind: JobKind::Handler { action, .. }, info, .. }) => {
                    (action.clone(), info.clone())
                }
                _ => continue,
            };
            if !self.loads.borrow().is_being_replaced(info.load) {
                let task = self.create_task(lua, action, info)?;
                self.scheduler
                    .borrow_mut()
                    .set_subject(task, args.front().and_then(|first| self.bot_id(first)));
                self.resume(lua, task, args.clone());
            }
        }
        Ok(())
    }

    /// Starts a timer's next task, unless the last still runs. Does nothing for other jobs.
    fn fire_timer(&self, lua: &Lua, id: JobId) -> Result<()> {
        let mut scheduler = self.scheduler.borrow_mut();
        let Some(timer) = scheduler.timer(id) else { return Ok(()) };
        timer.due += timer.period;
        let Timer { action, due, bot, last_task, .. } = timer.clone();
        let session = self.session.borrow();
        scheduler.set_wait(id, Some(Wait::Tick(session.world.ticks_in(due))));
        let is_running = last_task.is_some_and(|task| scheduler.is_live(task));
        let is_dead = bot.is_some_and(|bot| !session.world.bot(bot).is_some_and(Bot::is_alive));
        if is_running || is_dead {
            return Ok(());
        }
        let info = scheduler.get(id).map(|job| job.info.clone()).unwrap_or_default();
        drop((scheduler, session));
        let args = bot.into_iter().map(|bot| self.lua_bot(bot)).collect::<Result<_>>()?;
        let task = self.create_task(lua, action, info)?;
        if let Some(timer) = self.scheduler.borrow_mut().timer(id) {
            timer.last_task = Some(task);
        }
        self.resume(lua, task, args);
        Ok(())
    }

    fn handle_bot_event(&self, lua: &Lua, id: BotId, event: BotEvent) -> Result<()> {
        let bot = self.lua_bot(id)?;
        match event {
            BotEvent::OverFloor(goal) => self.warn_about(id, |session| session.warn_of_way_over_floor(goal)),
            BotEvent::UnseenEnd(pos) => self.warn_about(id, |session| session.warn_of_unseen_end(pos)),
            BotEvent::Ended { order, status, reason, is_inner } => {
                self.end_travel_unless_traversing(lua, id);
                let words = || -> Variadic<_> {
                    reason
                        .iter()
                        .map(|reason| self.session.borrow().world.words_for(id, reason).to_owned())
                        .collect()
                };
                if matches!(status, Status::Arrived | Status::Stuck) && !is_inner && !bot.is_nil() {
                    self.emit(lua, status.name(), (bot, words()))?;
                }
                let waiters = self.scheduler.borrow().waiting_for(Wait::Order(id, order));
                for task in waiters {
                    self.resume(lua, task, (status.name(), words()).into_lua_multi(lua)?);
                }
            }
            BotEvent::LinkFailed { .. }
            | BotEvent::Ordered(_)
            | BotEvent::Planned(_)
            | BotEvent::Setback(_)
            | BotEvent::HeldUp => {}
            _ if bot.is_nil() => {}
            BotEvent::Died(reason) => {
                self.end_travel_unless_traversing(lua, id);
                self.emit(lua, "died", (bot, reason))?;
            }
            BotEvent::PlansScripted => self.ask_allowed_kinds(lua, id)?,
            BotEvent::Zone { from, to } => {
                let class = self.session.borrow().world.bot_class_index(id).unwrap_or(0);
                let zone = |zone| self.lua_zone(lua, class, zone);
                self.emit(lua, "zone", (bot, zone(to)?, zone(from)?))?;
            }
            BotEvent::Scripted(leg) => self.start_travel(lua, id, leg)?,
        }
        Ok(())
    }

    fn warn_about(&self, bot: BotId, warn: impl FnOnce(&mut Session)) {
        self.speak_of(Some(bot));
        warn(&mut self.session.borrow_mut());
        self.speak_of(None);
        let line = self.session.borrow().tracer.last_line(bot);
        self.trace_changes(line);
    }

    /// Makes a bot's one table.
    pub fn register_bot(&self, lua: &Lua, id: BotId) -> Result<Table> {
        let labels = |bot: &Bot| (bot.name.clone(), bot.team.clone(), bot.physics.class.name.clone());
        let (name, team, class) = self.session.borrow().world.bot(id).map(labels).unwrap_or_default();
        let table = object!(lua, self.meta.bot, memory = lua.create_table()?)?;
        table.raw_set(&self.id_key, id.0)?;
        table.raw_set(&self.fields_key, record!(lua, id = id.0, name, team, class)?)?;
        self.bots.raw_set(id.0, &table)?;
        Ok(table)
    }

    pub fn remove_bot(&self, lua: &Lua, id: BotId) -> Result<()> {
        self.session.borrow_mut().world.remove(id);
        self.bots.raw_set(id.0, Value::Nil)?;
        for slot in [BotSlot::Behaviour, BotSlot::QuickThink, BotSlot::SlowThink, BotSlot::Travel] {
            self.set_bot_job(lua, id, slot, None);
        }
        Ok(())
    }
}
