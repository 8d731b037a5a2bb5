//! `waypost check`.

use serde_json::json;

use super::args::CheckArgs;
use super::generate::start;
use super::terminal::print;
use super::{Answer, alone};
use crate::app::report::{CheckReport, describe_graph};
use crate::app::{Error, Purpose, Session};
use crate::authoring::check::{self, CheckResult, Problem};
use crate::geometry::Vec3;
use crate::lua::Runtime;
use crate::picture::View;

/// The text lists this many problems of each kind.
const LISTED: usize = 8;

pub fn run(args: &CheckArgs) -> Result<Answer, Error> {
    if let Some(graph) = alone::graph_of(&args.world)? {
        return alone::check(&graph, args);
    }
    let mut session =
        args.world.open(if args.fix { Purpose::Extend } else { Purpose::Use }, args.output.json)?;
    args.output.check(&session)?;
    let from = start(&session, args.from.as_deref())?;
    session.warn_if_no_graph(0);
    let runtime = Runtime::new(session, None)?;
    let mended = args.fix.then(|| fix(&runtime, from)).transpose()?;

    let mut session = runtime.session();
    let findings = session.check(0, from.as_slice())?;
    args.output.draw(&mut session, View { findings: Some(&findings), ..View::default() })?;
    if args.output.json {
        let mut value = json!(CheckReport::new(&findings, &session.world.classes[0]));
        mended.inspect(|mended| value["fixed"] = json!(mended));
        print(value);
    } else {
        mended.into_iter().flatten().for_each(|line| print(format!("fixed: {line}")));
        print(describe(&findings, &session));
    }
    Ok(answer_to(&findings.problems))
}

pub fn answer_to(problems: &[Problem]) -> Answer {
    if problems.iter().any(|problem| problem.kind.is_error()) { Answer::No } else { Answer::Yes }
}

/// Takes out what is broken, and has the generator fill the gaps. Says what it did.
fn fix(runtime: &Runtime, from: Option<Vec3>) -> Result<Vec<String>, Error> {
    let mut done = check::remove_broken(&mut runtime.session().world.classes[0]);
    let pairs =
        || Vec::from_iter(runtime.session().world.classes[0].graph.links().map(|(from, to, _)| (from, to)));
    let before = std::collections::BTreeSet::from_iter(pairs());
    let last_known = runtime.session().world.classes[0].graph.last_id();
    runtime
        .generate(None, from)?
        .ok_or_else(|| Error::InvalidRequest("the generator failed as above, so nothing was fixed".into()))?;
    done.extend(check::remove_broken(&mut runtime.session().world.classes[0]));
    done.extend(check::remove_islands(&mut runtime.session().world.classes[0]));
    let links = pairs().iter().filter(|pair| !before.contains(pair)).count();
    let added = runtime.session().world.classes[0]
        .graph
        .waypoints()
        .filter(|waypoint| waypoint.id.0 > last_known)
        .count();
    done.extend((links + added > 0).then(|| format!("added {added} waypoints and {links} links")));
    runtime.session().save(0)?;
    Ok(done)
}

pub fn list(problems: &[Problem]) -> Vec<String> {
    let mut lines = Vec::new();
    for same in problems.chunk_by(|a, b| a.kind == b.kind) {
        let kind = same[0].kind;
        lines.extend(
            same.iter().take(LISTED).map(|problem| format!("{}: {}", kind.severity(), problem.message)),
        );
        lines.extend((same.len() > LISTED).then(|| {
            format!("  and {} more of the kind `{}`; --json lists them", same.len() - LISTED, kind.name())
        }));
    }
    lines
}

fn describe(findings: &CheckResult, session: &Session) -> String {
    let class_nav = &session.world.classes[0];
    let (report, mut lines) = (CheckReport::new(findings, class_nav), list(&findings.problems));
    let errors = findings.problems.iter().filter(|problem| problem.kind.is_error()).count();
    lines.extend([
        format!("{} has {}.", session.graph_path(0).display(), describe_graph(&class_nav.graph)),
        format!("  coverage  {:.1}%", 100.0 * findings.coverage),
        format!("  places    {} of {} reached", findings.places.good, findings.places.total),
        format!("  trips     {} of {} arrived", findings.trips.good, findings.trips.total),
        format!(
            "  stretch   {:.3} on average, {:.3} at the 95th percentile, {:.3} at worst",
            report.stretch.mean, report.stretch.p95, report.stretch.worst
        ),
        format!("  problems  {errors} errors, {} warnings", findings.problems.len() - errors),
    ]);
    lines.join("\n")
}
