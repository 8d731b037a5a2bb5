//! `waypost convert`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::args::{ConvertArgs, GraphFormat};
use super::{Answer, print};
use crate::body::Class;
use crate::formats::foreign::{self, Format};
use crate::formats::nexuiz::{self, Game, LINK_FILES};
use crate::formats::waypoint_file;
use crate::geometry::Frame;
use crate::report::contents;
use crate::session::{self, BadInput, Console, Purpose, Session, Sources, files};
use crate::waypoints::{Graph, Navigator};

/// A graph that has been read, with its level if one was named.
struct Source<'a> {
    graph: &'a Graph,
    class: &'a Class,
    navigator: Option<&'a Navigator>,
}

pub fn run(args: &ConvertArgs) -> Result<Answer, BadInput> {
    let format = args.to.or_else(|| GraphFormat::of(&args.output)).ok_or_else(|| {
        BadInput(format!("{}: its name does not say which format is meant; give --to", args.output.display()))
    })?;
    files::read(&args.input)?;
    if std::fs::canonicalize(&args.output)
        .is_ok_and(|output| std::fs::canonicalize(&args.input).is_ok_and(|input| input == output))
    {
        return Err(BadInput(format!("{}: it is the input too; name another file", args.output.display())));
    }
    let sources = Sources {
        level: args.level.clone().unwrap_or_default(),
        waypoints: Some(args.input.clone()),
        class: args.class.clone(),
        config: args.config.clone(),
        ..Sources::default()
    };
    if args.level.is_some() {
        let session = Session::open(sources, Purpose::Use, Console::default())?;
        let navigator = &session.world.navigators[0];
        write(
            &Source { graph: &navigator.graph, class: navigator.class(), navigator: Some(navigator) },
            format,
            args,
        )
    } else {
        let (graph, class) = session::read_graph_alone(&sources)?;
        write(&Source { graph: &graph, class: &class, navigator: None }, format, args)
    }
}

fn write(source: &Source, format: GraphFormat, args: &ConvertArgs) -> Result<Answer, BadInput> {
    let (path, frame) =
        (&args.output, source.navigator.map_or(Frame::ZUp, |navigator| navigator.physics().level.frame));
    let listed = |format| {
        let (text, losses) = foreign::write(format, source.graph, frame, source.class);
        (vec![(path.clone(), text)], losses)
    };
    let (texts, losses) = match format {
        GraphFormat::Toml => {
            session::check_replaceable(path)?;
            let text = waypoint_file::write(
                source.graph,
                frame,
                source.class,
                source.navigator.map(Navigator::fingerprint),
            );
            (vec![(path.clone(), text)], Vec::new())
        }
        GraphFormat::Json => listed(Format::Json),
        GraphFormat::Torque => listed(Format::Torque),
        GraphFormat::Csv => listed(Format::BotWarfare),
        GraphFormat::Nexuiz => for_game(source, Game::Nexuiz, path),
        GraphFormat::Xonotic => for_game(source, Game::Xonotic, path),
    };
    texts.iter().try_for_each(|(path, text)| files::write(path, text.as_bytes()))?;
    let names: Vec<_> = texts.iter().map(|(path, _)| path.display().to_string()).collect();
    if args.json {
        print(
            json!({ "files": names, "waypoints": source.graph.len(), "links": source.graph.link_count(), "left_out": losses }),
        );
    } else {
        losses.iter().for_each(|loss| Console::default().warn(&format!("left out: {loss}")));
        print(format!("Wrote {}, from {}.", names.join(", "), contents(source.graph)));
    }
    Ok(Answer::Yes)
}

fn for_game(source: &Source, game: Game, path: &Path) -> (Vec<(PathBuf, String)>, Vec<String>) {
    if source.class.name != game.name() {
        Console::default().warn(&format!(
            "the graph is for the class `{}`; the game's bots are like `{}`",
            source.class.name,
            game.name()
        ));
    }
    let (points, links, losses) = match source.navigator.map(|navigator| nexuiz::export(navigator, game)) {
        Some(export) => (export.waypoints, export.links, export.losses),
        None => {
            // A line that is no link has the game throw the cache away, and make its own.
            let losses =
                vec!["all links, which the game will make itself; give --level to have them written".into()];
            (nexuiz::export_points(source.graph, game), ["//\n".into(), String::new()], losses)
        }
    };
    let links = LINK_FILES.into_iter().map(|ending| files::with_ending(path, ending)).zip(links);
    (
        [(path.into(), points)].into_iter().chain(links).collect(),
        losses.into_iter().chain(foreign::lost_props(source.graph, |_| false)).collect(),
    )
}
