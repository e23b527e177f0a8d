//! Words that are neither a command nor a file.

use super::Folder;

#[test]
fn a_mistyped_command_gets_a_suggestion() {
    let folder = Folder::new();
    folder.assert_fails("knnn line.ply", 2, "Did you mean `nearwalk knn`?");
    folder.assert_fails(
        "--json outlier line.ply -k 5 -o out.ply",
        2,
        "Did you mean `nearwalk outliers`?",
    );
    folder.assert_fails("INFO line.ply", 2, "Did you mean `nearwalk info`?");
    folder.assert_fails(
        "xyzzy",
        2,
        "no command or file called `xyzzy`. `nearwalk --help`",
    );
}

#[test]
fn a_missing_file_is_named_before_the_window_opens() {
    Folder::new().assert_fails(
        "line.ply missing.ply",
        1,
        "missing.ply: there is no such file",
    );
}
