//! The tools that take one cloud.

use eframe::egui::Ui;

use super::parts;
use crate::analysis::{CURVATURE, DENSITY};
use crate::app::panels::{Shared, search};
use crate::app::{format, widgets};
use crate::scene::tools::{Tool, ToolChange, ToolTask};
use crate::scene::{Action, Layer, Searcher, Task};

const LARGEST_K: usize = 256;

pub fn outliers(ui: &mut Ui, shared: &mut Shared, layer: &Layer, searcher: &Searcher) {
    let (id, found) = (layer.id(), &shared.workspace.scene.findings.of(layer.id()).outliers);
    parts::dials(ui, shared, layer, |ui, dials| {
        let tooltip = "A point's spacing is its mean distance to this many nearest";
        parts::count(ui, "k", tooltip, &mut dials.outliers.k, 1..=LARGEST_K);
        let (sigma, tooltip) =
            (&mut dials.outliers.sigma, "The threshold, in standard deviations above the mean spacing");
        *sigma = widgets::row(ui, "Sigma", tooltip, |ui| widgets::number(ui, *sigma, 0.1..=20.0, 0.0..=1e6))
            .unwrap_or(*sigma);
    });
    parts::batch(ui, shared, layer, searcher, Tool::Outliers);
    let Some(found) = found else {
        parts::start(ui, shared, layer, Tool::Outliers, "Find outliers");
        widgets::hint(ui, "An outlier's neighbours are unusually far away. Once found, they follow Sigma as it moves.");
        return;
    };
    parts::dials(ui, shared, layer, |ui, dials| {
        let shown =
            widgets::switch(ui, "Marks", "A red dot on each outlier", dials.marks_outliers, ["Shown", "Hidden"]);
        dials.marks_outliers = shown.unwrap_or(dials.marks_outliers);
    });
    let clean = Action::Tool(ToolChange::Clean(id));
    search::start(ui, shared, Task::Tool(ToolTask::Clean(id)), "Make a layer without them", clean);
    parts::remove(ui, shared, layer, Tool::Outliers);
    ui.add_space(2.0);
    let (count, spread) = (found.result.count, found.result.spread);
    widgets::fact(ui, "Outliers found", parts::share_of(count, layer));
    parts::distance(
        ui,
        "Threshold",
        "The spacing above which a point is an outlier",
        spread.threshold(found.dials.sigma),
    );
    parts::distance(ui, "Mean spacing", "The mean distance to the k nearest, over the layer", spread.mean);
    let marked = shared.workspace.outlier_marks().len();
    if (1..count).contains(&marked) && !shared.workspace.is_running(&Task::Tool(ToolTask::Marks)) {
        widgets::hint(ui, format!("The view marks {} of them. Colour by outlier to see all.", format::grouped(marked)));
    }
}

pub fn normals(ui: &mut Ui, shared: &mut Shared, layer: &Layer, searcher: &Searcher) {
    parts::dials(ui, shared, layer, |ui, dials| {
        parts::count(
            ui,
            "k",
            "A plane is fitted to each point and this many nearest",
            &mut dials.normal_k,
            2..=LARGEST_K,
        );
    });
    parts::batch(ui, shared, layer, searcher, Tool::Normals);
    match &shared.workspace.scene.findings.of(layer.id()).normals {
        None => parts::start(ui, shared, layer, Tool::Normals, "Estimate normals"),
        Some(found) => {
            let [curvature, density] = [CURVATURE, DENSITY].map(|role| shared.workspace.derived_colouring(layer, role));
            search::colouring(ui, shared, layer, [("Curvature", curvature), ("Density", density)]);
            parts::remove(ui, shared, layer, Tool::Normals);
            ui.add_space(2.0);
            widgets::fact(ui, "Points with a normal", parts::share_of(found.result, layer));
        }
    }
    let text = "Normals point outward, or up on open ground. Curvature runs from 0 on a plane to 1/3, and density is in \
        points per square unit.";
    widgets::hint(ui, text);
}

pub fn clusters(ui: &mut Ui, shared: &mut Shared, layer: &Layer, searcher: &Searcher) {
    parts::dials(ui, shared, layer, |ui, dials| {
        parts::length(
            ui,
            "Gap",
            "Points closer than this are in one group",
            &mut dials.clusters.radius,
            searcher.graph_radii(),
        );
        let tooltip = "A group of fewer points is no cluster, and gets −1";
        parts::count(ui, "Least size", tooltip, &mut dials.clusters.least_size, 1..=layer.dataset.len().max(10));
    });
    parts::batch(ui, shared, layer, searcher, Tool::Clusters);
    let Some(found) = &shared.workspace.scene.findings.of(layer.id()).clusters else {
        parts::start(ui, shared, layer, Tool::Clusters, "Find clusters");
        widgets::hint(ui, "Ground joins all that stands on it, so crop that away first, or keep within a class.");
        return;
    };
    parts::remove(ui, shared, layer, Tool::Clusters);
    ui.add_space(2.0);
    widgets::fact(ui, "Clusters found", format::grouped(found.result.clusters));
    widgets::fact(ui, "Points in the largest", parts::share_of(found.result.largest, layer));
    widgets::fact(ui, "Points in none", parts::share_of(found.result.unclustered, layer));
}

pub fn voxels(ui: &mut Ui, shared: &mut Shared, layer: &Layer, searcher: &Searcher) {
    parts::dials(ui, shared, layer, |ui, dials| {
        parts::length(ui, "Side", "The side of a cube", &mut dials.voxel_size, searcher.radii());
    });
    search::batch(ui, shared, layer, searcher);
    parts::start(ui, shared, layer, Tool::Voxels, "Thin into a new layer");
    widgets::hint(ui, "Each cube of a grid keeps the point nearest to its centre, with its attributes.");
}
