//! Running what is typed at a prompt.

use mlua::{Error, Function, Lua, Table};

use super::chunk::compile;
use super::runtime::Runtime;
use super::scheduler::JobInfo;
use crate::app::DraftDeadline;

/// Compiles an expression, or else statements. A leading `local` is dropped, or its name would end with the entry.
fn compile_entry(lua: &Lua, source: &str, globals: Option<&Table>) -> mlua::Result<Function> {
    let attempt = |source: &str| compile(lua, "=repl", source, globals);
    if let Some(rest) = source.trim_start().strip_prefix("local ")
        && let Ok(chunk) = attempt(rest)
    {
        return Ok(chunk);
    }
    match attempt(&format!("return {source}")) {
        Ok(expression) => Ok(expression),
        Err(error) if needs_more_input(&error) => attempt(source).or(Err(error)),
        Err(_) => attempt(source),
    }
}

/// Lua calls an unclosed quote unfinished too, but no further line could close it.
fn needs_more_input(error: &Error) -> bool {
    matches!(error, Error::SyntaxError { incomplete_input: true, message } if !message.contains("unfinished string"))
}

/// Whether more lines could complete an entry.
pub fn is_unfinished(source: &str) -> bool {
    compile_entry(&Lua::new(), source, None).is_err_and(|error| needs_more_input(&error))
}

impl Runtime {
    /// Starts an entry that a person has typed. Edits that it makes to a graph outlive the program.
    pub fn submit_entry(&self, source: &str) {
        self.session().expect_edits();
        self.start_entry(source, true);
        self.poll();
        self.session().write_drafts(DraftDeadline::BeforeAnswer);
    }

    /// Starts an entry. Its results, or its error, are printed when it ends.
    pub fn evaluate(&self, source: &str) {
        self.start_entry(source, false);
    }

    fn start_entry(&self, source: &str, is_typed: bool) {
        let context = &self.context;
        context.is_entry_typed.set(is_typed);
        let started = context.internals.raw_get("prompt").and_then(|globals| {
            let chunk = compile_entry(&self.lua, source, Some(&globals))?;
            let info = JobInfo { site: "repl".into(), ..JobInfo::default() };
            let task = context.create_task(&self.lua, context.internal("evaluate")?, info)?;
            context.entry.set(Some(task));
            context.resume(&self.lua, task, [mlua::Value::Function(chunk)].into_iter().collect());
            Ok(())
        });
        context.report(started);
    }

    pub fn cancel_entry(&self) {
        if let Some(task) = self.context.entry.get() {
            self.context.cancel(&self.lua, task);
        }
    }

    /// Cancels the entry that waits; or else the oldest job in the background.
    pub fn cancel(&self) {
        if self.is_entry_running() {
            self.cancel_entry();
        } else {
            self.session().workers.cancel();
        }
    }

    /// The names that could finish the last part of a path such as `level.pl` or `guard:mo`.
    pub fn complete(&self, path: &str) -> Vec<String> {
        self.context.call_internal(&self.lua, "complete", path).unwrap_or_default()
    }
}
