//! The steps that can be undone and redone.

use std::collections::VecDeque;

const MAX_STEPS: usize = 1000;

/// Each step is a list of changes that take the subject back, to be applied last first.
#[derive(Clone, Debug)]
pub struct History<Change> {
    open: Vec<Change>,
    past: VecDeque<Vec<Change>>,
    future: Vec<Vec<Change>>,
    /// While this is set, all that is done goes into one step.
    pub is_held: bool,
}

impl<Change> Default for History<Change> {
    fn default() -> Self {
        Self { open: Vec::new(), past: VecDeque::new(), future: Vec::new(), is_held: false }
    }
}

impl<Change> History<Change> {
    pub fn note(&mut self, inverse: Change) {
        self.open.push(inverse);
    }

    pub fn has_open_step(&self) -> bool {
        !self.open.is_empty()
    }

    /// Makes one step of all that was noted since the last call.
    pub fn end_step(&mut self) {
        if !self.open.is_empty() && !self.is_held {
            self.future.clear();
            self.past.push_back(std::mem::take(&mut self.open));
            if self.past.len() > MAX_STEPS {
                self.past.pop_front();
            }
        }
    }

    /// `apply` makes a change and gives its inverse. False if there is nothing to undo.
    pub fn undo(&mut self, apply: impl FnMut(Change) -> Change) -> bool {
        self.end_step();
        self.past
            .pop_back()
            .map(|step| self.future.push(step.into_iter().rev().map(apply).collect()))
            .is_some()
    }

    pub fn redo(&mut self, apply: impl FnMut(Change) -> Change) -> bool {
        self.end_step();
        self.future
            .pop()
            .map(|step| self.past.push_back(step.into_iter().rev().map(apply).collect()))
            .is_some()
    }
}
