//! Driving `recorder.lua` from outside.

use std::path::PathBuf;

use mlua::{IntoLuaMulti, Table};

use super::scheduler::Origin;
use super::{OWN_CHUNK, Runtime, compile, errors};
use crate::formats::config::Rule;
use crate::formats::walk::Entry;
use crate::geometry::Vec3;
use crate::session::{BadInput, files};

const RECORDER: &str = include_str!("../../scripts/recorder.lua");

impl Runtime {
    /// Starts the recorder on positions that [`Self::record`] will give it. False if that failed.
    pub fn start_recording(&self, rule: Option<Rule>) -> bool {
        let options = self.lua.create_table_from([("rule", rule.map(Rule::name))]);
        options.is_ok_and(|options| self.tell_recorder("start", (mlua::Nil, options)))
    }

    /// `feet` is where a sample puts the walker.
    pub fn record(&self, entry: Entry, feet: impl FnOnce([f64; 3]) -> Vec3) -> bool {
        match entry {
            Entry::Sample { elapsed, pos } => {
                self.context.vector_of(feet(pos)).is_ok_and(|pos| self.tell_recorder("feed", (pos, elapsed)))
            }
            Entry::Pause => self.tell_recorder("pause", ()),
            Entry::Resume => self.tell_recorder("resume", ()),
            Entry::Mark => self.tell_recorder("mark", ()),
        }
    }

    pub(super) fn stop_recording(&self) {
        self.tell_recorder("stop", ());
    }

    /// The user's copy of the recorder, if the config names one.
    pub(super) fn recorder_path(&self) -> Option<PathBuf> {
        let session = self.session();
        Some(&session.config.recorder.script)
            .filter(|name| !name.is_empty())
            .map(|name| session.beside_config(name))
    }

    /// Scripts keep the one `recorder` table; a new recorder's functions are put into it.
    pub(super) fn load_recorder(&self) -> Result<(), BadInput> {
        let (name, source) = match self.recorder_path() {
            Some(path) => (format!("@{}", path.display()), files::read_text(&path)?),
            None => (format!("{OWN_CHUNK}recorder.lua"), RECORDER.into()),
        };
        let compiled = self
            .context
            .internal("new_globals")
            .and_then(|new| compile(&self.lua, &name, &source, Some(&new.call(())?)));
        let chunk = compiled.map_err(|error| BadInput(errors::message(&error)))?;
        let module = self.context.call::<Table>(&self.lua, chunk, &Origin::default(), ());
        let module = module.ok_or_else(|| {
            BadInput(format!("{}: the recorder must return its table of functions", &name[1..]))
        })?;
        self.stop_recording();
        self.ask::<()>("set_recorder", module);
        Ok(())
    }

    fn tell_recorder(&self, name: &str, args: impl IntoLuaMulti) -> bool {
        args.into_lua_multi(&self.lua)
            .is_ok_and(|args| self.ask::<()>("tell_recorder", (name, args)).is_some())
    }
}
