//! Faces: their light, their colours, and how they meet points.

use nearwalk::data::{Lists, Table, Values};
use nearwalk::scene::region::{Clip, Filter};

use super::*;

const SQUARE: [[f64; 3]; 4] = [
    [-1.0, -1.0, 0.0],
    [1.0, -1.0, 0.0],
    [1.0, 1.0, 0.0],
    [-1.0, 1.0, 0.0],
];

fn mesh(points: &[[f64; 3]], faces: &[&[u32]]) -> Layer {
    let offsets = (0..=faces.len())
        .map(|face| faces[..face].concat().len())
        .collect();
    let corners = Values::List(Box::new(Lists {
        offsets,
        items: faces.concat().into(),
    }));
    let mut layer = cloud(points, RED);
    let columns = vec![Attribute::new("vertex_indices", corners)];
    layer.dataset.tables.push(Table {
        name: "face".into(),
        len: faces.len(),
        columns,
    });
    layer
}

#[test]
fn faces_hide_the_points_behind_them_and_a_click_picks_the_nearest_corner() {
    let (loose, above, below) = ([1.3, 0.0, 0.0], [0.0, 0.5, 0.1], [0.0, -0.5, -0.1]);
    for (orthographic, shift) in [(false, 0.0), (true, 0.0), (false, 5e6), (true, 5e6)] {
        let moved = |[x, y, z]: [f64; 3]| [x + shift, y + shift, z];
        let corners: Vec<_> = SQUARE.into_iter().chain([loose]).map(moved).collect();
        let mut stage = Stage::plan([
            cloud(&[above, below].map(moved), GREEN),
            mesh(&corners, &[&[0, 1, 2, 3]]),
        ]);
        stage.scene.camera.orthographic = orthographic;
        for (point, colour) in [
            (above, GREEN),
            (below, RED),
            ([0.5, 0.2, 0.0], RED),
            (loose, RED),
        ] {
            assert_close(stage.colour_at(moved(point)), colour);
        }
        for (row, [x, y, z]) in (0..).zip(SQUARE) {
            let pick = stage
                .renderer
                .pick(stage.pixel_of(moved([0.6 * x, 0.6 * y, z])))
                .unwrap();
            assert_eq!((pick.layer, pick.row), (stage.scene.layers[1].id(), row));
        }
        stage.scene.layers[1].appearance.show_faces = false;
        assert_close(stage.colour_at(moved(below)), GREEN);
        assert!(is_background(stage.colour_at(moved([0.5, 0.2, 0.0]))));
    }
}

#[test]
fn faces_are_lit_from_either_side_and_the_nearest_shows() {
    let ridge = [
        [-1.0, -1.0, 0.0],
        [0.0, -1.0, 1.0],
        [0.0, 1.0, 1.0],
        [-1.0, 1.0, 0.0],
        [1.0, -1.0, 0.0],
        [1.0, 1.0, 0.0],
    ];
    for orthographic in [false, true] {
        let [one_way, other_way] = [[0, 1, 2, 3], [3, 2, 1, 0]].map(|slope| {
            let mut stage = Stage::plan([mesh(&ridge, &[&slope, &[1, 4, 5, 2], &[0, 4, 5, 3]])]);
            stage.scene.camera.orthographic = orthographic;
            [-0.5, 0.5].map(|x| stage.colour_at([x, 0.0, 0.5]))
        });
        assert!(one_way[0][0] > one_way[1][0] + 40, "{one_way:?}");
        assert_close(one_way[0], other_way[0]);
    }
}

#[test]
fn a_concave_face_keeps_its_notch() {
    let outline = [
        [2.0, 1.0],
        [1.0, 1.0],
        [1.0, 2.0],
        [0.0, 2.0],
        [0.0, 0.0],
        [2.0, 0.0],
    ];
    let mut stage = Stage::plan([mesh(
        &outline.map(|[x, y]| [x, y, 0.0]),
        &[&[0, 1, 2, 3, 4, 5]],
    )]);
    assert!(is_background(stage.colour_at([1.2, 1.2, 0.0])));
    [[0.5, 1.8], [0.5, 0.4], [1.8, 0.5]]
        .into_iter()
        .for_each(|[x, y]| assert_close(stage.colour_at([x, y, 0.0]), RED));
}

#[test]
fn a_face_passes_through_the_map_is_cut_by_the_clip_and_goes_with_a_filtered_corner() {
    let mut layer = mesh(&SQUARE, &[&[0, 1, 2], &[0, 2, 3]]);
    layer.dataset.attributes = vec![
        Attribute::new("x", vec![0.0, 1.0, 1.0, 0.0]),
        Attribute::new("row", vec![0, 1, 2, 3]),
    ];
    layer
        .appearance
        .set_colour_by(ColourBy::Attribute("x".into()), &layer.dataset);
    let mut stage = Stage::plan([layer]);
    assert_close(
        stage.colour_at([0.0, 0.5, 0.0]),
        ramp(ColourMap::Viridis, 0.5),
    );

    stage.scene.region.clip = Some(Clip {
        min: [-2.0; 3],
        max: [0.5, 2.0, 2.0],
    });
    assert_eq!(
        [0.4, 0.6].map(|x| is_background(stage.colour_at([x, 0.8, 0.0]))),
        [false, true]
    );
    assert_eq!(
        stage.row_at([0.4, 0.8, 0.0], 0.0),
        Some(3),
        "a clipped corner is picked"
    );

    let look = &mut stage.scene.layers[0].appearance;
    (look.colour_by, look.filter) = (
        ColourBy::Attribute("row".into()),
        Some(Filter::Within([0.0, 2.0])),
    );
    assert_eq!(
        [-0.5, 0.5].map(|y| is_background(stage.colour_at([0.0, y, 0.0]))),
        [false, true]
    );
}
