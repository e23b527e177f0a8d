//! Where a streamed layer lacks a tile.

use eframe::egui::{Painter, Rect, Stroke};

use crate::app::paint::{project, project_line, tag};
use crate::app::theme;
use crate::data::Bounds;
use crate::scene::Scene;

pub fn paint(painter: &Painter, view: Rect, scene: &Scene) {
    let colour = theme::colours().error;
    for layer in scene.visible_layers() {
        let conversion = layer.frame.conversion.as_ref();
        for gap in layer.survey().map(|it| it.gaps()).unwrap_or_default() {
            let Some(Bounds { min, max }) = gap.bounds else {
                continue;
            };
            // Stray points raise a box's top far above the ground.
            let at = |[x, y]: [f64; 2]| {
                let point = [x, y, min[2]];
                conversion.map_or(point, |conversion| conversion.point(point))
            };
            let corners = [
                [min[0], min[1]],
                [max[0], min[1]],
                [max[0], max[1]],
                [min[0], max[1]],
            ];
            // Its outline, crossed out.
            for ends in [[0, 1], [1, 2], [2, 3], [3, 0], [0, 2], [1, 3]] {
                if let Some(ends) =
                    project_line(&scene.camera, view, ends.map(|it| at(corners[it])))
                {
                    painter.line_segment(ends, Stroke::new(1.5, colour));
                }
            }
            let middle = at([0, 1].map(|axis| min[axis].midpoint(max[axis])));
            if let Some((middle, name)) =
                project(&scene.camera, view, middle).zip(gap.path.file_name())
            {
                tag(painter, middle, name.to_string_lossy().into_owned(), colour);
            }
        }
    }
}
