//! Commands as Unix processes: signals, other users' files, and limits.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use libc::{SIGHUP, SIGINT, SIGTERM};

use super::Folder;

const ENDLESS_WALK: &str = "walk chain.csv --walks-per-node 100000000 -o out.txt";
const KNN: &str = "knn line.ply -k 1 -o out.txt";
const NEIGHBOURS: &str = "0 1 1.0\n1 0 1.0\n2 1 2.0\n";
/// The number of the user, and of the group, that owns nothing.
const NOBODY: u32 = 65534;

impl Folder {
    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The size of the unfinished file, if there is one.
    fn part(&self) -> Option<u64> {
        let mut paths = fs::read_dir(&self.0)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let part = paths.find(|path| {
            path.extension()
                .is_some_and(|extension| extension == "part")
        })?;
        Some(part.metadata().ok()?.len())
    }

    /// The command, after a shell has done `setup`.
    fn after(&self, setup: &str, line: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args([
            "-c",
            &format!("{setup}; exec \"$0\" {line} --device cpu"),
            env!("CARGO_BIN_EXE_nearwalk"),
        ]);
        shell.current_dir(&self.0);
        shell
    }

    /// Starts a walk over an older file, with SIGHUP handled as given, and waits until it is
    /// writing.
    fn start_writing(&self, on_hangup: libc::sighandler_t) -> Child {
        self.put("out.txt", "older");
        let mut command = self.command(ENDLESS_WALK);
        // SAFETY: between fork and exec, `signal` is allowed.
        unsafe {
            command.pre_exec(move || {
                libc::signal(SIGHUP, on_hangup);
                Ok(())
            })
        };
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        self.wait_for_more_than(0, &mut child);
        child
    }

    fn wait_for_more_than(&self, bytes: u64, child: &mut Child) {
        while self.part() <= Some(bytes) {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    #[track_caller]
    fn assert_ends(&self, child: Child, code: i32) -> String {
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), self.part(), &*self.get("out.txt")),
            (Some(code), None, "older")
        );
        String::from_utf8(output.stderr).unwrap()
    }

    fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), Permissions::from_mode(mode)).unwrap();
    }

    /// Runs a command as an ordinary user: this one, or in place of root one with `group` for its
    /// only group.
    fn run_unprivileged(&self, line: &str, group: u32) -> Output {
        if !is_root() {
            return self.command(line).output().unwrap();
        }
        // That user may have no way into the build folder.
        let copy = self.path("nearwalk");
        let mut install = Command::new("install");
        assert!(
            install
                .args(["-m", "755", env!("CARGO_BIN_EXE_nearwalk")])
                .arg(&copy)
                .status()
                .unwrap()
                .success()
        );
        self.set_mode("line.ply", 0o644);
        let mut command = Command::new(copy);
        command
            .args(line.split(' '))
            .args(["--device", "cpu"])
            .current_dir(&self.0);
        command.uid(NOBODY).gid(group).output().unwrap()
    }

    fn access(&self, name: &str) -> (u32, u32, u32) {
        let metadata = self.path(name).metadata().unwrap();
        (metadata.mode() & 0o7777, metadata.uid(), metadata.gid())
    }
}

fn is_root() -> bool {
    // SAFETY: the call has no arguments, and cannot fail.
    unsafe { libc::geteuid() == 0 }
}

fn send(child: &Child, signal: i32) {
    // SAFETY: this sends a signal to our own child, and touches no memory.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

#[track_caller]
fn assert_refused(output: Output, cause: &str) {
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1) && message.contains(cause),
        "{}: {message}",
        output.status
    );
}

#[test]
fn a_signal_leaves_the_older_file_and_no_part() {
    for (signal, code) in [(SIGINT, 130), (SIGTERM, 143), (SIGHUP, 129)] {
        let folder = Folder::new();
        let child = folder.start_writing(libc::SIG_DFL);
        send(&child, signal);
        assert_eq!(
            folder.assert_ends(child, code).ends_with("cancelled\n"),
            signal == SIGINT
        );
    }
}

#[test]
fn a_second_signal_leaves_no_part_either() {
    let folder = Folder::new();
    let mut child = folder.start_writing(libc::SIG_DFL);
    while child.try_wait().unwrap().is_none() {
        send(&child, SIGINT);
    }
    folder.assert_ends(child, 130);
}

#[test]
fn an_ignored_hangup_stays_ignored() {
    let folder = Folder::new();
    let mut child = folder.start_writing(libc::SIG_IGN);
    send(&child, SIGHUP);
    folder.wait_for_more_than(folder.part().unwrap(), &mut child);
    send(&child, SIGTERM);
    folder.assert_ends(child, 143);
}

#[test]
fn a_file_past_its_size_limit_is_an_error() {
    let folder = Folder::new();
    assert_refused(
        folder.after("ulimit -f 8", ENDLESS_WALK).output().unwrap(),
        "out.txt",
    );
    assert_eq!(folder.part(), None);
}

#[test]
fn a_file_that_the_user_may_not_write_is_refused_before_the_work() {
    let folder = Folder::new();
    folder.set_mode("", 0o777);
    folder.put("out.txt", "older");
    folder.set_mode("out.txt", 0o444);
    folder.assert_fails(
        "knn missing.ply -k 1 -o out.txt",
        1,
        "out.txt: the file is read-only",
    );
    // Only its group may write it, which counts neither for its owner nor for a stranger.
    folder.set_mode("out.txt", 0o464);
    assert_refused(
        folder.run_unprivileged("knn missing.ply -k 1 -o out.txt", NOBODY),
        "the file is read-only",
    );
    assert_eq!(folder.get("out.txt"), "older");

    folder.set_mode("", 0o755);
    fs::create_dir(folder.path("kept")).unwrap();
    folder.set_mode("kept", 0o555);
    assert_refused(
        folder.run_unprivileged("knn missing.ply -k 1 -o kept/out.txt", NOBODY),
        "kept is read-only",
    );
}

#[test]
fn a_replaced_file_keeps_its_mode_group_and_owner() {
    let folder = Folder::new();
    folder.put("out.txt", "older");
    folder.set_mode("out.txt", 0o660);
    if is_root() {
        chown(folder.path("out.txt"), Some(1234), Some(5678)).unwrap();
    } else {
        let groups =
            String::from_utf8(Command::new("id").arg("-G").output().unwrap().stdout).unwrap();
        chown(
            folder.path("out.txt"),
            None,
            groups.split_whitespace().last().unwrap().parse().ok(),
        )
        .unwrap();
    }
    let before = folder.access("out.txt");
    folder.succeed(KNN);
    assert_eq!(
        (folder.access("out.txt"), &*folder.get("out.txt")),
        (before, NEIGHBOURS)
    );

    // Another member of the group cannot give the file back to its owner.
    folder.set_mode("", 0o777);
    assert!(folder.run_unprivileged(KNN, before.2).status.success());
    assert_eq!(
        folder.access("out.txt"),
        (0o660, if is_root() { NOBODY } else { before.1 }, before.2)
    );
}

#[test]
fn a_link_stays_one_even_if_it_leads_nowhere_yet() {
    let folder = Folder::new();
    fs::create_dir(folder.path("results")).unwrap();
    symlink("results/latest.txt", folder.path("out.txt")).unwrap();
    symlink("first.txt", folder.path("results/latest.txt")).unwrap();
    folder.succeed(KNN);
    assert!(folder.path("out.txt").is_symlink() && folder.path("results/latest.txt").is_symlink());
    assert_eq!(folder.get("results/first.txt"), NEIGHBOURS);

    symlink("loop.txt", folder.path("loop.txt")).unwrap();
    folder.assert_fails("knn line.ply -k 1 -o loop.txt", 1, "symbolic links");
}

/// Each limit rises from what the program needs to start, until the command has room.
#[cfg(target_os = "linux")]
#[test]
fn a_command_under_a_memory_limit_succeeds_or_says_why_not() {
    let folder = Folder::new();
    folder.put(
        "cloud.xyz",
        &String::from_iter((0..20_000).map(|row| format!("{} {} 0.5\n", row % 200, row / 200))),
    );
    for flag in ["-v", "-d"] {
        let run = |mebibytes: usize, line: &str| {
            let setup = format!(
                "ulimit {flag} {}; export RAYON_NUM_THREADS=64",
                mebibytes << 10
            );
            folder.after(&setup, line).output().unwrap()
        };
        let least = (4..)
            .step_by(4)
            .find(|&mebibytes| run(mebibytes, "--version").status.success())
            .unwrap();
        for line in [
            "knn cloud.xyz -k 32 -o out.ply",
            "graph cloud.xyz -k 4 -o out.graphml",
        ] {
            let outputs = (least + 1..least + 400)
                .step_by(5)
                .map(|mebibytes| run(mebibytes, line));
            let refusals = Vec::from_iter(outputs.take_while(|output| !output.status.success()));
            assert!(
                (1..20).contains(&refusals.len()),
                "{line} was refused {} times",
                refusals.len()
            );
            refusals
                .into_iter()
                .for_each(|output| assert_refused(output, &format!("`ulimit {flag}` allows")));
            assert_eq!(folder.part(), None);
        }
    }
}
