//! The lines that have not been answered yet: their requests that have yet to run, and the responses so far.

use std::collections::{BTreeMap, VecDeque};
use std::sync::mpsc::Sender;

use serde_json::value::RawValue;

use super::rpc::{self, Envelope};
use super::transport::MAX_LINE_BYTES;
use crate::protocol::{INVALID_REQUEST, RpcError};

/// A client with this many unanswered lines is not listened to until they are answered.
const MAX_LINES: usize = 64;
/// The methods that pass a client's requests that wait, since they are about what those wait for.
const PASSING_METHODS: [&str; 2] = ["cancel", "progress"];

/// Lines are numbered as they come.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineId(u64);

/// A request that has yet to be read; or the response to a line that has none.
pub struct Message(Result<Box<RawValue>, String>);

impl Message {
    /// The error is the whole response to send back.
    pub fn read(&self) -> Result<Envelope<'_>, String> {
        Envelope::read(self.0.as_ref()?)
    }

    pub fn is_notification(&self) -> bool {
        self.read().is_ok_and(|envelope| envelope.id.is_none())
    }

    pub fn has_method(&self, methods: &[&str]) -> bool {
        self.read().is_ok_and(|envelope| methods.contains(&envelope.request.method.as_str()))
    }
}

#[derive(Default)]
struct Line {
    client: u64,
    requests: VecDeque<Message>,
    responses: Vec<String>,
    /// How many responses are to come later.
    deferred: usize,
    is_batch: bool,
    /// Held to stop the client's next line from being read.
    _permit: Option<Sender<()>>,
}

#[derive(Default)]
pub struct Lines {
    lines: BTreeMap<LineId, Line>,
    last_id: LineId,
}

impl Lines {
    /// `text` is `None` for a line that is too long.
    pub fn add(&mut self, client: u64, text: Option<&[u8]>, permit: Sender<()>) {
        let parsed = match text {
            Some(text) if text.trim_ascii().is_empty() => return,
            Some(text) => rpc::parse_line(text),
            None => {
                Err(RpcError::new(INVALID_REQUEST, format!("the line is longer than {MAX_LINE_BYTES} bytes")))
            }
        };
        let is_full = self.lines.values().filter(|line| line.client == client).count() >= MAX_LINES;
        let mut line = Line { client, _permit: is_full.then_some(permit), ..Line::default() };
        match parsed {
            Ok((requests, is_batch)) => {
                line.requests = requests.into_iter().map(|request| Message(Ok(request.to_owned()))).collect();
                line.is_batch = is_batch;
            }
            Err(error) => line.requests.push_back(Message(Err(rpc::response("null", Err(error))))),
        }
        self.last_id.0 += 1;
        self.lines.insert(self.last_id, line);
    }

    /// The next request to run, with its line and its client. The clients that are `waiting` get only some methods run.
    pub fn next_request(&mut self, waiting: &[u64]) -> Option<(LineId, u64, Message)> {
        self.lines.iter_mut().find_map(|(&id, line)| {
            let may_run = |request: &mut Message| {
                !waiting.contains(&line.client) || request.has_method(&PASSING_METHODS)
            };
            Some((id, line.client, line.requests.pop_front_if(may_run)?))
        })
    }

    /// The requests of a client's next line that have yet to run.
    pub fn next_line(&self, client: u64) -> Option<&VecDeque<Message>> {
        Some(&self.lines.values().find(|line| line.client == client && !line.requests.is_empty())?.requests)
    }

    pub fn respond(&mut self, id: LineId, response: Option<String>) {
        if let Some(line) = self.lines.get_mut(&id) {
            line.responses.extend(response);
        }
    }

    /// Keeps a line from being answered until [`Self::respond_later`].
    pub fn defer(&mut self, id: LineId) {
        if let Some(line) = self.lines.get_mut(&id) {
            line.deferred += 1;
        }
    }

    pub fn respond_later(&mut self, id: LineId, response: String) {
        if let Some(line) = self.lines.get_mut(&id) {
            line.deferred -= 1;
            line.responses.push(response);
        }
    }

    /// Takes out the lines that are complete, and gives what is to be sent for each, and to which client.
    pub fn take_replies(&mut self) -> impl Iterator<Item = (u64, String)> {
        let complete = self.lines.extract_if(.., |_, line| line.requests.is_empty() && line.deferred == 0);
        complete.filter(|(_, line)| !line.responses.is_empty()).filter_map(|(_, mut line)| {
            let reply = if line.is_batch {
                format!("[{}]", line.responses.join(","))
            } else {
                line.responses.pop()?
            };
            Some((line.client, reply))
        })
    }
}
