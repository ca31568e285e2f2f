//! Properties of values on the wire, and of the decoder that reads bytes from students' processes.

use faultmark_kit::channel::{Decoder, LARGEST_MESSAGE, encode};
use faultmark_kit::protocol::{Call, Message, Reply, Returns};
use faultmark_kit::{Other, Raised, Value};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use std::io;

fn text() -> impl Strategy<Value = String> {
    vec(any::<char>(), 0..6).prop_map(String::from_iter)
}

fn value() -> impl Strategy<Value = Value> {
    let big = |(negative, low): (bool, u64)| {
        Value::BigInt(format!("{}1{low:016x}", if negative { "-" } else { "" }))
    };
    let leaf = prop_oneof![
        Just(Value::None),
        any::<bool>().prop_map(Value::Bool),
        prop_oneof![any::<i64>(), Just(i64::MIN), Just(i64::MAX)].prop_map(Value::Int),
        any::<(bool, u64)>().prop_map(big),
        proptest::num::f64::ANY.prop_map(Value::Float),
        text().prop_map(Value::Str),
        vec(any::<u8>(), 0..6).prop_map(Value::Bytes),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        let items = || vec(inner.clone(), 0..4);
        let other = |(kind, label, parts, plain)| Other { kind, label, parts, plain };
        // `plain` is left out when absent, so a plain None cannot be told from that.
        let plain = inner.clone().prop_map(|value| (value != Value::None).then_some(value));
        prop_oneof![
            items().prop_map(Value::List),
            items().prop_map(Value::Tuple),
            items().prop_map(Value::Set),
            vec((inner.clone(), inner.clone()), 0..3).prop_map(Value::Dict),
            (text(), text(), items(), plain).prop_map(move |x| Value::Other(Box::new(other(x)))),
        ]
    })
}

fn message() -> impl Strategy<Value = Message> {
    let values = || vec(value(), 0..3);
    let raised = (text(), text()).prop_map(|(class, text)| Box::new(Raised::new(&class, text)));
    let call = |(name, args, kwargs, seed)| Call { name, args, kwargs, seed, ..Call::default() };
    let reply = |(raised, returned, args, output, random)| Reply {
        raised,
        returned,
        args,
        output,
        random,
        extra: None,
    };
    prop_oneof![
        (text(), values(), vec((text(), value()), 0..2), any::<Option<u64>>())
            .prop_map(move |fields| Message::Call(call(fields))),
        (option::of(raised), value(), option::of(values()), text(), any::<bool>())
            .prop_map(move |fields| Message::Reply(reply(fields))),
        (values(), any::<bool>())
            .prop_map(|(values, random)| Message::Returns(Returns { values, random })),
        any::<u64>().prop_map(Message::Reseed),
        text().prop_map(Message::Begin),
    ]
}

fn frames(messages: &[Message]) -> Vec<u8> {
    let mut bytes = Vec::new();
    messages.iter().for_each(|message| encode(message, &mut bytes));
    bytes
}

fn framed(json: &str) -> Vec<u8> {
    [&(json.len() as u32).to_le_bytes(), json.as_bytes()].concat()
}

/// The messages in `bytes` when they arrive `piece` at a time, and the error that ended them.
fn decode(bytes: &[u8], piece: usize) -> (Vec<Message>, Option<io::ErrorKind>) {
    let (mut decoder, mut messages) = (Decoder::default(), Vec::new());
    for piece in bytes.chunks(piece) {
        decoder.push(piece);
        while let Some(next) = decoder.pop().transpose() {
            match next {
                Ok(message) => messages.push(message),
                Err(error) => return (messages, Some(error.kind())),
            }
        }
    }
    (messages, None)
}

const AT_ONCE: usize = usize::MAX;
const REFUSED: (Vec<Message>, Option<io::ErrorKind>) =
    (Vec::new(), Some(io::ErrorKind::InvalidData));

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_value_keeps_its_kind_and_contents(value in value()) {
        let back: Value = serde_json::from_str(&serde_json::to_string(&value)?)?;
        // The text tells 0.0 from -0.0, which are equal.
        prop_assert_eq!(back.to_string(), value.to_string());
        prop_assert_eq!(back, value);
    }

    #[test]
    fn messages_arrive_however_they_are_split(messages in vec(message(), 0..4), piece in 1..64usize) {
        prop_assert_eq!(decode(&frames(&messages), piece), (messages, None));
    }

    #[test]
    fn a_message_that_is_cut_short_is_waited_for(first in message(), second in message(), cut: Index) {
        let (mut bytes, more) = (frames(std::slice::from_ref(&first)), frames(&[second]));
        bytes.extend(&more[..cut.index(more.len())]);
        prop_assert_eq!(decode(&bytes, AT_ONCE), (vec![first], None));
    }

    #[test]
    fn damage_has_one_outcome_however_it_is_split(
        messages in vec(message(), 1..3),
        damage in vec(any::<(Index, u8)>(), 1..4),
        piece in 1..64usize,
    ) {
        let mut bytes = frames(&messages);
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        prop_assert_eq!(decode(&bytes, piece), decode(&bytes, AT_ONCE));
    }

    #[test]
    fn printed_text_is_refused_without_waiting_for_more(printed in vec(b' '..=b'~', 4..40)) {
        prop_assert_eq!(decode(&printed, AT_ONCE), REFUSED);
    }
}

#[test]
fn a_length_past_the_limit_is_refused_before_its_body_arrives() {
    let header = |length: usize| (length as u32).to_le_bytes();
    assert_eq!(decode(&header(LARGEST_MESSAGE), AT_ONCE), (vec![], None));
    assert_eq!(decode(&header(LARGEST_MESSAGE + 1), AT_ONCE), REFUSED);
}

#[test]
fn deep_nesting_is_refused_and_does_not_overflow_the_stack() {
    for (open, close) in [("[", "]"), (r#"{"tuple":["#, "]}")] {
        let nested = |depth| {
            let (open, close) = (open.repeat(depth), close.repeat(depth));
            decode(&framed(&format!(r#"{{"reply":{{"returned":{open}1{close}}}}}"#)), AT_ONCE)
        };
        assert_eq!(nested(50).0.len(), 1);
        assert_eq!(nested(100_000), REFUSED);
    }
}

#[test]
fn a_malformed_value_is_refused() {
    let values = [
        "{}",
        "1.5",
        "9223372036854775808",
        r#"{"pickle":"x"}"#,
        r#"{"bigint":"-"}"#,
        r#"{"bytes":"abc"}"#,
        r#"{"float":"one"}"#,
        r#"{"dict":[[1]]}"#,
        r#"{"set":[],"tuple":[]}"#,
    ];
    for value in values {
        let bytes = framed(&format!(r#"{{"reply":{{"returned":{value}}}}}"#));
        assert_eq!(decode(&bytes, AT_ONCE), REFUSED, "{value}");
    }
}
