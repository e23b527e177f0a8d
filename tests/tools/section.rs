//! Sections along a line.

use nearwalk::data::{Lists, Matrix, Progress};
use nearwalk::tools::section::{Profile, Section};

fn cut(section: &Section, points: &[[f64; 3]], faces: Option<&Lists>) -> Profile {
    let points = Matrix::new(points.as_flattened().to_vec(), 3);
    section
        .cut(&points, faces, &|_| true, &Progress::default())
        .unwrap()
}

#[test]
fn points_get_their_distance_along_the_nearest_leg_and_their_side() {
    let section = Section::new(&[[0.0, 0.0], [10.0, 0.0], [10.0, 0.0], [10.0, 5.0]], 2.5).unwrap();
    let points = [
        [9.5, 4.0, 0.0],
        [3.0, -1.25, 1.0],
        [10.75, -1.0, 2.0],
        [9.0, 0.5, 3.0],
        [3.0, 1.3, 4.0],
        [-0.1, 0.0, 5.0],
        [10.0, 5.1, 6.0],
        [11.0, -1.0, 7.0],
        [5.0, 0.0, f64::NAN],
    ];
    let found = cut(&section, &points, None).points;
    let found = Vec::from_iter(found.iter().map(|it| (it.row, it.distance, it.offset)));
    assert_eq!(
        found,
        [
            (1, 3.0, 1.25),
            (3, 9.0, -0.5),
            (2, 10.0, 1.25),
            (0, 14.0, -0.5)
        ]
    );
    assert_eq!(section.length(), 15.0);
}

#[test]
fn a_mesh_is_cut_exactly_even_along_its_edge() {
    let ramp = [
        [0.0, 0.0, 0.0],
        [8.0, 0.0, 4.0],
        [8.0, 8.0, 4.0],
        [0.0, 8.0, 0.0],
    ];
    let faces = Lists {
        offsets: vec![0, 3, 6],
        items: vec![0_u32, 1, 2, 0, 2, 3].into(),
    };
    let ends = |line: [[f64; 2]; 2]| {
        let section = Section::new(&line, 0.1).unwrap();
        let segments = cut(&section, &ramp, Some(&faces)).segments;
        Vec::from_iter(
            segments
                .as_flattened()
                .iter()
                .map(|it| [it.distance, section.height(it)]),
        )
    };
    assert_eq!(
        ends([[-1.0, 2.0], [5.0, 2.0]]),
        [[1.0, 0.0], [3.0, 1.0], [3.0, 1.0], [6.0, 2.5]]
    );
    assert_eq!(ends([[8.0, 0.0], [0.0, 0.0]]), [[0.0, 4.0], [8.0, 0.0]]);
}

#[test]
fn a_line_with_no_length_or_no_width_is_refused() {
    for (corners, width) in [
        (&[[1.0, 1.0]; 2][..], 1.0),
        (&[[0.0, 0.0], [1.0, 0.0], [f64::NAN, 0.0]], 1.0),
        (&[[0.0, 0.0], [1.0, 0.0]], 0.0),
        (&[], 1.0),
    ] {
        assert!(Section::new(corners, width).is_err(), "{corners:?}");
    }
}
