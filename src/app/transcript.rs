//! The latest lines of a console, for a viewer that may be opened at any time.

use std::collections::VecDeque;

use serde::Serialize;

use crate::trace::MessageKind;

const MAX_LINES: usize = 1000;
/// For each kind and subject.
const MAX_NOTICES: usize = 3;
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
}

impl LineKind {
    pub fn message_kind(self) -> MessageKind {
        match self {
            Self::Output => MessageKind::Print,
            Self::Warning => MessageKind::Warning,
            Self::Error | Self::EntryError => MessageKind::Error,
            Self::Entry | Self::Note => MessageKind::Note,
        }
    }
}

#[derive(Clone, Serialize)]
pub struct TranscriptLine {
    pub number: u64,
    #[serde(rename = "tone")]
    pub kind: LineKind,
    pub text: String,
    /// For a notice, what it is about, such as `"script"`.
    #[serde(skip)]
    subject: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Transcript {
    lines: VecDeque<TranscriptLine>,
    /// The latest errors and warnings that still hold, however much has been printed after them.
    notices: Vec<TranscriptLine>,
    /// Changes whenever the rest does.
    #[serde(skip)]
    pub revision: u64,
}

impl Transcript {
    pub fn count(&self) -> u64 {
        self.lines.back().map_or(0, |line| line.number)
    }

    pub fn add(&mut self, kind: LineKind, text: &str) {
        self.revision += 1;
        let line = TranscriptLine { number: self.count() + 1, kind, text: shortened(text), subject: None };
        if matches!(kind, LineKind::Error | LineKind::Warning) {
            self.notices.push(line.clone());
            self.limit_notices();
        }
        self.lines.push_back(line);
        self.lines.drain(..self.lines.len().saturating_sub(MAX_LINES));
    }

    /// Says what the notices after the line with this `number` are about, unless that is known.
    pub fn attribute(&mut self, number: u64, subject: &str) {
        for notice in self.notices.iter_mut().filter(|notice| notice.number > number) {
            notice.subject.get_or_insert_with(|| subject.into());
        }
        self.limit_notices();
    }

    /// Withdraws the notices up to the line with this `number` that are about a subject, or are errors in the file at `path`.
    pub fn withdraw(&mut self, number: u64, subject: &str, path: &str) {
        self.revision += 1;
        self.notices.retain(|notice| {
            let is_in_file = notice.kind == LineKind::Error && notice.text.contains(&format!(" {path}:"));
            notice.number > number || notice.subject.as_deref() != Some(subject) && !is_in_file
        });
    }

    fn limit_notices(&mut self) {
        let Some(TranscriptLine { kind, subject, .. }) = self.notices.last().cloned() else { return };
        let is_alike = |notice: &TranscriptLine| notice.kind == kind && notice.subject == subject;
        let mut excess =
            self.notices.iter().filter(|notice| is_alike(notice)).count().saturating_sub(MAX_NOTICES);
        self.notices.retain(|notice| {
            let is_dropped = excess > 0 && is_alike(notice);
            excess -= usize::from(is_dropped);
            !is_dropped
        });
    }
}

/// A line, cut with a mark if it is too long to keep.
pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(MAX_LINE_CHARS) {
        Some((end, _)) => format!("{}… ({} more bytes)", &text[..end], text.len() - end),
        None => text.into(),
    }
}
