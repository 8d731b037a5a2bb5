//! The latest lines of a console.

use std::collections::VecDeque;

use serde::Serialize;

const MAX_LINES: usize = 200;
const MAX_ERRORS: usize = 3;
const MAX_LINE_CHARS: usize = 4000;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LineKind {
    /// What was typed at a prompt, and an error that it caused.
    Entry,
    EntryError,
    Output,
    Note,
    Warning,
    Error,
    /// A reload, which clears the errors before it.
    Reloaded,
}

/// What kind of line a world has to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MessageKind {
    /// A script printed it.
    Print,
    /// News, such as that a file has been reloaded.
    Note,
    /// Something is amiss, but the world carries on as it should.
    Warning,
    /// A script failed, or a file could not be read again or saved.
    Error,
}

impl LineKind {
    pub fn message_kind(self) -> MessageKind {
        match self {
            Self::Output => MessageKind::Print,
            Self::Warning => MessageKind::Warning,
            Self::Error | Self::EntryError => MessageKind::Error,
            Self::Entry | Self::Note | Self::Reloaded => MessageKind::Note,
        }
    }
}

#[derive(Clone, Serialize)]
pub struct TranscriptLine {
    pub number: u64,
    #[serde(rename = "tone")]
    pub kind: LineKind,
    pub text: String,
}

#[derive(Default, Serialize)]
pub struct Transcript {
    pub lines: VecDeque<TranscriptLine>,
    /// The latest errors since the last reload, however much has been printed after them.
    errors: VecDeque<TranscriptLine>,
}

impl Transcript {
    pub fn count(&self) -> u64 {
        self.lines.back().map_or(0, |line| line.number)
    }

    pub fn add(&mut self, kind: LineKind, text: &str) {
        let line = TranscriptLine {
            number: self.count() + 1,
            kind,
            text: text.chars().take(MAX_LINE_CHARS).collect(),
        };
        match kind {
            LineKind::Error => self.errors.push_back(line.clone()),
            LineKind::Reloaded => self.errors.clear(),
            _ => {}
        }
        self.lines.push_back(line);
        self.lines.drain(..self.lines.len().saturating_sub(MAX_LINES));
        self.errors.drain(..self.errors.len().saturating_sub(MAX_ERRORS));
    }
}
