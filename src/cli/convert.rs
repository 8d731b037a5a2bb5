//! `waypost convert`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::Answer;
use super::args::{ConvertArgs, GraphFormat};
use super::terminal::{self, print};
use crate::app::report::describe_graph;
use crate::app::writer::Writer;
use crate::app::{Error, Purpose, Session, Sources, Standalone, files};
use crate::body::Class;
use crate::formats::waypoints::nexuiz::{self, Game, LINK_FILES};
use crate::formats::waypoints::third_party::{self, Format};
use crate::geometry::Frame;
use crate::waypoints::Graph;
use crate::world::ClassNav;

/// A graph that has been read, with its level if one was named.
enum Input {
    InLevel(Box<Session>),
    Alone(Box<Standalone>),
}

impl Input {
    fn class_nav(&self) -> Option<&ClassNav> {
        match self {
            Self::InLevel(session) => Some(&session.world.classes[0]),
            Self::Alone(_) => None,
        }
    }

    fn graph(&self) -> &Graph {
        match self {
            Self::InLevel(session) => &session.world.classes[0].graph,
            Self::Alone(file) => &file.graph,
        }
    }

    fn class(&self) -> &Class {
        match self {
            Self::InLevel(session) => session.world.classes[0].class(),
            Self::Alone(file) => &file.class,
        }
    }

    fn writer(&mut self) -> &mut Writer {
        match self {
            Self::InLevel(session) => &mut session.writer,
            Self::Alone(file) => &mut file.writer,
        }
    }

    fn save_as(&mut self, path: &Path) -> Result<(), Error> {
        match self {
            Self::InLevel(session) => session.save_as(0, path),
            Self::Alone(file) => file.save_as(path, &mut terminal::console()),
        }
    }
}

pub fn run(args: &ConvertArgs) -> Result<Answer, Error> {
    let format = args.to.or_else(|| GraphFormat::of(&args.output)).ok_or_else(|| {
        Error::InvalidRequest(format!(
            "{}: its name does not say which format is meant; give --to",
            args.output.display()
        ))
    })?;
    let sources = Sources {
        level: args.level.clone().unwrap_or_default(),
        waypoints: Some(args.input.clone()),
        class: args.class.clone(),
        config: args.config.clone(),
        ..Sources::default()
    };
    let mut input = if args.level.is_some() {
        files::read(&args.input)?;
        Input::InLevel(Box::new(Session::open(sources, Purpose::Use, terminal::console())?))
    } else {
        Input::Alone(Box::new(Standalone::read(&args.input, &sources, &mut terminal::console())?))
    };
    // With the link files that a game keeps beside it.
    for ending in [""].into_iter().chain(LINK_FILES) {
        input.writer().protect(&files::with_suffix(&args.input, ending), "input");
    }
    write(&mut input, format, args)
}

fn write(input: &mut Input, format: GraphFormat, args: &ConvertArgs) -> Result<Answer, Error> {
    let path = &args.output;
    let frame = input.class_nav().map_or(Frame::ZUp, |class_nav| class_nav.physics().level.frame);
    let listed = |format| {
        let (text, losses) = third_party::write(format, input.graph(), frame, input.class());
        (vec![(path.clone(), text)], losses)
    };
    let (texts, mut losses) = match format {
        GraphFormat::Toml => {
            input.save_as(path)?;
            return report(input.graph(), &[path], &[], args);
        }
        GraphFormat::Json => listed(Format::Json),
        GraphFormat::Torque => listed(Format::Torque),
        GraphFormat::Csv => listed(Format::BotWarfare),
        GraphFormat::Nexuiz => for_game(input, Game::Nexuiz, path),
        GraphFormat::Xonotic => for_game(input, Game::Xonotic, path),
    };
    if input.graph().closed_count() > 0 {
        losses.push(format!("{} closed links", input.graph().closed_count()));
    }
    // A game's files have to agree, so none is written if any would be refused.
    texts.iter().try_for_each(|(path, _)| input.writer().check(path))?;
    for (path, text) in &texts {
        // These formats have no room for a mark that tells an earlier export from a person's work.
        input.writer().write(path, text.as_bytes(), |_| false, &mut terminal::console())?;
    }
    report(input.graph(), &Vec::from_iter(texts.iter().map(|(path, _)| path)), &losses, args)
}

fn report(graph: &Graph, paths: &[&PathBuf], losses: &[String], args: &ConvertArgs) -> Result<Answer, Error> {
    let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    if args.json {
        print(
            json!({ "files": names, "waypoints": graph.len(), "links": graph.link_count(), "left_out": losses }),
        );
    } else {
        for loss in losses {
            terminal::console().warn(format!("left out: {loss}"));
        }
        print(format!("Wrote {}, from {}.", names.join(", "), describe_graph(graph)));
    }
    Ok(Answer::Yes)
}

fn for_game(input: &Input, game: Game, path: &Path) -> (Vec<(PathBuf, String)>, Vec<String>) {
    if input.class().name != game.name() {
        terminal::console().warn(format!(
            "the graph is for the class `{}`; the game's bots are like `{}`",
            input.class().name,
            game.name()
        ));
    }
    let (points, links, losses) = match input.class_nav().map(|class_nav| nexuiz::export(class_nav, game)) {
        Some(export) => (export.waypoints, export.links, export.losses),
        None => {
            // A line that is no link has the game throw the cache away, and make its own.
            let losses =
                vec!["all links, which the game will make itself; give --level to have them written".into()];
            (nexuiz::export_points(input.graph(), game), ["//\n".into(), String::new()], losses)
        }
    };
    let links = LINK_FILES.into_iter().map(|ending| files::with_suffix(path, ending)).zip(links);
    (
        [(path.into(), points)].into_iter().chain(links).collect(),
        losses.into_iter().chain(third_party::lost_props(input.graph(), |_| false)).collect(),
    )
}
