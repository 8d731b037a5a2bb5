//! An entry, in words and as JSON.

use serde_json::{Value, json};

use super::entry::{Entry, Event, MessageKind, Site};
use super::store::Trace;
use crate::authoring::explain::counted;
use crate::bots::Status;
use crate::geometry::round_for_display;

impl Event {
    /// One word for the event, as `bot:history` and `replay --json` give it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Added(_) => "added",
            Self::Removed => "removed",
            Self::Team { .. } => "team",
            Self::Warped => "warped",
            Self::Respawned => "respawned",
            Self::Order { .. } => "order",
            Self::Plan { .. } => "plan",
            Self::Setback(_) => "setback",
            Self::HeldUp(_) => "held_up",
            Self::Ended { status, .. } => status.name(),
            Self::Died(_) => "died",
            Self::Log(_) => "log",
            Self::Waits(_) => "wait",
            Self::Message(MessageKind::Print, _) => "print",
            Self::Message(MessageKind::Note, _) => "note",
            Self::Message(MessageKind::Warning, _) => "warning",
            Self::Message(MessageKind::Error, _) => "error",
            Self::Fixture { .. } | Self::Lock { .. } => "fixture",
            Self::Obstructed(_) | Self::Moved(_) | Self::Unobstructed(_) => "obstruction",
            Self::Marks { .. } => "marks",
            Self::LevelChanged => "level",
        }
    }
}

impl Trace {
    /// What an entry tells, with its bot left unsaid.
    pub fn describe(&self, entry: &Entry) -> String {
        let here = entry.bot.map(|(_, pos)| self.header.format(pos)).unwrap_or_default();
        let site = |site: &Site| {
            let noun = if site.cost.is_some() { "paint" } else { "obstruction" };
            format!("{noun} at {}", self.header.format(site.center))
        };
        match &entry.event {
            Event::Added(info) => format!("added at {here}, as a {}", info.class),
            Event::Removed => format!("removed at {here}"),
            Event::Team { new: Some(team), .. } => format!("joined the team {team}"),
            Event::Team { new: None, .. } => "left its team".into(),
            Event::Warped => format!("warped to {here}"),
            Event::Respawned => format!("respawned at {here}"),
            Event::Order { name, goal, options, skipped } => {
                let parts: Vec<_> =
                    name.iter().cloned().chain(goal.map(|goal| self.header.format(goal))).collect();
                let goal = if parts.is_empty() { "a goal that has gone".into() } else { parts.join(" at ") };
                let options = if options.is_empty() { String::new() } else { format!(", with {options}") };
                let skipped = match skipped {
                    0 => String::new(),
                    count => {
                        format!(" (after {} in quick succession)", counted(*count as usize, "other order"))
                    }
                };
                format!("sent to {goal}{options}{skipped}")
            }
            Event::Plan { via, cause, seconds, points, links } => {
                let (again, cause) =
                    cause.as_ref().map(|cause| (" again", format!(", since {cause}"))).unwrap_or_default();
                let Some(legs) = points.len().checked_sub(1) else {
                    return format!("planned{again} by a flow field{cause}");
                };
                let mut kinds: Vec<_> = links.iter().map(|(_, kind)| kind.as_ref()).collect();
                kinds.dedup();
                let kinds = if kinds.is_empty() { String::new() } else { format!(" ({})", kinds.join(", ")) };
                let seconds = round_for_display(f64::from(*seconds));
                format!("planned{again} by the {via}{cause}: {}{kinds}, {seconds} s", counted(legs, "leg"))
            }
            Event::Setback(cause) => format!("set back at {here}: {}", cause.words()),
            Event::HeldUp(cause) => format!("held up at {here}: {}", cause.words()),
            Event::Ended { status, cause, .. } => {
                let cause = cause.as_ref().map(|cause| format!(": {}", cause.words())).unwrap_or_default();
                match status {
                    Status::Arrived => format!("arrived at {here}{cause}"),
                    Status::NoRoute => format!("no route{cause}"),
                    _ => format!("{}{cause}", status.name()),
                }
            }
            Event::Died(reason) => format!("died at {here}: {reason}"),
            Event::Waits(what) => format!("waits {what}"),
            Event::Log(text) | Event::Message(_, text) => text.clone(),
            Event::Fixture { name, state } => format!("`{name}` is {state}"),
            Event::Lock { name, teams: None } => format!("`{name}` is unlocked"),
            Event::Lock { name, teams: Some(teams) } if teams.is_empty() => format!("`{name}` is locked"),
            Event::Lock { name, teams: Some(teams) } => {
                format!("`{name}` is locked to all but {}", teams.join(", "))
            }
            Event::Obstructed(added) => format!("a new {}", site(added)),
            Event::Moved(moved) => format!("the {} has moved there", site(moved)),
            Event::Unobstructed(id) => {
                format!("the {} is gone", self.site(*id).map_or("obstruction".into(), site))
            }
            Event::Marks { replaces: true, marks } => {
                format!("the marks are cleared, and {} drawn", marks.len())
            }
            Event::Marks { marks, .. } => format!("{} drawn", counted(marks.len(), "mark")),
            Event::LevelChanged => "the level was read again".into(),
        }
    }

    pub fn entry_json(&self, entry: &Entry) -> Value {
        let line = self.line(entry.line);
        json!({
            "time": entry.time,
            "kind": entry.event.kind(),
            "text": self.describe(entry),
            "bot": entry.bot.and_then(|(id, _)| Some(&self.bot(id)?.info.name)),
            "pos": entry.bot.map(|(_, pos)| self.header.external(self.header.pos(pos))),
            "at": line.map(|line| line.place()),
            "source": line.map(|line| &line.text),
        })
    }
}
