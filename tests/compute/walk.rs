use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use nearwalk::checks::inputs::rmat;
use nearwalk::compute::walk::{Plan, Turn, Walker};
use nearwalk::compute::{Device, Error, Run};
use nearwalk::data::{Edge, Graph, NONE, Walks};

use crate::support::on_every_device;

fn graph(edges: &[(u32, u32, f64)], directed: bool, weighted: bool) -> Arc<Graph> {
    let nodes = edges
        .iter()
        .map(|edge| edge.0.max(edge.1) as usize + 1)
        .max()
        .unwrap();
    let edges: Vec<_> = edges
        .iter()
        .map(|&(source, target, weight)| Edge {
            source,
            target,
            weight,
        })
        .collect();
    Arc::new(Graph::new(nodes, &edges, directed, weighted).unwrap())
}

fn kite() -> Arc<Graph> {
    graph(
        &[(0, 1, 1.0), (0, 2, 1.0), (1, 2, 1.0), (1, 3, 1.0)],
        false,
        false,
    )
}

fn plan(p: f64, q: f64, length: usize, starts: &[u32], walks_per_start: u64) -> Plan {
    Plan {
        p,
        q,
        length,
        seed: 7,
        starts: starts.to_vec(),
        walks_per_start,
        with_edges: true,
    }
}

fn walks(graph: &Arc<Graph>, plan: &Plan) -> Walks {
    on_every_device(|run| {
        Walker::new(graph.clone())
            .walks(plan, 0..plan.count(), run)
            .unwrap()
            .value
    })
}

/// A chi-square test of the arcs taken after every (previous, current) pair, against the formula.
fn assert_node2vec(graph: &Arc<Graph>, p: f64, q: f64) {
    let starts: Vec<u32> = (0..graph.node_count() as u32).collect();
    assert_plan_follows_node2vec(graph, &plan(p, q, 20, &starts, 1500));
}

fn assert_plan_follows_node2vec(graph: &Arc<Graph>, plan: &Plan) {
    let Plan { p, q, length, .. } = *plan;
    let walks = walks(graph, plan);
    let mut seen: BTreeMap<(u32, u32), Vec<f64>> = BTreeMap::new();
    for (walk, arcs) in walks.edges.as_ref().unwrap().chunks(length).enumerate() {
        let path = walks.path(walk);
        for step in 0..path.len() - 1 {
            let (row, arc) = (graph.arcs_of(path[step]), arcs[step] as usize);
            assert!(row.contains(&arc) && graph.targets()[arc] == path[step + 1]);
            let previous = if step == 0 { NONE } else { path[step - 1] };
            seen.entry((previous, path[step]))
                .or_insert_with(|| vec![0.0; row.len()])[arc - row.start] += 1.0;
        }
    }
    let (mut statistic, mut freedom) = (0.0, 0.0);
    for ((previous, node), counts) in seen {
        let weight = |arc: usize| {
            let bias = match graph.targets()[arc] {
                _ if previous == NONE => 1.0,
                target if target == previous => 1.0 / p,
                target if graph.neighbours(previous).binary_search(&target).is_ok() => 1.0,
                _ => 1.0 / q,
            };
            bias * graph.weights().map_or(1.0, |weights| weights[arc])
        };
        let scale = counts.iter().sum::<f64>() / graph.arcs_of(node).map(weight).sum::<f64>();
        // Unlikely arcs are pooled with those that follow, until the cell is large enough to judge.
        let (mut cells, mut cell_count, mut cell_expected) = (0f64, 0.0, 0.0);
        for (count, expected) in counts
            .iter()
            .zip(graph.arcs_of(node).map(|arc| weight(arc) * scale))
        {
            assert!(
                expected > 1e-6 || *count == 0.0,
                "an impossible step was taken from {node}"
            );
            cell_count += count;
            cell_expected += expected;
            if cell_expected >= 5.0 {
                statistic += (cell_count - cell_expected).powi(2) / cell_expected;
                cells += 1.0;
                (cell_count, cell_expected) = (0.0, 0.0);
            }
        }
        freedom += (cells - 1.0).max(0.0);
    }
    assert!(freedom > 20.0, "too few steps to judge");
    // Five standard deviations, and room for the distribution's skew.
    let limit = freedom + 5.0 * (2.0 * freedom).sqrt() + 16.0;
    assert!(
        statistic < limit,
        "p = {p}, q = {q}: chi-square {statistic:.0} on {freedom} degrees"
    );
}

/// Ten nodes with a self-loop, and on request a repeated edge. One weight in six is 0.
fn tangle(directed: bool, weighted: bool, repeats: bool) -> Arc<Graph> {
    let mut edges = vec![(3, 3, 2.0)];
    for node in 0..10 {
        edges.push((node, (node + 1) % 10, 1.0 + f64::from(node % 4)));
        edges.push((node, (node + 2 + node % 3) % 10, f64::from(node % 6)));
        edges.extend((directed && node % 2 == 0).then_some(((node + 1) % 10, node, 3.0)));
    }
    edges.extend(
        repeats
            .then_some([(0, 1, 5.0), (0, 1, 0.5), (4, 5, 1.0)])
            .into_iter()
            .flatten(),
    );
    graph(&edges, directed, weighted)
}

#[test]
fn steps_follow_the_formula() {
    for (directed, weighted, repeats) in [
        (false, false, false),
        (true, false, true),
        (false, true, true),
        (true, true, false),
    ] {
        for (p, q) in [
            (1.0, 1.0),
            (1.0, 0.5),
            (4.0, 1.0),
            (0.25, 4.0),
            (0.1, 0.5),
            (2.0, 0.1),
        ] {
            assert_node2vec(&tangle(directed, weighted, repeats), p, q);
        }
    }
}

#[test]
fn the_exact_scan_follows_the_formula() {
    // Where a pair has no common neighbour, nearly every attempt is rejected.
    assert_node2vec(&tangle(false, false, false), 300.0, 1000.0);
    assert_node2vec(&tangle(false, true, true), 1e200, 2e200);
}

#[test]
fn the_papers_example() {
    let walks = walks(&kite(), &plan(1.0, 0.5, 2, &[0], 80_000));
    let third: Vec<u32> = walks
        .nodes
        .chunks(3)
        .filter(|path| path[1] == 1)
        .map(|path| path[2])
        .collect();
    for (node, chance) in [(0, 0.25), (2, 0.25), (3, 0.5)] {
        let share = third.iter().filter(|&&next| next == node).count() as f64 / third.len() as f64;
        assert!((share - chance).abs() < 0.01, "node {node}: {share}");
    }
}

#[test]
fn the_seed_and_the_number_decide_a_walk() {
    let plan = plan(2.0, 1.0, 64, &[0], 10_000);
    let all = walks(&kite(), &plan);
    assert_eq!(all.nodes.chunks(65).collect::<HashSet<_>>().len(), 10_000);
    assert_ne!(
        walks(
            &kite(),
            &Plan {
                seed: 8,
                walks_per_start: 10,
                ..plan.clone()
            }
        )
        .nodes,
        all.nodes[..650]
    );
    let range = on_every_device(|run| {
        Walker::new(kite())
            .walks(&plan, 4321..4400, run)
            .unwrap()
            .value
    });
    assert_eq!(range.nodes, all.nodes[4321 * 65..4400 * 65]);
}

#[test]
fn lengths_around_a_stretch_are_prefixes_of_each_other() {
    let graph = Arc::new(rmat(6, false, true, 1));
    let longest = walks(&graph, &plan(0.5, 2.0, 40, &[1, 2, 3], 11));
    for length in [0, 1, 15, 16, 17, 32] {
        let short = walks(&graph, &plan(0.5, 2.0, length, &[1, 2, 3], 11));
        assert!(
            short
                .nodes
                .chunks(length + 1)
                .eq(longest.nodes.chunks(41).map(|path| &path[..=length]))
        );
    }
}

#[test]
fn dead_ends_and_zero_weights_end_a_walk() {
    let chain = graph(&[(0, 1, 1.0), (1, 2, 0.0), (4, 2, 1.0)], true, true);
    let walks = walks(&chain, &plan(0.5, 2.0, 2, &[0, 3, 4], 1));
    assert_eq!(walks.nodes, [0, 1, NONE, 3, NONE, NONE, 4, 2, NONE]);
    assert_eq!(walks.edges.unwrap(), [0, NONE, NONE, NONE, 2, NONE]);
}

#[test]
fn extreme_bias_on_a_large_star_finishes() {
    let star = graph(
        &Vec::from_iter((1..=100_000).map(|leaf| (0, leaf, 1.0))),
        false,
        false,
    );
    for (p, q, returns) in [
        (1e-9, 1e9, true),
        (1e9, 1.0, false),
        (f64::MIN_POSITIVE, f64::MAX, true),
    ] {
        let walks = walks(&star, &plan(p, q, 3, &[7], 20));
        assert!(
            walks
                .nodes
                .chunks(4)
                .all(|path| (path[2] == 7) == returns && path[3] == 0)
        );
    }
}

#[test]
fn bad_values_are_named() {
    let refusal = |graph: &Arc<Graph>, plan: Plan| {
        on_every_device(|run| {
            Walker::new(graph.clone())
                .walks(&plan, 0..1, run)
                .unwrap_err()
                .to_string()
        })
    };
    assert_eq!(
        refusal(&kite(), plan(0.0, 1.0, 1, &[0], 1)),
        "p must be positive and finite, but it is 0"
    );
    assert!(refusal(&kite(), plan(1.0, f64::NAN, 1, &[0], 1)).ends_with("NaN"));
    assert!(refusal(&kite(), plan(1.0, 1.0, 1, &[9], 1)).contains("9, of 4 nodes"));
    assert!(
        refusal(
            &graph(&[(0, 1, -2.5)], false, true),
            plan(1.0, 1.0, 1, &[0], 1)
        )
        .contains("-2.5")
    );
}

#[test]
fn hubs_follow_the_formula_too() {
    // Two hubs that share half of their leaves: rows long enough for a hash set.
    let spokes = (2..62).flat_map(|leaf| [(0, leaf, 1.0), (1, leaf + 30, 1.0)]);
    let hubs = graph(&Vec::from_iter(spokes.chain([(0, 1, 1.0)])), false, false);
    [(2.0, 0.25), (1.0, 4.0)]
        .into_iter()
        .for_each(|(p, q)| assert_node2vec(&hubs, p, q));
    let star = graph(
        &Vec::from_iter((1..=1_000_000).map(|leaf| (0, leaf, 1.0))),
        false,
        false,
    );
    assert!(
        walks(&star, &plan(0.5, 2.0, 4, &[0], 100))
            .nodes
            .chunks(5)
            .all(|path| path[2] == 0 && path[4] == 0)
    );
}

/// Hubs 0, 150 and 299 are joined, and each has a third of the other nodes as its leaves. A few
/// leaves have two hubs, a neighbour or a self-loop. One weight in seven is 0.
fn joined_hubs(directed: bool, weighted: bool, repeats: bool, between_hubs: f64) -> Arc<Graph> {
    const HUBS: [u32; 3] = [0, 150, 299];
    let mut edges = vec![(150, 150, 2.0)];
    edges.extend((0..3).map(|hub| (HUBS[hub], HUBS[(hub + 1) % 3], between_hubs)));
    for leaf in (1..299).filter(|&leaf| leaf != 150) {
        let hub = leaf as usize / 20 % 3;
        let weight = f64::from(leaf % 7);
        edges.push((HUBS[hub], leaf, weight));
        edges.extend((leaf % 41 == 0).then_some((HUBS[(hub + 1) % 3], leaf, 1.0)));
        edges.extend((leaf % 5 == 1).then_some((leaf, leaf + 1, weight)));
        edges.extend((leaf % 15 == 1).then_some((leaf, leaf, 1.0)));
    }
    if directed {
        let kept = edges.iter().filter(|edge| (edge.0 + edge.1) % 11 > 0);
        edges.extend(Vec::from_iter(
            kept.map(|&(source, target, weight)| (target, source, weight + 1.0)),
        ));
    }
    if repeats {
        edges.extend(Vec::from_iter(edges.iter().copied().step_by(3)));
    }
    graph(&edges, directed, weighted)
}

/// Leaves lead to hubs under a lowered envelope, and hubs to hubs with long runs of rejections.
#[test]
fn joined_hubs_follow_the_formula() {
    let starts = Vec::from_iter((0..300).chain([0, 150, 299].repeat(100)));
    for (directed, weighted, repeats) in [
        (false, false, false),
        (true, false, true),
        (false, true, true),
        (true, true, false),
    ] {
        let hubs = joined_hubs(directed, weighted, repeats, 8.0);
        for (p, q) in [
            (0.5, 5.0),
            (40.0, 16.0),
            (1.0, 60.0),
            (1000.0, 300.0),
            (1e200, 2e200),
        ] {
            assert_plan_follows_node2vec(&hubs, &plan(p, q, 10, &starts, 60));
        }
    }
}

#[test]
fn a_heavy_arc_that_is_unlikely_to_return_follows_the_formula() {
    let leaves = |hub: u32, first: u32| {
        (first..first + 80).map(move |leaf| (hub, leaf, f64::from(leaf % 4)))
    };
    let mut edges = Vec::from_iter(leaves(50, 0).chain(leaves(200, 70)).chain(leaves(50, 201)));
    let mut repeated = edges.clone();
    repeated.extend([(50, 200, 1.0); 2000]);
    edges.extend([(50, 200, 9000.0), (50, 200, 3000.0)]);
    for heavy in [graph(&edges, false, true), graph(&repeated, false, false)] {
        for (p, q) in [(50.0, 1.0), (1e4, 6.0), (30.0, 0.1)] {
            assert_plan_follows_node2vec(&heavy, &plan(p, q, 4, &[50, 200], 20_000));
        }
    }
    // Beside this weight, the sum of the others is lost to rounding.
    edges.push((50, 200, 1e40));
    assert_plan_follows_node2vec(
        &graph(&edges, false, true),
        &plan(1e38, 1.0, 4, &[50, 200], 20_000),
    );
}

#[test]
fn a_clique_at_a_low_q_follows_the_formula() {
    let pairs = (0..90).flat_map(|a| (0..a).map(move |b| (a, b, f64::from(1 + (a + b) % 3))));
    let edges = Vec::from_iter(pairs.chain((0..90).step_by(2).map(|node| (node, 90 + node, 1.0))));
    for weighted in [false, true] {
        assert_plan_follows_node2vec(
            &graph(&edges, false, weighted),
            &plan(1.0, 0.004, 2, &[0, 1], 20_000),
        );
    }
}

#[test]
fn one_odd_cycle_is_told_from_a_bipartite_graph() {
    let pairs =
        (0..6).flat_map(|a| (0..40).map(move |b| (7 * a, 7 * b + 3, f64::from((a + b) % 5))));
    let edges = Vec::from_iter(pairs);
    let starts = [0, 7, 35, 3, 10];
    // The first of these keeps the graph bipartite.
    for last in [(3, 1, 1.0), (3, 276, 1.0), (35, 28, 0.0), (35, 35, 1.0)] {
        for weighted in [false, true] {
            let graph = graph(&[&edges[..], &[last]].concat(), false, weighted);
            for (p, q) in [(100.0, 100.0), (5.0, 100.0), (1e3, 20.0)] {
                assert_plan_follows_node2vec(&graph, &plan(p, q, 10, &starts, 2000));
            }
        }
    }
}

#[test]
fn candidates_have_the_papers_probabilities_and_the_sampler_agrees() {
    let walker = Walker::new(kite());
    let candidates = walker.candidates(Some(0), 1, 1.0, 0.5).unwrap();
    let listed = Vec::from_iter(
        candidates
            .iter()
            .map(|step| (step.target, step.turn, step.probability)),
    );
    assert_eq!(
        listed,
        [
            (0, Turn::Return, 0.25),
            (2, Turn::Common, 0.25),
            (3, Turn::Outward, 0.5)
        ]
    );
    assert!(
        walker
            .candidates(None, 0, 9.0, 9.0)
            .unwrap()
            .iter()
            .all(|step| (step.turn, step.probability) == (Turn::First, 0.5))
    );
    let counts = walker
        .sample_steps(Some(0), 1, 1.0, 0.5, 100_000, 1)
        .unwrap();
    assert!(
        counts
            .iter()
            .zip(candidates)
            .all(|(&count, step)| (count as f64 / 1e5 - step.probability).abs() < 0.01)
    );
}

#[test]
fn visits_count_the_plans_own_walks() {
    let (graph, plan) = (tangle(true, true, true), plan(0.5, 2.0, 9, &[3, 3, 7], 500));
    let visits =
        on_every_device(|run| Walker::new(graph.clone()).visits(&plan, run).unwrap().value);
    let tally = |values: &[u32], len: usize| {
        Vec::from_iter(
            (0..len as u32)
                .map(|wanted| values.iter().filter(|&&value| value == wanted).count() as u64),
        )
    };
    let walks = walks(&graph, &plan);
    assert_eq!(visits.nodes, tally(&walks.nodes, 10));
    assert_eq!(
        visits.arcs,
        tally(&walks.edges.unwrap(), graph.targets().len())
    );
}

/// Every step looks for a common neighbour in two long rows that have none, so all of this walk
/// would take minutes. The self-loop keeps the graph from being bipartite.
#[test]
fn a_slow_walk_hears_a_cancel() {
    let pairs = (0..500).flat_map(|a| (0..500).map(move |b| (2 * a, 2 * b + 1, 1.0)));
    let sides = graph(
        &Vec::from_iter(pairs.chain([(1000, 1000, 1.0)])),
        false,
        false,
    );
    let (walker, run) = (Walker::new(sides), Run::on(Device::Cpu));
    let slow = plan(1e12, 1e12, 400_000, &[1], 32);
    std::thread::scope(|scope| {
        let walking = scope.spawn(|| {
            walker.walks(
                &slow,
                0..32,
                &Run {
                    progress: run.progress.part(),
                    ..run.clone()
                },
            )
        });
        std::thread::sleep(std::time::Duration::from_millis(300));
        run.progress.cancel();
        assert!(matches!(walking.join().unwrap(), Err(Error::Cancelled(_))));
    });
}
