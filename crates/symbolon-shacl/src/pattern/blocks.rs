//! The Unicode blocks that `\p{IsName}` names. `regex` knows scripts, but no blocks.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use foldhash::HashMap;
use unicode_blocks::find_unicode_block;

/// Blocks begin at multiples of this.
const ALIGNMENT: usize = 16;

static BLOCKS: LazyLock<HashMap<String, RangeInclusive<char>>> = LazyLock::new(|| {
    let starts = ('\0'..=char::MAX).step_by(ALIGNMENT).filter_map(|start| {
        let block = find_unicode_block(start).filter(|block| block.start() == u32::from(start))?;
        Some((block.name().replace(' ', ""), start..=char::from_u32(block.end())?))
    });
    starts.collect()
});

/// The characters of the block with this name, less its spaces.
pub(super) fn named(name: &str) -> Option<RangeInclusive<char>> {
    // XML Schema keeps the names that these had in Unicode 3.1.
    let name = match name {
        "Greek" => "GreekandCoptic",
        "CombiningMarksforSymbols" => "CombiningDiacriticalMarksforSymbols",
        "PrivateUse" => "PrivateUseArea",
        _ => name,
    };
    BLOCKS.get(name).cloned()
}
