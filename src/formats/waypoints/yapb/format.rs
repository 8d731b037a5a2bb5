//! Telling the two formats apart, and calling each one's reader and writer.

use super::node::NodeFile;
use super::{graph_file, pwf};
use crate::formats::error::ParseError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeFormat {
    Yapb,
    PodBot,
}

impl NodeFormat {
    pub fn detect(bytes: &[u8]) -> Option<Self> {
        if graph_file::MAGICS.iter().any(|magic| bytes.starts_with(magic)) {
            Some(Self::Yapb)
        } else {
            bytes.starts_with(pwf::MAGIC).then_some(Self::PodBot)
        }
    }

    pub fn by_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "graph" => Some(Self::Yapb),
            "pwf" => Some(Self::PodBot),
            _ => None,
        }
    }

    /// The program whose format it is.
    pub fn name(self) -> &'static str {
        if self == Self::Yapb { "YaPB" } else { "POD-Bot" }
    }

    pub fn max_nodes(self) -> usize {
        if self == Self::Yapb { graph_file::MAX_NODES } else { pwf::MAX_NODES }
    }

    pub fn read(self, bytes: &[u8]) -> Result<NodeFile, ParseError> {
        match self {
            _ if Self::detect(bytes) != Some(self) => {
                let cause = if bytes.is_empty() { "is empty" } else { "does not start as one does" };
                Err(ParseError::at_byte(
                    0,
                    format!("this is no graph of {}'s: the file {cause}", self.name()),
                ))
            }
            Self::Yapb => graph_file::read(bytes),
            Self::PodBot => pwf::read(bytes),
        }
    }

    pub fn write(self, file: &NodeFile) -> Vec<u8> {
        if self == Self::Yapb { graph_file::write(file) } else { pwf::write(file) }
    }
}
