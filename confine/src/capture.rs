//! Output of any length, kept in bounded memory.

use std::collections::VecDeque;

/// The start and the end of a stream.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Capture {
    keep: usize,
    start: Vec<u8>,
    end: VecDeque<u8>,
    total: u64,
}

impl Capture {
    /// Keeps at most `keep_bytes`, half from each end.
    pub fn new(keep_bytes: usize) -> Self {
        Self { keep: keep_bytes, ..Self::default() }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let end_size = self.keep / 2;
        let room = self.keep - end_size - self.start.len();
        let (first, rest) = bytes.split_at(room.min(bytes.len()));
        self.start.extend_from_slice(first);
        let last = &rest[rest.len().saturating_sub(end_size)..];
        self.end.drain(..(self.end.len() + last.len()).saturating_sub(end_size));
        self.end.extend(last);
    }

    /// How many bytes were pushed, kept or not.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// What was kept, with a line that says how much was not.
    pub fn text(&self) -> String {
        let mut bytes = self.start.clone();
        let left_out = self.total - (self.start.len() + self.end.len()) as u64;
        if left_out > 0 {
            bytes.extend(format!("\n[{left_out} bytes left out]\n").bytes());
        }
        bytes.extend(&self.end);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
