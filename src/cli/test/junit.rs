//! Test results as JUnit XML: a suite for each file, and a case for each test and seed.

use xml::writer::{EmitterConfig, EventWriter, Result, XmlEvent};

use super::trial::Outcome;

const NAME: &str = "waypost";

pub fn write(outcomes: &[Outcome]) -> Vec<u8> {
    let mut writer = EmitterConfig::new().perform_indent(true).create_writer(Vec::new());
    write_suites(&mut writer, outcomes).expect("writing to memory cannot fail");
    let mut bytes = writer.into_inner();
    bytes.push(b'\n');
    bytes
}

/// Whether a file is the results of an earlier run.
pub fn is_ours(bytes: &[u8]) -> bool {
    let start = format!("<testsuites name=\"{NAME}\"");
    bytes.split(|&byte| byte == b'\n').take(2).any(|line| line.starts_with(start.as_bytes()))
}

fn write_suites(writer: &mut EventWriter<Vec<u8>>, outcomes: &[Outcome]) -> Result<()> {
    start_suite(writer, "testsuites", NAME, outcomes)?;
    for suite in outcomes.chunk_by(|a, b| a.test.file == b.test.file) {
        let file = legal(&suite[0].test.file.to_string_lossy());
        start_suite(writer, "testsuite", &file, suite)?;
        for runs in suite.chunk_by(|a, b| a.test == b.test) {
            for outcome in runs {
                let seed =
                    if runs.len() > 1 { format!(" (seed {})", outcome.trial.seed) } else { String::new() };
                write_case(writer, &file, &legal(&format!("{}{seed}", outcome.test.title())), outcome)?;
            }
        }
        writer.write(XmlEvent::end_element())?;
    }
    writer.write(XmlEvent::end_element())
}

fn start_suite(
    writer: &mut EventWriter<Vec<u8>>,
    element: &str,
    name: &str,
    outcomes: &[Outcome],
) -> Result<()> {
    let failures = outcomes.iter().filter(|outcome| outcome.has_failed()).count();
    let [tests, failures] = [outcomes.len(), failures].map(|count| count.to_string());
    let time = seconds(outcomes);
    let start = XmlEvent::start_element(element).attr("name", name);
    writer.write(
        start.attr("tests", &tests).attr("failures", &failures).attr("errors", "0").attr("time", &time),
    )
}

fn write_case(writer: &mut EventWriter<Vec<u8>>, file: &str, name: &str, outcome: &Outcome) -> Result<()> {
    let time = seconds(std::slice::from_ref(outcome));
    let start = XmlEvent::start_element("testcase").attr("name", name);
    writer.write(start.attr("classname", file).attr("file", file).attr("time", &time))?;
    if let Some(error) = &outcome.trial.said.error {
        let message = legal(error.lines().next().unwrap_or_default());
        writer.write(XmlEvent::start_element("failure").attr("message", &message))?;
        writer.write(XmlEvent::characters(&legal(&outcome.details())))?;
        writer.write(XmlEvent::end_element())?;
    }
    writer.write(XmlEvent::end_element())
}

fn seconds(outcomes: &[Outcome]) -> String {
    format!("{:.3}", outcomes.iter().map(|outcome| outcome.trial.real_time.as_secs_f64()).sum::<f64>())
}

/// XML has no way to write most control characters.
fn legal(text: &str) -> String {
    text.replace(|letter| !xml::common::is_xml10_char(letter), "\u{fffd}")
}
