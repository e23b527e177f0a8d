use std::fs;
use std::path::Path;

use nearwalk::data::{Edge, Graph, Matrix, NONE, Neighbours, Progress, Walks};
use nearwalk::io::{self, Output, WalkWriter};

/// An array's shape and values, as an independent reader sees them.
pub fn array<T: npyz::Deserialize>(path: &Path, name: &str) -> (Vec<u64>, Vec<T>) {
    let mut archive = zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap();
    let array = npyz::NpyFile::new(archive.by_name(&format!("{name}.npy")).unwrap()).unwrap();
    (array.shape().to_vec(), array.into_vec().unwrap())
}

use nearwalk::data::Dataset;
use nearwalk::io::{Searched, Subject};

pub fn searched<'a>(points: &'a Dataset, found: &'a Neighbours) -> Searched<'a> {
    Searched {
        points,
        queries: None,
        found,
        is_flat: false,
    }
}

#[test]
fn neighbours_are_written_in_each_format() {
    let folder = tempfile::tempdir().unwrap();
    let distances = vec![0.1, 2.0, 0.1, f32::INFINITY];
    let found = Neighbours {
        offsets: None,
        indices: vec![1, 2, 0, NONE],
        distances: Matrix::new(distances.clone(), 2),
    };
    let [npz, csv, text] = ["a.NPZ", "a.csv", "a.txt"].map(|name| {
        let output = Output::new(&folder.path().join(name), Subject::Neighbours, []).unwrap();
        io::write_neighbours(
            &output,
            searched(&Dataset::default(), &found),
            &Progress::default(),
        )
        .unwrap();
        output.path().to_owned()
    });
    assert_eq!(
        array::<i32>(&npz, "indices"),
        (vec![2, 2], vec![1, 2, 0, -1])
    );
    assert_eq!(array::<f32>(&npz, "distances"), (vec![2, 2], distances));
    assert_eq!(
        fs::read_to_string(csv).unwrap(),
        "query,neighbour,distance\n0,1,0.1\n0,2,2.0\n1,0,0.1\n"
    );
    assert_eq!(
        fs::read_to_string(text).unwrap(),
        "0 1 0.1\n0 2 2.0\n1 0 0.1\n"
    );
}

#[test]
fn walks_are_written_slice_by_slice_and_names_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["=1+1", "Zoë, \"5%\"", "007"].map(String::from);
    let graph = Graph::new(3, &[Edge::new(0, 1), Edge::new(1, 2)], true, false).unwrap();
    let [npz, csv, text] = ["a.npz", "a.csv", "a.txt"].map(|name| {
        let (output, progress) = (
            Output::new(&folder.path().join(name), Subject::Walks, []).unwrap(),
            Progress::default(),
        );
        let mut writer =
            WalkWriter::create(&output, &graph, Some(&names), 2, 2, &progress).unwrap();
        writer
            .write(&Walks {
                length: 2,
                nodes: vec![0, 1, 2],
                edges: Some(vec![0, 1]),
            })
            .unwrap();
        writer
            .write(&Walks {
                length: 2,
                nodes: vec![2, NONE, NONE],
                edges: Some(vec![NONE; 2]),
            })
            .unwrap();
        assert!(!output.path().exists());
        writer.finish().unwrap();
        output.path().to_owned()
    });
    assert_eq!(
        array::<i32>(&npz, "nodes"),
        (vec![2, 3], vec![0, 1, 2, 2, -1, -1])
    );
    assert_eq!(
        array::<i32>(&npz, "edges"),
        (vec![2, 2], vec![0, 1, -1, -1])
    );
    assert_eq!(
        array::<i64>(&npz, "edge_index"),
        (vec![2, 2], vec![0, 1, 1, 2])
    );
    assert_eq!(array::<String>(&npz, "names").1, names);
    let rows = "walk,step,node\n0,0,\"'=1+1\"\n0,1,\"Zoë, \"\"5%\"\"\"\n0,2,007\n1,0,007\n";
    assert_eq!(fs::read_to_string(csv).unwrap(), rows);
    assert_eq!(
        fs::read_to_string(text).unwrap(),
        "=1+1 Zoë,%20\"5%25\" 007\n007\n"
    );
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.txt");
    fs::write(&path, "old").unwrap();
    let failed = io::write_atomically(&path, |file| {
        std::io::Write::write_all(file, &[0; 1 << 20])?;
        Err(std::io::ErrorKind::StorageFull.into())
    });
    assert!(failed.unwrap_err().to_string().contains("a.txt"));

    let (found, progress) = (
        Neighbours {
            offsets: None,
            indices: vec![0],
            distances: Matrix::new(vec![0.0], 1),
        },
        Progress::default(),
    );
    progress.cancel();
    assert!(
        io::write_neighbours(
            &Output::new(&path, Subject::Neighbours, []).unwrap(),
            searched(&Dataset::default(), &found),
            &progress
        )
        .unwrap_err()
        .is_cancelled()
    );
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_link_leads_to_its_target() {
    let folder = tempfile::tempdir().unwrap();
    let [target, link] = ["target.txt", "link.txt"].map(|name| folder.path().join(name));
    fs::write(&target, "old").unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    assert!(
        Output::new(&link, Subject::Walks, [target.as_path()])
            .unwrap_err()
            .to_string()
            .contains("is an input")
    );
    io::write_atomically(&link, |file| std::io::Write::write_all(file, b"new")).unwrap();
    assert_eq!(fs::read_to_string(target).unwrap(), "new");
}
