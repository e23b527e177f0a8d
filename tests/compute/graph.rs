//! Building and measuring graphs, against dense matrices and plain loops.

use std::collections::BTreeMap;

use nearwalk::compute::graph::{self, Sources};
use nearwalk::compute::{self, Error};
use nearwalk::data::{Edge, Graph, Progress};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// Small whole weights, so that paths tie.
fn random_edges(nodes: u32, count: usize, seed: u64) -> Vec<Edge> {
    let mut random = SmallRng::seed_from_u64(seed);
    let edge = |_| Edge {
        source: random.random_range(0..nodes),
        target: (random.random::<f64>().powi(2) * f64::from(nodes)) as u32,
        weight: random.random_range(1..4).into(),
    };
    (0..count).map(edge).collect()
}

/// Of every kind, with self-loops, dead ends and nodes without edges.
fn small_graphs() -> impl Iterator<Item = Graph> {
    (0..24).map(|seed| {
        let edges = random_edges(20, 12 + 4 * seed as usize, seed);
        Graph::merged(22, edges, seed % 2 == 1, seed % 4 >= 2)
            .unwrap()
            .0
    })
}

fn matrix(graph: &Graph) -> Vec<Vec<f64>> {
    let mut matrix = vec![vec![0.0; graph.node_count()]; graph.node_count()];
    for arc in graph.arcs() {
        matrix[arc.source as usize][arc.target as usize] = arc.weight;
    }
    matrix
}

/// Between each pair, the shortest length, and how many paths have it.
fn all_pairs(graph: &Graph) -> Vec<Vec<(f64, f64)>> {
    let from = |source: usize| {
        let mut found = vec![(f64::INFINITY, 0.0); graph.node_count()];
        for _ in 0..=graph.node_count() {
            let mut next = vec![(f64::INFINITY, 0.0); found.len()];
            next[source] = (0.0, 1.0);
            for arc in graph.arcs() {
                let (length, count) = found[arc.source as usize];
                let best = &mut next[arc.target as usize];
                if length + arc.weight < best.0 {
                    *best = (length + arc.weight, count);
                } else if length + arc.weight == best.0 {
                    best.1 += count;
                }
            }
            found = next;
        }
        found
    };
    (0..graph.node_count()).map(from).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: impl Fn(usize) -> f64) {
    for (node, &value) in found.iter().enumerate() {
        let expected = expected(node);
        assert!(
            (value - expected).abs() <= 1e-9,
            "node {node}: {value}, not {expected}"
        );
    }
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.unwrap().install(work)
}

#[test]
fn a_large_listing_gives_sorted_rows_with_summed_repeats() {
    let edges = random_edges(3000, 80_000, 1);
    for directed in [false, true] {
        let mut expected = BTreeMap::new();
        for &Edge {
            source,
            target,
            weight,
        } in &edges
        {
            *expected.entry((source, target)).or_insert(0.0) += weight;
            if !directed && source != target {
                *expected.entry((target, source)).or_insert(0.0) += weight;
            }
        }
        let (graph, merges) = Graph::merged(5000, edges.clone(), directed, true).unwrap();
        let arcs = graph
            .arcs()
            .map(|arc| ((arc.source, arc.target), arc.weight));
        assert!(arcs.eq(expected));
        assert_eq!(graph.edge_count(), graph.edges().count());
        assert_eq!(
            graph.edge_count() + merges.repeated + merges.reversed,
            edges.len()
        );
        assert_eq!(graph.reversed().reversed(), graph);
        let kept = Graph::new(5000, &edges, directed, false).unwrap();
        assert_eq!(kept.edge_count(), edges.len());
    }
}

#[test]
fn pagerank_is_where_a_surfer_settles() {
    let without_cycles = |graph: Graph| {
        let rising = Vec::from_iter(graph.arcs().filter(|arc| arc.source < arc.target));
        Graph::new(graph.node_count(), &rising, true, graph.weights().is_some()).unwrap()
    };
    for graph in small_graphs().flat_map(|it| [it.clone(), without_cycles(it)]) {
        let weights = matrix(&graph);
        let count = weights.len() as f64;
        let mut ranks = vec![1.0 / count; weights.len()];
        let totals = Vec::from_iter(weights.iter().map(|row| row.iter().sum::<f64>()));
        for _ in 0..200 {
            let inflow = |to: usize| {
                let step = |from: usize| match totals[from] {
                    0.0 => 1.0 / count,
                    total => weights[from][to] / total,
                };
                (0..weights.len())
                    .map(|from| ranks[from] * (0.85 * step(from) + 0.15 / count))
                    .sum()
            };
            ranks = (0..weights.len()).map(inflow).collect();
        }
        let found = graph::pagerank(&graph, 0.85, &Progress::default()).unwrap();
        assert_close(&found, |node| ranks[node]);
    }
}

#[test]
fn pagerank_takes_weights_of_any_size_and_refuses_negative_ones() {
    let pairs = |weights: [f64; 2]| {
        let edges = [0, 1].map(|pair| Edge {
            weight: weights[pair as usize],
            ..Edge::new(2 * pair, 2 * pair + 1)
        });
        graph::pagerank(
            &Graph::new(4, &edges, false, true).unwrap(),
            0.85,
            &Progress::default(),
        )
    };
    assert_close(&pairs([1e-300, 1e308]).unwrap(), |_| 0.25);
    assert!(matches!(
        pairs([1.0, -1.0]),
        Err(Error::Weight { ends: [2, 3], .. })
    ));
}

#[test]
fn betweenness_paths_and_components_follow_from_all_pairs() {
    let progress = &Progress::default();
    for graph in small_graphs() {
        let pairs = all_pairs(&graph);
        let nodes = pairs.len();
        let all = || (0..nodes).flat_map(|from| (0..nodes).map(move |to| (from, to)));
        let through = |node: usize| {
            let share = |(from, to): (usize, usize)| {
                let (first, second, whole) = (pairs[from][node], pairs[node][to], pairs[from][to]);
                let is_inside =
                    from != node && to != node && whole.1 > 0.0 && first.0 + second.0 == whole.0;
                if is_inside {
                    first.1 * second.1 / whole.1
                } else {
                    0.0
                }
            };
            all().map(share).sum::<f64>() / ((nodes - 1) * (nodes - 2)) as f64
        };
        assert_close(
            &graph::betweenness(&graph, Sources::All, progress).unwrap(),
            through,
        );

        let (weights, strong) = (
            matrix(&graph),
            graph::strong_components(&graph, progress).unwrap(),
        );
        assert!(graph::group_sizes(&strong).iter().rev().is_sorted());
        for (from, to) in all() {
            let length = pairs[from][to].0;
            assert_eq!(
                strong[from] == strong[to],
                (length + pairs[to][from].0).is_finite()
            );
            let Some(path) =
                graph::shortest_path(&graph, from as u32, to as u32, progress).unwrap()
            else {
                assert!(length.is_infinite());
                continue;
            };
            let steps = path
                .nodes
                .windows(2)
                .map(|step| weights[step[0] as usize][step[1] as usize]);
            assert!(steps.clone().all(|weight| weight > 0.0));
            assert_eq!([path.length, steps.sum()], [length; 2]);
            assert_eq!(
                [path.nodes[0], path.nodes[path.nodes.len() - 1]],
                [from as u32, to as u32]
            );
        }
    }
}

#[test]
fn betweenness_counts_more_paths_than_a_float_holds() {
    // A chain of diamonds: each doubles the number of paths.
    let diamonds = 1030;
    let diamond = |first: u32| {
        [(0, 1), (0, 2), (1, 3), (2, 3)].map(|(a, b)| Edge::new(3 * first + a, 3 * first + b))
    };
    let edges = Vec::from_iter((0..diamonds).flat_map(diamond));
    let nodes = 3 * diamonds as usize + 1;
    let graph = Graph::new(nodes, &edges, true, false).unwrap();
    let found = graph::betweenness(&graph, Sources::All, &Progress::default()).unwrap();
    assert_close(&found, |node| {
        let pairs = match node % 3 {
            0 => (node * (nodes - 1 - node)) as f64,
            side => ((node - side + 1) * (nodes - 3 - (node - side))) as f64 / 2.0,
        };
        pairs / ((nodes - 1) * (nodes - 2)) as f64
    });
}

#[test]
fn sampled_betweenness_is_exact_at_a_hub_that_every_source_needs() {
    let star = Graph::new(
        50,
        &Vec::from_iter((1..50).map(|leaf| Edge::new(0, leaf))),
        false,
        false,
    )
    .unwrap();
    for seed in 0..8 {
        let found = graph::betweenness(
            &star,
            Sources::Sample { count: 20, seed },
            &Progress::default(),
        );
        assert_close(&found.unwrap(), |node| f64::from(node == 0));
    }
}

#[test]
fn clustering_cores_and_degrees_follow_their_definitions() {
    let progress = &Progress::default();
    for graph in small_graphs() {
        let weights = matrix(&graph);
        let nodes = || 0..weights.len();
        let heaviest = weights.iter().flatten().copied().fold(0.0, f64::max);
        let arcs = |a: usize, b: usize| {
            if a == b {
                0
            } else {
                u32::from(weights[a][b] > 0.0) + u32::from(weights[b][a] > 0.0)
            }
        };
        let tie = |a: usize, b: usize| {
            f64::from(a != b)
                * ((weights[a][b] / heaviest).cbrt() + (weights[b][a] / heaviest).cbrt())
        };
        // Fagiolo's formula gives the usual one where every arc has its reverse.
        assert_close(&graph::clustering(&graph, progress).unwrap(), |node| {
            let closed: f64 = nodes()
                .flat_map(|a| nodes().map(move |b| tie(node, a) * tie(a, b) * tie(b, node)))
                .sum();
            let degree = f64::from(nodes().map(|other| arcs(node, other)).sum::<u32>());
            let mutual = nodes().filter(|&other| arcs(node, other) == 2).count() as f64;
            if closed > 0.0 {
                closed / (2.0 * (degree * (degree - 1.0) - 2.0 * mutual))
            } else {
                0.0
            }
        });

        let cores = graph::core_numbers(&graph, progress).unwrap();
        let arcs_per_edge = if graph.is_directed() { 1 } else { 2 };
        for k in 0..12 {
            let mut left = Vec::from_iter(nodes());
            for _ in nodes() {
                let others = left.clone();
                left.retain(|&node| {
                    others.iter().map(|&other| arcs(node, other)).sum::<u32>() >= k * arcs_per_edge
                });
            }
            assert!(nodes().filter(|&node| cores[node] >= k).eq(left));
        }

        let at_ends = |node: usize| {
            let ends = |edge: &Edge| {
                [edge.source, edge.target]
                    .iter()
                    .filter(|&&end| end as usize == node)
                    .count()
            };
            graph
                .edges()
                .map(|edge| ends(&edge) as f64 * edge.weight)
                .sum()
        };
        let degrees = graph::degrees(&graph);
        assert_close(&degrees.total, at_ends);
        assert_eq!(degrees.in_and_out.is_some(), graph.is_directed());
        if let Some([incoming, _]) = degrees.in_and_out {
            assert_close(&incoming, |node| {
                nodes().map(|from| weights[from][node]).sum()
            });
        }
    }
}

#[test]
fn communities_are_connected_and_have_the_modularity_that_is_given() {
    for (graph, resolution) in small_graphs().zip([1.0, 0.5, 3.0].into_iter().cycle()) {
        let found = graph::leiden(&graph, resolution, 0, &Progress::default()).unwrap();
        let is_inside =
            |edge: &Edge| found.labels[edge.source as usize] == found.labels[edge.target as usize];
        let inner = Vec::from_iter(graph.edges().filter(is_inside));
        assert_eq!(
            compute::components(&Graph::new(22, &inner, false, false).unwrap()),
            found.labels
        );

        let total: f64 = graph.edges().map(|edge| edge.weight).sum();
        let mut volumes = [[0.0; 2]; 22];
        for edge in graph.edges() {
            volumes[found.labels[edge.source as usize] as usize][0] += edge.weight / total;
            volumes[found.labels[edge.target as usize] as usize][1] += edge.weight / total;
        }
        let chance = |&[out, into]: &[f64; 2]| {
            if graph.is_directed() {
                out * into
            } else {
                (out + into).powi(2) / 4.0
            }
        };
        let inside: f64 = inner.iter().map(|edge| edge.weight / total).sum();
        assert_close(&[found.modularity], |_| {
            inside - resolution * volumes.iter().map(chance).sum::<f64>()
        });
    }
}

#[test]
fn communities_are_the_planted_groups_or_follow_the_weights() {
    let found = |graph: &Graph| compute::communities(graph, &Progress::default()).unwrap();
    // A ring of eight cliques, of 12 nodes down to 5.
    let clique_of = Vec::from_iter((0..8).flat_map(|clique| vec![clique; 12 - clique as usize]));
    let (nodes, pairs) = (clique_of.len() as u32, |a: u32| {
        (0..a).map(move |b| Edge::new(a, b))
    });
    let is_edge = |edge: &Edge| {
        clique_of[edge.source as usize] == clique_of[edge.target as usize]
            || [1, nodes - 1].contains(&(edge.source - edge.target))
    };
    let edges = Vec::from_iter((0..nodes).flat_map(pairs).filter(is_edge));
    for directed in [false, true] {
        assert_eq!(
            found(&Graph::new(nodes as usize, &edges, directed, false).unwrap()),
            clique_of
        );
    }
    let square = [
        (0, 1, 1e300),
        (1, 2, 1e308),
        (2, 3, 1e300),
        (3, 0, 1e308),
        (4, 0, f64::NAN),
    ];
    let square = square.map(|(source, target, weight)| Edge {
        source,
        target,
        weight,
    });
    let [a, b, c, d, e] = found(&Graph::new(5, &square, false, true).unwrap())[..] else {
        panic!()
    };
    assert!(a == d && b == c && a != b && e == 2);
    assert_eq!(found(&Graph::new(0, &[], false, false).unwrap()), [0; 0]);
}

#[test]
fn no_result_depends_on_the_number_of_threads() {
    let edges = random_edges(8000, 66_000, 2);
    let all = || {
        let progress = &Progress::default();
        let graph = Graph::merged(8000, edges.clone(), false, true).unwrap().0;
        let sources = Sources::Sample { count: 6, seed: 1 };
        (
            graph::leiden(&graph, 0.3, 0, progress).unwrap(),
            graph::pagerank(&graph, 0.85, progress).unwrap(),
            graph::betweenness(&graph, sources, progress).unwrap(),
            graph,
        )
    };
    assert!(on_threads(1, all) == on_threads(5, all));
}

#[test]
fn every_measure_can_be_cancelled() {
    let graph = small_graphs().last().unwrap();
    let progress = &Progress::default();
    progress.cancel();
    let errors = [
        graph::leiden(&graph, 1.0, 0, progress).err(),
        graph::pagerank(&graph, 0.85, progress).err(),
        graph::betweenness(&graph, Sources::All, progress).err(),
        graph::clustering(&graph, progress).err(),
        graph::core_numbers(&graph, progress).err(),
        graph::strong_components(&graph, progress).err(),
    ];
    assert!(
        errors
            .iter()
            .all(|error| matches!(error, Some(Error::Cancelled(_))))
    );
}
