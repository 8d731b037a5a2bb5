//! The world for a game, over JSON-RPC. All but [`wire`] runs on the world's thread.

pub mod client;
mod methods;
mod opening;
mod rpc;
mod wire;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

pub use opening::Options;
pub use wire::ClientEvent;

use crate::app::commands::checks::Point;
use crate::app::commands::stepping::{self, Body, Intent};
use crate::app::token::is_token;
use crate::app::{Error, LineKind, files};
use crate::formats::text::whole_number;
use crate::lua::Runtime;
use methods::{failed, params};
use rpc::{FAILED, Failure, INVALID_REQUEST, NEEDS_TOKEN, Outcome, Request, WRONG_VERSION, result};
use wire::Outlet;

pub const VERSION: u32 = 1;
/// They run Lua, or lead to what does.
const GUARDED: [&str; 4] = ["eval", "cancel", "complete", "view"];
const MAX_SUBSCRIPTIONS: usize = 256;
const MAX_LINES_KEPT: usize = 1000;
/// How long TCP clients have to take their last lines, when the server ends.
const LINGER: Duration = Duration::from_secs(1);

/// What the server needs of the loop that it runs in.
pub trait Host {
    fn after_tick(&mut self);

    /// The viewer's address. It is started if need be.
    fn view(&mut self, port: u16) -> Result<String, Error>;
}

struct Client {
    outlet: Outlet,
    has_token: bool,
    events: BTreeSet<String>,
}

/// The responses to one line.
struct Reply {
    client: u64,
    responses: Vec<String>,
    is_batch: bool,
}

/// A line of Lua that is being run for a client.
struct Entry {
    client: u64,
    /// A notification has none, and then nothing waits for it.
    id: Option<String>,
    output: Vec<String>,
    has_failed: bool,
    /// The rest of its batch, which waits with it.
    reply: Option<Reply>,
}

pub struct Server {
    clients: BTreeMap<u64, Client>,
    token: String,
    /// Whether it listens beyond this machine, so that everything needs the token.
    is_exposed: bool,
    /// The client whose going ends it all.
    owner: Option<u64>,
    pub is_over: bool,
    /// The client whose walk is being recorded.
    walker: Option<u64>,
    entry: Option<Entry>,
}

impl Server {
    pub fn receive(&mut self, runtime: &Runtime, host: &mut impl Host, traffic: ClientEvent) {
        match traffic {
            ClientEvent::Came(id, outlet) => {
                _ = self
                    .clients
                    .insert(id, Client { outlet, has_token: id == wire::STDIO, events: BTreeSet::new() })
            }
            ClientEvent::Said(id, line, _done) => self.answer(runtime, host, id, line.as_deref()),
            ClientEvent::Left(id) => {
                if self.walker == Some(id) {
                    self.finish_recording(runtime).unwrap_or_else(|why| runtime.session().console.error(why));
                }
                if self.entry.as_ref().is_some_and(|entry| entry.client == id) {
                    self.abandon_entry(runtime, "the input ended");
                }
                if self.owner == Some(id) {
                    // The owner's outlet stays open for the last lines.
                    self.is_over = true;
                } else {
                    self.clients.remove(&id);
                }
                self.listen(runtime);
            }
        }
    }

    /// Sends what the scripts have printed and emitted, and answers an entry that has ended.
    pub fn relay(&mut self, runtime: &Runtime) {
        let hearers = || self.clients.values().filter(|client| client.has_token || !self.is_exposed);
        let lines = runtime
            .session()
            .console
            .relay
            .as_mut()
            .filter(|_| hearers().next().is_some())
            .map(std::mem::take);
        for (tone, text) in lines.unwrap_or_default() {
            let line = rpc::notification("output", json!({ "kind": tone.kind(), "text": text }));
            hearers().for_each(|client| client.outlet.notify(&line));
            if let Some(entry) = self.entry.as_mut().filter(|entry| entry.output.len() < MAX_LINES_KEPT) {
                entry.has_failed |= tone == LineKind::EntryError;
                entry.output.push(text);
            }
        }
        for (event, args) in std::mem::take(&mut runtime.subscriptions().heard) {
            let line = rpc::notification("event", json!({ "event": event, "args": args }));
            hearers()
                .filter(|client| client.events.contains(&event))
                .for_each(|client| client.outlet.notify(&line));
        }
        if let Some(mut entry) =
            self.entry.take_if(|entry| entry.reply.is_some() && !runtime.is_entry_running())
            && let Some(mut reply) = entry.reply.take()
        {
            reply.responses.extend(entry.response());
            self.send(reply);
        }
    }

    /// Sends all that is still owed. It fails if stdout could not be written, unless its reader had gone.
    pub fn close(mut self, runtime: &Runtime) -> Result<(), Error> {
        self.abandon_entry(runtime, "the server ended");
        let stdio = self.clients.remove(&wire::STDIO);
        let deadline = Instant::now() + LINGER;
        for client in self.clients.values() {
            client.outlet.flush_until(deadline);
        }
        let written = stdio.map_or(Ok(()), |client| client.outlet.drain());
        written.map_err(|error| files::stdout_error(&error))
    }

    /// Cancels an entry that can no longer end, and answers it and the rest of its batch.
    fn abandon_entry(&mut self, runtime: &Runtime, reason: &str) {
        self.relay(runtime);
        let Some(entry) = self.entry.take() else { return };
        runtime.cancel_entry();
        if let (Some(id), Some(mut reply)) = (entry.id, entry.reply) {
            let failure = Failure::new(FAILED, format!("{reason} while the entry still waited"));
            reply.responses.push(rpc::response(&id, Err(failure)));
            self.send(reply);
        }
    }

    fn answer(&mut self, runtime: &Runtime, host: &mut impl Host, client: u64, line: Option<&[u8]>) {
        let too_long =
            || Failure::new(INVALID_REQUEST, format!("the line is longer than {} bytes", wire::LONGEST_LINE));
        let mut reply = Reply { client, responses: Vec::new(), is_batch: false };
        let messages = match line.ok_or_else(too_long).and_then(rpc::split) {
            _ if line.is_some_and(|line| line.trim_ascii().is_empty()) => return,
            Ok((messages, is_batch)) => {
                reply.is_batch = is_batch;
                messages
            }
            Err(failure) => {
                return self.send(Reply { responses: vec![rpc::response("null", Err(failure))], ..reply });
            }
        };
        for message in messages {
            let request = match Request::read(message) {
                Ok(request) => request,
                Err(response) => {
                    reply.responses.push(response);
                    continue;
                }
            };
            let outcome = self.call(runtime, host, client, &request);
            self.relay(runtime);
            if let (Some(id), Some(outcome)) = (request.id, outcome.transpose()) {
                reply.responses.push(rpc::response(id, outcome));
            }
            if let Some(entry) =
                self.entry.take_if(|entry| entry.reply.is_none() && !runtime.is_entry_running())
            {
                reply.responses.extend(entry.response());
            }
        }
        // Only an entry of this line can have an id and no reply yet.
        match self.entry.as_mut().filter(|entry| entry.id.is_some() && entry.reply.is_none()) {
            Some(entry) => entry.reply = Some(reply),
            None => self.send(reply),
        }
    }

    /// `None` for an entry, whose result comes when it ends.
    fn call(
        &mut self,
        runtime: &Runtime,
        host: &mut impl Host,
        id: u64,
        request: &Request,
    ) -> Result<Option<String>, Failure> {
        let (method, client) = (
            request.method.as_str(),
            self.clients.get_mut(&id).ok_or_else(|| Failure::new(FAILED, "the client has gone"))?,
        );
        if !client.has_token && method != "hello" && (self.is_exposed || GUARDED.contains(&method)) {
            return Err(Failure::new(NEEDS_TOKEN, "this needs the server's token; give it in `hello`"));
        }
        let outcome = match method {
            "hello" => return client.greet(runtime, &self.token, request).map(Some),
            "subscribe" => {
                params!(request => events: BTreeSet<String>);
                if events.len() > MAX_SUBSCRIPTIONS {
                    return Err(Error::Limit(format!(
                        "a client listens for at most {MAX_SUBSCRIPTIONS} events"
                    ))
                    .into());
                }
                client.events = events;
                self.listen(runtime);
                result(true)
            }
            "tick" => {
                params!(request => #[serde(default)] dt: Option<f64>, #[serde(default)] bodies: Vec<Body>);
                #[derive(serde::Serialize)]
                struct Ticked {
                    time: f64,
                    intents: Vec<Intent>,
                }
                let dt = dt.unwrap_or_else(|| runtime.session().world.seconds_in(1));
                let ticks = stepping::begin_step(&mut runtime.session(), dt, &bodies)?;
                for _ in (0..ticks).take_while(|_| runtime.speed().is_some()) {
                    runtime.tick();
                    host.after_tick();
                }
                let intents = stepping::end_step(&mut runtime.session(), ticks);
                result(Ticked { time: runtime.session().world.time(), intents })
            }
            "record" if self.walker.is_some_and(|walker| walker != id) => {
                Err(Failure::new(FAILED, "another client's walk is being recorded"))
            }
            "record" => {
                params!(request => pos: Point, #[serde(default)] dt: Option<f64>);
                runtime.record_sample(dt, pos)?;
                self.walker = Some(id);
                methods::counts(runtime)
            }
            "finish_recording" => {
                self.finish_recording(runtime).map_err(failed).and_then(|()| methods::counts(runtime))
            }
            "view" => {
                params!(request => #[serde(default, deserialize_with = "whole_number")] port: u16);
                result(json!({ "address": host.view(port).map_err(failed)? }))
            }
            "eval" if self.entry.as_ref().is_some_and(|entry| entry.id.is_some()) => {
                Err(Failure::new(FAILED, "an earlier entry still waits; `cancel` ends it"))
            }
            "eval" => {
                params!(request => source: String);
                self.entry = Some(Entry {
                    client: id,
                    id: request.id.map(String::from),
                    output: Vec::new(),
                    has_failed: false,
                    reply: None,
                });
                runtime.enter(&source);
                return Ok(None);
            }
            _ => methods::call(runtime, request),
        };
        outcome.map(Some)
    }

    fn finish_recording(&mut self, runtime: &Runtime) -> Result<(), Error> {
        self.walker = None;
        runtime.stop_recording();
        runtime.session().flush_saves()
    }

    fn listen(&self, runtime: &Runtime) {
        runtime.subscriptions().names =
            self.clients.values().flat_map(|client| client.events.iter().cloned()).collect();
        if runtime.subscriptions().names.contains("zone") {
            runtime.session().world.track_zones();
        }
    }

    fn send(&self, Reply { client, mut responses, is_batch }: Reply) {
        let line = if is_batch && !responses.is_empty() {
            Some(format!("[{}]", responses.join(",")))
        } else {
            responses.pop()
        };
        self.clients.get(&client).zip(line).into_iter().for_each(|(client, line)| client.outlet.answer(line));
    }
}

impl Client {
    fn greet(&mut self, runtime: &Runtime, own: &str, request: &Request) -> Outcome {
        params!(request => #[serde(deserialize_with = "whole_number")] version: u32, #[serde(default)] token: Option<String>);
        if !(1..=VERSION).contains(&version) {
            return Err(Failure::new(
                WRONG_VERSION,
                format!("this Waypost speaks version {VERSION} of the protocol, not {version}"),
            ));
        } else if token.as_deref().is_some_and(|token| !is_token(token, own)) {
            return Err(Failure::new(NEEDS_TOKEN, "that is not the server's token"));
        }
        self.has_token |= token.is_some();
        let world = &runtime.session().world;
        result(
            json!({ "version": version, "class": world.classes[0].class().name, "tick": world.seconds_in(1) }),
        )
    }
}

impl Entry {
    fn response(self) -> Option<String> {
        self.id
            .map(|id| rpc::response(&id, result(json!({ "output": self.output, "failed": self.has_failed }))))
    }
}
