//! Who may use a file on Unix: a replacement takes that over from the file that it replaces.

use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

const STICKY: u32 = 0o1000;
const SET_IDS: u32 = 0o6000;
const GROUP: u32 = 0o070;

/// In a sticky folder such as /tmp, only root and the owners may rename over a file, whatever its
/// mode.
pub fn may_replace(old: &Metadata, folder: &Path) -> io::Result<bool> {
    let folder = folder.metadata()?;
    // SAFETY: the call has no arguments, and cannot fail.
    let user = unsafe { libc::geteuid() };
    Ok(folder.mode() & STICKY == 0 || [0, old.uid(), folder.uid()].contains(&user))
}

/// Gives `new` the mode of `old`, and its group and owner as far as this user may.
pub fn inherit(new: &File, old: &File) -> io::Result<()> {
    let wanted = old.metadata()?;
    // Only root may give a file away, but any member may give it to a group.
    let _ = fchown(new, Some(wanted.uid()), Some(wanted.gid()))
        .or_else(|_| fchown(new, None, Some(wanted.gid())));
    #[cfg(target_os = "linux")]
    inherit_access_list(new, old);

    let got = new.metadata()?;
    let mut mode = wanted.mode() & !SET_IDS;
    if got.gid() != wanted.gid() {
        // The file's new group gets no more than its members had before, as anybody.
        mode &= !GROUP | mode << 3;
    }
    // Some disks have one mode for all files, and refuse to set it.
    if mode == got.mode() {
        Ok(())
    } else {
        new.set_permissions(Permissions::from_mode(mode))
    }
}

/// Copies what `setfacl` set, where the disk keeps such lists.
#[cfg(target_os = "linux")]
fn inherit_access_list(new: &File, old: &File) {
    use std::os::fd::AsRawFd;

    let name = c"system.posix_acl_access".as_ptr();
    let mut list = vec![0_u8; 1 << 16];
    // SAFETY: both files are open, the name ends in a NUL, and each length is at most that of
    // `list`.
    unsafe {
        match usize::try_from(libc::fgetxattr(
            old.as_raw_fd(),
            name,
            list.as_mut_ptr().cast(),
            list.len(),
        )) {
            Ok(length) => libc::fsetxattr(new.as_raw_fd(), name, list.as_ptr().cast(), length, 0),
            // The folder may have handed down a list that the old file did not have.
            Err(_) => libc::fremovexattr(new.as_raw_fd(), name),
        };
    }
}
