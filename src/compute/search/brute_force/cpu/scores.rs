//! The filter's inner loop: a tile of sums of products, or under L1 of maxima times -2.

/// The sides of the tile of products that stays in AVX2's registers.
pub const PANEL: usize = 16;
pub const QUERIES: usize = 6;

/// Two consecutive values of a row.
pub type Pair = [i16; 2];

/// For each query, the mask of the points whose sum, less their bias, reaches its floor.
#[inline(always)]
pub fn passing<const L1: bool>(
    points: &[[Pair; PANEL]],
    biases: &[f32; PANEL],
    queries: &[[Pair; QUERIES]],
    floors: &[f32; QUERIES],
) -> [u32; QUERIES] {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        return passing_avx2::<L1>(simd, points, biases, queries, floors);
    }
    passing_plainly::<L1>(points, biases, queries, floors)
}

fn passing_plainly<const L1: bool>(
    points: &[[Pair; PANEL]],
    biases: &[f32; PANEL],
    queries: &[[Pair; QUERIES]],
    floors: &[f32; QUERIES],
) -> [u32; QUERIES] {
    std::array::from_fn(|query| {
        let mut products = [0i32; PANEL];
        for (points, queries) in points.iter().zip(queries) {
            let [a, b] = queries[query].map(i32::from);
            products.iter_mut().zip(points).for_each(|(sum, &[x, y])| {
                let [x, y] = [x, y].map(i32::from);
                *sum = sum.wrapping_add(if L1 {
                    -2 * (a.max(x) + b.max(y))
                } else {
                    a * x + b * y
                })
            });
        }
        (0..PANEL).fold(0, |mask, lane| {
            mask | u32::from(products[lane] as f32 - biases[lane] >= floors[query]) << lane
        })
    })
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn passing_avx2<const L1: bool>(
    pulp::x86::V3 { avx, avx2, .. }: pulp::x86::V3,
    points: &[[Pair; PANEL]],
    biases: &[f32; PANEL],
    queries: &[[Pair; QUERIES]],
    floors: &[f32; QUERIES],
) -> [u32; QUERIES] {
    use std::arch::x86_64::{__m256, __m256i, _CMP_GE_OQ};
    let mut products = [[avx._mm256_setzero_si256(); 2]; QUERIES];
    for (points, queries) in points.iter().zip(queries) {
        let halves: [__m256i; 2] = pulp::cast(*points);
        for query in 0..QUERIES {
            let pair = avx._mm256_set1_epi32(pulp::cast(queries[query]));
            for half in 0..2 {
                let terms = if L1 {
                    let maxima = avx2._mm256_max_epi16(pair, halves[half]);
                    avx2._mm256_madd_epi16(maxima, avx._mm256_set1_epi16(-2))
                } else {
                    avx2._mm256_madd_epi16(pair, halves[half])
                };
                products[query][half] = avx2._mm256_add_epi32(products[query][half], terms);
            }
        }
    }
    let (biases, mut masks): ([__m256; 2], _) = (pulp::cast(*biases), [0; QUERIES]);
    for query in 0..QUERIES {
        for half in 0..2 {
            let scores =
                avx._mm256_sub_ps(avx._mm256_cvtepi32_ps(products[query][half]), biases[half]);
            let passes = avx._mm256_cmp_ps::<_CMP_GE_OQ>(scores, avx._mm256_set1_ps(floors[query]));
            masks[query] |= (avx._mm256_movemask_ps(passes) as u32) << (8 * half);
        }
    }
    masks
}
