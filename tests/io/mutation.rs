//! Damages a sound file in many seeded ways, and checks that reading it never panics or allocates
//! wildly.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use nearwalk::io::ReadOptions;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// Far more than any fixture needs, and far less than a trusted count would ask for.
const LARGEST_ALLOCATION: usize = 256 << 20;
const ROUNDS: usize = 1500;

thread_local!(static LARGEST: Cell<usize> = const { Cell::new(0) });

/// Remembers each thread's largest request.
struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.set(LARGEST.get().max(layout.size()));
        // SAFETY: the caller's promises are the ones that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        LARGEST.set(LARGEST.get().max(layout.size()));
        // SAFETY: as in `alloc`.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the block came from `System`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn damage(bytes: &mut Vec<u8>, random: &mut SmallRng) {
    const TRAPS: [&[u8]; 12] = [
        b"\0",
        b"\n",
        b"\"",
        b" ",
        b"-",
        b"\xff",
        b"4000000000",
        b"1e999",
        b"\xff\xff\xff\x7f",
        &[0xff; 8],
        &[0; 4],
        b"\0\0\0\x40",
    ];
    let start = random.random_range(0..=bytes.len());
    let end = bytes.len().min(start + random.random_range(1..24));
    let trap = TRAPS[random.random_range(0..TRAPS.len())];
    match random.random_range(0..8) {
        0 => bytes.truncate(start),
        1 => drop(bytes.drain(start..end)),
        2 => drop(bytes.splice(start..start, Vec::from(&bytes[start..end]))),
        3 => drop(bytes.splice(start..start, trap.iter().copied())),
        4 | 5 => bytes[start..]
            .iter_mut()
            .zip(trap)
            .for_each(|(byte, trap)| *byte = *trap),
        _ => bytes[start..]
            .iter_mut()
            .take(1)
            .for_each(|byte| *byte = random.random()),
    }
}

/// `bytes` must read as a file called `name`. Each damaged copy must be read, or refused by name.
pub fn survives(name: &str, bytes: &[u8]) {
    // Printing a decoder's panic, perhaps with a backtrace, would count as the reader's
    // allocations.
    static QUIET: std::sync::Once = std::sync::Once::new();
    QUIET.call_once(|| {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |info| {
            if !nearwalk::io::is_panic_contained() {
                report(info);
            }
        }));
    });
    // One thread does all of the work, so that it sees every allocation.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    pool.install(|| {
        super::open(name, bytes, ReadOptions::default()).unwrap();
        let (mut random, mut refused) = (SmallRng::seed_from_u64(1), 0);
        for round in 0..ROUNDS {
            let mut damaged = bytes.to_vec();
            (0..=round % 3).for_each(|_| damage(&mut damaged, &mut random));
            if let Err(message) = super::open(name, &damaged, ReadOptions::default()) {
                assert!(message.contains(name), "{message}");
                refused += 1;
            }
            assert!(
                LARGEST.get() <= LARGEST_ALLOCATION,
                "round {round} asked for {} bytes",
                LARGEST.get()
            );
        }
        assert!(refused > 0);
    });
}
