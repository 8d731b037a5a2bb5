//! The steps that can be undone and redone.

use std::collections::VecDeque;
use std::sync::Arc;

use super::store::{Change, Store};

const MAX_STEPS: usize = 1000;

/// The changes that take a graph back, to be applied last first.
type Step = Vec<Change>;

#[derive(Clone, Default)]
pub struct History {
    open: Step,
    past: VecDeque<Step>,
    future: Vec<Step>,
    /// While this is set, all changes go into one step.
    pub is_held: bool,
}

impl History {
    pub fn record(&mut self, inverse: Change) {
        self.open.push(inverse);
    }

    pub fn has_open_step(&self) -> bool {
        !self.open.is_empty()
    }

    /// Makes one step of all that was recorded since the last call.
    pub fn end_step(&mut self) {
        if self.has_open_step() && !self.is_held {
            self.future.clear();
            self.past.push_back(std::mem::take(&mut self.open));
            if self.past.len() > MAX_STEPS {
                self.past.pop_front();
            }
        }
    }

    /// False if there is nothing to undo.
    pub fn undo(&mut self, store: &mut Arc<Store>) -> bool {
        self.end_step();
        let Some(step) = self.past.pop_back() else { return false };
        self.future.push(apply(step, Arc::make_mut(store)));
        true
    }

    pub fn redo(&mut self, store: &mut Arc<Store>) -> bool {
        self.end_step();
        let Some(step) = self.future.pop() else { return false };
        self.past.push_back(apply(step, Arc::make_mut(store)));
        true
    }
}

/// Gives the step that undoes this one.
fn apply(step: Step, store: &mut Store) -> Step {
    step.into_iter().rev().map(|change| store.apply(change)).collect()
}
