//! Benchmarks of building graphs and measuring them. They run on the CPU, whatever the device.

use std::io::{BufWriter, Write};
use std::path::Path;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::{Bench, Benchmark, MILLION, Measurement};
use crate::checks::verify::Verdict;
use crate::compute::graph::{self, Sources};
use crate::compute::{Backend, Phase, Result, Timed, Timings};
use crate::data::{Edge, Graph, Progress, Repeats};
use crate::io::{self, ReadOptions};

const GROUP_SIZE: u32 = 1000;
const EDGES_PER_NODE: usize = 10;
/// The share of edges that are drawn inside a group.
const INSIDE: f64 = 0.8;

/// A graph with planted groups. Node `n` is in group `n % groups`.
struct Planted {
    groups: u32,
    edges: Vec<Edge>,
}

type Measure = fn(&Bench, &Planted) -> Result<Measurement>;

pub fn benchmarks() -> Vec<Benchmark> {
    let measures: [(&str, Measure); 6] = [
        ("build", build),
        ("read-edges", |bench, planted| {
            read(bench, planted, "edgelist", write_edge_list)
        }),
        ("read-graphml", |bench, planted| {
            read(bench, planted, "graphml", write_graphml)
        }),
        ("communities", communities),
        ("pagerank", pagerank),
        ("betweenness-64-sources", betweenness),
    ];
    let mut all = Vec::new();
    for (size, groups, cost) in [("100k", 100, MILLION), ("1M", 1000, 10 * MILLION)] {
        all.extend(measures.map(|(name, measure)| {
            let name = format!("graph/{size}/{name}");
            Benchmark::new(name, cost, move |bench| {
                measure(bench, &Planted::new(groups))
            })
        }));
    }
    all
}

impl Planted {
    fn new(groups: u32) -> Self {
        let nodes = groups * GROUP_SIZE;
        let mut random = SmallRng::seed_from_u64(1);
        let edge = |_| {
            let source = random.random_range(0..nodes);
            let target = if random.random_bool(INSIDE) {
                random.random_range(0..GROUP_SIZE) * groups + source % groups
            } else {
                random.random_range(0..nodes)
            };
            Edge::new(source, target)
        };
        let edges = (0..nodes as usize * EDGES_PER_NODE).map(edge).collect();
        Self { groups, edges }
    }

    fn node_count(&self) -> usize {
        (self.groups * GROUP_SIZE) as usize
    }

    fn graph(&self) -> Result<Graph> {
        let edge_at = |place: usize| self.edges[place];
        Ok(Graph::listed(
            self.node_count(),
            self.edges.len(),
            &edge_at,
            false,
            false,
            Repeats::Merged,
        )?
        .0)
    }

    fn check(&self, graph: &Graph) -> Verdict {
        let has_arc = |from: u32, to: u32| graph.neighbours(from).binary_search(&to).is_ok();
        let has_edge =
            |edge: &Edge| has_arc(edge.source, edge.target) && has_arc(edge.target, edge.source);
        let is_whole =
            graph.node_count() == self.node_count() && self.edges.iter().step_by(101).all(has_edge);
        verdict(
            is_whole && graph.edge_count() <= self.edges.len(),
            "the graph has other edges than were listed",
        )
    }
}

fn verdict(is_right: bool, fault: &str) -> Verdict {
    is_right.then_some(()).ok_or_else(|| fault.to_owned())
}

fn time<T>(
    bench: &Bench,
    phase: Phase,
    items: usize,
    work: impl Fn(&Progress) -> Result<T>,
    check: impl FnOnce(T) -> Verdict,
) -> Result<Measurement> {
    bench.time(
        |run| {
            let mut timings = Timings::new(Backend::Cpu);
            let value = timings.measure(phase, || work(&run.progress))?;
            Ok(Timed { value, timings })
        },
        |value| (items, check(value)),
    )
}

fn build(bench: &Bench, planted: &Planted) -> Result<Measurement> {
    time(
        bench,
        Phase::Build,
        planted.edges.len(),
        |_| planted.graph(),
        |graph| planted.check(&graph),
    )
}

type WriteGraph = fn(&mut dyn Write, &Planted) -> std::io::Result<()>;

/// Its items are the file's bytes.
fn read(
    bench: &Bench,
    planted: &Planted,
    extension: &str,
    write: WriteGraph,
) -> Result<Measurement> {
    let make_file = || {
        let mut file = tempfile::Builder::new()
            .suffix(&format!(".{extension}"))
            .tempfile()?;
        let mut writer = BufWriter::new(file.as_file_mut());
        write(&mut writer, planted)?;
        let bytes = writer.into_inner()?.metadata()?.len();
        Ok::<_, std::io::Error>((file, bytes as usize))
    };
    let (file, bytes) = match make_file() {
        Ok(made) => made,
        Err(error) => {
            return time(
                bench,
                Phase::Build,
                0,
                |_| Ok(()),
                |()| Err(format!("no file to read: {error}")),
            );
        }
    };
    let path: &Path = file.path();
    let work = |progress: &Progress| {
        let dataset = io::read(path, &ReadOptions::default(), progress);
        progress.take_notes();
        progress.check()?;
        Ok(dataset)
    };
    time(bench, Phase::Build, bytes, work, |dataset| {
        let graph = dataset.map_err(|error| error.to_string())?.graph;
        planted.check(graph.as_deref().ok_or("the file gave no graph")?)
    })
}

fn write_edge_list(file: &mut dyn Write, planted: &Planted) -> std::io::Result<()> {
    for Edge { source, target, .. } in &planted.edges {
        writeln!(file, "{source} {target}")?;
    }
    Ok(())
}

/// As NetworkX writes it.
fn write_graphml(file: &mut dyn Write, planted: &Planted) -> std::io::Result<()> {
    writeln!(file, "<graphml>\n  <graph edgedefault=\"undirected\">")?;
    for node in 0..planted.node_count() {
        writeln!(file, "    <node id=\"{node}\" />")?;
    }
    for Edge { source, target, .. } in &planted.edges {
        writeln!(file, "    <edge source=\"{source}\" target=\"{target}\" />")?;
    }
    writeln!(file, "  </graph>\n</graphml>")
}

fn communities(bench: &Bench, planted: &Planted) -> Result<Measurement> {
    let graph = planted.graph()?;
    let work = |progress: &Progress| graph::communities(&graph, progress);
    time(bench, Phase::Query, planted.edges.len(), work, |labels| {
        let groups = planted.groups as usize;
        let strays = (groups..labels.len()).filter(|&node| labels[node] != labels[node - groups]);
        let is_planted =
            strays.count() < labels.len() / 100 && graph::group_sizes(&labels).len() == groups;
        verdict(is_planted, "the communities are not the planted groups")
    })
}

fn pagerank(bench: &Bench, planted: &Planted) -> Result<Measurement> {
    const DAMPING: f64 = 0.85;
    let graph = planted.graph()?;
    let work = |progress: &Progress| graph::pagerank(&graph, DAMPING, progress);
    time(bench, Phase::Query, planted.edges.len(), work, |ranks| {
        let flow = |&node: &u32| ranks[node as usize] / graph.neighbours(node).len() as f64;
        let is_balanced = |node: usize| {
            let inflow: f64 = graph.neighbours(node as u32).iter().map(flow).sum();
            let due = DAMPING * inflow + (1.0 - DAMPING) / ranks.len() as f64;
            (ranks[node] / due - 1.0).abs() < 1e-6
        };
        verdict(
            (0..ranks.len()).step_by(101).all(is_balanced),
            "a rank is not what flows into it",
        )
    })
}

/// Its items are the edges, once for each source.
fn betweenness(bench: &Bench, planted: &Planted) -> Result<Measurement> {
    const SOURCES: usize = 64;
    let graph = planted.graph()?;
    let sources = Sources::Sample {
        count: SOURCES,
        seed: 1,
    };
    let work = |progress: &Progress| graph::betweenness(&graph, sources, progress);
    time(
        bench,
        Phase::Query,
        SOURCES * planted.edges.len(),
        work,
        |values| {
            // They add up to the mean number of nodes inside a shortest path.
            let inside: f64 = values.iter().sum();
            verdict(
                (2.0..6.0).contains(&inside),
                "the paths are not as long as such a graph's",
            )
        },
    )
}
