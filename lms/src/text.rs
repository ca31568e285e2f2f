//! Text as people's editors and spreadsheets save it.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// Goes by a byte order mark, or else by the likeliest encoding.
pub fn decode_text(bytes: &[u8]) -> String {
    // The detector says the same of valid UTF-8, a hundred times more slowly.
    if let Ok(text) = str::from_utf8(bytes) {
        return text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0.into_owned()
}
