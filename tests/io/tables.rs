//! Text tables as clouds and features, and gzipped files.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use nearwalk::data::{Dataset, Kind, Progress, Remedy, Values};
use nearwalk::io::{self, DecimalMark, Edition, ErrorKind, ReadOptions, Role, Separator};

use super::mutation::survives;
use super::{assert_refused, edges, open, read, read_as, remedy};

/// The positions or features, row after row.
fn numbers(dataset: &Dataset) -> Vec<f64> {
    dataset
        .positions
        .as_ref()
        .or(dataset.features.as_ref())
        .unwrap()
        .to_rows::<f64>()
        .into_values()
}

fn names(dataset: &Dataset) -> Vec<&str> {
    dataset
        .attributes
        .iter()
        .map(|attribute| attribute.name.as_str())
        .collect()
}

fn values<'a>(dataset: &'a Dataset, name: &str) -> &'a Values {
    &dataset.attribute(name).unwrap().values
}

fn noted(name: &str, content: impl AsRef<[u8]>) -> (Dataset, String) {
    open(name, content, ReadOptions::default()).unwrap()
}

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_survey_keeps_every_digit_however_it_was_saved() {
    let saved = [
        "665187.522077 5648349.895035 241.5\n665180.25 5648347.1 -2\n",
        "x,y,z\n665187.522077,5648349.895035,241.5\n665180.25,5648347.1,-2",
        "//X,Y,Z\n2\n665187.522077,5648349.895035,241.5\n665180.25,5648347.1,-2\n",
        "\u{feff}Site 4;;\r\n;;\r\nNorthing;EASTING;Elevation (m)\r\n5648349,895035;665187,522077;241,5\r\n5648347,1;665180,25;-2\r\n",
        "X,Y,Z\nm,m,[ft]\n665187.522077,5648349.895035,241.5\n665180.25,5648347.1,-2",
        "X (m) Y (m) Z (m)\r665187.522077 5648349.895035 241.5\r665180.25 5648347.1 -2\r",
        ",pos_x,pos_y,pos_z\n0,665187.522077,5648349.895035,241.5\n1,665180.25,5648347.1,-2\n",
        "a\tb\tc\n665,187.522077\t5,648,349.895035\t241.5\n665,180.25\t5,648,347.1\t-2\n",
    ];
    for content in saved {
        for name in ["a.csv", "a.XYZ", "a.asc", "a.pts"] {
            let cloud = read(name, content);
            assert_eq!(
                numbers(&cloud),
                [
                    665187.522077,
                    5648349.895035,
                    241.5,
                    665180.25,
                    5648347.1,
                    -2.0
                ],
                "{content}"
            );
            assert_eq!(
                (cloud.kind(), names(&cloud)),
                (Kind::Cloud, vec![]),
                "{content}"
            );
        }
    }
    survives("a.csv", saved[3].as_bytes());
    survives("a.xyz", saved[2].as_bytes());
}

#[test]
fn further_columns_get_the_type_that_fits() {
    let content = "code,x,y,R,G,B,count,time,level,code\n007,1,2,0,9,255,-1,1700000000000000001,0.1,NA\n7,3,4,1,2,3,70000,2,,oak\n";
    let (cloud, notes) = noted("a.csv", content);
    assert_eq!(
        names(&cloud),
        [
            "code", "red", "green", "blue", "count", "time", "level", "code_9"
        ]
    );
    assert_eq!(
        values(&cloud, "code"),
        &Values::Text(vec!["007".into(), "7".into()])
    );
    assert_eq!(
        values(&cloud, "code_9"),
        &Values::Text(vec!["NA".into(), "oak".into()])
    );
    assert_eq!(values(&cloud, "blue"), &Values::U8(vec![255, 3]));
    assert_eq!(values(&cloud, "count"), &Values::I32(vec![-1, 70_000]));
    assert_eq!(
        values(&cloud, "time"),
        &Values::I64(vec![1_700_000_000_000_000_001, 2])
    );
    assert!(values(&cloud, "level").number(0) == 0.1 && values(&cloud, "level").number(1).is_nan());
    assert!(notes.contains("its name was taken"), "{notes}");
    survives("a.csv", content.as_bytes());
}

#[test]
fn text_far_down_a_large_file_keeps_its_whole_column_as_written() {
    let rows: String = (0..300_000)
        .map(|row| format!("{row},0.5,1,1.50\n"))
        .collect();
    let (cloud, notes) = noted("a.csv", format!("x,y,z,tag\n{rows}1,,3,oak\n"));
    assert!(
        numbers(&cloud)
            .chunks(3)
            .take(300_000)
            .zip(0..)
            .all(|(point, row)| point == [f64::from(row), 0.5, 1.0])
    );
    assert_eq!(
        [0, 300_000].map(|row| values(&cloud, "tag").text(row)),
        ["1.50", "oak"]
    );
    assert!(
        notes.contains("as text, since it holds \"oak\"") && notes.contains("1 missing number"),
        "{notes}"
    );
}

#[test]
fn values_name_the_columns_of_a_cloud_without_a_header() {
    assert_eq!(
        names(&read("a.txt", "0.5 1 2 0 0.6 0.8\n1.5 1 2 -1 0 0\n")),
        ["nx", "ny", "nz"]
    );
    assert_eq!(
        names(&read("a.xyz", "1 1 2 -7 9 0 255\n5 1 2 3 1 2 3\n")),
        ["column_3", "red", "green", "blue"]
    );
    assert_eq!(
        numbers(&read("a.csv", "P1,0.5,1,2\nP2,1.5,3,4\n")),
        [0.5, 1.0, 2.0, 1.5, 3.0, 4.0]
    );
}

#[test]
fn a_pts_file_joins_its_blocks_and_is_held_to_its_counts() {
    let content = "2\n1 2 3 -900 1 2 3\n4 5 6 -800 4 5 6\n1\n7 8 9 -700 7 8 9\n";
    let (cloud, notes) = noted("a.pts", content);
    assert_eq!(
        numbers(&cloud),
        [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]
    );
    assert_eq!(names(&cloud), ["intensity", "red", "green", "blue"]);
    assert!(notes.contains("Joined 2 blocks"), "{notes}");
    assert_refused(
        "a.pts",
        "3\n1 2 3\n4 5 6\n",
        "declares 3 points but holds 2",
    );
    survives("a.pts", content.as_bytes());
}

#[test]
fn ids_and_text_label_the_rows_of_features() {
    let content = "node,a,b,c,d,club\n1,0.5,2,3,4,red\n2,5,6,7,8,blue\n3,0,0,0,1,red\n";
    let table = read("a.csv", content);
    assert_eq!(
        (table.kind(), names(&table)),
        (Kind::Features, vec!["node", "club"])
    );
    assert_eq!(numbers(&table)[..5], [0.5, 2.0, 3.0, 4.0, 5.0]);
    assert_eq!(
        names(&read(
            "a.csv",
            "id,a,b,c,d,remark\n1,0.5,2,3,4,\n2,0.5,6,7,8,\n"
        )),
        ["id", "remark"]
    );
    assert_eq!(
        numbers(&read_as(Kind::Features, "a.txt", "1 2\n3 4\n")),
        [1.0, 2.0, 3.0, 4.0]
    );
    survives("a.csv", content.as_bytes());
}

#[test]
fn a_doubt_names_the_option_that_settles_it() {
    let default = ReadOptions::default;
    let columns = vec![Role::Skip, Role::Y, Role::X];
    let cases = [
        (
            "0.5 1 2 9\n",
            Remedy::Kind,
            ReadOptions {
                kind: Some(Kind::Cloud),
                ..default()
            },
            vec![0.5, 1.0, 2.0],
        ),
        (
            "x;y\n1,250;2\n",
            Remedy::Decimal,
            ReadOptions {
                decimal: Some(DecimalMark::Comma),
                ..default()
            },
            vec![1.25, 2.0],
        ),
        (
            "x;y\n1,250;2\n",
            Remedy::Decimal,
            ReadOptions {
                decimal: Some(DecimalMark::Point),
                ..default()
            },
            vec![1250.0, 2.0],
        ),
        (
            "7 0.5 2 3\n",
            Remedy::Kind,
            ReadOptions {
                columns,
                ..default()
            },
            vec![2.0, 0.5],
        ),
    ];
    let file = tempfile::Builder::new().suffix(".txt").tempfile().unwrap();
    for (content, expected, options, settled) in cases {
        std::fs::write(&file, content).unwrap();
        let kind = io::read(file.path(), &default(), &Progress::default())
            .unwrap_err()
            .kind;
        assert!(
            matches!(kind, ErrorKind::Ambiguous { remedy, .. } if remedy == expected),
            "{kind}"
        );
        assert_eq!(
            numbers(&open("a.txt", content, options).unwrap().0),
            settled
        );
    }
    assert_eq!(
        remedy("a.xyz", "1 0.5 2 3\n2 0.5 2 3\n3 0.5 2 3\n"),
        Remedy::Columns
    );
}

#[test]
fn options_choose_the_columns_of_edges() {
    let columns = vec![Role::Weight, Role::Skip, Role::Source, Role::Target];
    let options = ReadOptions {
        columns,
        separator: Some(Separator::Comma),
        ..ReadOptions::default()
    };
    assert_eq!(
        edges(&open("a.csv", "2,p;q,a,b\n3,r;s,b,c\n", options).unwrap().0),
        ["a b 2", "b c 3"]
    );
}

#[test]
fn faults_and_limits_name_their_line() {
    assert_refused(
        "a.csv",
        "x,y,z\n1,2,3\n4,five,6\n",
        "line 3: in column \"y\", \"five\" is not a number",
    );
    assert_refused(
        "a.csv",
        "x,y,z\n1,2,3\n4,5",
        "line 3: this row has 2 fields, not 3",
    );
    assert_refused(
        "a.csv",
        "x,y,z\n1,2,3\n4,5,6,7",
        "line 3: this row has 4 fields, not 3",
    );
    assert_refused("a.csv", "x,y,z\n", "no rows");
    assert_refused(
        "a.csv",
        format!("x,y\n1,2\n3,{}", "4".repeat(17 << 20)),
        "line 3: this row is longer than the limit",
    );
    assert_refused(
        "a.csv",
        format!("x,y\n1,2\n{}", "1,".repeat(300_000)),
        "line 3: this row has more than the limit",
    );
}

#[test]
fn gzipped_files_read_like_plain_ones() {
    let members = [gzip(b"x,y\n1,2\n"), gzip(b"3,4\n")].concat();
    assert_eq!(numbers(&read("a.CSV.Gz", &members)), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(edges(&read("a.edges.gz", gzip(b"1.5 b 2\n"))), ["1.5 b 2"]);
    assert_eq!(read("unpacked by a browser.csv.gz", "x,y\n1,2\n").len(), 1);
    assert_refused(
        "a.csv.gz",
        &members[..members.len() - 3],
        "damaged or cut short",
    );
    assert_refused(
        "a.csv.gz",
        gzip(&vec![b'\n'; 1 << 20]).repeat(300),
        "more than 256 MiB",
    );
    survives("a.csv.gz", &members);
}

#[test]
fn a_numbered_series_of_columns_is_features_even_if_whole() {
    let counts = read(
        "a.csv",
        "name,f0,f1,f2,f3,kind\nada,1,0,3,2,cat\nbob,4,4,0,1,dog\n",
    );
    assert_eq!(
        (counts.kind(), counts.features.unwrap().get(1, 3)),
        (Kind::Features, 1.0)
    );
    assert_eq!(
        read(
            "a.csv",
            "px_0,px_1,px_2,px_3,px_4,px_5\n0,1,2,3,4,9\n0,0,7,3,4,5\n"
        )
        .kind(),
        Kind::Features
    );
    assert_eq!(
        read("a.csv", "node1,node2,weight\n0,1,2\n1,5,7\n").kind(),
        Kind::Graph
    );
}

#[test]
fn a_pcd_files_pose_and_grid_become_comments() {
    let header = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 1\nHEIGHT 2\nVIEWPOINT 5 0 0 1 0 0 0\nPOINTS 2\nDATA ascii\n";
    let cloud = read("a.pcd", format!("{header}0 0 0\n1 1 1\n"));
    assert_eq!(
        cloud.provenance.comments,
        ["VIEWPOINT 5 0 0 1 0 0 0", "WIDTH 1", "HEIGHT 2"]
    );
}

#[test]
fn rows_without_values_at_the_top_keep_their_index() {
    for (void, count) in [
        ("nan nan nan\n", 1),
        ("NA NA NA\n", 2),
        ("inf -inf nan\n", 1),
        ("NaN NaN NaN\n", 300),
    ] {
        for name in ["a.xyz", "a.txt"] {
            let cloud = read(
                name,
                void.repeat(count) + "1.5 2 3\n2.5 3 4\n4.5 5 6\n7.5 1 1\n",
            );
            assert_eq!(
                (cloud.len(), cloud.positions.unwrap().position(count)),
                (count + 4, [1.5, 2.0, 3.0]),
                "{void}"
            );
        }
    }
    assert_eq!(
        read("a.edgelist", "a b nan\nc d 1\ne f 2\ng h 3\n").len(),
        8
    );
}

#[test]
fn the_numbered_header_of_pandas_is_no_point() {
    let rows = "10.5,20.5,30.5\n11.5,21.0,31.5\n";
    assert_eq!(
        numbers(&read("a.csv", format!("0,1,2\n{rows}0,1,2\n{rows}"))).len(),
        12
    );
    assert_eq!(
        read(
            "a.xyz",
            format!("0 1 2\n{}", rows.repeat(3).replace(',', " "))
        )
        .len(),
        6
    );
    assert_eq!(read("a.xyz", "0 1 2\n3 4 5\n").len(), 2);
    assert_eq!(read("a.csv", "0,1,2\n0.5,1,2\n3,4.5,6\n").len(), 3);
    assert_eq!(
        read_as(Kind::Features, "a.csv", "0,1,2,3,4,5\n0,0,7,3,4,9\n").len(),
        1
    );
    assert_eq!(read("a.csv", "id,0,1,2,3\n7,0.5,1.5,2.5,3.5\n").len(), 1);
    assert_eq!(
        remedy("a.xyz", "0,1,2\n10,20,30\n11,21,31\n"),
        Remedy::Header
    );
}

#[test]
fn the_names_that_r_and_pandas_give_rows_are_kept() {
    let r = "\"a\" \"b\" \"c\" \"d\"\n\"Fiat 128\" 0.5 1 2 3\n\"Volvo\" 1.5 4 5 6\n";
    let open_ended = "id,a,b,c,d\nFiat 128,0.5,1,2,3,\nVolvo,1.5,4,5,6,\n";
    for content in [
        r,
        open_ended,
        ",a,b,c,d\nFiat 128,0.5,1,2,3\nVolvo,1.5,4,5,6\n",
    ] {
        let table = read("a.txt", content);
        assert_eq!(numbers(&table), [0.5, 1.0, 2.0, 3.0, 1.5, 4.0, 5.0, 6.0]);
        assert_eq!(table.names.unwrap()[..], ["Fiat 128", "Volvo"]);
    }
}

#[test]
fn point_numbers_are_never_taken_for_x() {
    let rows = "101,5000.125,2000.5,101.25,IP\n205,5010.5,2004.75,101.5,TREE\n110,5020.25,2011.5,102.75,EP\n";
    for content in [
        rows.to_owned(),
        format!("Punkt,Hoch,Rechts,Höhe,Art\n{rows}"),
    ] {
        assert_eq!(remedy("a.xyz", &content), Remedy::Columns);
        let columns = vec![Role::Attribute, Role::Y, Role::X, Role::Z];
        let cloud = open(
            "a.xyz",
            content,
            ReadOptions {
                columns,
                ..ReadOptions::default()
            },
        )
        .unwrap()
        .0;
        assert_eq!(numbers(&cloud)[..3], [2000.5, 5000.125, 101.25]);
    }
    assert_eq!(
        numbers(&read("a.xyz", "1 0.5 2.5 9\n1 1.5 2.5 9\n2 0.5 3.5 9\n"))[0],
        1.0
    );

    let vectors = |rows: usize| {
        String::from_iter((0..rows).map(|row| format!("{}{}\n", row * 7 % 31, ",0.5".repeat(12))))
    };
    assert_eq!(read("a.csv", vectors(30)).features.unwrap().dim(), 12);
    assert_eq!(remedy("a.csv", vectors(8)), Remedy::Columns);
}

#[test]
fn a_surveyors_header_names_the_axes() {
    let rows = "101,5000.125,2000.5,101.25,IP\n205,5010.5,2004.75,101.5,TREE\n";
    for (header, first) in [
        ("P,N,E,Z,D", [2000.5, 5000.125, 101.25]),
        ("Pt,E,N,Elev,Code", [5000.125, 2000.5, 101.25]),
    ] {
        let cloud = read("points.csv", format!("{header}\n{rows}"));
        assert_eq!(cloud.positions.unwrap().position(0), first);
    }
}

#[test]
fn whole_numbers_that_suit_two_kinds_are_in_doubt() {
    for table in [
        ",0,1,2,3,4,5\n0,1,0,2,3,1,0\n1,2,2,0,1,4,2\n2,0,3,1,0,2,5\n",
        "0.5,0.1,0.3,0.2,1,0,0\n0.4,0.6,0.7,0.9,0,1,0\n0.1,0.2,0.8,0.3,0,0,1\n",
        ",0,1,2\n0,5,7,9\n1,12,3,4\n2,8,8,1\n3,20,15,6\n",
        "500000,4100000,12.5\n500005,4100000,12.7\n500000,4100005,12.6\n500005,4100005,12.9\n",
        "node,neighbor,weight\n1,2,5\n2,3,4\n3,1,2\n",
    ] {
        assert_eq!(remedy("a.csv", table), Remedy::Kind, "{table}");
    }
}

#[test]
fn a_wide_table_keeps_its_names_and_finds_known_ones_among_them() {
    const WIDTH: usize = 20_000;
    let table = |last_titles: &str| {
        let titles = String::from_iter((0..WIDTH).map(|column| format!("gene{column},")));
        let row = |row: usize| {
            let cells = (0..WIDTH).map(|column| format!("{}.5,", (row + column) % 7));
            format!("{}{row}.25,{row}.75\n", String::from_iter(cells))
        };
        format!(
            "{titles}{last_titles}\n{}",
            String::from_iter((0..4).map(row))
        )
    };
    let features = read("a.csv", table("u,v"));
    let matrix = features.features.as_ref().unwrap();
    assert_eq!((matrix.len(), matrix.dim()), (4, WIDTH + 2));
    assert_eq!(matrix.get(3, WIDTH - 1), 3.5);
    assert_eq!(features.feature_names.unwrap()[WIDTH - 1], "gene19999");

    let cloud = read("a.csv", table("Points:0 (m 2),Points:1"));
    assert_eq!(
        cloud.positions.as_ref().unwrap().position(2),
        [2.25, 2.75, 0.0]
    );
    assert_eq!(cloud.attributes.len(), WIDTH);
    let last = Values::from(vec![0.5, 1.5, 2.5, 3.5]);
    assert_eq!(*cloud.attributes[WIDTH - 1].values, last);
}

#[test]
fn apostrophes_before_formulas_stay_only_for_old_scenes() {
    let content = "x,y,'@note\n0,0,'- item\n1,1,''=1\n2,2,'tis\n";
    for (edition, title, texts) in [
        (Edition::default(), "@note", ["- item", "'=1", "'tis"]),
        (Edition::Second, "'@note", ["'- item", "''=1", "'tis"]),
    ] {
        let options = ReadOptions {
            edition,
            ..ReadOptions::default()
        };
        let notes = super::column(&open("a.csv", content, options).unwrap().0, title);
        assert_eq!([0, 1, 2].map(|row| notes.text(row)), texts);
    }
}
