//! Messages on a byte stream: a little-endian `u32` length, then that much JSON.

use crate::protocol::Message;
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;

/// The largest message, in bytes. The JSON parser bounds nesting, at 128 levels.
pub const LARGEST_MESSAGE: usize = 16 << 20;
const HEADER: usize = size_of::<u32>();

/// Appends the message's frame to `frames`.
pub fn encode(message: &impl serde::Serialize, frames: &mut Vec<u8>) {
    let start = frames.len();
    frames.extend([0; HEADER]);
    serde_json::to_writer(&mut *frames, message).expect("a message is valid JSON");
    let length = u32::try_from(frames.len() - start - HEADER).unwrap_or(u32::MAX);
    frames[start..start + HEADER].copy_from_slice(&length.to_le_bytes());
}

/// Turns untrusted bytes into messages, however they are split up.
#[derive(Default)]
pub struct Decoder {
    bytes: Vec<u8>,
    taken: usize,
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.taken));
        self.bytes.extend_from_slice(bytes);
    }

    /// The next message, once all of it has arrived.
    pub fn pop(&mut self) -> io::Result<Option<Message>> {
        let Some((header, rest)) = self.bytes[self.taken..].split_first_chunk::<HEADER>() else {
            return Ok(None);
        };
        let length = u32::from_le_bytes(*header) as usize;
        if length > LARGEST_MESSAGE || rest.first().is_some_and(|first| !b"{\"".contains(first)) {
            return Err(io::Error::new(ErrorKind::InvalidData, "not a message of at most 16 MiB"));
        }
        let Some(body) = rest.get(..length) else { return Ok(None) };
        let message = serde_json::from_slice(body)
            .map_err(|error| io::Error::new(ErrorKind::InvalidData, error))?;
        self.taken += HEADER + length;
        Ok(Some(message))
    }
}

/// A caller's or a callee's end of a run.
pub struct Channel {
    socket: UnixStream,
    decoder: Decoder,
    chunk: Vec<u8>,
    /// Called before each read. A read that sleeps is also woken, in vain, when the other end reads.
    pub wait: fn(&UnixStream),
}

impl Channel {
    pub fn new(socket: UnixStream) -> Channel {
        Channel { socket, decoder: Decoder::default(), chunk: vec![0; 1 << 14], wait: |_| {} }
    }

    pub fn send(&mut self, message: &Message) -> io::Result<()> {
        let mut frame = Vec::with_capacity(256);
        encode(message, &mut frame);
        self.socket.write_all(&frame)
    }

    pub fn receive(&mut self) -> io::Result<Message> {
        loop {
            if let Some(message) = self.decoder.pop()? {
                return Ok(message);
            }
            (self.wait)(&self.socket);
            match self.socket.read(&mut self.chunk)? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                length => self.decoder.push(&self.chunk[..length]),
            }
        }
    }
}
