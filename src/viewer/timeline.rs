//! What went wrong in the trace, for the timeline and the list of problems.

use serde_json::{Value, json};

use super::draw_list::Axes;
use crate::trace::{Entry, Trace, group_problems};

const MAX_GROUPS: usize = 100;
/// For each group. Problems of one group that are fewer seconds apart than this are one stop on the timeline.
const MAX_STOPS: usize = 50;
const MIN_SECONDS_APART: f64 = 2.0;

pub fn problems(trace: &Trace, axes: Axes) -> Value {
    let stop = |entry: &Entry| {
        let (bot, pos) = entry.bot.map(|(id, point)| (id, axes.to_page(trace.header.pos(point)))).unzip();
        json!({ "time": entry.time, "bot": bot, "pos": pos })
    };
    let groups = group_problems(trace);
    let shown = groups.iter().take(MAX_GROUPS).map(|group| {
        let mut entries = group.entries.clone();
        entries.dedup_by(|later, kept| later.time - kept.time < MIN_SECONDS_APART);
        json!({
            "kind": group.kind.name(),
            "headline": group.headline(trace),
            "particulars": group.particulars(trace),
            "stops": entries.iter().step_by(entries.len() / MAX_STOPS + 1).map(|entry| stop(entry)).collect::<Value>(),
        })
    });
    json!({ "groups": shown.collect::<Value>(), "count": groups.len() })
}
