//! From bytes in a known encoding to text.

use std::borrow::Cow;

use encoding_rs::Encoding;

use crate::text::DecodeError;

#[cfg(not(target_family = "wasm"))]
pub(crate) fn decode_as<'a>(
    encoding: &'static Encoding,
    body: &'a [u8],
) -> Result<Cow<'a, str>, DecodeError> {
    encoding.decode_without_bom_handling_and_without_replacement(body).ok_or_else(|| {
        DecodeError::Malformed { encoding: encoding.name(), line: first_bad_line(encoding, body) }
    })
}

#[cfg(not(target_family = "wasm"))]
fn first_bad_line(encoding: &'static Encoding, mut bytes: &[u8]) -> usize {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let (mut line, mut buffer) = (1, [0; 1024]);
    loop {
        let (result, read, written) =
            decoder.decode_to_utf8_without_replacement(bytes, &mut buffer, true);
        line += buffer.iter().take(written).filter(|&&byte| byte == b'\n').count();
        if result != encoding_rs::DecoderResult::OutputFull {
            return line;
        }
        bytes = bytes.get(read..).unwrap_or_default();
    }
}

/// Reads only Unicode and ASCII. Any decoder of `encoding_rs` brings the tables of them all, which
/// would be a tenth of the module.
#[cfg(target_family = "wasm")]
pub(crate) fn decode_as<'a>(
    encoding: &'static Encoding,
    body: &'a [u8],
) -> Result<Cow<'a, str>, DecodeError> {
    let malformed = |valid: &[u8]| {
        let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
        DecodeError::Malformed { encoding: encoding.name(), line }
    };
    let unit = match encoding.name() {
        "UTF-16LE" => u16::from_le_bytes,
        "UTF-16BE" => u16::from_be_bytes,
        name if name == "UTF-8" || encoding.is_ascii_compatible() && body.is_ascii() => {
            let text = str::from_utf8(body).map(Cow::Borrowed);
            return text.map_err(|error| malformed(&body[..error.valid_up_to()]));
        }
        name => return Err(DecodeError::Unsupported(name.to_owned())),
    };
    let (pairs, rest) = body.as_chunks();
    let mut text = String::new();
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| malformed(text.as_bytes()))?);
    }
    if rest.is_empty() { Ok(text.into()) } else { Err(malformed(text.as_bytes())) }
}
