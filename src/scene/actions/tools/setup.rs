//! What the user has set for a layer's tools, and the request that follows from it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::run::Reuse;
use super::{Tools, live_tools};
use crate::data::Dataset;
use crate::io;
use crate::scene::actions::layers;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::{Layer, LayerId, Scene, Searcher, ToolRequest};
use crate::tools::{Inputs, ParamKind, Params, Tool};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    /// By the tool's name. A tool that is not here has its defaults.
    pub params: BTreeMap<&'static str, Params>,
    /// The second layer of the tools that take two, if one was chosen.
    pub reference: Option<LayerId>,
    /// The layer that is measured, if this one only gives the core points.
    pub scan: Option<LayerId>,
    /// Of the tools that take edges. Without a file, they are the layer's own.
    pub edges: Option<PathBuf>,
    pub by_features: bool,
    pub hides_marks: bool,
}

impl Layer {
    /// The file whose `edge_index` is the layer's own. The layer's graph will not do, as it has
    /// lost any repeats.
    pub fn own_edges(&self) -> Option<&Path> {
        let file = self
            .source
            .file()
            .filter(|_| self.has_points_of_file() && self.dataset.graph.is_some())?;
        io::may_hold_edge_index(&file.path).then_some(&file.path)
    }

    /// The points or the features that a tool searches.
    pub fn searched_by(&self, tool: &Tool, by_features: bool) -> Result<&Searcher> {
        match tool.inputs {
            Inputs::CloudAndEdges if by_features => {
                self.spaces.features().ok_or(ActionError::NoFeatures)
            }
            _ => self.searcher(),
        }
    }

    /// The dataset with the graph that is shown, which may have been built here.
    pub fn with_shown_graph(&self) -> Result<Dataset> {
        Ok(Dataset {
            graph: Some(self.graph.clone().ok_or(ActionError::NoGraph)?),
            ..self.dataset.clone()
        })
    }
}

impl Tools {
    pub fn setup(&self, id: LayerId) -> &Setup {
        static UNTOUCHED: Setup = Setup {
            params: BTreeMap::new(),
            reference: None,
            scan: None,
            edges: None,
            by_features: false,
            hides_marks: false,
        };
        self.setups.get(&id).unwrap_or(&UNTOUCHED)
    }

    pub(super) fn setup_mut(&mut self, id: LayerId) -> &mut Setup {
        self.setups.entry(id).or_default()
    }

    /// A value for each of the tool's parameters, as its panel shows them.
    pub fn params(&self, layer: &Layer, tool: &Tool) -> Params {
        let params = self
            .setup(layer.id())
            .params
            .get(tool.name)
            .cloned()
            .unwrap_or_else(|| {
                let mut params = Params::default();
                (tool.suggest)(&layer.dataset, &mut params);
                params
            });
        params.with_defaults(tool, || {
            layer.spaces.main.as_ref().map_or(1.0, Searcher::spacing)
        })
    }

    /// Whether a tool that takes edges searches this layer's features.
    pub fn by_features(&self, layer: &Layer) -> bool {
        layer.spaces.features().is_some()
            && (self.setup(layer.id()).by_features
                || layer.dataset.positions.is_none()
                || layer.is_projected())
    }

    /// The second layer for this one: the chosen one, or else the newest that shows. Among equals,
    /// one that is some layer's reference comes first, so that a crop is not compared with its own
    /// source.
    pub fn reference_of<'a>(&self, scene: &'a Scene, layer: &'a Layer) -> Option<&'a Layer> {
        let chosen = self.setup(layer.id()).reference;
        let is_reference = |id| {
            self.setups
                .values()
                .any(|setup| setup.reference == Some(id))
        };
        scene.partners(layer).max_by_key(|other| {
            (
                Some(other.id()) == chosen,
                other.visible,
                is_reference(other.id()),
            )
        })
    }

    /// The layer that a tool measures at this one's points, if that is another.
    pub fn scan_of<'a>(
        &self,
        scene: &'a Scene,
        layer: &'a Layer,
        tool: &Tool,
    ) -> Option<&'a Layer> {
        let chosen = self.setup(layer.id()).scan.filter(|_| tool.takes_core)?;
        scene.partners(layer).find(|other| other.id() == chosen)
    }

    /// Turns to `core`, which gets the result, with the settings and the layers that `from` has.
    pub(super) fn use_core(
        &mut self,
        cx: &mut Context,
        tool: &'static Tool,
        from: LayerId,
        core: LayerId,
    ) -> Result {
        let request = self.request(cx.scene, cx.scene.get(from)?, tool)?;
        let scan = request.scan.unwrap_or(from);
        layers::set_visible(cx, from, false)?;
        layers::bring_forward(cx, core)?;
        self.change_setup(cx, core, |setup| {
            setup.params.insert(tool.name, request.params);
            setup.reference = request.reference;
            setup.scan = Some(scan).filter(|&scan| scan != core);
        })
    }

    /// What running the tool now would ask for.
    pub fn request(&self, scene: &Scene, layer: &Layer, tool: &Tool) -> Result<ToolRequest> {
        let mut request = ToolRequest {
            params: self.params(layer, tool),
            scan: self.scan_of(scene, layer, tool).map(Layer::id),
            ..ToolRequest::default()
        };
        if tool.inputs == Inputs::Graph {
            layer.graph.as_ref().ok_or(ActionError::NoGraph)?;
            request.params = request.params.completed(tool, || 1.0)?;
            return Ok(request);
        }
        if tool.inputs == Inputs::CloudAndEdges {
            request.by_features = self.by_features(layer);
            request.edges = self.setup(layer.id()).edges.clone();
        }
        let searcher = layer.searched_by(tool, request.by_features)?;
        match tool.inputs {
            Inputs::TwoClouds => {
                let reference = self.reference_of(scene, layer).map(Layer::id);
                if reference.is_none() && tool.needs_reference.is_required(&request.params) {
                    return Err(ActionError::NoReference);
                }
                request.reference =
                    reference.filter(|_| tool.needs_reference.is_allowed(&request.params));
            }
            Inputs::CloudAndEdges if request.edges.is_none() && layer.own_edges().is_none() => {
                return Err(ActionError::NoEdges);
            }
            _ => request.batch = searcher.batch().map(str::to_owned),
        }
        let pairs = self
            .pairs_of(scene, layer)
            .map(|pairs| pairs.whole())
            .filter(|pairs| !pairs.is_empty());
        for spec in tool
            .params
            .iter()
            .filter(|spec| spec.kind == ParamKind::Pairs)
        {
            request.params.0.insert(spec.name.to_owned(), json!(pairs));
        }
        request.params = request.params.completed(tool, || searcher.spacing())?;
        Ok(request)
    }

    /// Also renews each result, shown or on its way, whose request the change alters.
    pub(super) fn change_setup(
        &mut self,
        cx: &mut Context,
        id: LayerId,
        change: impl FnOnce(&mut Setup),
    ) -> Result {
        let layer = cx.scene.get(id)?;
        let is_in_use = |tool: &&'static Tool| {
            layer.result(tool).is_some() || cx.jobs.is_running(&Task::Tool(tool, id))
        };
        let before: Vec<_> = live_tools()
            .filter(is_in_use)
            .map(|tool| (tool, self.request(cx.scene, layer, tool)))
            .collect();
        change(self.setup_mut(id));
        for (tool, request) in before {
            if self.request(cx.scene, cx.scene.get(id)?, tool) != request {
                self.run(cx, tool, id, Reuse::Search)?;
            }
        }
        Ok(())
    }

    /// Puts the active layer's settings back to those of its results, as after an undo or a
    /// failure.
    pub(super) fn recall_setup(&mut self, cx: &Context) {
        let Some(layer) = cx.scene.active_layer() else {
            return;
        };
        if live_tools().any(|tool| cx.jobs.is_running(&Task::Tool(tool, layer.id()))) {
            return;
        }
        for (tool, result) in live_tools().filter_map(|tool| Some((tool, layer.result(tool)?))) {
            let (setup, request) = (self.setup_mut(layer.id()), &result.request);
            setup.params.insert(tool.name, request.params.clone());
            if tool.takes_core {
                setup.scan = request.scan;
            }
            match tool.inputs {
                Inputs::OneCloud | Inputs::Graph => {}
                Inputs::TwoClouds => setup.reference = request.reference.or(setup.reference),
                Inputs::CloudAndEdges => {
                    setup.edges.clone_from(&request.edges);
                    setup.by_features = request.by_features;
                }
            }
        }
    }
}
