//! `waypost record`.

use std::process::ExitCode;

use serde_json::json;

use super::args::RecordArgs;
use super::driver;
use super::run::exit_code;
use super::terminal::{self, print};
use crate::app::report::describe_graph;
use crate::app::{Error, OpenMode, Session};
use crate::lua::Runtime;
use crate::picture::View;
use crate::viewer::ViewerOptions;

pub fn run(args: &RecordArgs) -> Result<ExitCode, Error> {
    let purpose = if args.fresh { OpenMode::Replace } else { OpenMode::Extend };
    let console = if args.walk.is_some() { args.output.console() } else { terminal::console() };
    let runtime = Runtime::new(args.world.open(purpose, console)?, args.script.as_deref())?;
    if let Some(walk) = &args.walk {
        runtime.session().writer.protect(walk, "walk");
    }
    args.output.check(&runtime.session())?;
    runtime.session().warn_of_broken_fixtures();
    let Some(path) = &args.walk else { return in_browser(&runtime, args) };
    runtime.start()?;
    let trail = driver::record(&runtime, path, args.origin_height, args.rule)?;

    let mut session = runtime.session();
    args.output.draw(&mut session, View { trail: &trail, ..View::default() })?;
    let graph = &session.world.classes[0].graph;
    if args.output.json {
        let file = session.graph_path(0).to_string_lossy();
        let output = &session.console.captured;
        print(json!({
            "file": file,
            "samples": trail.len(),
            "waypoints": graph.len(),
            "links": graph.link_count(),
            "output": output,
        }));
    } else if !runtime.has_failed() {
        print(summary(&session, trail.len()));
    }
    Ok(exit_code(&runtime))
}

fn in_browser(runtime: &Runtime, args: &RecordArgs) -> Result<ExitCode, Error> {
    if args.output.json {
        let reason = "--json needs --walk, since the viewer has to print its address";
        return Err(Error::InvalidRequest(reason.into()));
    }
    let options = ViewerOptions { is_for_recording: true, rule: args.rule, ..args.browser.options() };
    driver::view(runtime, options)?;
    args.output.draw(&mut runtime.session(), View::default())?;
    Ok(ExitCode::SUCCESS)
}

pub fn summary(session: &Session, samples: usize) -> String {
    let graph = &session.world.classes[0].graph;
    format!("Recorded {samples} samples. {} has {}.", session.graph_path(0).display(), describe_graph(graph))
}
