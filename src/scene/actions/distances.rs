//! Distances from the selection: to a second row under every measure, and to all rows as the
//! layer's colours.

use super::neighbours::SpaceInputs;
use crate::compute::distance::{self, Op};
use crate::compute::search::Metric;
use crate::compute::{self, Run};
use crate::data::{Matrix, Progress, Values, parallel};
use crate::scene::context::Context;
use crate::scene::jobs::{Task, Tracked};
use crate::scene::model::roles::{DISTANCE, SIMILARITY};
use crate::scene::model::{Appearance, ColourMap, Layer, LayerId, Pair, Searcher, robust_range};

#[derive(Default)]
pub struct Distances {
    pair_inputs: Tracked<Option<(Option<Centre>, u32, Op)>>,
    colour_inputs: Tracked<Option<(Centre, Metric)>>,
    /// The layer that has the colours, and how it looked before.
    coloured: Option<(LayerId, Appearance)>,
}

/// The selection, and the space that distances from it are measured in.
#[derive(PartialEq)]
struct Centre {
    layer: LayerId,
    row: u32,
    selections_made: u64,
    space: SpaceInputs,
}

impl Centre {
    fn of(cx: &Context) -> Option<(Self, Searcher)> {
        let (selection, layer) = cx.scene.selected()?;
        let searcher = layer.spaces.measured()?;
        let space = SpaceInputs::of(cx, layer, searcher);
        let centre = Self {
            layer: layer.id(),
            row: selection.row,
            selections_made: cx.scene.selections_made,
            space,
        };
        Some((centre, searcher.clone()))
    }
}

impl Distances {
    pub(super) fn sync(&mut self, cx: &mut Context) {
        self.sync_pair(cx);
        self.sync_colours(cx);
    }

    fn sync_pair(&mut self, cx: &mut Context) {
        let (centre, searcher) = Centre::of(cx).unzip();
        let first = centre.as_ref().map(|centre| centre.row);
        let second = cx.scene.pair.as_ref().map(|pair| pair.row);
        let gradient_of = cx.settings.gradient_of;
        if !self
            .pair_inputs
            .update(second.map(|second| (centre, second, gradient_of)))
        {
            return;
        }
        cx.jobs.cancel_task(&Task::Pair);
        let (Some(first), Some(second), Some(searcher)) = (first, second, searcher) else {
            cx.scene.pair = second.map(Pair::new);
            return;
        };
        let device = cx.settings.devices.leading();
        let compare = move |progress: &Progress| {
            let pair = compare_rows(
                &searcher,
                [first, second],
                gradient_of,
                &Run {
                    device,
                    progress: progress.clone(),
                },
            )?;
            // Remarks on the device belong to the timings.
            progress.take_notes();
            Ok(pair)
        };
        cx.request(Task::Pair, "Comparing two rows", compare, |cx, pair| {
            cx.scene.pair = Some(pair);
            Ok(())
        });
    }

    fn sync_colours(&mut self, cx: &mut Context) {
        // Colours chosen while the distances exist are the ones to come back to.
        if let Some((id, own_look)) = &mut self.coloured
            && let Some(layer) = cx.scene.layer(*id)
            && !shows_distances(layer)
        {
            own_look.clone_from(&layer.appearance);
        }
        let Some((centre, searcher)) = Centre::of(cx).filter(|_| cx.settings.colours_by_distance)
        else {
            self.colour_inputs.update(None);
            cx.jobs.cancel_task(&Task::DistanceColours);
            return self.remove_colours(cx);
        };
        let (id, row) = (centre.layer, centre.row);
        let metric = cx.settings.metric_in(&searcher);
        if !self.colour_inputs.update(Some((centre, metric))) {
            return;
        }
        if self
            .coloured
            .as_ref()
            .is_some_and(|(coloured, _)| *coloured != id)
        {
            self.remove_colours(cx);
        }
        let device = cx.settings.devices.leading();
        let measure = move |progress: &Progress| {
            let field = DistanceField::measure(
                &searcher,
                row,
                metric,
                &Run {
                    device,
                    progress: progress.clone(),
                },
            )?;
            progress.take_notes();
            Ok(field)
        };
        cx.request_for(
            Task::DistanceColours,
            "Colouring by distance",
            measure,
            move |this: &mut Self, cx, field| {
                if cx.scene.active != Some(id) {
                    return Ok(());
                }
                if cx.scene.get(id)?.role_colouring(field.role).is_none() {
                    this.remove_colours(cx);
                    this.coloured = Some((id, cx.scene.get(id)?.appearance.clone()));
                }
                field.show_on(cx.scene.get_mut(id)?);
                Ok(())
            },
        );
    }

    /// Takes the attribute away, and gives the layer back the colours that it had before.
    fn remove_colours(&mut self, cx: &mut Context) {
        let Some((id, own_look)) = self.coloured.take() else {
            return;
        };
        let Some(layer) = cx.scene.layer_mut(id) else {
            return;
        };
        if shows_distances(layer) {
            layer.appearance.take_colours_of(&own_look);
        }
        for role in [DISTANCE, SIMILARITY] {
            layer.remove_role(role);
        }
    }
}

fn shows_distances(layer: &Layer) -> bool {
    let shown = Some(&layer.appearance.colour_by);
    [DISTANCE, SIMILARITY]
        .into_iter()
        .any(|role| layer.role_colouring(role).as_ref() == shown)
}

fn compare_rows(
    searcher: &Searcher,
    rows: [u32; 2],
    gradient_of: Op,
    run: &Run,
) -> compute::Result<Pair> {
    let [a, b] = rows.map(|row| searcher.whole().points().select(&[row]));
    let ones = Matrix::new(vec![1.0_f32], 1);
    let mut values = [0.0; 4];
    let mut gradients = None;
    for (value, op) in values.iter_mut().zip(Op::ALL) {
        let upstream = (op == gradient_of && !searcher.is_of_features()).then_some(&ones);
        let found = distance::rows(&a, &b, op, upstream, run)?.value;
        *value = found.values.get(0, 0);
        gradients = gradients.or(found
            .gradients
            .map(|both| both.map(|gradient| gradient.position(0))));
    }
    Ok(Pair {
        row: rows[1],
        values: Some(values),
        gradients,
    })
}

/// Each row's distance or similarity to the selection.
struct DistanceField {
    role: &'static str,
    values: Vec<f64>,
    range: [f64; 2],
}

impl DistanceField {
    fn measure(searcher: &Searcher, row: u32, metric: Metric, run: &Run) -> compute::Result<Self> {
        let (op, role) = match metric {
            Metric::L2 => (Op::HalfSquaredL2, DISTANCE),
            Metric::L1 => (Op::L1, DISTANCE),
            Metric::Cosine => (Op::CosineSimilarity, SIMILARITY),
            Metric::Dot => (Op::Dot, SIMILARITY),
        };
        let points = searcher.whole().points();
        let found = distance::rows(points, &points.select(&[row]), op, None, run)?
            .value
            .values;
        let shown = |value: f64| {
            if op == Op::HalfSquaredL2 {
                (2.0 * value).sqrt()
            } else {
                value
            }
        };
        let values = parallel::collect(points.len(), |row| shown(found.get(row, 0)));
        let [low, high] = robust_range(values.len(), |row| values[row]);
        // The rows most like the selection are the brightest, whichever way the measure runs.
        let range = if role == DISTANCE {
            [high, low]
        } else {
            [low, high]
        };
        Ok(Self {
            role,
            values,
            range,
        })
    }

    /// Colours by the values when they are first there. After that, the user's choice of colours
    /// stands.
    fn show_on(self, layer: &mut Layer) {
        let is_new = layer.role_colouring(self.role).is_none();
        layer.set_role(self.role, Values::from(self.values));
        let colour_by = layer
            .role_colouring(self.role)
            .expect("the attribute was just set");
        let look = &mut layer.appearance;
        if is_new {
            look.colour_by = colour_by.clone();
            look.map = ColourMap::Viridis;
        }
        if look.colour_by == colour_by {
            look.range = Some(self.range);
        }
    }
}
