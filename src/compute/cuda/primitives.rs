//! Radix sort (Onesweep) and prefix sums on the GPU.

use super::{Buffer, Gpu, Grid, Module, Program};
use crate::compute::{Result, Timings};

const DIGIT_BITS: usize = 8;
const DIGITS: usize = 1 << DIGIT_BITS;
/// Keys that a block sorts at once: with their values they fill most of its 48 KB of shared memory.
const SORT_TILE: usize = 12 * DIGITS;
const SCAN_TILE: usize = 8 * Grid::THREADS;

pub fn programs() -> [Program; 2] {
    [
        Program::new("cuda/sort.cu")
            .define("DIGIT_BITS", DIGIT_BITS)
            .define("TILE", SORT_TILE),
        Program::new("cuda/scan.cu")
            .define("THREADS", Grid::THREADS)
            .define("TILE", SCAN_TILE),
    ]
}

/// Bits that hold any number below `count`.
pub fn bits_for(count: usize) -> usize {
    count.next_power_of_two().ilog2() as usize
}

/// Keys and the values that travel with them.
pub struct Pairs {
    pub keys: Buffer<u64>,
    pub values: Buffer<u32>,
}

impl Pairs {
    pub fn allocate(gpu: &Gpu, len: usize) -> Result<Self> {
        Ok(Self {
            keys: gpu.allocate(len)?,
            values: gpu.allocate(len)?,
        })
    }
}

pub struct Primitives {
    gpu: &'static Gpu,
    sort: Module,
    scan: Module,
}

impl Primitives {
    pub fn load(gpu: &'static Gpu, timings: &mut Timings) -> Result<Self> {
        let [sort, scan] = programs();
        Ok(Self {
            gpu,
            sort: gpu.module(sort, timings)?,
            scan: gpu.module(scan, timings)?,
        })
    }

    /// Sorts stably by key. No key may have a set bit above its lowest `bits`.
    pub fn sort(&self, mut pairs: Pairs, bits: usize) -> Result<Pairs> {
        let gpu = self.gpu;
        let len = pairs.keys.len();
        let passes = bits.div_ceil(DIGIT_BITS);
        if len < 2 {
            return Ok(pairs);
        }
        let tiles = len.div_ceil(SORT_TILE);
        // Per pass: a count for each digit, and after all of those the next tile to hand out.
        let counts = gpu.filled::<u32>(passes * (DIGITS + 1), 0)?;
        let tile_states = gpu.filled::<u64>(tiles * DIGITS, 0)?;
        let mut spare = Pairs::allocate(gpu, len)?;
        let grid = Grid::new(tiles.min(8 * gpu.multiprocessors), DIGITS);
        // SAFETY: `counts` has a row for each pass.
        unsafe {
            self.sort
                .count_digits(grid, &pairs.keys, len, passes, &counts)
        }?;
        for pass in 0..passes {
            let digit_counts = counts.at(pass * DIGITS);
            let next_tile = counts.at(passes * DIGITS + pass);
            // SAFETY: both sets of pairs hold `len`, and `tile_states` has a row for each block.
            unsafe {
                self.sort.sort_by_digit(
                    Grid::new(tiles, DIGITS),
                    &pairs.keys,
                    &pairs.values,
                    len,
                    pass,
                    digit_counts,
                    next_tile,
                    &tile_states,
                    &spare.keys,
                    &spare.values,
                )
            }?;
            std::mem::swap(&mut pairs, &mut spare);
        }
        Ok(pairs)
    }

    /// The sum of the counts before each position, and then of all, with each count cut to `cap`
    /// first.
    pub fn offsets(&self, counts: &Buffer<u32>, cap: u32) -> Result<Buffer<u64>> {
        let len = counts.len();
        let tiles = (len + 1).div_ceil(SCAN_TILE);
        let tile_sums = self.gpu.allocate::<u64>(tiles)?;
        let offsets = self.gpu.allocate(len + 1)?;
        let grid = Grid::new(tiles, Grid::THREADS);
        // SAFETY: `tile_sums` has an entry for each block, and `offsets` one more than `counts`.
        unsafe {
            self.scan.sum_tiles(grid, counts, len, cap, &tile_sums)?;
            self.scan
                .scan_tile_sums(Grid::new(1, Grid::THREADS), &tile_sums, tiles)?;
            self.scan
                .write_offsets(grid, counts, len, cap, &tile_sums, &offsets)?;
        }
        Ok(offsets)
    }
}
