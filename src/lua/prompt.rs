//! Running what is typed at a prompt.

use mlua::{Error, Function};

use super::scheduler::JobId;
use super::{Runtime, compile};

pub enum Entry {
    /// More lines may complete it.
    Unfinished,
    /// Its results, or its error, are printed when it ends.
    Started(Option<JobId>),
}

impl Runtime {
    pub fn enter(&self, source: &str) -> Entry {
        let as_statement = |_| compile(&self.lua, "=repl", source);
        let started = compile(&self.lua, "=repl", &format!("return {source}"))
            .or_else(as_statement)
            .and_then(|chunk| {
                self.context.spawn(&self.lua, self.lua.named_registry_value::<Function>("evaluate")?, chunk)
            });
        match started {
            Err(Error::SyntaxError { incomplete_input: true, message })
                if !message.contains("unfinished string") =>
            {
                Entry::Unfinished
            }
            other => Entry::Started(other.inspect_err(|error| self.context.report(error)).ok()),
        }
    }

    pub fn is_running(&self, task: JobId) -> bool {
        self.context.scheduler.borrow().is_live(task)
    }
}
