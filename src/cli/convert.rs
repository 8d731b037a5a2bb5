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
use crate::formats::waypoints::yapb::{self, ExportError, MapFile, NodeFile, NodeFormat};
use crate::geometry::Frame;
use crate::lua::Runtime;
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
        project: Some(PathBuf::new()),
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
    let (size, count, links) =
        (describe_graph(input.graph()), input.graph().len(), input.graph().link_count());
    let Written { paths, losses, nodes } = write(input, format, &args.output)?;
    let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    if args.json {
        let mut report = json!({ "files": names, "waypoints": count, "links": links, "left_out": losses });
        if let Some(nodes) = nodes {
            report["nodes"] = nodes.into();
        }
        print(report);
    } else {
        for loss in losses {
            terminal::console().warn(format!("left out: {loss}"));
        }
        let nodes = nodes.map(|count| format!(" with {count} nodes")).unwrap_or_default();
        print(format!("Wrote {}{nodes}, from {size}.", names.join(", ")));
    }
    Ok(ExitCode::SUCCESS)
}

struct Written {
    paths: Vec<PathBuf>,
    /// What the format made the files leave out.
    losses: Vec<String>,
    /// For a format whose nodes are laid out anew, how many there are.
    nodes: Option<usize>,
}

fn write(mut input: Input, format: GraphFormat, path: &Path) -> Result<Written, Error> {
    let frame = input.class_nav().map_or(Frame::ZUp, |class_nav| class_nav.physics().level.frame);
    let single_file = |format| {
        let (text, losses) = third_party::write(format, input.graph(), frame, input.class());
        (vec![(path.into(), text)], losses)
    };
    let (texts, mut losses) = match format {
        GraphFormat::Toml => {
            input.save_as(path)?;
            return Ok(Written { paths: vec![path.into()], losses: Vec::new(), nodes: None });
        }
        GraphFormat::Yapb => return write_nodes(input, NodeFormat::Yapb, path),
        GraphFormat::Podbot => return write_nodes(input, NodeFormat::PodBot, path),
        GraphFormat::Json => single_file(WaypointFormat::Json),
        GraphFormat::Torque => single_file(WaypointFormat::Torque),
        GraphFormat::Csv => single_file(WaypointFormat::BotWarfare),
        GraphFormat::Nexuiz => game_files(&input, Game::Nexuiz, path),
        GraphFormat::Xonotic => game_files(&input, Game::Xonotic, path),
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
    Ok(Written { paths: texts.into_iter().map(|(path, _)| path).collect(), losses, nodes: None })
}

fn write_nodes(mut input: Input, format: NodeFormat, path: &Path) -> Result<Written, Error> {
    input.writer().check(path)?;
    let refusal = |error: ExportError| Error::bad_file(path, format!("it was not written: {error}"));
    let mut export = yapb::Export::new(input.graph(), input.class_nav(), format).map_err(refusal)?;
    let write = |writer: &mut Writer, (mut file, losses): (NodeFile, Vec<String>)| {
        if file.map_name.is_empty() {
            file.map_name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        }
        writer.write(path, &format.write(&file), |_| false, &mut terminal::console())?;
        Ok(Written { paths: vec![path.into()], losses, nodes: Some(file.nodes.len()) })
    };
    match input {
        Input::Standalone(mut file) => {
            write(&mut file.writer, export.finish(&file.graph, None, MapFile::default()).map_err(refusal)?)
        }
        Input::InLevel(session) => {
            let runtime = Runtime::new(*session, None)?;
            let marks = if export.wants_marks() { runtime.choose_marks(export.nodes())? } else { Vec::new() };
            let mut session = runtime.session();
            let class_nav = &session.world.classes[0];
            export.add_marks(class_nav, &marks);
            let finished =
                export.finish(&class_nav.graph, Some(class_nav), session.map_file()).map_err(refusal)?;
            write(&mut session.writer, finished)
        }
    }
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
