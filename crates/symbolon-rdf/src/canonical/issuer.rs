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

    /// Takes back all but the first `count` numbers, and gives the nodes that had them.
    pub fn rewind(&mut self, count: usize) -> Vec<Blank> {
        let undone = self.issued.split_off(count.min(self.issued.len()));
        for &node in &undone {
            self.set(node, None);
        }
        undone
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
    pub fn write(self, text: &mut String) {
        let (prefix, number) = match self {
            Self::Canonical(number) => ("_:c14n", number),
            Self::Temporary(number) => ("_:b", number),
        };
        text.push_str(prefix);
        for place in (0..=number.checked_ilog10().unwrap_or(0)).rev() {
            text.extend(char::from_digit(number / 10_u32.pow(place) % 10, 10));
        }
    }
}
