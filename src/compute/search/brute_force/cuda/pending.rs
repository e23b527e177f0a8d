//! Queries that have no answer yet, grouped by the points that they are to meet.

use std::ops::Range;

#[derive(Default)]
pub struct Pending<T> {
    /// By group.
    pub rows: Vec<u32>,
    /// Beside `rows`, if the groups are balls: each query's ball, and its room there.
    pub balls: Vec<u64>,
    pub rooms: Vec<T>,
    /// None is empty.
    pub groups: Vec<Group>,
}

/// The queries of one batch or ball.
pub struct Group {
    /// Which of them it is.
    pub index: usize,
    /// Its part of the rows.
    pub queries: Range<usize>,
    pub places: Range<usize>,
}

impl<T: Copy + Default> Pending<T> {
    /// `rows` lie by batch from `starts`, and those after the last batch have none. The points' are
    /// at `places`.
    pub fn all(rows: Vec<u32>, starts: &[usize], places: &[usize]) -> Self {
        let served = starts
            .windows(2)
            .zip(places.windows(2))
            .map(|(own, places)| (own[0]..own[1], places[0]..places[1]));
        let groups = served
            .chain([(starts[starts.len() - 1]..rows.len(), 0..0)])
            .enumerate()
            .map(|(index, (queries, places))| Group {
                index,
                queries,
                places,
            });
        Self {
            groups: groups.filter(|group| !group.queries.is_empty()).collect(),
            rows,
            ..Self::default()
        }
    }

    /// From each ball's rows and their rooms. The balls' points start at `places`.
    pub fn in_balls(of_balls: &[Vec<(u32, T)>], places: &[usize]) -> Self {
        let mut pending = Self::default();
        for (ball, queries) in of_balls.iter().enumerate() {
            pending.rows.extend(queries.iter().map(|query| query.0));
            pending.rooms.extend(queries.iter().map(|query| query.1));
            pending.balls.resize(pending.rows.len(), ball as u64);
            pending.close_group(ball, places[ball]..places[ball + 1]);
        }
        pending
    }

    /// Those whose positions among the rows pass the test.
    pub fn select(&self, keeps: impl Fn(usize) -> bool) -> Self {
        let mut kept = Self::default();
        for group in &self.groups {
            for query in group.queries.clone().filter(|&query| keeps(query)) {
                kept.rows.push(self.rows[query]);
                kept.balls.extend(self.balls.get(query));
                kept.rooms.extend(self.rooms.get(query).copied());
            }
            kept.close_group(group.index, group.places.clone());
        }
        kept
    }

    /// Makes a group of the rows since the last one, if there are any.
    fn close_group(&mut self, index: usize, places: Range<usize>) {
        let queries = self.groups.last().map_or(0, |last| last.queries.end)..self.rows.len();
        if !queries.is_empty() {
            self.groups.push(Group {
                index,
                queries,
                places,
            });
        }
    }

    /// In one group.
    pub fn most_queries(&self) -> usize {
        self.groups
            .iter()
            .map(|group| group.queries.len())
            .max()
            .unwrap_or(0)
    }

    /// Of a query and a point.
    pub fn pairs(&self) -> usize {
        self.groups
            .iter()
            .map(|group| group.queries.len() * group.places.len())
            .sum()
    }
}
