//! Issuing labels to blank nodes (4.5).

use super::Blank;

/// Numbers blank nodes in the order in which they are met. Where the Recommendation copies an
/// issuer to try something, this one is rewound afterwards, which costs only what was tried.
pub(super) struct Issuer {
    /// By term index.
    numbers: Vec<Option<u32>>,
    issued: Vec<Blank>,
}

impl Issuer {
    pub fn new(terms: usize) -> Self {
        Self { numbers: vec![None; terms], issued: Vec::new() }
    }

    pub fn get(&self, node: Blank) -> Option<u32> {
        *self.numbers.get(node.index())?
    }

    /// The node's number, which is the next one if it had none.
    pub fn issue(&mut self, node: Blank) -> u32 {
        self.get(node).unwrap_or_else(|| {
            let number = self.issued.len() as u32;
            self.set(node, Some(number));
            self.issued.push(node);
            number
        })
    }

    pub fn issued(&self) -> &[Blank] {
        &self.issued
    }

    /// The nodes that were given a number after the first `count`.
    pub fn issued_after(&self, count: usize) -> &[Blank] {
        self.issued.get(count..).unwrap_or_default()
    }

    /// Takes back all but the first `count` numbers.
    pub fn rewind(&mut self, count: usize) {
        while self.issued.len() > count
            && let Some(node) = self.issued.pop()
        {
            self.set(node, None);
        }
    }

    fn set(&mut self, node: Blank, number: Option<u32>) {
        if let Some(slot) = self.numbers.get_mut(node.index()) {
            *slot = number;
        }
    }
}

/// A label, as it is hashed and written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Label {
    Canonical(u32),
    Temporary(u32),
}

impl Label {
    pub fn write(self, text: &mut Vec<u8>) {
        let (Self::Canonical(mut number) | Self::Temporary(mut number)) = self;
        match self {
            Self::Canonical(_) => text.extend_from_slice(b"_:c14n"),
            Self::Temporary(_) => text.extend_from_slice(b"_:b"),
        }
        let start = text.len();
        while number >= 10 {
            text.push(b'0' + (number % 10) as u8);
            number /= 10;
        }
        text.push(b'0' + number as u8);
        text.split_at_mut(start).1.reverse();
    }
}
