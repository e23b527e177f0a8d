//! Gives each node name a row.
//!
//! Names are text, but most large graphs use plain whole numbers, and those skip the hashing: they
//! are marked in a bit set and take their rank in it. So they come first, in ascending order, and
//! nodes 0 to n − 1 keep their numbers. Other names follow in order of first appearance.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;

use crate::data::{Edge, memory, parallel};
use crate::io::table::Field;

/// Keys below this are the number that the name spells; the bit set for them is at most 12.5 MB.
pub const FIRST_TEXT_KEY: u32 = 100_000_000;

/// A run of edges whose ends are keys that only this run understands.
#[derive(Default)]
pub struct Listed<'a> {
    pub edges: Vec<Edge>,
    /// The keys of nodes that were listed without an edge.
    pub lone: Vec<u32>,
    texts: Interner<'a>,
}

#[derive(Default)]
struct Interner<'a> {
    ranks: HashMap<Field<'a>, u32>,
    names: Vec<Field<'a>>,
}

impl<'a> Interner<'a> {
    fn rank(&mut self, name: &Field<'a>) -> u32 {
        self.ranks.get(name).copied().unwrap_or_else(|| {
            self.ranks.insert(name.clone(), self.names.len() as u32);
            self.names.push(name.clone());
            self.names.len() as u32 - 1
        })
    }
}

impl<'a> Listed<'a> {
    #[inline]
    pub fn key(&mut self, name: &Field<'a>) -> u32 {
        plain_number(name).unwrap_or_else(|| FIRST_TEXT_KEY + self.texts.rank(name))
    }

    /// The keys that are plain numbers, with their repeats.
    fn numbers(&self) -> impl Iterator<Item = u32> {
        let ends = self
            .edges
            .iter()
            .flat_map(|edge| [edge.source, edge.target]);
        let keys = ends.chain(self.lone.iter().copied());
        keys.filter(|&key| key < FIRST_TEXT_KEY)
    }

    /// The key of the name that spells `number`.
    pub fn key_of_number(&mut self, number: i64) -> u32 {
        let plain = u32::try_from(number)
            .ok()
            .filter(|&number| number < FIRST_TEXT_KEY);
        plain.unwrap_or_else(|| self.key(&number.to_string().into()))
    }
}

/// The number that a name spells, if no other name spells it: not for "007" or "+7".
#[inline]
pub fn plain_number(name: &str) -> Option<u32> {
    let digits = name.as_bytes();
    if !matches!(digits, [_] | [b'1'..=b'9', ..]) || digits.len() > FIRST_TEXT_KEY.ilog10() as usize
    {
        return None;
    }
    digits.iter().try_fold(0, |number, digit| {
        digit
            .is_ascii_digit()
            .then(|| number * 10 + u32::from(digit - b'0'))
    })
}

/// Joins runs into one list of edges between rows, and gives the rows' names.
pub fn resolve(runs: Vec<Listed>) -> (Vec<String>, Vec<Edge>) {
    let numbers = NumberSet::new(&runs);
    let members = numbers.members();
    let mut names = parallel::collect(members.len(), |row| members[row].to_string());
    let first_text_row = names.len() as u32;

    let mut texts = Interner::default();
    let text_rows: Vec<Vec<u32>> = runs
        .iter()
        .map(|run| {
            run.texts
                .names
                .iter()
                .map(|name| first_text_row + texts.rank(name))
                .collect()
        })
        .collect();
    names.extend(texts.names.into_iter().map(Field::into_owned));

    let mut edges = memory::zeroed(runs.iter().map(|run| run.edges.len()).sum());
    let mut rest = &mut edges[..];
    let parts = runs
        .into_iter()
        .zip(text_rows)
        .filter_map(|(run, text_rows)| {
            let part = rest.split_off_mut(..run.edges.len())?;
            Some((run.edges, text_rows, part))
        });
    parallel::for_each(parts, |(keyed, text_rows, part)| {
        let row = |key: u32| {
            key.checked_sub(FIRST_TEXT_KEY)
                .map_or_else(|| numbers.rank(key), |text| text_rows[text as usize])
        };
        for (edge, keyed) in part.iter_mut().zip(keyed) {
            *edge = Edge {
                source: row(keyed.source),
                target: row(keyed.target),
                ..keyed
            };
        }
    });
    (names, edges)
}

struct NumberSet {
    words: Vec<u64>,
    /// How many members come before each word.
    before: Vec<u32>,
}

impl NumberSet {
    fn new(runs: &[Listed]) -> Self {
        let highest = parallel::map(runs, |run| run.numbers().max())
            .into_iter()
            .max()
            .flatten();
        let count = highest.map_or(0, |highest| highest as usize / 64 + 1);
        let words = parallel::collect(count, |_| AtomicU64::new(0));
        parallel::for_each(runs, |run| {
            run.numbers().for_each(|number| {
                let (word, bit) = (&words[number as usize / 64], 1 << (number % 64));
                // Most numbers have come before, and threads that only read do not contend.
                if word.load(Relaxed) & bit == 0 {
                    word.fetch_or(bit, Relaxed);
                }
            });
        });
        let words = Vec::from_iter(words.into_iter().map(AtomicU64::into_inner));
        let before = words.iter().scan(0, |count, word| {
            Some(std::mem::replace(count, *count + word.count_ones()))
        });
        Self {
            before: before.collect(),
            words,
        }
    }

    fn members(&self) -> Vec<u32> {
        let occupied = (0..).zip(&self.words).filter(|(_, word)| **word != 0);
        occupied
            .flat_map(|(index, word)| {
                (0..64)
                    .filter(move |bit| word >> bit & 1 == 1)
                    .map(move |bit| index * 64 + bit)
            })
            .collect()
    }

    #[inline]
    fn rank(&self, number: u32) -> u32 {
        let word = number as usize / 64;
        self.before[word] + (self.words[word] & ((1 << (number % 64)) - 1)).count_ones()
    }
}
