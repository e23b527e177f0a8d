//! Projections, standard views, backdrops, and what a weak adapter leaves for later.

use nearwalk::render::Backdrop;
use nearwalk::scene::Side;

use super::*;

#[test]
fn survey_coordinates_a_centimetre_apart_are_drawn_and_picked_apart_without_jitter() {
    let points = [
        [5_000_000.01, 5_000_000.0, 100.0],
        [5_000_000.02, 5_000_000.0, 100.0],
    ];
    for orthographic in [false, true] {
        let mut stage = Stage::new([cloud(&points, RED)]);
        stage.scene.camera.orthographic = orthographic;
        let mut near_zero =
            Stage::new([cloud(&points.map(|[x, y, z]| [x - 5e6, y - 5e6, z]), RED)]);
        for _ in 0..4 {
            stage.scene.camera.yaw += 0.2;
            stage.scene.fit(ASPECT);
            assert!(is_background(stage.colour_at([
                5_000_000.015,
                5_000_000.0,
                100.0
            ])));
            for (row, point) in (0..).zip(points) {
                assert_close(stage.colour_at(point), RED);
                assert_eq!(stage.row_at(point, 0.0), Some(row));
            }
            let Camera {
                target: [x, y, z], ..
            } = stage.scene.camera;
            near_zero.scene.camera = Camera {
                target: [x - 5e6, y - 5e6, z],
                ..stage.scene.camera
            };
            assert_eq!(stage.draw(), near_zero.draw());
        }
    }
}

#[test]
fn an_orthographic_view_has_one_scale_and_shows_what_is_behind_the_eye() {
    let (low, high) = (
        [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]],
        [[1.0, 0.0, 50.0], [0.0, 0.5, 50.0]],
    );
    let mut stage = Stage::plan([cloud(&low, RED), cloud(&high, GREEN)]);
    stage.scene.camera.orthographic = true;
    stage.scene.fit(ASPECT);
    assert!(stage.scene.camera.to_view(high[0]).z < 0.0);
    let [left, right] = low.map(|point| stage.pixel_of(point));
    assert!(
        (right[0] - left[0] - 0.88 * SIZE[0]).abs() < 0.01
            && (stage.pixel_of(high[0])[0] - right[0]).abs() < 0.01
    );
    for (point, colour) in [(low[0], RED), (low[1], GREEN), (high[1], GREEN)] {
        assert_close(stage.colour_at(point), colour);
    }
    assert_eq!(stage.renderer.pick(right).unwrap().position, high[0]);

    let camera = &mut stage.scene.camera;
    camera.zoom(7.0, left, SIZE);
    assert!((camera.project(low[0], SIZE).unwrap().0[0] - left[0]).abs() < 0.01);
}

#[test]
fn each_standard_view_has_its_own_side_of_a_cube_in_front() {
    let centres = [
        [1.0, 0.0, 0.0],
        [-1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [0.0, -1.0, 0.0],
        [0.0, 0.0, 1.0],
        [0.0, 0.0, -1.0],
    ];
    let mut stage = Stage::new([cloud(&centres, RED)]);
    for (up, sides) in [
        (
            Up::Z,
            [
                Side::Right,
                Side::Left,
                Side::Back,
                Side::Front,
                Side::Top,
                Side::Bottom,
            ],
        ),
        (
            Up::Y,
            [
                Side::Right,
                Side::Left,
                Side::Top,
                Side::Bottom,
                Side::Front,
                Side::Back,
            ],
        ),
    ] {
        stage.scene.camera = Camera {
            up,
            ..Camera::default()
        };
        for (row, side) in (0..).zip(sides) {
            stage.scene.camera.look_from(side);
            stage.draw();
            assert_eq!(stage.row_at([0.0; 3], 0.0), Some(row), "{up:?} {side:?}");
        }
        stage.scene.camera.look_from(Side::Isometric);
        assert!(
            stage
                .scene
                .camera
                .rotation()
                .row(2)
                .iter()
                .all(|part| (3.0 * part * part - 1.0).abs() < 1e-12)
        );
    }
}

#[test]
fn white_points_and_edges_show_on_a_light_backdrop() {
    let ends = [[0.0; 3], [2.0, 0.0, 0.0]];
    let mut linked = cloud(&ends.map(|[x, _, z]| [x, 1.0, z]), RED);
    linked.graph = Some(Arc::new(
        Graph::new(2, &[Edge::new(0, 1)], false, false).unwrap(),
    ));
    let mut stage = Stage::plan([
        cloud(&[[1.0, 0.5, 0.0]], [255; 3]),
        graph(&ends, &[(0, 1, 1.0)]),
        linked,
    ]);
    stage.renderer.set_backdrop(Backdrop::Light);
    assert_eq!(stage.colour_at([0.5, 0.5, 0.0]), [255; 3]);
    let picture = stage.draw();
    for place in [0.0, 0.5, 1.0] {
        let [x, y] = stage.pixel_of([1.0, place, 0.0]).map(|along| along as u32);
        let darkest = (y - 1..=y + 1)
            .map(|y| brightness(picture.pixel(x, y)))
            .min()
            .unwrap();
        assert!(darkest < 660, "at {place}: {darkest}");
    }
}

#[test]
fn a_picture_drawn_over_many_calls_and_many_buffers_is_the_whole_one() {
    let mut stage = Stage::new([hills(2_200_000)]);
    let whole = stage.draw();
    // Three pages for 32-bit atomics, whose ends fall inside the pieces that are sent.
    let mut lesser = Renderer::headless_with(|asked| {
        asked.required_features = wgpu::Features::empty();
        asked.required_limits.max_storage_buffer_binding_size = 12 << 20;
    })
    .unwrap();
    while lesser
        .render(&stage.scene.draw_data(), VIEWPORT)
        .needs_another
    {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    assert!(lesser.picture(&stage.scene.draw_data(), VIEWPORT).unwrap() == whole);
    assert_eq!(
        (lesser.frame().redrawn, lesser.frame().points_drawn),
        (false, 2_200_000)
    );
    assert!(
        lesser.device_bytes() < 21 * 2_200_000,
        "{}",
        lesser.device_bytes()
    );
}

#[test]
fn an_overlay_of_too_few_points_to_have_a_spacing_shows_over_its_source() {
    let mut marks = cloud(&[[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]], GREEN);
    marks.is_overlay = true;
    let mut stage = Stage::plan([cloud(&sheet(21, 0.0), RED), marks]);
    for orthographic in [false, true] {
        stage.scene.camera.orthographic = orthographic;
        let [corner, middle] = [[1.0, 1.0, 0.0], [0.0; 3]].map(|point| stage.colour_at(point));
        assert!(
            corner[1] > 200 && corner[0] < 80 && middle[1] < 80,
            "{corner:?} and {middle:?}"
        );
    }
}
