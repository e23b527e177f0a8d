//! A folder of `src/` imports only from the layers below its own, the modules of `app/` import in
//! no circle, and every dependency is used.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// From the top down. Folders in one row do not know each other.
const LAYERS: [&[&str]; 8] = [
    &["cli"],
    &["app"],
    &["scene"],
    &["render", "checks"],
    &["tools"],
    &["compute", "io", "samples"],
    &["geo"],
    &["data"],
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

/// Without comments, and without the unit tests at its end.
fn code(source: &str) -> String {
    let lines = source.lines().take_while(|line| *line != "mod tests {");
    lines
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect::<Vec<_>>()
        .join("\n")
}

fn first_word(text: &str) -> &str {
    let text = text.trim_start();
    &text[..text
        .find(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .unwrap_or(text.len())]
}

/// The names that follow a prefix such as `crate::`, alone or in a group.
fn names_after<'a>(prefix: &str, code: &'a str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for path in code.split(prefix).skip(1) {
        match path.strip_prefix('{') {
            Some(group) => {
                names.extend(group.split(';').next().unwrap().split(',').map(first_word))
            }
            None => names.push(first_word(path)),
        }
    }
    names
}

fn depth(folder: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&folder))
}

#[test]
fn the_names_after_crate_are_found() {
    let source = "use crate::{io, scene::Layer};\n// crate::app\nlet x = crate::cli::run();\nmod tests {\nuse crate::app;";
    assert_eq!(
        names_after("crate::", &code(source)),
        ["io", "scene", "cli"]
    );
}

#[test]
fn each_folder_imports_only_from_those_below_it() {
    let mut wrong = Vec::new();
    for entry in fs::read_dir(root().join("src"))
        .unwrap()
        .map(Result::unwrap)
        .filter(|entry| entry.path().is_dir())
    {
        let folder = entry.file_name().into_string().unwrap();
        let own = depth(&folder).unwrap_or_else(|| panic!("src/{folder} is in no layer"));
        for file in rust_files(&entry.path()) {
            let code = code(&fs::read_to_string(&file).unwrap());
            for name in names_after("crate::", &code) {
                if name != folder && depth(name).is_some_and(|depth| depth <= own) {
                    wrong.push(format!("{} imports {name}", file.display()));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Each module directly under `src/app`, with the names that it takes from `app`.
fn imports_in_app() -> BTreeMap<String, BTreeSet<String>> {
    let app = root().join("src/app");
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for file in rust_files(&app) {
        let mut path = file.strip_prefix(&app).unwrap().with_extension("");
        if path.ends_with("mod") {
            path.pop();
        }
        let Some(module) = path.iter().next() else {
            continue;
        };
        let module = module.to_str().unwrap();
        let code = code(&fs::read_to_string(&file).unwrap());
        let relative = "super::".repeat(path.iter().count());
        let names = [
            names_after("crate::app::", &code),
            names_after(&relative, &code),
        ]
        .concat();
        let others = names.into_iter().filter(|&name| name != module);
        imports
            .entry(module.to_owned())
            .or_default()
            .extend(others.map(str::to_owned));
    }
    imports
}

/// What remains once the modules that import none of the rest are taken away, again and again.
fn in_or_above_circles(mut imports: BTreeMap<String, BTreeSet<String>>) -> Vec<String> {
    loop {
        let left: Vec<_> = imports.keys().cloned().collect();
        imports.retain(|_, names| left.iter().any(|module| names.contains(module)));
        if imports.len() == left.len() {
            return left;
        }
    }
}

#[test]
fn the_modules_of_the_window_import_in_no_circle() {
    let mut imports = imports_in_app();
    assert_eq!(in_or_above_circles(imports.clone()), [""; 0]);

    // The check finds a circle where there is one.
    imports
        .get_mut("state")
        .unwrap()
        .insert("panels".to_owned());
    assert!(in_or_above_circles(imports).contains(&"frame".to_owned()));
}

#[test]
fn every_dependency_is_used() {
    for (manifest, folders) in [
        ("Cargo.toml", &["src", "tests", "benches"][..]),
        ("python/Cargo.toml", &["python/src"]),
    ] {
        let files = folders
            .iter()
            .flat_map(|folder| rust_files(&root().join(folder)));
        let sources: String = files
            .map(|file| fs::read_to_string(file).unwrap())
            .collect();
        let manifest = fs::read_to_string(root().join(manifest)).unwrap();
        let tables = manifest
            .split("\n[")
            .filter(|table| table.lines().next().unwrap().ends_with("dependencies]"));
        // A line with a comment is a crate that is only there for its features, and says which.
        let entries = tables
            .flat_map(|table| table.lines().skip(1))
            .filter(|line| !line.contains('#'));
        let names: Vec<_> = entries
            .filter_map(|line| Some(line.split_once(" = ")?.0.replace('-', "_")))
            .collect();
        let unused: Vec<_> = names
            .iter()
            .filter(|name| !sources.contains(&format!("{name}::")))
            .collect();
        assert!(!names.is_empty() && unused.is_empty(), "{unused:?}");
    }
}

/// Whether a line has an option such as `--format`, or a command such as `nearwalk info`.
fn speaks_of_commands(line: &str) -> bool {
    ["--", "nearwalk "].iter().any(|start| {
        let mut rests = line.split(start).skip(1);
        rests.any(|rest| rest.starts_with(|letter: char| letter.is_ascii_lowercase()))
    })
}

#[test]
fn the_library_names_no_option_or_command() {
    assert!(speaks_of_commands("Use --directed") && speaks_of_commands("as `nearwalk info` does"));
    let mut wrong = Vec::new();
    for folder in ["src/io", "src/data"] {
        for file in rust_files(&root().join(folder)) {
            let code = code(&fs::read_to_string(&file).unwrap());
            for line in code.lines().filter(|line| speaks_of_commands(line)) {
                wrong.push(format!("{}: {}", file.display(), line.trim()));
            }
        }
    }
    assert!(wrong.is_empty(), "give a Remedy instead: {wrong:#?}");
}
