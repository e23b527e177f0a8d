//! Embeddings differ from run to run, so each device is held to the same qualities and not to the
//! same bits.

use std::sync::Mutex;

use nearwalk::checks::embeddings::{communities, purity};
use nearwalk::compute::embed::{Settings, train};
use nearwalk::compute::walk::{Plan, Walker};
use nearwalk::compute::{Error, Result, Run};
use nearwalk::data::{Cancelled, Edge, Graph, Matrix};

use crate::support::on_every_device;

const SMALL: Settings = Settings {
    dim: 12,
    window: 10,
    negatives: 5,
    epochs: 1,
};

fn graph(nodes: usize, edges: impl IntoIterator<Item = (u32, u32)>, directed: bool) -> Graph {
    Graph::new(
        nodes,
        &Vec::from_iter(edges.into_iter().map(|(a, b)| Edge::new(a, b))),
        directed,
        false,
    )
    .unwrap()
}

fn plan(graph: &Graph, length: usize, walks_per_start: u64) -> Plan {
    let starts = (0..graph.node_count() as u32).collect();
    Plan {
        p: 1.0,
        q: 1.0,
        length,
        seed: 3,
        starts,
        walks_per_start,
        with_edges: false,
    }
}

/// The vectors and the losses.
fn embed(graph: &Graph, plan: &Plan, settings: Settings, run: &Run) -> Result<(Matrix, Vec<f32>)> {
    let losses = Mutex::new(Vec::new());
    let on_loss = |loss| losses.lock().unwrap().push(loss);
    let vectors = train(
        &Walker::new(graph.clone().into()),
        plan,
        &settings,
        run,
        &on_loss,
    )?
    .value;
    assert_eq!(
        [vectors.len(), vectors.finite_rows(), vectors.dim()],
        [graph.node_count(), graph.node_count(), settings.dim]
    );
    Ok((vectors, losses.into_inner().unwrap()))
}

fn length(vectors: &Matrix, node: usize) -> f64 {
    (0..vectors.dim())
        .map(|axis| vectors.get(node, axis).powi(2))
        .sum::<f64>()
        .sqrt()
}

#[test]
fn planted_communities_separate_as_the_loss_falls() {
    let graph = communities(4, 20, 1200, 1);
    on_every_device(|run| {
        let (vectors, losses) =
            embed(&graph, &plan(&graph, 40, 10), Settings::default(), run).unwrap();
        assert!(purity(&vectors, 4) >= 0.95, "{}", purity(&vectors, 4));
        assert!(
            losses.len() >= 16 && losses[losses.len() - 1] < 0.9 * losses[0],
            "{losses:?}"
        );
        assert_eq!(run.progress.fraction(), Some(1.0));
    });
}

#[test]
fn any_dimension_tells_two_parts_apart() {
    let graph = graph(
        10,
        (0..10).flat_map(|a| (a + 2..10).step_by(2).map(move |b| (a, b))),
        false,
    );
    on_every_device(|run| {
        for dim in [1, 2, 9, 130, 700] {
            let (vectors, _) = embed(
                &graph,
                &plan(&graph, 14, 20),
                Settings { dim, ..SMALL },
                run,
            )
            .unwrap();
            assert!(
                dim == 1 || purity(&vectors, 2) == 1.0,
                "in {dim} dimensions"
            );
        }
    });
}

#[test]
fn the_first_loss_is_that_of_guessing() {
    let graph = graph(2, [(0, 1)], false);
    let plan = Plan {
        starts: vec![0],
        ..plan(&graph, 3, 1)
    };
    on_every_device(|run| {
        for negatives in [1, 5, 8] {
            let (_, losses) = embed(
                &graph,
                &plan,
                Settings {
                    negatives,
                    dim: 128,
                    ..SMALL
                },
                run,
            )
            .unwrap();
            let guessing = (1 + negatives) as f32 * 2f32.ln();
            assert!(
                losses.len() == 1 && (losses[0] / guessing - 1.0).abs() < 0.02,
                "{losses:?}, not {guessing}"
            );
        }
    });
}

#[test]
fn dead_ends_and_loops_train_and_isolated_nodes_stay() {
    let graph = graph(6, [(0, 1), (1, 2), (3, 3), (4, 3)], true);
    on_every_device(|run| {
        let (before, losses) = embed(&graph, &plan(&graph, 0, 30), SMALL, run).unwrap();
        assert!(losses.is_empty());
        let (after, _) = embed(&graph, &plan(&graph, 9, 30), SMALL, run).unwrap();
        let moved =
            Vec::from_iter((0..6).map(|node| before.select(&[node]) != after.select(&[node])));
        assert_eq!(moved, [true, true, true, true, true, false]);
    });
}

#[test]
fn many_isolated_nodes_do_not_slow_the_rest() {
    let graph = graph(3000, (0..10).map(|node| (node, (node + 1) % 10)), false);
    on_every_device(|run| {
        let (vectors, _) = embed(&graph, &plan(&graph, 20, 10), SMALL, run).unwrap();
        assert!(
            (0..10).all(|node| length(&vectors, node) > 0.8),
            "{}",
            length(&vectors, 0)
        );
    });
}

#[test]
fn a_graph_without_nodes_has_no_vectors() {
    let graph = graph(0, [], false);
    on_every_device(|run| {
        assert!(
            embed(&graph, &plan(&graph, 80, 10), SMALL, run)
                .unwrap()
                .1
                .is_empty()
        )
    });
}

#[test]
fn hubs_wide_windows_and_many_negatives_do_not_diverge() {
    let star = |nodes: u32| graph(nodes as usize, (1..nodes).map(|leaf| (0, leaf)), false);
    let wide = Settings {
        window: usize::MAX,
        negatives: 20,
        ..SMALL
    };
    on_every_device(|run| {
        for (graph, walks, settings) in [
            (star(1000), 1, SMALL),
            (star(2), 200, SMALL),
            (star(8), 10, wide),
        ] {
            let (vectors, losses) = embed(&graph, &plan(&graph, 40, walks), settings, run).unwrap();
            let longest = (0..vectors.len())
                .map(|node| length(&vectors, node))
                .fold(0.0, f64::max);
            let guessing = (1 + settings.negatives) as f32 * 2f32.ln();
            assert!(
                longest < 5.0 && losses[losses.len() - 1] < 0.75 * guessing,
                "{longest} long, after {losses:?}"
            );
        }
    });
}

#[test]
fn walks_that_stay_on_a_node_or_two_do_not_diverge() {
    let (loops, sink) = (
        graph(3, [(0, 0), (0, 1), (2, 2)], false),
        graph(4, [(0, 1), (1, 2), (2, 2), (3, 3)], true),
    );
    on_every_device(|run| {
        for graph in [&loops, &sink] {
            let returning = Plan {
                p: 0.01,
                ..plan(graph, 80, 10)
            };
            let (_, losses) = embed(graph, &returning, Settings::default(), run).unwrap();
            assert!(
                losses.iter().all(|&loss| loss < 6.1 * 2f32.ln()),
                "{losses:?}"
            );
        }
    });
}

#[test]
fn a_cancel_ends_training_within_the_slice() {
    let graph = communities(2, 8, 60, 1);
    let (plan, walker) = (plan(&graph, 10, 20), Walker::new(graph.into()));
    on_every_device(|run| {
        let slices = Mutex::new(0);
        let outcome = train(&walker, &plan, &SMALL, run, &|_| {
            *slices.lock().unwrap() += 1;
            run.progress.cancel();
        });
        assert_eq!(
            (outcome.err(), slices.into_inner().unwrap()),
            (Some(Error::Cancelled(Cancelled)), 1)
        );
    });
}

#[test]
fn bad_settings_are_named() {
    let graph = graph(2, [(0, 1)], false);
    let plan = plan(&graph, 5, 1);
    on_every_device(|run| {
        let error =
            |plan: &Plan, settings| embed(&graph, plan, settings, run).unwrap_err().to_string();
        assert_eq!(
            error(&plan, Settings { dim: 0, ..SMALL }),
            "the dimension must be at least 1, but it is 0"
        );
        assert_eq!(
            error(&plan, Settings { dim: 5000, ..SMALL }),
            "the dimension must be at most 4096, but it is 5000"
        );
        assert!(error(&plan, Settings { window: 0, ..SMALL }).starts_with("the window"));
        assert!(
            error(
                &plan,
                Settings {
                    negatives: 0,
                    ..SMALL
                }
            )
            .starts_with("the number of negatives")
        );
        assert!(error(&plan, Settings { epochs: 0, ..SMALL }).starts_with("the number of epochs"));
        assert!(
            error(
                &Plan {
                    q: f64::NAN,
                    ..plan.clone()
                },
                SMALL
            )
            .starts_with("q must")
        );
        assert!(
            error(
                &Plan {
                    starts: vec![2],
                    ..plan.clone()
                },
                SMALL
            )
            .contains("below the number of nodes")
        );
        assert!(
            error(
                &Plan {
                    length: usize::MAX,
                    ..plan.clone()
                },
                SMALL
            )
            .starts_with("the length of a walk")
        );
    });
}
