//! The flags for tracing a run, giving its script arguments, and testing over seeds.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::Value;

use crate::app::{Error, Repeatable, Session, files};
use crate::lua::Runtime;

const MAX_SEEDS: u64 = 100_000;

#[derive(Args)]
pub struct DebuggingArgs {
    /// Record the run, for `waypost replay` and `waypost view --replay`
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Give the script `sim.args.KEY`
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = Setting::parse)]
    pub settings: Vec<Setting>,
}

impl DebuggingArgs {
    /// A runtime with the script's arguments, which has yet to start.
    pub fn runtime(&self, session: Session, script: Option<&Path>) -> Result<Runtime, Error> {
        let runtime = Runtime::new(session, script)?;
        for setting in &self.settings {
            runtime.set_arg(&setting.key, &setting.value())?;
        }
        Ok(runtime)
    }

    /// As [`Self::runtime`], writing the trace if one was asked for.
    pub fn traced_runtime(
        &self,
        session: Session,
        script: Option<&Path>,
        repeatable: Repeatable,
    ) -> Result<Runtime, Error> {
        let runtime = self.runtime(session, script)?;
        if let Some(path) = &self.trace {
            // A run that cannot start must leave the last trace alone.
            script.map(files::read_text).transpose()?;
            runtime.session().start_trace(path, repeatable)?;
        }
        Ok(runtime)
    }
}

#[derive(Clone)]
pub struct Setting {
    pub key: String,
    pub text: String,
}

impl Setting {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let (key, text) = text
            .split_once('=')
            .filter(|(key, _)| !key.is_empty())
            .ok_or("it must be key=value, as in bots=8")?;
        Ok(Self { key: key.into(), text: text.into() })
    }

    /// A number or a flag, if it would print as it was typed. So `007` and `1.10` stay text.
    pub fn value(&self) -> Value {
        let typed = serde_json::from_str(&self.text).ok();
        let is_same = |value: &Value| {
            let printed = value.to_string();
            (value.is_number() || value.is_boolean()) && printed == self.text
        };
        typed.filter(is_same).unwrap_or_else(|| self.text.as_str().into())
    }
}

#[derive(Clone)]
pub struct Seeds(pub Vec<u64>);

impl Seeds {
    /// Reads seeds and ranges between commas. A range has both its ends.
    pub fn parse(text: &str) -> Result<Self, String> {
        let number = |text: &str| {
            text.trim()
                .parse::<u64>()
                .map_err(|_| format!("`{text}` is no seed; give a list such as 1..20 or 3,7"))
        };
        let mut seeds = Vec::new();
        for part in text.split(',') {
            let (first, last) = part.split_once("..").unwrap_or((part, part));
            let (first, last) = (number(first)?, number(last)?);
            match last.checked_sub(first) {
                None => return Err(format!("`{part}` has no seeds; put the lower first")),
                Some(more) if more >= MAX_SEEDS - seeds.len() as u64 => {
                    return Err(format!("that is more than {MAX_SEEDS} seeds"));
                }
                Some(_) => seeds.extend(first..=last),
            }
        }
        seeds.sort_unstable();
        seeds.dedup();
        Ok(Self(seeds))
    }
}
