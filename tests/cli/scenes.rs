//! The commands that take a scene.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::Folder;

const SCENE: [&str; 3] = ["version-1.nearwalk", "before.csv", "after.csv"];

fn with_scene() -> Folder {
    let folder = Folder::new();
    for name in SCENE {
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/scenes")
            .join(name);
        fs::copy(fixture, folder.0.path().join(name)).unwrap();
    }
    folder
}

#[test]
fn info_and_convert_take_the_active_layer() {
    let folder = with_scene();
    let info = folder.json("info version-1.nearwalk");
    assert_eq!(info["points"], 188);
    assert!(info["layer"].as_str().unwrap().starts_with("Aligned"));
    assert!(
        info["attributes"]
            .as_array()
            .unwrap()
            .contains(&json!("reference_distance"))
    );

    folder.succeed("convert version-1.nearwalk layer.ply");
    let converted = folder.json("info layer.ply");
    assert_eq!(
        (&converted["points"], &converted["bounds_max"]),
        (&info["points"], &info["bounds_max"])
    );
}

#[test]
fn a_source_of_the_scene_is_never_replaced() {
    let folder = with_scene();
    let before = folder.get("before.csv");
    folder.assert_fails(
        "convert version-1.nearwalk before.csv",
        1,
        "never overwritten",
    );
    assert_eq!(folder.get("before.csv"), before);
}

#[test]
fn other_commands_say_how_to_get_at_a_scene() {
    with_scene().assert_fails(
        "knn version-1.nearwalk -k 1 -o a.npz",
        1,
        "nearwalk convert",
    );
}

#[test]
fn a_damaged_scene_is_named() {
    let folder = Folder::new();
    folder.put("bad.nearwalk", "not a scene");
    folder.assert_fails(
        "info bad.nearwalk",
        1,
        "bad.nearwalk: The scene file is damaged",
    );
}

#[cfg(feature = "window")]
#[test]
fn render_draws_a_scene_as_saved_or_names_what_it_lacks() {
    let folder = with_scene();
    let picture = |options: &str| {
        assert!(
            folder.json(&format!(
                "render version-1.nearwalk -o a.png --size 200x200{options}"
            ))["points"]
                != 0
        );
        fs::read(folder.0.path().join("a.png")).unwrap()
    };
    assert_ne!(picture(""), picture(" --view top"));

    fs::remove_file(folder.0.path().join("before.csv")).unwrap();
    folder.assert_fails(
        "render version-1.nearwalk -o a.png",
        1,
        "before.csv needs its source",
    );
    assert_eq!(
        folder.json("info version-1.nearwalk")["points"],
        188,
        "the active layer is stored whole"
    );
}

#[cfg(feature = "window")]
#[test]
fn render_takes_a_k_beyond_the_cloud() {
    let drawn = Folder::new()
        .json("render line.ply --select 0 --knn-graph -k 4000000000 --size 64x64 -o a.png");
    assert_eq!(drawn["edges"], 3);
}
