//! What scripts have drawn, and how much of that the trace has.

use crate::picture::{Color, Mark};
use crate::trace::{TracedMark, Tracer};

/// The oldest half of the marks is dropped when there are this many.
const MAX_MARKS: usize = 100_000;

#[derive(Clone, Default)]
pub struct Marks {
    all: Vec<Mark>,
    /// How many of the first marks the trace has; or `None` if it has some that have gone since.
    traced: Option<usize>,
    has_changed: bool,
}

impl Marks {
    pub fn all(&self) -> &[Mark] {
        &self.all
    }

    pub fn add(&mut self, mark: Mark) {
        if self.all.len() == MAX_MARKS {
            self.all.drain(..MAX_MARKS / 2);
            self.traced = None;
        }
        self.all.push(mark);
        self.has_changed = true;
    }

    pub fn retain(&mut self, is_kept: impl Fn(&Mark) -> bool) {
        let count = self.all.len();
        self.all.retain(is_kept);
        if self.all.len() < count {
            (self.traced, self.has_changed) = (None, true);
        }
    }

    pub(super) fn trace_when_due(&mut self, tracer: &mut Tracer, time: f64) {
        if self.has_changed && tracer.has_room_for_marks(time) {
            self.trace(tracer, time);
        }
    }

    pub(super) fn trace(&mut self, tracer: &mut Tracer, time: f64) {
        if !tracer.keeps_positions() || !std::mem::take(&mut self.has_changed) {
            return;
        }
        let header = tracer.header();
        let marks = self.all[self.traced.unwrap_or(0)..].iter().map(|mark| TracedMark {
            pos: header.point(mark.pos),
            figure: mark.figure.map(|pos| header.point(pos)),
            color: mark.color.map(|Color(red, green, blue)| [red, green, blue]),
            line: mark.line,
        });
        tracer.add_marks(time, self.traced.is_none(), marks.collect());
        self.traced = Some(self.all.len());
    }
}
