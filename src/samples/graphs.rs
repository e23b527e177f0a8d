//! The sample graphs, from the edge lists in `assets/`.

use std::collections::HashSet;
use std::sync::Arc;

use crate::data::{Attribute, Dataset, Edge, Graph};

pub fn karate() -> Dataset {
    let mut dataset = parse(include_str!("../../assets/karate.edgelist"));
    let members = include_str!("../../assets/karate_clubs.csv")
        .lines()
        .filter_map(|line| line.split_once(','));
    let club_of = |row| {
        let (_, club) = members
            .clone()
            .find(|(name, _)| *name == dataset.name_of(row))
            .expect("every member is listed");
        club.to_owned()
    };
    let clubs: Vec<_> = (0..dataset.len()).map(club_of).collect();
    dataset.attributes.push(Attribute::new("club", clubs));
    dataset
}

pub fn les_miserables() -> Dataset {
    parse(include_str!("../../assets/les_miserables.edgelist"))
}

/// The node with the most neighbours.
pub fn hub(dataset: &Dataset) -> Option<u32> {
    let graph = dataset.graph.as_ref()?;
    (0..graph.node_count() as u32).max_by_key(|&node| graph.neighbours(node).len())
}

/// Reads lines of two names and perhaps a weight. Numbered nodes go in order, and others as they
/// first appear.
fn parse(text: &str) -> Dataset {
    let mut seen = HashSet::new();
    let ends = text.lines().flat_map(|line| line.split(' ').take(2));
    let mut names: Vec<_> = ends
        .filter(|&name| seen.insert(name))
        .map(String::from)
        .collect();
    names.sort_by_key(|name| name.parse::<u32>().ok());
    let node = |name: &str| {
        names
            .iter()
            .position(|known| known == name)
            .expect("every name was collected") as u32
    };
    let edge = |line: &str| {
        let fields: Vec<_> = line.split(' ').collect();
        let weight = fields.get(2).map_or(1.0, |weight| {
            weight.parse().expect("the assets' weights are numbers")
        });
        Edge {
            source: node(fields[0]),
            target: node(fields[1]),
            weight,
        }
    };
    let edges: Vec<_> = text.lines().map(edge).collect();
    let weighted = edges.iter().any(|edge| edge.weight != 1.0);
    let graph = Graph::new(names.len(), &edges, false, weighted).expect("every node has a name");
    Dataset {
        names: Some(Arc::new(names)),
        graph: Some(Arc::new(graph)),
        ..Dataset::default()
    }
}
