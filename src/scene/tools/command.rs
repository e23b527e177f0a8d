//! The shell command that repeats a tool, with its present settings, on the files behind the layers.

use super::Tool;
use super::line::{Line, Result, word_for};
use crate::scene::{GraphKind, Layer, LayerId, Searcher, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeatable {
    Neighbours,
    Graph,
    /// In this layer.
    Nearest(LayerId),
    Sample,
    Walks,
    Learn,
    Tool(Tool),
}

impl Workspace {
    /// The command, or why there is none.
    pub fn command(&self, layer: &Layer, what: Repeatable) -> Result<String> {
        let (details, settings) = (self.details(layer), &self.settings);
        let searcher = || details.searcher.as_ref().ok_or("This needs coordinates.");
        let line = match what {
            Repeatable::Neighbours => {
                let searcher = details.measured().filter(|_| !self.lists_edges(layer));
                let searcher = searcher.ok_or("These are the file's own edges.")?;
                let line = match settings.by_radius && settings.allows_radius(details) {
                    true => self.line("radius").with("-r", searcher.radius).with_some("--max", settings.active_cap()),
                    false => self.line("knn").with("-k", settings.k),
                };
                line.searching(layer, searcher)?.metric(settings.metric_in(searcher)).output("neighbours.npz")
            }
            Repeatable::Graph if layer.is_graph() => return Err("These are the file's own edges.".to_owned()),
            Repeatable::Graph => self.graph_line(layer, searcher()?)?,
            Repeatable::Nearest(to) => {
                let target = self.scene.layer(to).ok_or("This needs a second layer.")?;
                let batches = self.details(target).searcher.as_ref().and_then(Searcher::batch).zip(searcher()?.batch());
                let line = self.line("nearest").file(target)?.flag("--queries", true).file(layer)?;
                let line = line.batch("--batch", target, batches.map(|both| both.0))?;
                line.batch("--query-batch", layer, batches.map(|both| both.1))?
                    .metric(settings.metric)
                    .output("nearest.npz")
            }
            Repeatable::Sample => {
                let line = self.line("sample").searching(layer, searcher()?)?.with("-n", settings.sample_size);
                line.metric(settings.metric).cloud_output("sample")
            }
            Repeatable::Walks | Repeatable::Learn => return self.walk_command(layer, what == Repeatable::Learn),
            Repeatable::Tool(tool) => self.tool_line(layer, tool)?,
        };
        line.finish()
    }

    fn line(&self, command: &str) -> Line<'_> {
        Line::new(self, command)
    }

    fn graph_line(&self, layer: &Layer, searcher: &Searcher) -> Result<Line<'_>> {
        let (line, settings) = (self.line("graph").searching(layer, searcher)?, &self.settings);
        let line = match settings.graph_kind {
            GraphKind::Radius => line.with("-r", searcher.graph_radius).with_some("--max", settings.active_cap()),
            kind => line.with("-k", settings.graph_k).flag("--mutual", kind == GraphKind::Mutual),
        };
        Ok(line.metric(settings.metric).output("graph.npz"))
    }

    /// Walks on a graph that was built here take two commands.
    fn walk_command(&self, layer: &Layer, is_training: bool) -> Result<String> {
        let details = self.details(layer);
        let searcher = details.searcher.as_ref().filter(|_| details.built.is_some() || layer.graph.is_none());
        let graph = searcher.map(|searcher| self.graph_line(layer, searcher)).transpose()?;
        let mut line = self.line(if is_training { "embed" } else { "walk" });
        match &graph {
            Some(graph) => line.words.extend(graph.words.last().cloned()),
            None => line = line.file(layer)?,
        }
        let walks = self.studies.held.filter(|_| !is_training).unwrap_or(self.settings.walks);
        let line = line.with("-p", walks.p).with("-q", walks.q).with("--seed", walks.seed);
        let line = if is_training {
            let settings = self.studies.embedding;
            line.with("--dim", settings.dim).with("--window", settings.window).output("nodes.emb")
        } else {
            let start = self.selected().map(|(selection, _)| layer.dataset.name_of(selection.row as usize));
            let line = line.with("--length", walks.length).with("--walks-per-node", walks.count);
            line.with_some("--start", start).output("walks.txt")
        };
        Ok(graph.into_iter().chain([line]).map(Line::finish).collect::<Result<Vec<_>>>()?.join(" && "))
    }

    fn tool_line(&self, layer: &Layer, tool: Tool) -> Result<Line<'_>> {
        let dials = self.dials(layer);
        let searcher = self.details(layer).searcher.as_ref().ok_or("This needs coordinates.")?;
        let on_layer = |command| self.line(command).searching(layer, searcher);
        let reference = || self.reference_of(layer).ok_or("This needs a second layer.");
        Ok(match tool {
            Tool::Outliers => {
                let line = on_layer("outliers")?.with("-k", dials.outliers.k).with("--sigma", dials.outliers.sigma);
                line.cloud_output("outliers")
            }
            Tool::Normals => on_layer("normals")?.with("-k", dials.normal_k).cloud_output("normals"),
            Tool::Clusters => {
                let line = on_layer("cluster")?.with("-r", dials.clusters.radius);
                line.with("--min-size", dials.clusters.least_size).cloud_output("clusters")
            }
            Tool::Voxels => on_layer("voxel")?.with("--size", dials.voxel_size).cloud_output("voxels"),
            Tool::Compare => {
                let (reference, signed) = (reference()?, dials.compare.signed);
                let line = self.line("compare").file(layer)?.file(reference)?.flag("--signed", signed);
                let line = line.with_some("-k", signed.then(|| self.dials(reference).normal_k));
                line.with("--tolerance", dials.compare.tolerance).cloud_output("compared")
            }
            Tool::Align => {
                let source = |id| self.scene.layer(id).ok_or("A source layer is gone.");
                let (scan, reference, pairs) = match &self.scene.findings.of(layer.id()).aligned {
                    Some(made) => (source(made.scan)?, source(made.reference)?, &made.pairs[..]),
                    None => (layer, reference()?, self.pairs_of(layer.id()).map_or(&[][..], |pairs| pairs.whole())),
                };
                let listed = Vec::from_iter(pairs.iter().map(|[scan, reference]| format!("{scan}:{reference}")));
                let line = self.line("align").file(scan)?.file(reference)?;
                line.with_some("--pairs", (!pairs.is_empty()).then(|| listed.join(","))).cloud_output("aligned")
            }
            Tool::Audit => {
                let dials = dials.audit;
                let searcher = self.audited(layer, &dials).ok_or("This needs coordinates.")?;
                let edges = dials.edges.as_deref().map(word_for).transpose()?;
                if edges.is_none() && self.own_edges(layer).is_none() {
                    return Err("Choose a file of edges first.".to_owned());
                }
                let line = self.line("audit").searching(layer, searcher)?.with_some("--edges", edges);
                let line =
                    line.flag("--no-batch", searcher.batch().is_none() && layer.dataset.attribute("batch").is_some());
                let line = match dials.by_radius {
                    true => line.with("-r", dials.radius).with_some("--max", dials.is_capped.then_some(dials.cap)),
                    false => line.with("-k", dials.k),
                };
                let line = line.metric(dials.metric).flag("--loop", dials.loops);
                line.with_some("--flow", dials.centre_first.then_some("target-to-source")).output("faults.csv")
            }
        })
    }
}
