//! The audit finds planted mismatches, and blames nothing else.

use nearwalk::checks::inputs::gaussian;
use nearwalk::compute::Run;
use nearwalk::compute::search::Neighbourhood;
use nearwalk::compute::search::{Batches, Index, Metric, Queries, Search};
use nearwalk::tools::Error;
use nearwalk::tools::audit::{self, Audit, Kind, Rule};

use crate::support::on_every_device;
use crate::support::points::{UTM, edges_of, gap, index, plus, rows};

fn rule(neighbourhood: Neighbourhood) -> Rule {
    Rule {
        neighbourhood,
        metric: Metric::L2,
        loops: false,
        centre_first: false,
    }
}

fn audited(index: &Index, edges: &[[u32; 2]], rule: Rule) -> Audit {
    on_every_device(|run| audit::audit(index, edges, rule, run).unwrap().value)
}

fn listed(audit: &Audit) -> Vec<(Kind, u32, u32)> {
    audit
        .findings
        .iter()
        .map(|finding| (finding.kind, finding.neighbour, finding.centre))
        .collect()
}

fn line(xs: &[f64]) -> Index {
    index(&Vec::from_iter(xs.iter().map(|&x| [x, 0.0, 0.0])))
}

#[test]
fn right_edges_have_no_findings_under_any_rule() {
    for count in [2, 33, 1025] {
        let points = rows(&gaussian::<f64>(count, 3, 5));
        let ids = Vec::from_iter((0..count as i64).map(|row| row % 2));
        let index =
            Index::batched(index(&points).points().clone(), Batches::from_ids(&ids)).unwrap();
        let within = |cap| {
            (
                Neighbourhood::Radius { radius: 1.1, cap },
                cap.unwrap_or(count),
                1.1,
            )
        };
        for (neighbourhood, most, radius) in [
            (Neighbourhood::Knn(4), 4, f64::MAX),
            within(None),
            within(Some(5)),
        ] {
            for loops in [false, true] {
                let sees = |a, b| {
                    a % 2 == b % 2 && (loops || a != b) && gap(points[a], points[b]) < radius
                };
                let edges = edges_of(&points, most, sees);
                let edges = Vec::from_iter(
                    edges
                        .into_iter()
                        .rev()
                        .map(|[a, b]| if loops { [b, a] } else { [a, b] }),
                );
                let audit = audited(
                    &index,
                    &edges,
                    Rule {
                        loops,
                        centre_first: loops,
                        ..rule(neighbourhood)
                    },
                );
                assert_eq!((listed(&audit), audit.seems_reversed), (vec![], false));
            }
        }
    }
}

#[test]
fn each_planted_fault_has_its_own_kind() {
    let points = line(&[0.0, 1.0, 3.0, 7.0, 0.1, 0.3, f64::NAN])
        .points()
        .clone();
    let index = Index::batched(points, Batches::from_ids(&[0, 0, 0, 0, 1, 1, 1])).unwrap();
    let edges = [
        [1, 0],
        [1, 0],
        [0, 1],
        [1, 1],
        [3, 2],
        [2, 3],
        [5, 4],
        [0, 4],
        [4, 5],
        [6, 5],
    ];
    let audit = audited(&index, &edges, rule(Neighbourhood::Knn(1)));
    let wanted = [
        (Kind::Wrong, 3, 2),
        (Kind::Wrong, 6, 5),
        (Kind::Missing, 1, 2),
        (Kind::AcrossBatches, 0, 4),
        (Kind::SelfLoop, 1, 1),
        (Kind::Repeat, 1, 0),
    ];
    assert_eq!(listed(&audit), wanted);
    assert_eq!(
        (audit.mismatches_by_point(7), audit.remarks()),
        (vec![1, 1, 2, 0, 1, 1, 0], vec![])
    );
    let mut csv = Vec::new();
    audit.write_csv(&mut csv).unwrap();
    assert!(
        String::from_utf8(csv)
            .unwrap()
            .contains("\nwrong,4,2,3,4,2,1,0\nwrong,9,5,6,inf,")
    );

    let stray = audit::audit(
        &index,
        &[[0, 1], [7, 0]],
        rule(Neighbourhood::Knn(1)),
        &Run::default(),
    );
    assert_eq!(
        stray.unwrap_err(),
        Error::UnknownPoint {
            edge: 1,
            point: 7,
            count: 7
        }
    );
}

#[test]
fn a_tie_excuses_one_edge_for_one_other() {
    let of_first = |xs: &[f64], neighbours: &[u32], neighbourhood| {
        let edges = Vec::from_iter(neighbours.iter().map(|&neighbour| [neighbour, 0]));
        let findings = listed(&audited(&line(xs), &edges, rule(neighbourhood)));
        Vec::from_iter(
            findings
                .into_iter()
                .filter(|found| found.2 == 0)
                .map(|found| (found.0, found.1)),
        )
    };
    let (even, two) = ([0.0, 0.5, 1.0, -1.0], Neighbourhood::Knn(2));
    assert_eq!(of_first(&even, &[1, 3], two), [(Kind::Tie, 3)]);
    assert_eq!(of_first(&even, &[1, 2, 3], two), [(Kind::Wrong, 3)]);
    assert_eq!(
        of_first(&even, &[2, 3], two),
        [(Kind::Wrong, 3), (Kind::Missing, 1)]
    );
    assert_eq!(
        of_first(&[0.0, 0.5, 1.0, -1.0000001], &[1, 3], two),
        [(Kind::NearTie, 3)]
    );
    assert_eq!(
        of_first(&[0.0, 0.5, 1.0, -1.001], &[1, 3], two),
        [(Kind::Wrong, 3), (Kind::Missing, 2)]
    );

    let within = |radius, cap| Neighbourhood::Radius { radius, cap };
    assert_eq!(
        of_first(&even, &[1, 2], within(1.0, None)),
        [(Kind::Tie, 2)]
    );
    assert_eq!(
        of_first(&even, &[1, 2], within(1.0000001, None)),
        [(Kind::NearTie, 3)]
    );
    assert_eq!(
        of_first(&even, &[2], within(1.5, Some(1))),
        [(Kind::Capped, 2)]
    );
    assert_eq!(
        of_first(&even, &[1, 2], within(1.5, Some(1))),
        [(Kind::Wrong, 2)]
    );
}

#[test]
fn a_narrow_search_at_survey_coordinates_and_the_other_flow_are_explained() {
    let points = Vec::from_iter(
        rows(&gaussian::<f64>(300, 3, 6))
            .into_iter()
            .map(|point| plus(point, UTM)),
    );
    let rounded = Vec::from_iter(
        points
            .iter()
            .map(|point| point.map(|value| f64::from(value as f32))),
    );
    let audit = audited(
        &index(&points),
        &edges_of(&rounded, 4, |a, b| a != b),
        rule(Neighbourhood::Knn(4)),
    );
    assert!(
        !audit.mismatches().is_empty() && audit.rounded_mismatches() == audit.mismatches().len()
    );
    assert!(audit.remarks()[0].contains("32-bit"));

    let reversed = Rule {
        centre_first: true,
        ..rule(Neighbourhood::Knn(4))
    };
    assert!(
        audited(
            &index(&points),
            &edges_of(&points, 4, |a, b| a != b),
            reversed
        )
        .seems_reversed
    );
}

#[test]
fn features_are_audited_under_every_metric() {
    let index = Index::new(gaussian::<f32>(120, 24, 8).into());
    for metric in Metric::ALL {
        let search = Search {
            metric,
            ..Queries::All.into()
        };
        let found = index.knn(search, 6, &Run::default()).unwrap().value;
        let mut edges = Vec::from_iter(
            (0..120 * 5).map(|edge| [found.indices_of(edge / 5)[edge % 5], edge as u32 / 5]),
        );
        edges[0][0] = found.indices_of(0)[5];
        let audit = audited(
            &index,
            &edges,
            Rule {
                metric,
                ..rule(Neighbourhood::Knn(5))
            },
        );
        assert_eq!(
            listed(&audit),
            [
                (Kind::Wrong, edges[0][0], 0),
                (Kind::Missing, found.indices[0], 0)
            ]
        );
        assert!((audit.findings[0].distance - found.distance(5)).abs() < 1e-4);
    }
}
