//! `waypost convert`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::json;

use super::args::{ConvertArgs, GraphFormat};
use super::terminal::{self, print};
use crate::app::report::describe_graph;
use crate::app::writer::Writer;
use crate::app::{Error, OpenMode, Session, Sources, StandaloneGraph, files};
use crate::body::Class;
use crate::formats::waypoints::nexuiz::{self, Export, FLAGS_PROP, Game, GameFiles, LINK_FILES};
use crate::formats::waypoints::third_party::{self, WaypointFormat};
use crate::geometry::Frame;
use crate::waypoints::Graph;
use crate::world::ClassNav;

/// A graph that has been read, with its level if one was named.
enum Input {
    InLevel(Box<Session>),
    Standalone(Box<StandaloneGraph>),
}

impl Input {
    fn class_nav(&self) -> Option<&ClassNav> {
        match self {
            Self::InLevel(session) => Some(&session.world.classes[0]),
            Self::Standalone(_) => None,
        }
    }

    fn graph(&self) -> &Graph {
        match self {
            Self::InLevel(session) => &session.world.classes[0].graph,
            Self::Standalone(file) => &file.graph,
        }
    }

    fn class(&self) -> &Class {
        match self {
            Self::InLevel(session) => session.world.classes[0].class(),
            Self::Standalone(file) => &file.class,
        }
    }

    fn writer(&mut self) -> &mut Writer {
        match self {
            Self::InLevel(session) => &mut session.writer,
            Self::Standalone(file) => &mut file.writer,
        }
    }

    fn save_as(&mut self, path: &Path) -> Result<(), Error> {
        match self {
            Self::InLevel(session) => session.save_as(0, path),
            Self::Standalone(file) => file.save_as(path, &mut terminal::console()),
        }
    }
}

pub fn run(args: &ConvertArgs) -> Result<ExitCode, Error> {
    let Some(format) = args.to.or_else(|| GraphFormat::from_path(&args.output)) else {
        let reason = "its name does not say which format is meant; give --to";
        return Err(Error::InvalidRequest(format!("{}: {reason}", args.output.display())));
    };
    let sources = Sources {
        level: args.level.clone().unwrap_or_default(),
        waypoints: Some(args.input.clone()),
        class: args.class.clone(),
        config: args.config.clone(),
        ..Sources::default()
    };
    let mut input = if args.level.is_some() {
        files::read(&args.input)?;
        Input::InLevel(Box::new(Session::open(sources, OpenMode::Use, terminal::console())?))
    } else {
        let file = StandaloneGraph::read(&args.input, &sources, &mut terminal::console())?;
        Input::Standalone(Box::new(file))
    };
    // Neither the input nor the link files that a game keeps beside it may be overwritten.
    for suffix in [""].into_iter().chain(LINK_FILES) {
        input.writer().protect(&files::with_suffix(&args.input, suffix), "input");
    }
    let (paths, losses) = write(&mut input, format, &args.output)?;
    let graph = input.graph();
    let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    if args.json {
        let links = graph.link_count();
        print(json!({ "files": names, "waypoints": graph.len(), "links": links, "left_out": losses }));
    } else {
        for loss in losses {
            terminal::console().warn(format!("left out: {loss}"));
        }
        print(format!("Wrote {}, from {}.", names.join(", "), describe_graph(graph)));
    }
    Ok(ExitCode::SUCCESS)
}

/// Gives the files that were written, and what the format made them leave out.
fn write(input: &mut Input, format: GraphFormat, path: &Path) -> Result<(Vec<PathBuf>, Vec<String>), Error> {
    let frame = input.class_nav().map_or(Frame::ZUp, |class_nav| class_nav.physics().level.frame);
    let single_file = |format| {
        let (text, losses) = third_party::write(format, input.graph(), frame, input.class());
        (vec![(path.into(), text)], losses)
    };
    let (texts, mut losses) = match format {
        GraphFormat::Toml => {
            input.save_as(path)?;
            return Ok((vec![path.into()], Vec::new()));
        }
        GraphFormat::Json => single_file(WaypointFormat::Json),
        GraphFormat::Torque => single_file(WaypointFormat::Torque),
        GraphFormat::Csv => single_file(WaypointFormat::BotWarfare),
        GraphFormat::Nexuiz => game_files(input, Game::Nexuiz, path),
        GraphFormat::Xonotic => game_files(input, Game::Xonotic, path),
    };
    if input.graph().closed_count() > 0 {
        losses.push(format!("{} closed links", input.graph().closed_count()));
    }
    // A game's files have to agree, so none is written if any would be refused.
    for (path, _) in &texts {
        input.writer().check(path)?;
    }
    for (path, text) in &texts {
        // These formats have no room for a mark that tells an earlier export from a person's work.
        input.writer().write(path, text.as_bytes(), |_| false, &mut terminal::console())?;
    }
    Ok((texts.into_iter().map(|(path, _)| path).collect(), losses))
}

/// Gives each of a game's files with its text, and what was left out.
fn game_files(input: &Input, game: Game, path: &Path) -> (Vec<(PathBuf, String)>, Vec<String>) {
    let class = &input.class().name;
    if class != game.name() {
        let warning =
            format!("the graph is for the class `{class}`; the game's bots are like `{}`", game.name());
        terminal::console().warn(warning);
    }
    let Export { files: GameFiles { waypoints, cache, hardwired }, mut losses } = match input.class_nav() {
        Some(class_nav) => nexuiz::export(class_nav, game),
        None => nexuiz::export_points(input.graph(), game),
    };
    let links = LINK_FILES.into_iter().map(|suffix| files::with_suffix(path, suffix)).zip([cache, hardwired]);
    losses.extend(third_party::lost_props(input.graph(), |key| game == Game::Xonotic && key == FLAGS_PROP));
    ([(path.into(), waypoints)].into_iter().chain(links).collect(), losses)
}
