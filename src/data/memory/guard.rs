//! Refuses work that does not fit, before an allocation fails: Rust answers that by aborting the
//! process.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Instant;

use super::Size;
use super::limits::{self, Limit, Source, limit_remark};

/// Below this, the machine is not worth asking.
const ALWAYS_FITS: u128 = 1 << 28;
/// Smaller arrays come out of the margin.
const SMALL_ARRAY: usize = 1 << 18;
/// Short enough that growing lists cannot use up the margin unseen.
const MILLISECONDS_BETWEEN_LOOKS: u64 = 2;

/// How many calls of [`guarded`] are under way, in a process that has a limit.
static GUARDS: AtomicUsize = AtomicUsize::new(0);
static SET_ASIDE: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the work needs at least {} of memory, and {} are free{}", Size(*needed), Size::of(*free), limit_remark())]
pub struct Shortage {
    pub needed: u128,
    pub free: u64,
}

fn fits(needed: u128, free: u64) -> Result<(), Shortage> {
    if needed <= free.into() {
        Ok(())
    } else {
        Err(Shortage { needed, free })
    }
}

/// What stays free under a limit, for the allocations that nobody checks.
fn margin(limit: &Limit) -> u64 {
    (limit.bytes / 16).clamp(4 << 20, 256 << 20)
}

fn check_limit(limit: Limit, needed: u128) -> Result<(), Shortage> {
    fits(
        needed + u128::from(margin(&limit) + SET_ASIDE.load(Relaxed)),
        limit.free(),
    )
}

/// Refuses `needed` more bytes unless the machine and every limit have room for them.
pub fn check(needed: u128) -> Result<(), Shortage> {
    // Many programs run in a container, and their small calls should not pay for reading its
    // figures.
    let is_worth_asking = |limit: &Limit| match limit.source {
        Source::Container(_) => needed > ALWAYS_FITS.min((limit.bytes / 64).into()),
        Source::AddressSpace | Source::Data => true,
    };
    Limit::all()
        .filter(is_worth_asking)
        .try_for_each(|limit| check_limit(limit, needed))?;
    if needed <= ALWAYS_FITS {
        Ok(())
    } else {
        fits(needed, limits::available())
    }
}

/// Runs `work`, and stops it if it comes close to a limit: at a large array, or between parallel
/// tasks.
///
/// It stops by unwinding, on whichever thread found the shortage, so all work that runs meanwhile
/// should be guarded.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Shortage> {
    if !limits::is_limited() {
        return Ok(work());
    }
    check(0)?;
    GUARDS.fetch_add(1, Relaxed);
    // Work changes no shared state but caches, so nothing half-done outlives it.
    let outcome = catch_unwind(AssertUnwindSafe(work));
    GUARDS.fetch_sub(1, Relaxed);
    outcome.map_err(|payload| {
        *payload
            .downcast()
            .unwrap_or_else(|panic| resume_unwind(panic))
    })
}

fn stop_on(outcome: Result<(), Shortage>) {
    if let Err(shortage) = outcome {
        resume_unwind(Box::new(shortage));
    }
}

/// Stops guarded work that has no room for an array.
pub fn require(bytes: usize) {
    if bytes >= SMALL_ARRAY && GUARDS.load(Relaxed) > 0 {
        stop_on(check(bytes as u128));
    }
}

/// Stops guarded work that has grown into the margin.
#[inline]
pub fn keep_margin() {
    if GUARDS.load(Relaxed) > 0 {
        look_if_due();
    }
}

#[cold]
fn look_if_due() {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    static DUE: AtomicU64 = AtomicU64::new(0);
    static WAS_SHORT: AtomicBool = AtomicBool::new(false);
    let now = START.elapsed().as_millis() as u64;
    let postpone = |due: u64| (due <= now).then_some(now + MILLISECONDS_BETWEEN_LOOKS);
    // One thread looks for all, until it finds a shortage: then each must stop.
    if WAS_SHORT.load(Relaxed) || DUE.fetch_update(Relaxed, Relaxed, postpone).is_ok() {
        // Half of the margin, since the work may have used some of it as intended.
        let outcome =
            Limit::all().try_for_each(|limit| fits((margin(&limit) / 2).into(), limit.free()));
        WAS_SHORT.store(outcome.is_err(), Relaxed);
        stop_on(outcome);
    }
}

/// Bytes that every check leaves free, until this is dropped.
#[must_use]
pub struct SetAside(u64);

/// Keeps room under the limits for the arrays that some work makes without a check of their own.
pub fn set_aside(bytes: usize) -> Result<SetAside, Shortage> {
    if limits::is_limited() {
        check(bytes as u128)?;
    }
    SET_ASIDE.fetch_add(bytes as u64, Relaxed);
    Ok(SetAside(bytes as u64))
}

impl Drop for SetAside {
    fn drop(&mut self) {
        SET_ASIDE.fetch_sub(self.0, Relaxed);
    }
}
