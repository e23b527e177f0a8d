// Keeps a pixel's nearest point with one 64-bit atomic.

@group(0) @binding(5) var<storage, read_write> visibility: array<atomic<u64>>;

fn depth_test(pixel: u32, nearness: u32, id: u32) {
    let key = (u64(nearness) << 32u) | u64(id);
    // Most points lose, and reading is far cheaper than contending for the word.
    if key > atomicLoad(&visibility[pixel]) {
        atomicMax(&visibility[pixel], key);
    }
}
