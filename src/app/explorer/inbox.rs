//! What reaches the window from outside its frames: the file dialog's answers, and notices from
//! other threads.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use eframe::egui::Context;

use crate::app::dialog::{Dialog, Message};
use crate::scene::{Action, Notice, Workspace};

pub struct Inbox {
    sender: Sender<Message>,
    receiver: Receiver<Message>,
    dialog: Option<JoinHandle<()>>,
}

impl Inbox {
    pub fn new() -> Self {
        let (sender, receiver) = channel();
        Self {
            sender,
            receiver,
            dialog: None,
        }
    }

    pub fn send(&self, action: Action) {
        _ = self.sender.send(Message::Action(action));
    }

    /// A function by which any thread can post a notice.
    pub fn poster(&self) -> impl Fn(Notice) + Send + Sync + use<> {
        let sender = self.sender.clone();
        move |notice| _ = sender.send(Message::Action(Action::Post(notice)))
    }

    pub fn take(&self) -> Vec<Message> {
        self.receiver.try_iter().collect()
    }

    /// Does nothing while another dialog is open.
    pub fn show_dialog(&mut self, dialog: Dialog, workspace: &Workspace, context: &Context) {
        if self.dialog.as_ref().is_none_or(JoinHandle::is_finished) {
            self.dialog = Some(dialog.show(workspace, context.clone(), self.sender.clone()));
        }
    }
}
