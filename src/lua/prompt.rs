//! Running what is typed at a prompt.

use mlua::{Error, Function, Lua, Table};

use super::scheduler::Origin;
use super::{Runtime, compile};
use crate::app::Urgency;

/// An expression, or else statements. A leading `local` is dropped, or its name would end with the entry.
fn compile_entry(lua: &Lua, source: &str, globals: Option<&Table>) -> mlua::Result<Function> {
    let attempt = |source: &str| compile(lua, "=repl", source, globals);
    let global = source.trim_start().strip_prefix("local ").and_then(|rest| attempt(rest).ok());
    global.map_or_else(|| attempt(&format!("return {source}")), Ok).or_else(|as_expression| {
        attempt(source)
            .map_err(|as_statement| if is_open(&as_expression) { as_expression } else { as_statement })
    })
}

/// Lua calls an unclosed quote unfinished too, but no further line could close it.
fn is_open(error: &Error) -> bool {
    matches!(error, Error::SyntaxError { incomplete_input: true, message } if !message.contains("unfinished string"))
}

/// Whether more lines could complete an entry.
pub fn is_unfinished(source: &str) -> bool {
    compile_entry(&Lua::new(), source, None).is_err_and(|error| is_open(&error))
}

impl Runtime {
    /// Starts an entry that a person has typed. Edits that it makes to a graph outlive the program.
    pub fn enter(&self, source: &str) {
        self.session().expect_edits();
        self.evaluate(source);
        self.session().write_drafts(Urgency::BeforeAnswer);
    }

    /// Starts an entry. Its results, or its error, are printed when it ends.
    pub fn evaluate(&self, source: &str) {
        let context = &self.context;
        let started = context.internals.raw_get("prompt").and_then(|globals| {
            let chunk = compile_entry(&self.lua, source, Some(&globals))?;
            let task = context.prepare(
                &self.lua,
                context.internal("evaluate")?,
                Origin { site: "repl".into(), ..Origin::default() },
            )?;
            context.entry.set(Some(task));
            context.resume(&self.lua, task, [mlua::Value::Function(chunk)].into_iter().collect());
            Ok(())
        });
        started.unwrap_or_else(|error| context.report(&error));
    }

    /// Whether the last entry is still waiting for something.
    pub fn is_entry_running(&self) -> bool {
        self.context.entry.get().is_some_and(|task| self.context.scheduler.borrow().is_live(task))
    }

    pub fn cancel_entry(&self) {
        self.context.entry.get().inspect(|&task| _ = self.context.cancel(&self.lua, task));
    }

    /// The names that could finish the last part of a path such as `level.pl` or `guard:mo`.
    pub fn complete(&self, path: &str) -> Vec<String> {
        self.ask("complete", path).unwrap_or_default()
    }
}
