//! A large cloud, drawn over several frames.

use super::*;

#[test]
fn a_sample_stands_in_for_a_large_cloud_until_all_of_it_is_ready() {
    let mut stage = Stage::new([hills(1_000_000)]);
    let mut frame_when = |is_wanted: fn(&nearwalk::render::Frame) -> bool| loop {
        let frame = stage.renderer.render(&stage.scene.draw_data(), VIEWPORT);
        if is_wanted(&frame) {
            return (frame, stage.renderer.pick(SIZE.map(|side| side / 2.0)));
        }
        assert!(frame.needs_another, "{frame:?}");
        std::thread::sleep(std::time::Duration::from_millis(10));
    };
    let (first, early_pick) = frame_when(|frame| frame.points_drawn > 0);
    assert!(first.has_overview && first.preparing && first.points_total < 100_000);
    let (last, late_pick) = frame_when(|frame| !frame.needs_another);
    assert_eq!((last.has_overview, last.points_drawn), (false, 1_000_000));
    // The sample's points keep their own rows, so both picks are of one place.
    let [early, late] = [early_pick, late_pick].map(|pick| pick.unwrap().position);
    let diagonal = stage.scene.bounds().unwrap().diagonal();
    assert!((0..3).all(|axis| (early[axis] - late[axis]).abs() < diagonal / 20.0));
}

#[test]
fn frames_go_on_until_all_is_drawn_and_then_stop() {
    let mut stage = Stage::new([hills(700_000)]);
    let first = stage.renderer.render(&stage.scene.draw_data(), VIEWPORT);
    assert!(
        first.preparing && first.needs_another && first.points_drawn == 0,
        "{first:?}"
    );
    while stage
        .renderer
        .render(&stage.scene.draw_data(), VIEWPORT)
        .needs_another
    {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let idle = stage.renderer.render(&stage.scene.draw_data(), VIEWPORT);
    assert_eq!(
        (idle.redrawn, idle.points_drawn, idle.points_total),
        (false, 700_000, 700_000)
    );

    stage.scene.camera.top_view();
    stage.scene.camera.zoom(5.0, [150.0, 100.0], SIZE);
    assert!(
        stage
            .renderer
            .render(&stage.scene.draw_data(), VIEWPORT)
            .redrawn
    );
    let picked = stage.renderer.pick([200.0, 120.0]).unwrap();
    let [x, y] = stage.pixel_of(picked.position);
    assert!(
        (x - 200.0).hypot(y - 120.0) < 12.0,
        "a moving frame's pick is at {x}, {y}"
    );
    stage.draw();
    assert!(
        stage.renderer.frame().points_drawn < 350_000,
        "chunks out of view are drawn"
    );
}
