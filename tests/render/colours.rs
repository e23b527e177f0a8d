//! Lighting, colours and their legend.

use super::*;

#[test]
fn lighting_shades_slopes_and_outlines_what_stands_in_front() {
    let roof = sheet(101, 0.0)
        .into_iter()
        .map(|[x, y, _]| [x, y, -x.abs()])
        .collect::<Vec<_>>();
    let lid = sheet(21, 0.0)
        .into_iter()
        .map(|[x, y, _]| [x / 5.0, y / 5.0 + 0.6, 0.8])
        .collect::<Vec<_>>();
    let mut stage = Stage::new([cloud(&roof, RED), cloud(&lid, RED)]);
    stage.scene.camera.top_view();
    stage.scene.fit(ASPECT);
    let [towards_light, away] = [-0.5, 0.5].map(|x| stage.colour_at([x, -0.5, -0.5])[0]);
    assert!(towards_light > away + 40, "{towards_light} and {away}");
    let [x, y] = stage.pixel_of([-0.2, 0.6, 0.8]).map(|along| along as u32);
    let picture = stage.draw();
    let beside_lid = (x - 6..x).map(|x| picture.pixel(x, y)[0]).min().unwrap();
    assert!(
        beside_lid + 30 < towards_light,
        "{beside_lid} and {towards_light}"
    );
}

#[test]
fn colours_follow_the_appearance_and_match_the_legend() {
    let points = [[0.0; 3], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]];
    let mut layer = cloud(&points, RED);
    layer.dataset.attributes = vec![
        Attribute::new("red", vec![200u8, 10, 10]),
        Attribute::new("green", vec![10u8, 200, 10]),
        Attribute::new("blue", vec![10u8, 10, 200]),
        Attribute::new("heat", vec![10.0f32, 15.0, 30.0]),
        Attribute::new("kind", ["oak", "ash", "oak"].map(String::from).to_vec()),
    ];
    let mut stage = Stage::new([layer]);
    let mut show = |colour_by| {
        let layer = &mut stage.scene.layers[0];
        layer.appearance.set_colour_by(colour_by, &layer.dataset);
        (
            points.map(|point| stage.colour_at(point)),
            stage.renderer.legend(stage.scene.layers[0].id()).cloned(),
        )
    };

    let (colours, legend) = show(ColourBy::Rgb);
    assert_close(colours[1], [10, 200, 10]);
    assert_eq!(legend, None);

    let (colours, legend) = show(ColourBy::Attribute("heat".into()));
    let Some(Legend::Ramp {
        title, range, map, ..
    }) = legend
    else {
        panic!("{legend:?}")
    };
    assert_eq!(
        (&*title, range, map),
        ("heat", [10.0, 30.0], ColourMap::Viridis)
    );
    (0..3).for_each(|row| {
        assert_close(
            colours[row],
            ramp(ColourMap::Viridis, [0.0, 0.25, 1.0][row]),
        )
    });

    let (colours, legend) = show(ColourBy::Attribute("kind".into()));
    let Some(Legend::Categories {
        entries, more: 0, ..
    }) = legend
    else {
        panic!("{legend:?}")
    };
    assert_eq!(
        entries.iter().map(|entry| &entry.0).collect::<Vec<_>>(),
        ["ash", "oak"]
    );
    (0..3).for_each(|row| assert_close(colours[row], entries[[1, 0, 1][row]].1));
}

#[test]
fn a_dark_scan_is_lifted() {
    let mut layer = cloud(&[[0.0; 3]], RED);
    layer.dataset.attributes = ["red", "green", "blue"]
        .map(|name| Attribute::new(name, vec![30u8]))
        .to_vec();
    layer.appearance.colour_by = ColourBy::Rgb;
    assert_close(Stage::new([layer]).colour_at([0.0; 3]), [100; 3]);
}
