//! How receipts and answers are stored: as Zstandard frames, or as plain text.

use std::cell::RefCell;
use std::io::{self, Read};
use std::sync::LazyLock;

use zstd::bulk::Compressor;
use zstd::dict::{DecoderDictionary, EncoderDictionary};
use zstd::stream::read::Decoder;
use zstd::zstd_safe::MAGICNUMBER;

/// What most receipts and answers have in common. Stored rows refer to it, so it can never change.
const DICTIONARY: &[u8] = include_bytes!("dictionary_1.bin");
const LEVEL: i32 = 1;
/// Longer text is stored as it is, since pages are bounded by the stored length of their rows.
const LONGEST: usize = 16 * 1024;

static ENCODING: LazyLock<EncoderDictionary<'static>> =
    LazyLock::new(|| EncoderDictionary::copy(DICTIONARY, LEVEL));
static DECODING: LazyLock<DecoderDictionary<'static>> =
    LazyLock::new(|| DecoderDictionary::copy(DICTIONARY));

thread_local! {
    /// Making one costs more than compressing a receipt.
    static COMPRESSOR: RefCell<io::Result<Compressor<'static>>> = RefCell::new(compressor());
}

fn compressor() -> io::Result<Compressor<'static>> {
    let mut compressor = Compressor::with_prepared_dictionary(&ENCODING)?;
    compressor.include_checksum(true)?;
    Ok(compressor)
}

/// The bytes to store for a text. If there is no memory to compress it, it is stored as it is.
pub(super) fn compress(text: String) -> Vec<u8> {
    if text.len() > LONGEST {
        return text.into_bytes();
    }
    let frame = COMPRESSOR.with_borrow_mut(|it| it.as_mut().ok()?.compress(text.as_bytes()).ok());
    frame.unwrap_or_else(|| text.into_bytes())
}

/// The text of stored bytes. No UTF-8 starts as a frame does.
pub(super) fn decompress(bytes: Vec<u8>) -> io::Result<String> {
    if !bytes.starts_with(&MAGICNUMBER.to_le_bytes()) {
        return String::from_utf8(bytes).map_err(io::Error::other);
    }
    let mut text = String::new();
    Decoder::with_prepared_dictionary(&bytes[..], &DECODING)?.read_to_string(&mut text)?;
    Ok(text)
}

#[cfg(test)]
mod tests {
    use symbolon_rdf::Digest;

    use super::*;

    #[test]
    fn text_reads_back_whether_or_not_it_was_compressed() {
        for text in ["", "(µ/ý\0", &"a".repeat(LONGEST), &"a".repeat(LONGEST + 1)] {
            assert_eq!(decompress(compress(text.to_owned())).unwrap(), text);
            assert_eq!(decompress(text.into()).unwrap(), text);
        }
    }

    #[test]
    fn a_damaged_frame_is_an_error() {
        let frame = compress("run:execution a eska:Execution .".to_owned());
        assert!(decompress(frame[..frame.len() - 1].to_vec()).is_err());
        let mut flipped = frame;
        *flipped.last_mut().unwrap() ^= 1;
        assert!(decompress(flipped).is_err());
    }

    #[test]
    fn the_dictionary_is_the_one_that_stored_rows_refer_to() {
        assert_eq!(
            Digest::of_bytes(DICTIONARY).to_hex(),
            "6b92a508f305c2173633ad78e08502e5fa99642a9de9ddf9c798ba3f9c1f3bd8"
        );
    }
}
