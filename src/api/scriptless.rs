//! What stands where Lua's runtime would, in a build without Lua.

use std::cell::{RefCell, RefMut};
use std::path::Path;

use crate::app::commands::bots::{self, NewBot};
use crate::app::{Error, Session};
use crate::bots::BotId;

pub struct Runtime(RefCell<Session>);

impl Runtime {
    pub fn new(session: Session, _script: Option<&Path>) -> Result<Self, Error> {
        Ok(Self(RefCell::new(session)))
    }

    pub fn session(&self) -> RefMut<'_, Session> {
        self.0.borrow_mut()
    }

    pub fn tick(&self) {
        let session = &mut *self.session();

        session.before_tick();
        session.world.tick();
        session.world.take_fixture_events();
        session.trace_outside_changes();
        session.after_tick();
    }

    pub fn poll(&self) {
        self.session().poll_preparations();
    }

    pub fn stop_recording(&self) {}

    pub fn speed(&self) -> Option<f64> {
        Some(1.0)
    }

    pub fn add_bot(&self, bot: NewBot) -> Result<BotId, Error> {
        Ok(bots::spawn(&mut self.session(), bot, None)?.id)
    }

    pub fn remove_bot(&self, id: BotId) {
        self.session().world.remove(id);
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.0.get_mut().close_trace();
    }
}
