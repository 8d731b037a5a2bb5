//! Torque's exported variables: `$B::W7` is a position, `$B::R7` its links, and `$B::Count` their number.

use std::collections::BTreeMap;

use super::{Listed, Listing, Rows, triple};
use crate::formats::flaw::Flaw;
use crate::formats::text::excerpt;

/// Other variables are kept as props, with their values as they were written.
const PREFIX: &str = "torque.";

/// The name without `$B::` and its index, and the value as it is written.
fn variable(line: &str) -> Option<(&str, Option<u32>, &str)> {
    let (name, value) = line.strip_suffix(';')?.split_once('=')?;
    let name = name
        .get(4..)
        .filter(|_| name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("$B::")))?
        .trim();
    let (stem, index) = match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
        Some(parts) => parts,
        None => name.split_at(name.trim_end_matches(|last: char| last.is_ascii_digit()).len()),
    };
    let found = index.trim().parse().map_or((name, None), |index| (stem, Some(index)));
    is_safe(found.0, value.trim()).then_some((found.0, found.1, value.trim()))
}

/// The game runs the file as a script, so nothing but a plain name and a literal is kept or written.
fn is_safe(name: &str, value: &str) -> bool {
    let inner = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let is_closed = |inner: &str| {
        let bare = inner.replace("\\\\", "").replace("\\\"", "");
        !bare.contains('"') && !bare.ends_with('\\') && !inner.contains(['\n', '\r'])
    };
    let is_text = inner.is_some_and(is_closed);
    !name.is_empty()
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_:".contains(letter))
        && (is_text || value.parse::<f64>().is_ok())
}

fn indices(text: &str) -> Result<Vec<u32>, String> {
    text.split_whitespace()
        .map(|word| word.parse().map_err(|_| format!("`{}` is not a waypoint's number", excerpt(word))))
        .collect()
}

pub fn read(text: &str) -> Result<Listing, Flaw> {
    let (mut listing, mut count, mut indexed) =
        (Listing { usual_class: "human", ..Listing::default() }, None, BTreeMap::new());
    for (line, text) in
        (1..).zip(text.lines().map(str::trim)).filter(|(_, text)| !text.is_empty() && !text.starts_with("//"))
    {
        let wrong = || {
            Flaw::at_line(
                line,
                format!("`{}` is not like `$B::W0 = \"1 2 3\";`; is the file cut short?", excerpt(text)),
            )
        };
        match variable(text).ok_or_else(wrong)? {
            (name, Some(index), value) => {
                _ = indexed
                    .insert((name.to_uppercase() != "W", name.to_uppercase(), index), (line, name, value))
            }
            (name, None, value) if name.eq_ignore_ascii_case("Count") => {
                count = Some((line, value.trim_matches('"').parse::<usize>().map_err(|_| wrong())?))
            }
            (name, None, _) if name.eq_ignore_ascii_case("Count_Calculated") => {}
            (name, None, "1") if name.eq_ignore_ascii_case("Version") => {}
            (name, None, value) => _ = listing.props.insert(format!("{PREFIX}{name}"), value.into()),
        }
    }
    let (line, count) = count.ok_or_else(|| Flaw::whole("there is no `$B::Count`"))?;
    let found = indexed.keys().filter(|(is_other, ..)| !is_other).count();
    if found != count {
        return Err(Flaw::at_line(
            line,
            format!("the count is {count}, but there are {found} `$B::W`; is the file cut short?"),
        ));
    }
    // A waypoint that was deleted leaves a blank, which others may still lead to.
    let is_blank = |id: u32| {
        indexed
            .get(&(false, "W".into(), id))
            .is_some_and(|(_, _, value)| value.trim_matches(['"', ' ']).is_empty())
    };
    for ((_, upper, id), &(line, name, value)) in indexed.iter().filter(|((.., id), _)| !is_blank(*id)) {
        let (flaw, inner) = (|cause: String| Flaw::at_line(line, cause), value.trim_matches('"'));
        match (upper.as_str(), listing.waypoints.get_mut(id)) {
            ("W", _) => _ = listing.add(*id, triple(inner).map_err(flaw)?).map_err(flaw)?,
            ("R", _) => {
                for to in indices(inner).map_err(flaw)?.into_iter().filter(|&to| !is_blank(to)) {
                    listing.link(Listed { ends: [*id, to], kind: None, seconds: None }).map_err(flaw)?;
                }
            }
            (_, Some(waypoint)) => _ = waypoint.props.insert(format!("{PREFIX}{name}"), value.into()),
            (_, None) => _ = listing.props.insert(format!("{PREFIX}{name}{id}"), value.into()),
        }
    }
    Ok(listing)
}

pub fn holds(prop: &str) -> bool {
    prop.starts_with(PREFIX)
}

/// In order of name, as the engine exports them.
pub fn write(rows: &Rows) -> String {
    let mut all = BTreeMap::new();
    let mut set = |name: String, value: String| {
        _ = all.insert(name.to_lowercase(), format!("$B::{name} = {value};\r\n"))
    };
    set("Version".into(), "1".into());
    let indexed = rows.all.iter().enumerate().map(|(index, (.., props))| (index.to_string(), *props));
    for (index, props) in [(String::new(), rows.props)].into_iter().chain(indexed) {
        let own = props.iter().filter_map(|(key, value)| Some((key.strip_prefix(PREFIX)?, value)));
        own.filter(|(name, value)| is_safe(name, value))
            .for_each(|(name, value)| set(format!("{name}{index}"), value.clone()));
    }
    ["Count", "Count_Calculated"].into_iter().for_each(|name| set(name.into(), rows.all.len().to_string()));
    for (index, (pos, links, _)) in rows.all.iter().enumerate() {
        set(format!("W{index}"), format!("\"{pos}\""));
        set(
            format!("R{index}"),
            format!("\"{}\"", String::from_iter(links.iter().map(|to| format!("{to} ")))),
        );
    }
    all.into_values().collect()
}
