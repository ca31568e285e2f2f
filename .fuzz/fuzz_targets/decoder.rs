//! Whatever a student's process sends, the decoder refuses it or yields a message that can be shown and relayed.
#![no_main]

use faultmark_kit::channel::{Decoder, encode};
use faultmark_kit::protocol::Message;

fn decode(bytes: &[u8], piece: usize) -> Vec<Message> {
    let (mut decoder, mut messages) = (Decoder::default(), Vec::new());
    for piece in bytes.chunks(piece) {
        decoder.push(piece);
        while let Ok(Some(message)) = decoder.pop() {
            messages.push(message);
        }
    }
    messages
}

fn check(bytes: &[u8]) {
    let messages = decode(bytes, usize::MAX);
    assert_eq!(decode(bytes, bytes.len() / 3 + 1), messages);
    let mut relayed = Vec::new();
    for message in &messages {
        encode(message, &mut relayed);
        std::hint::black_box(match message {
            Message::Call(call) => call.to_string(),
            Message::Reply(reply) => reply.to_string(),
            _ => String::new(),
        });
    }
    assert_eq!(decode(&relayed, usize::MAX), messages);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);
    // A mutation seldom keeps the length right, so the input is also tried as a body.
    check(&[&(bytes.len() as u32).to_le_bytes(), bytes].concat());
});
