//! Bot Warfare's CSV: a count, then `x y z,links,type,pitch yaw roll,,` for each waypoint.

use super::{Listed, Listing, Rows, indices, triple};
use crate::formats::Flaw;
use crate::formats::text::excerpt;

/// The props that the fields after the links are kept in.
const PROPS: [&str; 4] = ["type", "angles", "csv.5", "csv.6"];
/// A title or a header is looked for only so far down.
const MOST_LINES_ABOVE: usize = 20;

/// Which field holds what.
struct Columns {
    /// One for all three axes, or one for each.
    pos: Vec<usize>,
    links: usize,
    props: Vec<(usize, String)>,
}

impl Columns {
    fn usual() -> Self {
        Self { pos: vec![0], links: 1, props: (2..).zip(PROPS.map(String::from)).collect() }
    }

    fn of_header(fields: &[String]) -> Option<Self> {
        let names: Vec<_> = fields
            .iter()
            .map(|field| field.split('(').next().unwrap_or_default().trim().to_lowercase())
            .collect();
        let find = |wanted: &[&str]| names.iter().position(|name| wanted.contains(&name.as_str()));
        let whole = find(&["origin", "position", "pos", "x y z", "xyz"]).map(|only| vec![only]);
        let pos: Vec<_> =
            whole.or_else(|| ["x", "y", "z"].into_iter().map(|axis| find(&[axis])).collect())?;
        let links = find(&["links", "children", "neighbours", "neighbors"])?;
        // The last fields have no names.
        let unnamed =
            std::iter::repeat_n(String::new(), (pos.len() + 1 + PROPS.len()).saturating_sub(names.len()));
        let others = names
            .iter()
            .cloned()
            .chain(unnamed)
            .enumerate()
            .filter(|(index, _)| *index != links && !pos.contains(index));
        let props = others.map(|(index, name)| match name.as_str() {
            "type" => (index, "type".into()),
            "angles" | "pitch yaw roll" => (index, "angles".into()),
            "" => (index, format!("csv.{}", index + 1)),
            other => (index, other.into()),
        });
        Some(Self { props: props.collect(), pos, links })
    }
}

/// The separator is a comma unless the line has a tab or a semicolon.
fn fields_of(line: &str) -> Vec<String> {
    let separator = [b'\t', b';']
        .into_iter()
        .find(|separator| line.trim_end().as_bytes().contains(separator))
        .unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .delimiter(separator)
        .buffer_capacity(256)
        .from_reader(line.as_bytes());
    let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
    let mut fields: Vec<_> = record.iter().map(|field| field.trim().to_owned()).collect();
    fields.truncate(fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1));
    fields
}

fn rows_of(text: &str) -> impl Iterator<Item = (usize, Vec<String>)> {
    (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.starts_with('#') && !line.trim().is_empty())
        .map(|(number, line)| (number, fields_of(line)))
        .filter(|(_, fields)| !fields.is_empty())
}

pub fn is_one(text: &str) -> bool {
    let is_row =
        |fields: &[String]| fields.len() >= 3 && triple(&fields[0]).is_ok() && indices(&fields[1]).is_ok();
    rows_of(text)
        .take(MOST_LINES_ABOVE)
        .any(|(_, fields)| is_row(&fields) || Columns::of_header(&fields).is_some())
}

pub fn read(text: &str) -> Result<Listing, Flaw> {
    let (mut listing, mut links) = (Listing { usual_class: "quake3", ..Listing::default() }, Vec::new());
    let (mut header, mut count, usual) = (None, None, Columns::usual());
    for (line, fields) in rows_of(text) {
        let (flaw, id) = (|cause: String| Flaw::at_line(line, cause), listing.waypoints.len() as u32);
        let is_words =
            !fields[0].starts_with(|first: char| first.is_ascii_digit() || "+-.\u{2212}".contains(first));
        let is_above = header.is_none() && (count.is_none() || fields.len() == 1);
        match (&fields[..], id) {
            ([only], 0) if let Ok(number) = only.parse::<u64>() => count = Some((line, number)),
            (_, 0) if let Some(columns) = Columns::of_header(&fields) => header = Some(columns),
            (_, 0) if is_above && (is_words || fields.len() == 1 && triple(&fields[0]).is_err()) => {}
            _ => {
                let (columns, field) = (header.as_ref().unwrap_or(&usual), |index: usize| {
                    fields.get(index).map_or("", String::as_str)
                });
                let pos = triple(&Vec::from_iter(columns.pos.iter().map(|&index| field(index))).join(" "));
                let hint = "A row is `x y z,links,type,angles`; where commas part the fields, a decimal comma needs quotes";
                let waypoint =
                    listing.add(id, pos.map_err(|why| flaw(format!("{why}. {hint}")))?).map_err(flaw)?;
                if let Some(extra) =
                    fields.get(columns.pos.len() + 1 + columns.props.len()..).and_then(<[_]>::last)
                {
                    return Err(flaw(format!("`{}` is in a field too many. {hint}", excerpt(extra))));
                }
                for (index, key) in columns.props.iter().filter(|(index, _)| !field(*index).is_empty()) {
                    let value = match key.as_str() {
                        "angles" => triple(field(*index))
                            .map_err(flaw)?
                            .to_array()
                            .map(|angle| angle.to_string())
                            .join(" "),
                        _ => field(*index).into(),
                    };
                    waypoint.props.insert(key.clone(), value);
                }
                links.extend(
                    indices(field(columns.links)).map_err(flaw)?.into_iter().map(|to| (line, [id, to])),
                );
            }
        }
    }
    match (count, listing.waypoints.len() as u64) {
        (Some((line, count)), found) if count != found => {
            return Err(Flaw::at_line(
                line,
                format!("the count is {count}, but {found} waypoints follow; is the file cut short?"),
            ));
        }
        (None, 0) => {
            return Err(Flaw::at_line(1, "there is no count, and no row such as `10 20 0,1 2,stand,,,`"));
        }
        _ => {}
    }
    for (line, ends) in links {
        listing
            .link(Listed { ends, kind: None, seconds: None })
            .map_err(|cause| Flaw::at_line(line, cause))?;
    }
    Ok(listing)
}

pub fn holds(prop: &str) -> bool {
    PROPS.contains(&prop)
}

/// The game knows no quotes, so a value loses whatever would part it.
pub fn write(rows: &Rows) -> String {
    let lines = rows.all.iter().map(|(pos, links, props)| {
        let value = |key| props.get(key).map_or(if key == "type" { "stand" } else { "" }, String::as_str);
        format!(
            "{pos},{},{}\n",
            links.join(" "),
            PROPS.map(|key| value(key).replace([',', ';', '\t', '"', '\n', '\r'], " ")).join(",")
        )
    });
    format!("{}\n{}", rows.all.len(), String::from_iter(lines))
}
