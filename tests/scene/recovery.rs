//! Recovery scenes: when they are written and removed, and what restoring one gives.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant, SystemTime};

use nearwalk::scene::recovery::{Outcome, Recovery};
use nearwalk::scene::{Action, DocumentStep, Leaving, Workspace};

use super::history::contents;
use crate::support::{Files, PATIENCE, empty, errors, opened, perform};

/// A window without its drawing. Dropping it is an end that the user did not choose.
struct Session {
    workspace: Workspace,
    recovery: Recovery,
}

impl Session {
    fn start(files: &Files) -> Self {
        Self {
            workspace: empty(),
            recovery: Recovery::new(files.path("recovery"), |notice| panic!("{notice:?}")),
        }
    }

    /// With a graph built on a grid.
    fn with_work(files: &Files, name: &str) -> Self {
        let mut session = Self::start(files);
        session.perform(Action::Open(files.grid(name, [0.0; 2])));
        assert_eq!(
            session.kept(),
            None,
            "a file that was only opened is no work"
        );
        session.perform(Action::BuildGraph(session.workspace.scene.layers[0].id()));
        session
    }

    fn restoring(files: &Files) -> Self {
        let mut session = Self::start(files);
        session.perform(Action::Open(session.recovery.offers[0].path()));
        session
    }

    fn perform(&mut self, action: Action) {
        perform(&mut self.workspace, [action]);
        self.recovery.follow(&mut self.workspace);
    }

    fn step(&mut self, step: DocumentStep) {
        self.perform(Action::Document(step));
    }

    fn kept(&self) -> Option<PathBuf> {
        self.recovery.autosave().flush().scene
    }
}

/// Leaves a recovery scene of a graph built on a grid of this name.
pub fn leave_work(files: &Files, name: &str) {
    drop(Session::with_work(files, name));
}

fn slots(files: &Files) -> Vec<PathBuf> {
    let entries = fs::read_dir(files.path("recovery")).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn work_is_written_unasked_and_comes_back_unsaved() {
    let files = Files::new();
    let first = Session::with_work(&files, "a.ply");
    let started = Instant::now();
    while !slots(&files)
        .iter()
        .any(|slot| slot.join("recovery.nearwalk").exists())
    {
        assert!(started.elapsed() < PATIENCE, "nothing was written");
        std::thread::sleep(Duration::from_millis(20));
    }
    let work = contents(&first.workspace);
    drop(first);
    assert_eq!(
        Session::start(&files).recovery.offers[0].summary.layers,
        ["a.ply"]
    );

    for _ in 0..2 {
        let Session {
            workspace,
            recovery,
        } = &Session::restoring(&files);
        assert!(contents(workspace) == work && workspace.has_unsaved_work());
        assert!(workspace.document.path.is_none() && workspace.files.recent.is_empty());
        assert!(recovery.autosave().flush().scene.is_some());
        assert_eq!(slots(&files).len(), 1);
    }
}

#[test]
fn saving_undoing_and_discarding_each_remove_it() {
    let files = Files::new();
    let leave = |leaving| {
        [DocumentStep::Leave(leaving), DocumentStep::Discard]
            .map(Action::Document)
            .to_vec()
    };
    let save = vec![Action::Document(DocumentStep::Save(
        files.path("work.nearwalk"),
    ))];
    for actions in [
        save,
        vec![Action::Undo],
        leave(Leaving::New),
        leave(Leaving::Quit),
    ] {
        let mut session = Session::with_work(&files, "a.ply");
        for action in actions {
            assert!(session.kept().is_some(), "before {action:?}");
            session.perform(action);
        }
        drop(session);
        assert!(slots(&files).is_empty());
    }
    leave_work(&files, "a.ply");
    Session::start(&files)
        .recovery
        .offers
        .remove(0)
        .discard()
        .unwrap();
    assert!(slots(&files).is_empty());
}

#[test]
fn restored_work_belongs_to_its_scene_file_unless_that_was_saved_since() {
    let files = Files::new();
    let scene = files.path("work.nearwalk");
    let mut first = Session::with_work(&files, "a.ply");
    first.step(DocumentStep::Save(scene.clone()));
    first.perform(Action::Undo);
    let saved = fs::read(&scene).unwrap();
    drop(first);

    let second = Session::restoring(&files);
    assert_eq!(second.workspace.document.path.as_ref(), Some(&scene));
    assert!(
        second.workspace.has_unsaved_work() && second.workspace.scene.layers[0].graph.is_none()
    );
    drop(second);
    assert_eq!(fs::read(&scene).unwrap(), saved);

    let later = SystemTime::now() + Duration::from_secs(60);
    File::options()
        .write(true)
        .open(&scene)
        .unwrap()
        .set_modified(later)
        .unwrap();
    let mut third = Session::restoring(&files);
    assert!(third.workspace.document.path.is_none() && third.workspace.has_unsaved_work());
    third.step(DocumentStep::Save(files.path("other.nearwalk")));
    drop(third);
    assert!(slots(&files).is_empty());
}

#[test]
fn windows_leave_each_others_scenes_alone() {
    let files = Files::new();
    let first = Session::with_work(&files, "a.ply");
    let scene = first.kept().unwrap();
    let mut second = Session::start(&files);
    assert!(second.recovery.offers.is_empty());
    second.perform(Action::Open(scene.clone()));
    assert!(second.workspace.has_unsaved_work() && second.kept().is_some_and(|own| own != scene));
    second.step(DocumentStep::Save(files.path("copy.nearwalk")));
    assert!(second.kept().is_none() && scene.exists());

    drop(first);
    second.recovery.find_offers();
    assert_eq!(
        (
            second.recovery.offers.len(),
            Session::start(&files).recovery.offers.len()
        ),
        (1, 0)
    );
    drop(second);
    assert_eq!(
        Session::start(&files).recovery.offers.len(),
        1,
        "not deciding loses nothing"
    );
}

#[test]
fn a_source_that_changed_after_the_last_write_is_stored_whole() {
    let files = Files::new();
    let first = Session::with_work(&files, "a.ply");
    let (work, _) = (contents(&first.workspace), first.kept());
    files.grid("a.ply", [100.5; 2]);
    drop(first);
    assert!(contents(&Session::restoring(&files).workspace) == work);
}

#[test]
fn a_scene_that_was_not_restored_whole_stays() {
    let files = Files::new();
    leave_work(&files, "a.ply");
    fs::remove_file(files.path("a.ply")).unwrap();
    let mut session = Session::restoring(&files);
    session.step(DocumentStep::Skip);
    drop(session);

    let slot = slots(&files).remove(0);
    fs::write(slot.join("summary.json"), "{").unwrap();
    fs::write(slot.join("recovery.nearwalk"), "PK").unwrap();
    assert!(errors(&Session::restoring(&files).workspace)[0].contains("damaged"));
    assert_eq!(Session::start(&files).recovery.offers.len(), 1);

    fs::rename(slot.join("recovery.nearwalk"), slot.join("unfinished.part")).unwrap();
    assert!(Session::start(&files).recovery.offers.is_empty() && slots(&files).is_empty());
}

#[test]
fn a_failed_write_is_reported_and_tried_again() {
    let files = Files::new();
    let (sender, notices) = channel();
    let blocker = files.write("recovery", "a file in the folder's place");
    let mut recovery = Recovery::new(blocker.clone(), move |notice| _ = sender.send(notice));
    let (mut workspace, id) = opened(files.grid("a.ply", [0.0; 2]));
    perform(&mut workspace, [Action::BuildGraph(id)]);
    recovery.follow(&mut workspace);
    assert!(matches!(
        recovery.autosave().flush(),
        Outcome {
            scene: None,
            error: Some(_)
        }
    ));
    assert!(notices.try_recv().unwrap().is_error);
    fs::remove_file(blocker).unwrap();
    assert!(matches!(
        recovery.autosave().flush(),
        Outcome {
            scene: Some(_),
            error: None
        }
    ));
}
