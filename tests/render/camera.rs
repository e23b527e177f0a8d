//! Fitting, zooming and panning, and which axis is up.

use super::*;

#[test]
fn the_camera_keeps_what_is_under_the_cursor_and_fits_every_point() {
    let points = [
        [5e6, 4e6, 10.0],
        [5e6 + 30.0, 4e6 - 5.0, 12.0],
        [5e6 + 3.0, 4e6 + 8.0, 25.0],
    ];
    for up in [Up::Y, Up::Z] {
        let mut camera = Camera {
            up,
            ..Camera::default()
        };
        camera.orbit([40.0, -15.0], SIZE);
        camera.fit_points(&points, ASPECT);
        let pixels = points.map(|point| camera.project(point, SIZE).unwrap().0);
        let reach = pixels
            .iter()
            .flat_map(|pixel| (0..2).map(|axis| (2.0 * pixel[axis] / SIZE[axis] - 1.0).abs()));
        assert!(
            (0.8..0.95).contains(&reach.fold(0.0, f32::max)),
            "{pixels:?}"
        );

        let held = camera.unproject([60.0, 40.0], camera.distance, SIZE);
        camera.zoom(50.0, [60.0, 40.0], SIZE);
        camera.pan([10.0, -20.0], SIZE);
        let [x, y] = camera.project(held, SIZE).unwrap().0;
        assert!((x - 70.0).hypot(y - 20.0) < 0.01, "{x}, {y}");

        camera.look_at(points[0], points[1]);
        assert!(camera.to_view(points[0]).norm() < 1e-6);
    }
}

#[test]
fn only_an_object_that_stands_on_y_turns_the_up_axis() {
    let pyramid: Vec<_> = sheet(50, 0.0)
        .into_iter()
        .map(|[x, y, _]| [x, y, 1.0 - x.abs().max(y.abs())])
        .collect();
    let lying: Vec<_> = pyramid.iter().map(|&[x, y, z]| [x, z, y]).collect();
    let on_a_map: Vec<_> = lying
        .iter()
        .map(|&[x, y, z]| [x + 5e5, y + 4e6, z])
        .collect();
    assert_eq!(
        [pyramid, lying, on_a_map, Vec::new()].map(|points| Up::suited_to(&points)),
        [Up::Z, Up::Y, Up::Z, Up::Z]
    );
}
