//! A prompt on a world that is in another process.

use std::collections::VecDeque;
use std::io::IsTerminal;
use std::sync::mpsc::channel;

use serde_json::json;

use super::editor::Editor;
use super::live::{Event, catch_signals, read_entries};
use super::signals::Signal;
use crate::app::Error;
use crate::cli::terminal;
use crate::serve::client::Connection;

/// Runs entries there, one after another, until the input ends.
pub fn attach(address: &str) -> Result<(), Error> {
    let (mut connection, (sender, events), mut console) =
        (Connection::open(address)?, channel(), terminal::console());
    let (messages, remote) = (connection.messages.take(), sender.clone());
    std::thread::spawn(move || {
        messages
            .into_iter()
            .flatten()
            .map(Some)
            .chain([None])
            .try_for_each(|message| remote.send(Event::Remote(message)))
    });
    catch_signals(sender.clone())?;
    let mut editor = std::io::stdin().is_terminal().then(|| Editor::open(sender.clone())).flatten();
    if editor.is_none() {
        std::thread::spawn(move || read_entries(&sender));
    }
    let (mut entries, mut is_waiting, mut has_ended, mut completer) = (VecDeque::new(), false, false, None);
    let outcome = loop {
        if let Some(source) = entries.pop_front_if(|_| !is_waiting) {
            connection.send("eval", json!({ "source": source }));
            is_waiting = true;
        } else if !is_waiting && has_ended {
            break Ok(());
        }
        editor.iter_mut().filter(|_| !is_waiting).for_each(|editor| editor.prompt(&mut console));
        match events.recv().unwrap_or(Event::EndOfInput) {
            Event::Entry(source) => {
                editor.iter_mut().for_each(|editor| editor.answered(&mut console));
                entries.push_back(source);
            }
            Event::EndOfInput => has_ended = true,
            Event::Complete(text, reply) => {
                connection.send("complete", json!({ "text": text }));
                completer = Some(reply);
            }
            Event::Signal(Signal::Terminate) => break Ok(()),
            Event::Signal(Signal::Interrupt) if is_waiting => connection.send("cancel", json!({})),
            Event::Signal(Signal::Interrupt) if editor.is_none() => break Ok(()),
            Event::Remote(None) => {
                break Err(Error::System("the world has ended, or the connection is lost".into()));
            }
            Event::Remote(Some(mut message)) => {
                is_waiting &= message["id"] != "eval";
                message["error"]["message"].as_str().inspect(|why| console.error(why));
                match message["params"]["text"].as_str() {
                    Some(text) if message["params"]["kind"] == "print" => console.print(text),
                    Some(text) => console.note(text),
                    None => {}
                }
                let reply = completer.take_if(|_| message["id"] == "complete");
                reply.map(|reply| {
                    reply.send(serde_json::from_value(message["result"].take()).unwrap_or_default())
                });
            }
            _ => {}
        }
    };
    editor.iter_mut().for_each(|editor| editor.close(&mut console));
    outcome
}
