//! The commands, run as users run them.

mod distance;
mod graphs;
mod mistakes;
#[cfg(unix)]
mod process;
mod scenes;
mod search;
mod streamed;
mod surveys;
mod systems;
mod tools;
mod walks;

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder with a cloud on a line, one with a face, and a small graph.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let ply = |count: usize, more: &str, body: &str| {
            let axes = "property float x\nproperty float y\nproperty float z\n";
            format!("ply\nformat ascii 1.0\nelement vertex {count}\n{axes}{more}end_header\n{body}")
        };
        folder.put("line.ply", &ply(4, "", "0 0 0\n1 0 0\n3 0 0\nnan 0 0\n"));
        let face = "element face 1\nproperty list uchar int vertex_indices\n";
        folder.put("mesh.ply", &ply(2, face, "2.5 0 0\n0 0.25 0\n2 0 1\n"));
        folder.put("chain.csv", "source,target\nNew York,b\nb,007\nb,007\n");
        folder
    }

    fn put(&self, name: &str, content: &str) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn get(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nearwalk"));
        command
            .args(line.split(' '))
            .args(["--device", "cpu"])
            .current_dir(&self.0);
        command
    }

    fn succeed(&self, line: &str) -> (String, String) {
        let Output {
            status,
            stdout,
            stderr,
        } = self.command(line).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success(), "{stderr}");
        (stdout, stderr)
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{line} --json")).0).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, line: &str, code: i32, cause: &str) {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{message}");
        assert!(
            message.contains(cause) && output.stdout.is_empty(),
            "{message}"
        );
    }
}

#[test]
fn info_describes_clouds_and_graphs() {
    let folder = Folder::new();
    let cloud = folder.json("info line.ply");
    let facts =
        ["kind", "points", "finite_points", "bounds_max", "has_color"].map(|key| &cloud[key]);
    assert_eq!(json!(facts), json!(["cloud", 4, 3, [3.0, 0.0, 0.0], false]));
    assert_eq!(folder.json("info mesh.ply")["faces"], 1);
    assert_eq!(folder.json("info line.ply --as features")["dim"], 3);

    let (text, notes) = folder.succeed("info chain.csv --directed");
    assert!(
        text.starts_with("chain.csv: a directed graph of 3 nodes and 2 edges\n"),
        "{text}"
    );
    assert_eq!(notes, "note: chain.csv: Merged 1 repeated edge.\n");
}

#[test]
fn work_with_no_gpu_half_does_not_ask_for_cuda() {
    let folder = Folder::new();
    folder.put("roof.xyz", "0 0 1\n1 0 1\n0 1 2\n1 1 2\n");
    for line in [
        "voxel line.ply",
        "crop line.ply",
        "volume roof.xyz --level 0",
        "project roof.xyz --method pca",
    ] {
        let output = Command::new(env!("CARGO_BIN_EXE_nearwalk"))
            .args(line.split(' ').chain(["--device", "cuda", "--json"]))
            .env("CUDA_VISIBLE_DEVICES", "")
            .current_dir(&folder.0)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["device"], "cpu");
    }
}

#[test]
fn searches_write_neighbours_and_report_timings() {
    let folder = Folder::new();
    let report = folder.json("knn line.ply -k 1 -o out.txt");
    assert_eq!(folder.get("out.txt"), "0 1 1.0\n1 0 1.0\n2 1 2.0\n");
    assert_eq!(report["device"], "cpu");
    let time = |phase: &str| report["timings_ms"][phase].as_f64().unwrap();
    assert!(time("compute") >= time("build") + time("query"));

    folder.succeed("nearest line.ply --queries mesh.ply -o out.csv");
    assert_eq!(
        folder.get("out.csv"),
        "query,neighbour,distance\n0,2,0.5\n1,0,0.25\n"
    );
}

#[test]
fn the_timings_account_for_all_of_a_command() {
    let folder = Folder::new();
    for command in [
        "knn line.ply -k 1 -o out.npz",
        "radius line.ply -r 2 -o out.npz",
        "sample line.ply -n 2 -o out.npz",
        "graph line.ply -k 1 -o out.npz",
        "outliers line.ply -k 1",
        "compare line.ply line.ply",
        "distance line.ply line.ply --op dot -o out.npz",
        "walk chain.csv -o out.npz",
        "embed chain.csv --dim 4 -o out.npz",
        "layout chain.csv -o out.npz",
    ] {
        let report = folder.json(command);
        let time = |name: &str| report["timings_ms"][name].as_f64().expect(name);
        let assert_sum = |whole: &str, parts: &str| {
            let sum: f64 = parts.split(' ').map(time).sum();
            assert!((sum - time(whole)).abs() < 1e-6, "{command}: {report}");
        };
        assert_sum("total", "start read compute write finish");
        assert_sum("compute", "prepare check upload build query download other");
    }
}

#[test]
fn walks_start_where_asked_and_follow_faces() {
    let folder = Folder::new();
    folder.put("starts.txt", "\u{feff}007\r\n\r\nNew York\r\n");
    folder.succeed("walk chain.csv --directed --starts starts.txt --walks-per-node 2 -o out.txt");
    assert_eq!(folder.get("out.txt"), "007\nNew%20York b 007\n".repeat(2));
    folder.succeed("walk mesh.ply --start 1 --length 3 --walks-per-node 1 -o out.txt");
    assert_eq!(folder.get("out.txt"), "1 0 1 0\n");
}

#[test]
fn convert_adds_attributes_and_never_writes_over_their_table() {
    let folder = Folder::new();
    folder.put("sizes.csv", "node,size\nNew York,8.5\nParis,2.1\n");
    let (_, notes) = folder.succeed("convert chain.csv out.graphml --attributes sizes.csv");
    assert!(
        notes.contains("sizes.csv: Left out 1 unknown name")
            && notes.contains("no row for 2 nodes"),
        "{notes}"
    );
    assert!(
        folder
            .get("out.graphml")
            .lines()
            .any(|line| line.contains("id=\"New York\"") && line.contains(">8.5<"))
    );
    folder.assert_fails(
        "convert chain.csv out.graphml --attributes sizes.csv --key size",
        1,
        "none of the nodes' names",
    );
    folder.assert_fails(
        "convert chain.csv sizes.csv --attributes sizes.csv",
        1,
        "is an input",
    );
}

#[test]
fn a_bad_output_is_refused_before_the_input_is_read() {
    let folder = Folder::new();
    folder.assert_fails(
        "knn missing.ply -k 1 -o out.xlsx",
        1,
        "out.xlsx: the extension",
    );
    folder.assert_fails(
        "knn missing.ply -k 1 -o nowhere/out.npz",
        1,
        "there is no folder",
    );
    let before = folder.get("chain.csv");
    folder.assert_fails("walk chain.csv -o ./chain.csv", 1, "is an input");
    assert_eq!(folder.get("chain.csv"), before);
}

#[test]
fn faults_exit_with_1_and_wrong_usage_with_2() {
    let folder = Folder::new();
    folder.put("negative.edgelist", "a b -1\n");
    folder.assert_fails("info missing.ply", 1, "missing.ply");
    folder.assert_fails(
        "knn chain.csv -k 1 -o out.npz",
        1,
        "chain.csv: it holds a graph",
    );
    folder.assert_fails("walk line.ply -o out.txt", 1, "line.ply: it has no edges");
    folder.assert_fails("walk chain.csv --start 7 -o out.txt", 1, "no node \"7\"");
    folder.assert_fails("walk negative.edgelist -o out.txt", 1, "between a and b");
    folder.assert_fails("walk chain.csv -p 0 -o out.txt", 2, "above 0");
    folder.assert_fails("knn line.ply -k 0 -o out.npz", 2, "-k");
    assert!(!folder.0.path().join("out.txt").exists());
}

#[test]
fn a_closed_pipe_is_no_fault() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = Folder::new();
    let status = folder
        .command("info chain.csv")
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .status();
    assert!(status.unwrap().success());
}
