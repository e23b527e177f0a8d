// Fills the same buffer as depth_test_64.wgsl with 32-bit atomics, in two sweeps over the points: the first finds
// each pixel's nearness, and the second the greatest id at that nearness. One pipeline runs both, so that both
// round alike.

struct Key {
    id: atomic<u32>,
    nearness: atomic<u32>,
}

@group(0) @binding(5) var<storage, read_write> visibility: array<Key>;

fn depth_test(pixel: u32, nearness: u32, id: u32) {
    let kept = atomicLoad(&visibility[pixel].nearness);
    if batch.sweep == 0u {
        if nearness > kept {
            atomicMax(&visibility[pixel].nearness, nearness);
        }
    } else if nearness == kept {
        atomicMax(&visibility[pixel].id, id);
    }
}
