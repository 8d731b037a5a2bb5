//! Asking the scripts who may use their links, and running the `travel` functions that take bots over them.

use mlua::{Function, IntoLuaMulti, Lua, Result, Table, Value};

use super::context::Context;
use super::scheduler::{BotSlot, JobInfo};
use crate::body::{Leg, Move};
use crate::bots::{Bot, BotId};

impl Context {
    /// Bars the bot from each kind of link whose `allow` refuses it.
    pub fn ask_allowed_kinds(&self, lua: &Lua, id: BotId) -> Result<()> {
        let team = self.session.borrow().world.bot(id).and_then(|bot| bot.acting_team().map(str::to_owned));
        self.bar_kinds(lua, id, team.as_deref())
    }

    /// As [`Self::ask_allowed_kinds`], for a bot that acts for a team.
    pub fn bar_kinds(&self, lua: &Lua, id: BotId, team: Option<&str>) -> Result<()> {
        let barred = self.barred_kinds(lua, Some(id), team)?;
        let mut session = self.session.borrow_mut();
        if !barred.is_empty() || session.world.bot(id).is_some_and(Bot::has_barred_kinds) {
            session.world.set_barred_kinds(id, barred);
        }
        Ok(())
    }

    /// The kinds of link that a bot, or anyone of a team, may not use. With no bot, an `allow` that is a function refuses nobody.
    pub fn barred_kinds(
        &self,
        lua: &Lua,
        bot: Option<BotId>,
        team: Option<&str>,
    ) -> Result<Vec<&'static str>> {
        let mut barred = Vec::new();
        let kinds: Vec<(String, Table)> = self.link_kinds.pairs().collect::<Result<_>>()?;
        for (name, kind) in kinds {
            let is_allowed = match (kind.raw_get("allow")?, bot) {
                (Value::Function(allow), Some(bot)) => {
                    let info = JobInfo { bot: Some(bot), ..self.info_for(&allow) };
                    self.call(lua, allow, &info, self.lua_bot(bot)?).unwrap_or(false)
                }
                (Value::Table(teams), _) => {
                    teams.sequence_values::<String>().any(|it| it.ok().as_deref() == team)
                }
                _ => true,
            };
            barred.extend(Move::custom(&name).ok().filter(|_| !is_allowed).map(Move::kind));
        }
        Ok(barred)
    }

    /// Runs the `travel` function that takes a bot along a custom link. With no such function, the leg fails.
    pub fn start_travel(&self, lua: &Lua, id: BotId, leg: Leg) -> Result<()> {
        self.ask_allowed_kinds(lua, id)?;
        if !self.session.borrow_mut().world.bot_mut(id).is_some_and(Bot::accept_traversal) {
            return Ok(());
        }
        let Some(kind) = self.link_kinds.raw_get::<Option<Table>>(leg.movement.kind())? else {
            if let Some(bot) = self.session.borrow_mut().world.bot_mut(id) {
                bot.end_traversal();
            }
            return Ok(());
        };
        let travel: Function = kind.raw_get("travel")?;
        let info = JobInfo { bot: Some(id), traveller: Some(id), ..self.info_for(&travel) };
        let task = self.create_task(lua, self.internal("travel")?, info)?;
        self.set_bot_job(lua, id, BotSlot::Travel, Some(task));
        let args = (travel, self.lua_bot(id)?, self.lua_vector(leg.from)?, self.lua_vector(leg.to)?);
        self.resume(lua, task, args.into_lua_multi(lua)?);
        Ok(())
    }

    /// Cancels the `travel` function of a bot that has been taken off its link.
    pub fn end_travel_unless_traversing(&self, lua: &Lua, id: BotId) {
        if !self.session.borrow().world.bot(id).is_some_and(Bot::is_traversing) {
            self.set_bot_job(lua, id, BotSlot::Travel, None);
        }
    }
}
