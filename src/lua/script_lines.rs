//! The text of the scripts as they were loaded. A file may have been saved again since, and not loaded.

use std::ops::RangeInclusive;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::scheduler::LoadId;
use crate::trace::{LineId, ScriptLine, Tracer};

const MAX_LINE_CHARS: usize = 200;
/// Code that is made at run time could have any number of names.
const MAX_FILES: usize = 10_000;

#[derive(Default)]
struct File {
    text: Rc<str>,
    ids: FxHashMap<u32, Option<LineId>>,
}

/// By load and by file. What the prompt has required before any load is under `None`.
#[derive(Default)]
pub struct ScriptLines(FxHashMap<Option<LoadId>, FxHashMap<String, File>>);

impl ScriptLines {
    pub fn add_file(&mut self, load: Option<LoadId>, name: &str, text: &str) {
        self.0.entry(load).or_default().insert(name.into(), File { text: text.into(), ..File::default() });
    }

    pub fn forget(&mut self, load: Option<LoadId>) {
        self.0.remove(&load);
    }

    /// Some lines of one load's file, counted from 1.
    pub fn text(&self, load: Option<LoadId>, name: &str, numbers: RangeInclusive<usize>) -> String {
        let text = self.0.get(&load).and_then(|files| files.get(name)).map_or("", |file| &file.text);
        let wanted = (1..).zip(text.lines()).filter(|(number, _)| numbers.contains(number));
        wanted.map(|(_, line)| line).collect::<Vec<_>>().join("\n")
    }

    /// The id in the trace of a line of one load's file.
    pub fn id(
        &mut self,
        load: Option<LoadId>,
        name: &str,
        number: u32,
        tracer: &mut Tracer,
    ) -> Option<LineId> {
        let files = self.0.entry(load).or_default();
        if let Some(&id) = files.get(name).and_then(|file| file.ids.get(&number)) {
            return id;
        }
        // Lua's messages give only the end of a long path.
        let end = name.strip_prefix("...");
        let whole = end.and_then(|end| files.keys().filter(|known| known.ends_with(end)).min()).cloned();
        let name = whole.unwrap_or_else(|| name.into());
        if files.len() >= MAX_FILES {
            return None;
        }
        let file = files.entry(name.clone()).or_default();
        let text = number.checked_sub(1).and_then(|index| file.text.lines().nth(index as usize));
        let text = text.unwrap_or_default().trim().chars().take(MAX_LINE_CHARS).collect();
        *file.ids.entry(number).or_insert(tracer.line_id(ScriptLine { file: name, number, text }))
    }
}
