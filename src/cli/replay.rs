//! `waypost replay`.

use std::collections::BTreeSet;
use std::process::ExitCode;

use serde_json::{Value, json};

use super::args::ReplayArgs;
use super::terminal::{self, print};
use crate::app::files::shell_quote;
use crate::app::{Error, Replay};
use crate::authoring::explain::counted;
use crate::formats::suggestion;
use crate::geometry::{round_for_display, round_to};
use crate::picture::{TraceView, View};
use crate::trace::{BotTrack, Entry, Group, Moment, Trace, group_problems};

/// The text has so many groups of each kind of problem, and so many of a bot's last entries.
const MAX_GROUPS_PER_KIND: usize = 10;
const MAX_RECENT_ENTRIES: usize = 12;

/// What has been asked of a trace.
struct Query<'a> {
    args: &'a ReplayArgs,
    trace: &'a Trace,
    bot: Option<&'a BotTrack>,
    time: f64,
}

pub fn run(args: &ReplayArgs) -> Result<ExitCode, Error> {
    let mut console = terminal::console();
    let replay = Replay::read(&args.trace, &mut console)?;
    let trace = &replay.trace;
    let time = args.at.unwrap_or(trace.end).min(trace.end);
    if args.at.is_some_and(|at| at > round_to(trace.end, 2).max(trace.end)) {
        console.warn(format!("the trace ends at {} s, so this tells of that time", round_to(trace.end, 2)));
    }
    let bot = args.bot.as_deref().map(|name| find_bot(trace, name, time)).transpose()?;
    let query = Query { args, trace, bot, time };
    print(if args.json { query.json().to_string() } else { query.text().join("\n") });
    if let Some(path) = &args.picture {
        let view =
            View { trace: Some(TraceView { bot: bot.map(|track| track.id), time }), ..View::default() };
        replay.open(args.level.as_deref(), console)?.draw(path, view)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A name may have been given again after its bot was removed, so this is the last to have had it by then.
fn find_bot<'a>(trace: &'a Trace, name: &str, time: f64) -> Result<&'a BotTrack, Error> {
    let mut named = trace.bots().filter(|track| track.info.name == name);
    let by_then = named.clone().rfind(|track| track.entries_until(time).next().is_some());
    by_then.or_else(|| named.next()).ok_or_else(|| {
        let names: BTreeSet<_> = trace.bots().map(|track| track.info.name.as_str()).collect();
        Error::InvalidRequest(format!("no bot in the trace is named `{name}`; {}", suggestion(name, names)))
    })
}

impl<'a> Query<'a> {
    /// All the bots that have had the name that was asked for, in turn.
    fn namesakes(&self) -> impl Iterator<Item = &'a BotTrack> {
        let name = self.bot.map(|track| &track.info.name);
        self.trace.bots().filter(move |track| Some(&track.info.name) == name)
    }

    fn groups(&self) -> Vec<Group<'a>> {
        let mut groups = group_problems(self.trace);
        if self.bot.is_some() {
            let ids: BTreeSet<_> = self.namesakes().map(|track| track.id).collect();
            groups.retain(|group| !group.bots().is_disjoint(&ids));
        }
        groups
    }

    fn entries(&self) -> Vec<&'a Entry> {
        match self.bot {
            Some(_) => self.namesakes().flat_map(|track| track.entries_until(self.time)).collect(),
            None => self
                .trace
                .entries()
                .into_iter()
                .map(AsRef::as_ref)
                .filter(|entry| entry.time <= self.time)
                .collect(),
        }
    }

    /// Those of the bots that were in the world at the time.
    fn moments(&self) -> impl Iterator<Item = Moment<'a>> {
        self.trace.moments(self.time).filter(|moment| moment.pos.is_some())
    }

    fn text(&self) -> Vec<String> {
        match (self.bot, self.args.at) {
            _ if self.args.events => self.entries().into_iter().map(|entry| self.entry_line(entry)).collect(),
            (Some(track), Some(_)) => self.tell_of_bot(track),
            (Some(track), None) => {
                [self.tell_of_bot(track), vec![String::new()], self.tell_of_problems()].concat()
            }
            (None, Some(_)) => self.tell_of_all_bots(),
            (None, None) => [vec![self.summary()], self.tell_of_problems()].concat(),
        }
    }

    fn summary(&self) -> String {
        let Trace { header, end, .. } = self.trace;
        let bots = counted(self.trace.bots().len(), "bot");
        format!(
            "{} s of {}, with {bots} and the seed {}.",
            round_for_display(*end),
            header.level,
            header.seed
        )
    }

    fn tell_of_problems(&self) -> Vec<String> {
        let groups = self.groups();
        let Some(worst) = groups.first() else { return vec!["Nothing went wrong.".into()] };
        let mut lines = Vec::new();
        for alike in groups.chunk_by(|a, b| a.kind == b.kind) {
            let told = alike.iter().take(MAX_GROUPS_PER_KIND);
            lines.extend(
                told.map(|group| {
                    format!("{} [{}]", group.headline(self.trace), group.particulars(self.trace))
                }),
            );
            if let Some(rest @ [first, ..]) = alike.get(MAX_GROUPS_PER_KIND..) {
                lines.push(format!(
                    "and {} more of the kind {}, which --json lists",
                    rest.len(),
                    first.kind.name()
                ));
            }
        }
        if self.bot.is_none() {
            let file = shell_quote(&self.args.trace);
            let example = worst.example;
            let bot = example.bot.and_then(|(id, _)| self.trace.bot(id));
            let bot =
                bot.map(|track| format!(" --bot {}", shell_quote(&track.info.name))).unwrap_or_default();
            // Rounding down would tell of the moment before.
            let time = (example.time * 100.0).ceil() / 100.0;
            lines.push(format!("\nLook closer with `waypost replay {file}{bot} --at {time}`, or `waypost view --replay {file}`."));
        }
        lines
    }

    fn tell_of_bot(&self, track: &BotTrack) -> Vec<String> {
        let moment = self.trace.moment(track, self.time);
        let mut lines = moment.describe();
        if let Some(line) = moment.script.and_then(|entry| self.trace.line(entry.line)) {
            let source = if line.text.is_empty() { ".".into() } else { format!(": {}", line.text) };
            lines.push(format!("Its script was last at {}{source}", line.place()));
        }
        let entries = self.entries();
        if !entries.is_empty() {
            lines.push("\nIts last events:".into());
            let recent = &entries[entries.len().saturating_sub(MAX_RECENT_ENTRIES)..];
            lines.extend(recent.iter().map(|entry| self.entry_line(entry)));
        }
        lines
    }

    fn tell_of_all_bots(&self) -> Vec<String> {
        let rows: Vec<_> = self
            .moments()
            .map(|moment| {
                let place =
                    moment.pos.map(|pos| self.trace.header.frame().format_position(pos)).unwrap_or_default();
                let order =
                    moment.order.filter(|_| moment.ending.is_none()).map(|order| self.trace.describe(order));
                let cause = moment
                    .reason()
                    .map(String::from)
                    .or(order)
                    .map(|words| format!(": {words}"))
                    .unwrap_or_default();
                format!("{} at {place}, {}{cause}", moment.track.info.name, moment.status.name())
            })
            .collect();
        [vec![format!("At {} s, {}:", round_for_display(self.time), counted(rows.len(), "bot"))], rows]
            .concat()
    }

    fn entry_line(&self, entry: &Entry) -> String {
        let bot = entry.bot.filter(|_| self.bot.is_none()).and_then(|(id, _)| self.trace.bot(id));
        let bot = bot.map(|track| format!("{}: ", track.info.name)).unwrap_or_default();
        let place =
            self.trace.line(entry.line).map(|line| format!(" [{}]", line.place())).unwrap_or_default();
        let text = self.trace.describe(entry);
        format!(
            "{:8.2}  {:11}  {bot}{}{place}",
            entry.time,
            entry.event.kind(),
            text.lines().next().unwrap_or_default()
        )
    }

    fn json(&self) -> Value {
        let Self { trace, args, .. } = *self;
        let mut value = json!({
            "level": trace.header.level,
            "seed": trace.header.seed,
            "seconds": trace.end,
            "complete": trace.is_whole,
            "problems": self.groups().iter().map(|group| group.json(trace)).collect::<Value>(),
        });
        match self.bot {
            Some(track) => value["bot"] = trace.moment(track, self.time).json(),
            None => value["bots"] = self.moments().map(|moment| moment.json()).collect(),
        }
        if args.events || self.bot.is_some() {
            value["events"] = self.entries().into_iter().map(|entry| trace.entry_json(entry)).collect();
        }
        value
    }
}
