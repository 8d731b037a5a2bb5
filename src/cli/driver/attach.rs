//! A prompt on a world that is in another process.

use std::collections::VecDeque;
use std::sync::mpsc::channel;

use serde_json::json;

use super::events::{Event, catch_signals};
use super::prompt::Prompt;
use super::signals::Signal;
use crate::app::Error;
use crate::cli::terminal;
use crate::serve::Connection;

/// Runs entries on a server, one after another, until the input ends.
pub fn attach(address: &str) -> Result<(), Error> {
    let mut connection = Connection::open(address)?;
    let mut console = terminal::console();
    let (sender, events) = channel();
    let messages = connection.messages.take();
    let remote = sender.clone();
    std::thread::spawn(move || {
        for message in messages.into_iter().flatten() {
            remote.send(Event::Remote(Some(message)))?;
        }
        remote.send(Event::Remote(None))
    });
    catch_signals(sender.clone())?;
    let mut prompt = Prompt::open_or_read_pipe(sender);
    let mut entries = VecDeque::new();
    let mut is_entry_running = false;
    let mut has_input_ended = false;
    let mut completer = None;
    let outcome = loop {
        if !is_entry_running {
            if let Some(source) = entries.pop_front() {
                connection.send("eval", json!({ "source": source }));
                is_entry_running = true;
            } else if has_input_ended {
                break Ok(());
            } else if let Some(prompt) = &mut prompt {
                prompt.show(&mut console);
            }
        }
        match events.recv().unwrap_or(Event::EndOfInput) {
            Event::Entry(source) => {
                if let Some(prompt) = &mut prompt {
                    prompt.hide(&mut console);
                }
                entries.push_back(source);
            }
            Event::EndOfInput => has_input_ended = true,
            Event::Complete(text, reply) => {
                connection.send("complete", json!({ "text": text }));
                completer = Some(reply);
            }
            Event::Signal(Signal::Terminate) => break Ok(()),
            Event::Signal(Signal::Interrupt) if is_entry_running => connection.send("cancel", json!({})),
            Event::Signal(Signal::Interrupt) if prompt.is_none() => break Ok(()),
            Event::Remote(None) => {
                break Err(Error::System("the world has ended, or the connection is lost".into()));
            }
            Event::Remote(Some(mut message)) => {
                if let Some(error) = message["error"]["message"].as_str() {
                    console.error(error);
                }
                match message["params"]["text"].as_str() {
                    Some(text) if message["params"]["kind"] == "print" => console.print(text),
                    Some(text) => console.note(text),
                    None => {}
                }
                if message["id"] == "eval" {
                    is_entry_running = false;
                } else if message["id"] == "complete"
                    && let Some(reply) = completer.take()
                {
                    reply.send(serde_json::from_value(message["result"].take()).unwrap_or_default()).ok();
                }
            }
            _ => {}
        }
    };
    if let Some(prompt) = &mut prompt {
        prompt.close(&mut console);
    }
    outcome
}
