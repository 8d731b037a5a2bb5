//! `waypost generate`.

use std::process::ExitCode;

use serde_json::json;

use super::args::GenerateArgs;
use super::route::parse_end;
use super::terminal::print;
use crate::app::report::describe_graph;
use crate::app::{Error, OpenMode, Session};
use crate::geometry::Vec3;
use crate::lua::Runtime;
use crate::picture::View;

pub fn run(args: &GenerateArgs) -> Result<ExitCode, Error> {
    let purpose = if args.fresh { OpenMode::Replace } else { OpenMode::Extend };
    let mut session = args.world.open(purpose, args.output.console())?;
    args.output.check(&session)?;
    let from = parse_start(&session, args.from.as_deref())?;
    session.warn_of_broken_fixtures();
    if session.world.level.is_room_of_several_zones() {
        session.console.warn(
            "waypoints know nothing of a room's zones, so bots there go by the grid unless told otherwise",
        );
    }
    let runtime = Runtime::new(session, None)?;
    if !runtime.generate(args.budget, from)? {
        return Ok(ExitCode::FAILURE);
    }

    let mut session = runtime.session();
    session.save(0)?;
    args.output.draw(&mut session, View::default())?;
    let count = session.world.classes[0].graph.len();
    if args.budget.is_some_and(|budget| count > budget.get()) {
        session.console.warn("the budget is exceeded, since more waypoints than that were edited by hand");
    }
    let coverage = session.coverage(0, from.as_slice())?;
    let spawn_groups = session.warn_of_parted_spawns(0);
    let file = session.graph_path(0).display();
    let graph = &session.world.classes[0].graph;
    if args.output.json {
        let links = graph.link_count();
        print(
            json!({ "file": file.to_string(), "waypoints": count, "links": links, "coverage": coverage, "spawn_groups": spawn_groups }),
        );
    } else {
        print(format!("{file} has {}. Its coverage is {:.1}%.", describe_graph(graph), 100.0 * coverage));
    }
    Ok(ExitCode::SUCCESS)
}

/// The position that `--from` gives.
pub fn parse_start(session: &Session, text: Option<&str>) -> Result<Option<Vec3>, Error> {
    let Some(text) = text else { return Ok(None) };
    let (_, start) = parse_end(&session.world, "--from", text)?;
    Ok(Some(start.pos))
}
