//! Being a good guest on a GPU: its limits, its time, and the state that other libraries keep
//! there.

use std::process::Command;
use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaSlice, DevicePtr, result, sys};
use nearwalk::checks::inputs::gaussian;
use nearwalk::compute::interop::{DeviceSlice, DeviceWalks, StreamGuard};
use nearwalk::compute::search::Queries;
use nearwalk::compute::walk::{Plan, Walker};
use nearwalk::compute::{self, Device, Run};
use nearwalk::data::{Edge, Graph, NONE, Walks};

use super::search::index;
use crate::support::{has_cuda, on_every_device};

#[test]
fn every_heap_size_launches_in_the_most_dimensions() {
    for points in
        [gaussian::<f32>(100, 8, 1), gaussian::<f64>(100, 8, 1)].map(|points| index(&points))
    {
        for k in 1..=90 {
            on_every_device(|run| points.knn(Queries::All, k, run).unwrap().value);
        }
    }
}

#[test]
fn the_shortest_launches_give_the_same_results() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_nearwalk"));
    let device = if has_cuda() { "cuda" } else { "cpu" };
    let done = command
        .args(["selftest", "--device", device])
        .env("NEARWALK_LAUNCH_MS", "0")
        .output()
        .unwrap();
    assert!(
        done.status.success(),
        "{}",
        String::from_utf8_lossy(&done.stdout)
    );
}

/// Walks that reject nearly every arc between two sides of hubs, so that they outlast a launch. One
/// hub in 500 is a dead end, one arc is repeated, and a self-loop keeps the graph from being
/// bipartite.
#[test]
fn slow_walks_at_a_hub_are_the_same_on_each_device_and_in_device_slices() {
    const HUBS: u32 = 1000;
    let across = |hub: u32| (0..HUBS / 2).map(move |other| Edge::new(hub, 2 * other + 1 - hub % 2));
    let mut edges = vec![Edge::new(0, 1)];
    edges.extend((0..HUBS).filter(|hub| hub % 500 < 499).flat_map(across));
    edges.push(Edge::new(HUBS, HUBS));
    let walks = walks_on_each_device_and_in_device_slices(&edges, 1e9, 1e9);
    assert!(
        (0..8).any(|walk| walks.path(walk).len() > walks.length) && walks.nodes.contains(&NONE)
    );
}

/// Three hubs share their leaves, by up to three arcs each. Until two hubs are joined, the graph is
/// bipartite.
#[test]
fn strips_over_repeated_arcs_are_the_same_in_device_slices() {
    let both_ways = |(a, b)| [Edge::new(a, b), Edge::new(b, a)];
    let spokes = (3..200)
        .flat_map(|leaf| (0..2 + leaf % 4).map(move |arc| (arc * arc % 3 + leaf % 2, leaf)));
    let mut edges = Vec::from_iter(spokes.flat_map(both_ways));
    for joined in [false, true] {
        edges.extend(
            [(0, 1), (1, 2)]
                .into_iter()
                .filter(|_| joined)
                .flat_map(both_ways),
        );
        let walks = walks_on_each_device_and_in_device_slices(&edges, 0.5, 30.0);
        let between_hubs = |walk| {
            walks
                .path(walk)
                .windows(2)
                .any(|ends| ends[0] < 3 && ends[1] < 3)
        };
        assert_eq!((0..8).any(between_hubs), joined);
    }
}

/// Eight walks from node 0.
fn walks_on_each_device_and_in_device_slices(edges: &[Edge], p: f64, q: f64) -> Walks {
    let mut edges = edges.to_vec();
    edges.sort_by_key(|edge| (edge.source, edge.target));
    let nodes = edges
        .iter()
        .map(|edge| edge.source.max(edge.target))
        .max()
        .unwrap()
        + 1;
    let walker = Walker::new(Arc::new(
        Graph::new(nodes as usize, &edges, true, false).unwrap(),
    ));
    let (length, seed) = (400, 3);
    let plan = Plan {
        p,
        q,
        length,
        seed,
        starts: vec![0; 8],
        walks_per_start: 1,
        with_edges: true,
    };
    let walks = on_every_device(|run| walker.walks(&plan, 0..8, run).unwrap().value);
    if !has_cuda() {
        return walks;
    }

    let stream = CudaContext::new(0).unwrap().default_stream();
    let upload = |values: Vec<i64>| stream.clone_htod(&values).unwrap();
    let sources = upload(edges.iter().map(|edge| edge.source.into()).collect());
    let targets = upload(edges.iter().map(|edge| edge.target.into()).collect());
    let [starts, nodes, arcs] = [1, length + 1, length].map(|columns| upload(vec![0; 8 * columns]));
    // SAFETY: the arrays outlive the turn, and nothing else touches them.
    let slice = |array: &CudaSlice<i64>| unsafe {
        DeviceSlice::new(array.device_ptr(&stream).0, array.len())
    };
    let job = DeviceWalks {
        sources: slice(&sources),
        targets: slice(&targets),
        starts: slice(&starts),
        names: ["sources", "targets", "starts"],
        node_count: None,
        p,
        q,
        length,
        seed,
        nodes: slice(&nodes),
        arcs: Some(slice(&arcs)),
        numbers_as_listed: true,
    };
    // SAFETY: 0 is the default stream.
    unsafe { StreamGuard::enter(0, 0) }
        .unwrap()
        .walks(job)
        .unwrap();
    let repeating_the_last = (0..8).flat_map(|walk| {
        let path = walks.path(walk);
        (0..=length).map(move |step| i64::from(path[step.min(path.len() - 1)]))
    });
    assert_eq!(
        stream.clone_dtoh(&nodes).unwrap(),
        Vec::from_iter(repeating_the_last)
    );
    let signed = walks
        .edges
        .iter()
        .flatten()
        .map(|&arc| i64::from(arc.cast_signed()));
    assert_eq!(stream.clone_dtoh(&arcs).unwrap(), Vec::from_iter(signed));
    walks
}

#[test]
fn the_current_context_and_the_default_pool_are_left_alone() {
    if !has_cuda() {
        return;
    }
    let work = || {
        compute::cuda_status().unwrap();
        index(&gaussian::<f32>(1000, 3, 1))
            .knn(Queries::All, 4, &Run::on(Device::Cuda))
            .unwrap();
        result::ctx::get_current().unwrap()
    };
    assert_eq!(work(), None);
    let another = CudaContext::new_non_primary(0, 0).unwrap();
    assert_eq!(work(), Some(another.cu_ctx()));

    let (mut pool, mut kept) = (std::ptr::null_mut(), u64::MAX);
    let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
    // SAFETY: both pointers outlive their calls, and this attribute is a 64-bit integer.
    unsafe {
        sys::cuDeviceGetDefaultMemPool(&mut pool, another.cu_device())
            .result()
            .unwrap();
        result::mem_pool::get_attribute(pool, threshold, (&raw mut kept).cast()).unwrap();
    }
    assert_eq!(kept, 0);
}
