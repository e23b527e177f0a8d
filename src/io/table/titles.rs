//! Finds known names in a header, however they are spelt.

use foldhash::HashMap;

use super::Field;

/// No known name has a longer key.
const LONGEST_KNOWN: usize = 24;

/// The first column with each key that could be a known one.
pub struct Titles(HashMap<String, usize>);

impl Titles {
    /// A wide table has thousands of names and numbers in a row, and few of them need a key.
    pub fn of(header: &[Field]) -> Self {
        let mut columns = HashMap::default();
        for (column, name) in header.iter().enumerate() {
            if may_be_known(name) {
                columns.entry(key(name)).or_insert(column);
            }
        }
        Self(columns)
    }

    pub fn find(&self, known: &str) -> Option<usize> {
        debug_assert!(may_be_known(known), "{known} would never be found");
        self.0.get(known).copied()
    }
}

/// A name as it is compared: its letters and digits in lower case, without a unit in brackets.
pub fn key(name: &str) -> String {
    let letters = name
        .chars()
        .take_while(|c| !matches!(c, '(' | '['))
        .filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// Known keys are a few letters, and perhaps one digit after them.
fn may_be_known(name: &str) -> bool {
    let mut letters = 0;
    let mut has_digit = false;
    for byte in name.bytes() {
        match byte {
            b'(' | b'[' => break,
            b'0'..=b'9' if letters == 0 || has_digit => return false,
            b'0'..=b'9' => has_digit = true,
            b'a'..=b'z' | b'A'..=b'Z' if letters == LONGEST_KNOWN => return false,
            b'a'..=b'z' | b'A'..=b'Z' => letters += 1,
            _ => {}
        }
    }
    letters > 0
}
