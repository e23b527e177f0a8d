//! The selection, its neighbours and walks, over the layers.

use super::*;

#[test]
fn the_selection_and_its_neighbours_show_and_dim_behind_a_surface() {
    let ends = [[-0.5, 0.0, -0.5], [0.5, 0.0, -0.5]];
    let mut stage = Stage::new([cloud(&ends, RED), cloud(&sheet(61, 0.5), [60; 3])]);
    stage.scene.camera.top_view();
    stage.scene.fit(ASPECT);
    let probes = [ends[0], ends[1], [0.0, 0.0, -0.5]];
    let plain = probes.map(|probe| stage.colour_at(probe));
    stage.scene.selection = Some(Selection {
        neighbours: vec![(1, 1.0)],
        ..Selection::new(stage.scene.layers[0].id(), 0)
    });
    let covered = probes.map(|probe| stage.colour_at(probe));
    stage.scene.layers[1].visible = false;
    let open = probes.map(|probe| stage.colour_at(probe));

    assert_close(open[0], SELECTION_COLOUR);
    assert_close(open[1], NEIGHBOUR_COLOUR);
    for probe in 0..3 {
        let [plain, covered, open] =
            [plain, covered, open].map(|colours| brightness(colours[probe]));
        assert!(
            plain < covered && covered < open,
            "probe {probe}: {plain}, {covered}, {open}"
        );
    }
}

#[test]
fn a_walk_has_a_bright_head_at_its_fractional_step_and_a_fading_trail() {
    let points: Vec<_> = (0..9).map(|x| [f64::from(x), 0.0, 0.0]).collect();
    let mut stage = Stage::new([cloud(&points, RED)]);
    let walks = Walks {
        length: 10,
        nodes: (0..9).chain([NONE; 2]).collect(),
        edges: None,
    };
    stage.scene.playback = Some(Playback {
        step: 6.5,
        ..Playback::new(stage.scene.layers[0].id(), Arc::new(walks))
    });
    let [old, recent, head, ahead] = [0.5, 5.5, 6.5, 7.5].map(|x| stage.colour_at([x, 0.0, 0.0]));
    assert!(is_background(ahead) && !is_background(old));
    assert!(
        [old, recent, head]
            .map(brightness)
            .is_sorted_by(|a, b| a + 40 < *b),
        "{old:?} {recent:?} {head:?}"
    );
    let strongest_channel = |colour: [u8; 3]| (0..3).max_by_key(|&channel| colour[channel]);
    assert_eq!(strongest_channel(recent), strongest_channel(walk_colour(0)));

    stage.scene.playback.as_mut().unwrap().step = 10.0;
    assert_close(stage.colour_at(points[8]), head);
}
