//! Ends of the window that its user did not choose: a signal, a lost display or graphics device,
//! and a panic.
//!
//! Each finishes the recovery scene, says what happened and where the work is, and ends the
//! process.

use std::fmt::Display;
use std::io::{Write, stderr};
use std::sync::{Mutex, Once, PoisonError};
use std::{panic, thread};

use crate::io::Output;
use crate::scene::recovery::{Autosave, Outcome};

const FAILURE: i32 = 1;
const LOST_DISPLAY: &str = "the connection to the display was lost";

/// Of the latest window. A static, since the handlers that need it are the whole process's.
static AUTOSAVE: Mutex<Option<Autosave>> = Mutex::new(None);

/// Call it on the window's thread, once the window exists.
pub fn watch(device: &wgpu::Device, autosave: Option<Autosave>) {
    *AUTOSAVE.lock().unwrap_or_else(PoisonError::into_inner) = autosave;
    // wgpu reports this nowhere else, and panics at the device's next use.
    device.set_device_lost_callback(|_, detail| {
        let detail = if detail.is_empty() {
            detail
        } else {
            format!(" ({detail})")
        };
        fail(format!("the graphics device was lost{detail}"))
    });
    static HANDLERS: Once = Once::new();
    HANDLERS.call_once(|| {
        flush_on_panic();
        #[cfg(unix)]
        signals::watch();
        #[cfg(target_os = "linux")]
        watch_x11();
    });
}

/// Finishes the recovery scene, and returns whether the window left unsaved work.
pub fn has_unsaved_work() -> bool {
    flush() != Outcome::default()
}

pub fn fail(cause: impl Display) -> ! {
    end(cause, FAILURE)
}

fn end(cause: impl Display, status: i32) -> ! {
    // One failure brings on others, which wait here while the first is reported.
    static FIRST: Mutex<()> = Mutex::new(());
    let _first = FIRST.lock();
    // The terminal may be what has gone.
    _ = writeln!(stderr(), "error: {cause}.");
    _ = writeln!(stderr(), "{}", whereabouts(flush()));
    Output::abandon_all();
    // `process::exit` would run the graphics driver's exit handlers, while other threads still use
    // it.
    signal_hook::low_level::exit(status)
}

fn flush() -> Outcome {
    let autosave = AUTOSAVE
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .clone();
    autosave
        .map(|autosave| autosave.flush())
        .unwrap_or_default()
}

fn whereabouts(Outcome { scene, error }: Outcome) -> String {
    let offer = "Start Nearwalk again to restore it.";
    match (scene, error) {
        (None, None) => "There was no unsaved work.".to_owned(),
        (None, Some(error)) => format!("Your unsaved work could not be kept: {error}"),
        (Some(scene), None) => format!("Your unsaved work is in {}\n{offer}", scene.display()),
        (Some(scene), Some(error)) => {
            format!(
                "Your latest changes could not be kept: {error}\nEarlier work is in {}\n{offer}",
                scene.display()
            )
        }
    }
}

/// Before unwinding, since a second panic in a destructor would abort the process.
fn flush_on_panic() {
    let report = panic::take_hook();
    let window_thread = thread::current().id();
    panic::set_hook(Box::new(move |info| {
        if crate::io::is_panic_contained() {
            return;
        }
        if thread::current().id() != window_thread {
            return report(info);
        }
        // winit unwraps this error when its X11 connection breaks in the middle of a frame.
        if info
            .payload_as_str()
            .is_some_and(|message| message.contains("Connection(IoError"))
        {
            fail(LOST_DISPLAY);
        }
        report(info);
        flush();
    }));
}

/// When its connection breaks, Xlib calls this handler and then exits, without unwinding.
#[cfg(target_os = "linux")]
fn watch_x11() {
    use std::ffi::{c_int, c_void};

    type Handler = extern "C" fn(*mut c_void) -> c_int;
    extern "C" fn on_error(_: *mut c_void) -> c_int {
        fail(LOST_DISPLAY)
    }

    // SAFETY: this is the library that winit loads, and the function has this type in Xlib.h.
    unsafe {
        let Ok(xlib) = libloading::Library::new("libX11.so.6") else {
            return;
        };
        if let Ok(set_handler) =
            xlib.get::<unsafe extern "C" fn(Handler) -> Option<Handler>>("XSetIOErrorHandler")
        {
            set_handler(on_error);
        }
    }
}

#[cfg(unix)]
mod signals {
    use std::ffi::c_int;
    use std::io::{self, Read};
    use std::os::unix::net::UnixStream;
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;
    use std::thread;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::{flag, low_level};

    use crate::data::signals::is_ignored;

    pub fn watch() {
        for (signal, name) in [(SIGINT, "Ctrl+C"), (SIGTERM, "SIGTERM"), (SIGHUP, "SIGHUP")] {
            if !is_ignored(signal) {
                // Without a handler the signal still ends the window, which leaves the last
                // recovery scene.
                _ = end_on(signal, name);
            }
        }
    }

    fn end_on(signal: c_int, name: &'static str) -> io::Result<()> {
        // As a shell reports a program that the signal killed.
        let status = 128 + signal;
        // A second Ctrl+C does not wait for the disk. The others come in pairs at the end of a
        // session.
        if signal == SIGINT {
            let was_pressed = Arc::new(AtomicBool::new(false));
            flag::register_conditional_shutdown(signal, status, Arc::clone(&was_pressed))?;
            flag::register(signal, was_pressed)?;
        }
        let (mut receiver, sender) = UnixStream::pair()?;
        thread::Builder::new().spawn(move || {
            if receiver.read_exact(&mut [0]).is_ok() {
                super::end(format!("the window was stopped by {name}"), status);
            }
        })?;
        low_level::pipe::register(signal, sender).map(drop)
    }
}
