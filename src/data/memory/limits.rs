//! What bounds the memory of this process: the machine, `ulimit` and the container.

use std::fmt;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::Size;
use super::cgroup::Cgroup;

/// A bound below the machine's own. Only Linux has them.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub(super) bytes: u64,
    pub(super) source: Source,
}

#[derive(Clone, Copy)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub(super) enum Source {
    AddressSpace,
    Data,
    Container(&'static Cgroup),
}

/// Whether the limit on data is the one that [`enforce_container_limit`] set, and not the user's.
static DATA_LIMIT_IS_OURS: AtomicBool = AtomicBool::new(false);

impl Limit {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        ulimit::all().chain(Self::of_containers())
    }

    fn of_containers() -> impl Iterator<Item = Self> {
        static GROUPS: LazyLock<Vec<Cgroup>> = LazyLock::new(|| {
            Cgroup::of_this_process()
                .into_iter()
                .filter(|group| group.limit < installed())
                .collect()
        });
        GROUPS.iter().map(|group| Self {
            bytes: group.limit,
            source: Source::Container(group),
        })
    }

    pub(super) fn free(&self) -> u64 {
        let used = match self.source {
            Source::AddressSpace => ulimit::used("VmSize:"),
            Source::Data => ulimit::used("VmData:"),
            Source::Container(group) => group.used(),
        };
        self.bytes.saturating_sub(used)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = match self.source {
            Source::AddressSpace => "`ulimit -v`",
            Source::Data => "`ulimit -d`",
            Source::Container(_) => "the container (cgroup)",
        };
        write!(formatter, "{name} allows {}", Size::of(self.bytes))
    }
}

/// Whether `ulimit` or a container bounds this process.
pub fn is_limited() -> bool {
    Limit::all().next().is_some()
}

/// The room that `ulimit` leaves, if it is set. Unlike a container, it counts memory that is
/// reserved and never used.
pub fn free_under_ulimit() -> Option<u64> {
    ulimit::all().map(|limit| limit.free()).min()
}

/// The end of a message about memory: the limit that leaves the least room, unless the machine
/// leaves less.
pub fn limit_remark() -> String {
    let is_ours =
        |limit: &Limit| matches!(limit.source, Source::Data) && DATA_LIMIT_IS_OURS.load(Relaxed);
    let tightest = Limit::all()
        .filter(|limit| !is_ours(limit))
        .min_by_key(Limit::free)
        .filter(|limit| limit.free() < available());
    tightest.map_or(String::new(), |limit| format!("; {limit}"))
}

/// The most bytes that the process could hold, as of the first call.
pub fn ceiling() -> u64 {
    static BYTES: LazyLock<u64> = LazyLock::new(|| {
        Limit::all()
            .map(|limit| limit.bytes)
            .fold(installed(), u64::min)
    });
    *BYTES
}

fn machine() -> sysinfo::System {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    system
}

fn installed() -> u64 {
    static BYTES: LazyLock<u64> = LazyLock::new(|| machine().total_memory());
    *BYTES
}

/// What the machine can give without swapping.
pub(super) fn available() -> u64 {
    machine().available_memory()
}

/// Makes an allocation fail if the container has no room for it. Otherwise it succeeds, and the
/// kernel kills the process without a word once the pages are written. This lowers `ulimit -d` for
/// the rest of the process's life.
pub fn enforce_container_limit() {
    // The kernel's own tables count against a container too.
    let room = |limit: Limit| limit.free().saturating_sub(limit.bytes / 64);
    if let Some(room) = Limit::of_containers().map(room).min() {
        DATA_LIMIT_IS_OURS.fetch_or(ulimit::lower_data(ulimit::used("VmData:") + room), Relaxed);
    }
}

#[cfg(not(target_os = "linux"))]
mod ulimit {
    pub fn all() -> impl Iterator<Item = super::Limit> {
        std::iter::empty()
    }

    pub fn used(_: &str) -> u64 {
        0
    }

    pub fn lower_data(_: u64) -> bool {
        false
    }
}

#[cfg(target_os = "linux")]
mod ulimit {
    use libc::{RLIM64_INFINITY, RLIMIT_AS, RLIMIT_DATA, rlimit64};

    use super::{Limit, Source};

    /// Read anew each time, since a Python program may set them as it runs.
    fn current() -> [(rlimit64, Source); 2] {
        [
            (RLIMIT_AS, Source::AddressSpace),
            (RLIMIT_DATA, Source::Data),
        ]
        .map(|(resource, source)| {
            let mut limit = rlimit64 {
                rlim_cur: RLIM64_INFINITY,
                rlim_max: RLIM64_INFINITY,
            };
            // SAFETY: the call writes only to `limit`.
            unsafe { libc::getrlimit64(resource, &mut limit) };
            (limit, source)
        })
    }

    pub fn all() -> impl Iterator<Item = Limit> {
        let set = current()
            .into_iter()
            .filter(|(limit, _)| limit.rlim_cur != RLIM64_INFINITY);
        set.map(|(limit, source)| Limit {
            bytes: limit.rlim_cur,
            source,
        })
    }

    /// A field of the process's status, in bytes.
    pub fn used(field: &str) -> u64 {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let kibibytes = status
            .lines()
            .find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"));
        kibibytes
            .and_then(|number| number.trim().parse::<u64>().ok())
            .unwrap_or(0)
            << 10
    }

    /// Whether the limit was higher, and is now `bytes`.
    pub fn lower_data(bytes: u64) -> bool {
        let [_, (limit, _)] = current();
        // SAFETY: the call only reads its argument.
        bytes < limit.rlim_cur
            && unsafe {
                libc::setrlimit64(
                    RLIMIT_DATA,
                    &rlimit64 {
                        rlim_cur: bytes,
                        ..limit
                    },
                )
            } == 0
    }
}
