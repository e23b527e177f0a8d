//! Drawing and picking points, on every kind of adapter.

use super::*;

#[test]
fn the_nearer_layer_shows_and_is_picked_until_it_is_hidden() {
    let mut stage = Stage::new([cloud(&sheet(41, 0.0), RED), cloud(&sheet(41, -1.0), GREEN)]);
    stage.scene.camera.top_view();
    stage.scene.fit(ASPECT);
    for (layer, colour, height) in [(0, RED, 0.0), (1, GREEN, -1.0)] {
        assert_close(stage.colour_at([0.0; 3]), colour);
        let pick = stage.renderer.pick(stage.pixel_of([0.0; 3])).unwrap();
        assert_eq!(
            (pick.layer, pick.row, pick.position),
            (stage.scene.layers[layer].id(), 840, [0.0, 0.0, height])
        );
        stage.scene.layers[layer].visible = false;
    }
    assert!(is_background(stage.colour_at([0.0; 3])));
    assert_eq!(stage.row_at([0.0; 3], 0.0), None);
}

#[test]
fn every_point_of_a_closed_surface_is_picked_at_its_own_pixel() {
    let points = sheet(100, 0.0);
    let mut stage = Stage::new([cloud(&points, RED)]);
    stage.scene.camera.zoom(8.0, [150.0, 100.0], SIZE);
    let picture = stage.draw();
    assert!(
        picture.rgba.chunks(4).all(|pixel| pixel[0] > 150),
        "the splats leave gaps"
    );
    let central = (0..)
        .zip(&points)
        .filter(|(_, point)| point[0].abs() < 0.1 && point[1].abs() < 0.1);
    let picked = central.inspect(|&(row, &point)| assert_eq!(stage.row_at(point, 0.0), Some(row)));
    assert_eq!(picked.count(), 100);
}

#[test]
fn picking_forgives_a_few_pixels_and_no_more() {
    let mut stage = Stage::new([cloud(&[[0.0; 3]], RED)]);
    stage.draw();
    assert_eq!(
        [0.0, 9.0, 14.0].map(|beside| stage.row_at([0.0; 3], beside)),
        [Some(0), Some(0), None]
    );
    for outside in [[-50.0, -50.0], [150.0, 900.0], [f32::NAN; 2]] {
        assert_eq!(stage.renderer.pick(outside), None);
    }
}

#[test]
fn adapters_without_64_bit_atomics_or_large_buffers_draw_the_same_picture() {
    // Coinciding layers tie in depth at every pixel, which the two ways must settle alike.
    let ties = [RED, GREEN].map(|colour| cloud(&sheet(30, -0.3), colour));
    let mut scene = Scene {
        layers: [hills(150_000)].into_iter().chain(ties).collect(),
        ..Scene::default()
    };
    scene.reset_view(ASPECT);
    let outcome = |adjust: fn(&mut wgpu::DeviceDescriptor)| {
        let mut renderer = Renderer::headless_with(adjust).unwrap();
        let picture = renderer.picture(&scene.draw_data(), VIEWPORT).unwrap();
        let picks: Vec<_> = (0..150)
            .map(|cell| renderer.pick([cell % 15, cell / 15].map(|along| 20.0 * along as f32)))
            .collect();
        (picture, picks)
    };
    let best = outcome(|asked| {
        let has_64_bit_atomics = asked
            .required_features
            .contains(wgpu::Features::SHADER_INT64_ATOMIC_ALL_OPS);
        if !has_64_bit_atomics {
            eprintln!("SKIPPED the 64-bit rasteriser: this adapter has no 64-bit atomics");
        }
    });
    let picked_in = |layer: &Layer| best.1.iter().flatten().any(|pick| pick.layer == layer.id());
    assert_eq!(
        scene.layers.iter().map(picked_in).collect::<Vec<_>>(),
        [true, false, true]
    );
    assert!(best == outcome(|asked| asked.required_features = wgpu::Features::empty()));
    // Five pages of points.
    assert!(
        best == outcome(|asked| asked.required_limits.max_storage_buffer_binding_size = 1 << 19)
    );
}

#[test]
fn rows_that_are_not_finite_or_absurdly_far_harm_nothing_and_keep_their_index() {
    let clean = sheet(41, 0.0);
    let dirty = [
        &[
            [f64::NAN, 0.0, 0.0],
            [0.0, f64::INFINITY, 0.0],
            [1e300, -1e12, 0.0],
        ],
        &clean[..],
    ]
    .concat();
    let mut stage = Stage::new([cloud(&dirty, RED)]);
    assert_eq!(stage.scene.bounds(), cloud(&clean, RED).bounds());
    assert_close(stage.colour_at([0.5, 0.5, 0.0]), RED);
    assert_eq!(stage.row_at([0.0; 3], 0.0), Some(843));
    assert_eq!(stage.renderer.frame().points_total, 41 * 41 + 1);
}

#[test]
fn layers_with_nothing_to_show_draw_the_background() {
    let mut stage = Stage::new([
        cloud(&[], RED),
        cloud(&[[f64::NAN; 3]], RED),
        graph(&[], &[]),
    ]);
    stage.scene.selection = Some(Selection::new(stage.scene.layers[1].id(), 0));
    assert!(
        stage
            .draw()
            .rgba
            .chunks(4)
            .all(|pixel| is_background([pixel[0], pixel[1], pixel[2]]))
    );
    for size in [[0, 10], [1 << 20, 1]] {
        let refused = stage
            .renderer
            .picture(&stage.scene.draw_data(), Viewport { size, ..VIEWPORT });
        assert!(matches!(refused, Err(Error::PictureSize(_))));
    }
}
