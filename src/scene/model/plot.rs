//! A graph's nodes placed by two of their values, as in a scatter plot.

use super::{Layer, Positions};
use crate::data::{Degree, Matrix, parallel};
use crate::render::ScalarField;
use crate::scene::error::{ActionError, Result};

/// Of the plot's frame, whose lower left corner is the origin.
const SIZE: [f64; 2] = [1000.0, 1000.0];
/// Framed with it at each side for the axis and the legend, and above and below for the titles.
const MARGINS: [f64; 2] = [200.0, 50.0];

#[derive(Clone, Debug, PartialEq)]
pub struct PlotAxis {
    /// A numeric attribute, or `degree`.
    pub column: String,
    pub is_log: bool,
}

#[derive(Clone)]
pub struct Plot {
    /// Across, and up.
    pub axes: [PlotAxis; 2],
    /// The least and the greatest value along each, or their logarithms.
    ranges: [[f64; 2]; 2],
    /// How many nodes have no place, for want of a value or of one above 0.
    pub left_out: usize,
    fields: [ScalarField; 2],
}

impl Plot {
    pub const SIZE: [f64; 2] = SIZE;

    /// The values at the two ends of an axis.
    pub fn range(&self, axis: usize) -> [f64; 2] {
        let is_log = self.axes[axis].is_log;
        self.ranges[axis].map(|end| if is_log { 10f64.powf(end) } else { end })
    }

    /// Where a value lies along an axis. It is not finite if the value has no place.
    pub fn place(&self, axis: usize, value: f64) -> f64 {
        let [low, high] = self.ranges[axis];
        let offset = self.axes[axis].scaled(value) - low;
        SIZE[axis]
            * if low < high {
                offset / (high - low)
            } else {
                offset + 0.5
            }
    }
}

impl PlotAxis {
    fn scaled(&self, value: f64) -> f64 {
        if self.is_log { value.log10() } else { value }
    }
}

impl Layer {
    /// What a plot's axes may show.
    pub fn plot_columns(&self) -> Vec<&str> {
        let numeric = self
            .dataset
            .attributes
            .iter()
            .filter(|it| it.values.is_numeric());
        let degree =
            Some(Degree::Total.name()).filter(|name| self.dataset.attribute(name).is_none());
        degree
            .into_iter()
            .chain(numeric.map(|it| it.name.as_str()))
            .collect()
    }

    /// The plot that places the nodes now.
    pub fn shown_plot(&self) -> Option<&Plot> {
        self.placement
            .plot
            .as_ref()
            .filter(|_| self.placement.projection.is_none())
    }

    /// The axes of its plot, if their columns now have other values.
    pub(crate) fn outdated_axes(&self) -> Option<[PlotAxis; 2]> {
        let plot = self.shown_plot()?;
        (self.plot_fields(&plot.axes).ok()? != plot.fields).then(|| plot.axes.clone())
    }

    pub(crate) fn place_by(&mut self, axes: [PlotAxis; 2]) -> Result {
        let fields = self.plot_fields(&axes)?;
        let count = self.dataset.len();
        let range = |axis: usize| {
            let values = (0..count).map(|row| axes[axis].scaled(fields[axis].number(row)));
            let finite = values.filter(|value| value.is_finite());
            finite.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| {
                [low.min(value), high.max(value)]
            })
        };
        let mut plot = Plot {
            ranges: [0, 1].map(range),
            axes,
            left_out: 0,
            fields,
        };
        let points = parallel::collect(count, |row| {
            let [x, y] = [0, 1].map(|axis| plot.place(axis, plot.fields[axis].number(row)));
            [x, y, 0.0]
        });
        let positions = Matrix::new(points.into_flattened(), 3);
        plot.left_out = count - positions.finite_rows();
        if plot.left_out == count {
            return Err(ActionError::NothingToPlot);
        }
        let [side, end] = MARGINS;
        let corners = vec![-side, -end, 0.0, SIZE[0] + side, SIZE[1] + end, 0.0];
        self.placement.positions = Some(Positions::framed_as(
            positions.into(),
            &Matrix::new(corners, 3),
        ));
        self.placement.plot = Some(plot);
        Ok(())
    }

    fn plot_fields(&self, axes: &[PlotAxis; 2]) -> Result<[ScalarField; 2]> {
        let field = |PlotAxis { column, .. }: &PlotAxis| {
            let field = match self.dataset.attribute(column) {
                Some(it) => it
                    .values
                    .is_numeric()
                    .then(|| ScalarField::Column(it.values.clone())),
                None if column == Degree::Total.name() => {
                    self.graph.clone().map(ScalarField::Degree)
                }
                None => None,
            };
            field.ok_or_else(|| ActionError::NoNumbers(column.clone()))
        };
        Ok([field(&axes[0])?, field(&axes[1])?])
    }
}
