//! Clips and filters: the shaders must hide exactly the rows that a selection leaves out.

use nearwalk::render::Histogram;
use nearwalk::scene::region::{Axis, Clip, Filter, Slice, VisibilityFilter};

use super::*;

const COUNT: usize = 9;

/// Points in a line from a corner in UTM, coloured by these values.
fn line(values: impl Into<nearwalk::data::Values>) -> Stage {
    let mut layer = cloud(
        &Vec::from_iter((0..COUNT).map(|x| [5e6 + x as f64 / 10.0, 4e6, 0.0])),
        RED,
    );
    layer
        .dataset
        .attributes
        .push(Attribute::new("value", values));
    layer
        .appearance
        .set_colour_by(ColourBy::Attribute("value".into()), &layer.dataset);
    Stage::plan([layer])
}

impl Stage {
    /// The rows that are drawn, having checked that picks and the visibility agree.
    fn rows_in_sight(&mut self) -> Vec<u32> {
        let layer = self.scene.layers[0].clone();
        let visibility = VisibilityFilter::of(&self.scene, &layer);
        let is_drawn = |&row: &u32| {
            let point = layer.position(row).unwrap();
            let is_drawn = !is_background(self.colour_at(point));
            assert_eq!(
                (self.row_at(point, 0.0), visibility.test()(row as usize)),
                (is_drawn.then_some(row), is_drawn.then_some(point))
            );
            is_drawn
        };
        (0..COUNT as u32).filter(is_drawn).collect()
    }

    fn filtered(&mut self, filter: Filter) -> Vec<u32> {
        self.scene.layers[0].appearance.filter = Some(filter);
        self.rows_in_sight()
    }

    fn ramp(&mut self) -> ([f64; 2], Arc<Histogram>) {
        self.draw();
        let legend = self.renderer.legend(self.scene.layers[0].id());
        let Some(Legend::Ramp {
            range, histogram, ..
        }) = legend
        else {
            panic!("{legend:?}")
        };
        (*range, histogram.clone())
    }
}

#[test]
fn a_box_and_a_slice_keep_the_points_on_their_faces() {
    let mut stage = line(vec![1.0; COUNT]);
    stage.scene.region.clip = Some(Clip {
        min: [5e6 + 0.2, 4e6, 0.0],
        max: [5e6 + 0.6, 4e6, 0.0],
    });
    assert_eq!(stage.rows_in_sight(), [2, 3, 4, 5, 6]);
    let slice = Slice {
        axis: Axis::X,
        position: 5e6 + 0.35,
        thickness: 0.2,
    };
    for (steps, rows) in [(0.0, &[3, 4][..]), (-1.0, &[2]), (2.0, &[])] {
        stage.scene.region.slice = Some(slice.stepped(steps));
        assert_eq!(stage.rows_in_sight(), rows);
    }
}

#[test]
fn a_filter_keeps_its_ends_and_hides_missing_values_even_among_times_of_day() {
    for origin in [0.0, 1.3e9] {
        let values = [
            -4.0,
            -2.0,
            -0.0,
            f64::NAN,
            0.001,
            0.002,
            3.0,
            f64::INFINITY,
            0.0,
        ]
        .map(|value| value + origin);
        let mut stage = line(values.to_vec());
        assert_eq!(stage.rows_in_sight().len(), COUNT);
        let [red, green, blue] = stage.colour_at(stage.scene.layers[0].position(3).unwrap());
        assert!(
            red.abs_diff(green) < 15 && green.abs_diff(blue) < 15,
            "a missing value is not grey"
        );
        assert_eq!(
            stage.filtered(Filter::Within([values[1], values[4]])),
            [1, 2, 4, 8]
        );
        assert_eq!(
            stage.filtered(Filter::Within([values[8], values[6]])),
            [2, 4, 5, 6, 8]
        );
        let (_, histogram) = stage.ramp();
        assert_eq!(
            (histogram.extremes, histogram.missing),
            ([values[0], values[6]], 1)
        );
    }
}

#[test]
fn categories_are_hidden_by_name() {
    let without = |names: &[&str]| Filter::Without(names.iter().map(|&name| name.into()).collect());
    let mut trees = line(
        ["oak", "ash", "", "oak", "elm", "ash", "elm", "oak", "2"]
            .map(String::from)
            .to_vec(),
    );
    assert_eq!(trees.filtered(without(&["oak", "2"])), [1, 2, 4, 5, 6]);

    let mut numbers = line(vec![-1, 0, 0, 2, 2, 7, 7, -1, 40]);
    assert_eq!(
        numbers.filtered(without(&["2"])).len(),
        COUNT,
        "a scalar field has no categories to hide"
    );
    numbers.scene.layers[0].appearance.map = ColourMap::Categories;
    assert_eq!(numbers.filtered(without(&["2", "-1"])), [1, 2, 5, 6, 8]);
}

#[test]
fn a_diverging_map_centres_signed_values_on_zero_and_whole_numbers_get_a_bin_each() {
    let mut stage = line(vec![-1, 0, 0, 0, 1, 2, 3, 3, 4]);
    let (range, histogram) = stage.ramp();
    assert_eq!(
        (range, &histogram.counts[..]),
        ([-1.0, 4.0], &[1, 3, 1, 1, 2, 1][..])
    );
    stage.scene.layers[0].appearance.map = ColourMap::Diverging;
    assert_eq!(stage.ramp().0, [-4.0, 4.0]);
    let zero = stage.scene.layers[0].position(1).unwrap();
    assert_close(stage.colour_at(zero), ramp(ColourMap::Diverging, 0.5));
    stage.scene.layers[0].appearance.range = Some([0.0, -1.0]);
    assert_close(stage.colour_at(zero), ramp(ColourMap::Diverging, 0.0));
}

#[test]
fn an_edge_goes_with_either_of_its_ends() {
    let points = [[0.0; 3], [2.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let mut stage = Stage::plan([graph(&points, &[(0, 1, 1.0), (0, 2, 1.0)])]);
    stage.scene.region.clip = Some(Clip {
        min: [-1.0; 3],
        max: [1.5; 3],
    });
    stage.draw();
    assert_eq!(
        (
            stage.renderer.frame().edges_drawn,
            stage.row_at(points[1], 0.0)
        ),
        (1, None)
    );
}
