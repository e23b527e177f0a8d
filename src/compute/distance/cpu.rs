//! Row distances on the CPU, with the arithmetic of `kernels/distance/distance.cu` in the same
//! order.

use bytemuck::cast_slice;

use super::{Input, Op, Output, SHORT};
use crate::compute::Result;
use crate::compute::host::with_simd;
use crate::compute::sums::sum_over;
use crate::data::{Float, Progress, parallel};

/// Values of `a` in one task.
const BLOCK_VALUES: usize = 1 << 17;

pub fn rows<T: Float>(
    input: Input<T>,
    mut output: Output<T>,
    progress: &Progress,
) -> Result<Output<T>> {
    let block = BLOCK_VALUES.div_ceil(input.dim);
    let [values, for_a, for_b] = &mut output;
    let mut gradients = for_a
        .chunks_mut(block * input.dim)
        .zip(for_b.chunks_mut(block * input.dim));
    let tasks = parallel::blocks(values.len(), block).zip(values.chunks_mut(block));
    let tasks = tasks.map(|(rows, values)| {
        (
            input.slice(rows),
            values,
            gradients.next().unwrap_or_default(),
        )
    });
    parallel::try_for_each(tasks, |(input, values, gradients)| {
        // Positions get loops of a known length.
        with_simd(
            #[inline(always)]
            || match input.dim {
                3 => measure(Input { dim: 3, ..input }, values, gradients),
                _ => measure(input, values, gradients),
            },
        );
        progress.advance(values.len() as u64)
    })?;
    Ok(output)
}

#[inline(always)]
fn measure<T: Float>(input: Input<T>, values: &mut [T], (for_a, for_b): (&mut [T], &mut [T])) {
    let dim = input.dim;
    let b_step = input.b_step();
    let mut scaled_b = Scaled::of(&input.b[..dim]);
    for (row, value) in values.iter_mut().enumerate() {
        let a = &input.a[row * dim..][..dim];
        let b = &input.b[row * b_step..][..dim];
        let gradients = input.upstream.map(|upstream| Gradients {
            upstream: upstream[row],
            for_a: &mut for_a[row * dim..][..dim],
            for_b: &mut for_b[row * dim..][..dim],
        });
        *value = canonical(match input.op {
            Op::HalfSquaredL2 => {
                fill_alike(gradients, a, b, |a, b, upstream| (a - b) * upstream);
                sum(a, b, |sum, a, b| (a - b).mul_add(a - b, sum)) * T::from_f64(0.5)
            }
            Op::L1 => {
                fill_alike(gradients, a, b, l1_slope);
                sum(a, b, |sum, a, b| sum + (a - b).abs())
            }
            Op::Dot => {
                fill_alike(gradients, a, b, |_, b, upstream| b * upstream);
                sum(a, b, |sum, a, b| a.mul_add(b, sum))
            }
            Op::CosineSimilarity => {
                if b_step > 0 {
                    scaled_b = Scaled::of(b);
                }
                cosine(Scaled::of(a), scaled_b, gradients)
            }
        });
    }
}

/// Where one pair's gradients go.
struct Gradients<'a, T> {
    upstream: T,
    for_a: &'a mut [T],
    for_b: &'a mut [T],
}

impl<T: Float> Gradients<'_, T> {
    #[inline(always)]
    fn fill(self, a: &[T], b: &[T], slopes: impl Fn(T, T, T) -> (T, T)) {
        for ((for_a, for_b), (&a, &b)) in self.for_a.iter_mut().zip(self.for_b).zip(a.iter().zip(b))
        {
            let slopes = slopes(a, b, self.upstream);
            (*for_a, *for_b) = (canonical(slopes.0), canonical(slopes.1));
        }
    }
}

/// For an operator whose gradient for `b` is that for `a` with the two swapped.
#[inline(always)]
fn fill_alike<T: Float>(
    gradients: Option<Gradients<T>>,
    a: &[T],
    b: &[T],
    slope: impl Fn(T, T, T) -> T,
) {
    if let Some(gradients) = gradients {
        gradients.fill(a, b, |a, b, upstream| {
            (slope(a, b, upstream), slope(b, a, upstream))
        });
    }
}

#[inline(always)]
fn l1_slope<T: Float>(a: T, b: T, upstream: T) -> T {
    let otherwise = if a == b {
        T::ZERO
    } else {
        T::from_f64(f64::NAN)
    };
    let otherwise = if a < b { -upstream } else { otherwise };
    if a > b { upstream } else { otherwise }
}

/// A row with the power of two that brings its largest value near to 1, and its squared length at
/// that scale.
#[derive(Clone, Copy)]
struct Scaled<'a, T> {
    row: &'a [T],
    scale: T,
    square: T,
}

impl<'a, T: Float> Scaled<'a, T> {
    #[inline(always)]
    fn of(row: &'a [T]) -> Self {
        let (bias, exponent) = match size_of::<T>() {
            4 => (
                127,
                cast_slice::<T, u32>(row)
                    .iter()
                    .fold(1, |most, bits| most.max(bits << 1 >> 24))
                    .into(),
            ),
            _ => (
                1023,
                cast_slice::<T, u64>(row)
                    .iter()
                    .fold(1, |most, bits| most.max(bits << 1 >> 53)),
            ),
        };
        let scale = T::from_f64(f64::from_bits(
            (1023 + bias - exponent.min(2 * bias - 1)) << 52,
        ));
        Self {
            row,
            scale,
            square: sum(row, row, |sum, a, _| (a * scale).mul_add(a * scale, sum)),
        }
    }
}

#[inline(always)]
fn cosine<T: Float>(a: Scaled<T>, b: Scaled<T>, gradients: Option<Gradients<T>>) -> T {
    let one = T::from_f64(1.0);
    let norms = (a.square * b.square).sqrt();
    if norms == T::ZERO {
        fill_alike(gradients, a.row, b.row, |_, _, _| T::ZERO);
        return T::ZERO;
    }
    let product = sum(a.row, b.row, |sum, x, y| {
        (x * a.scale).mul_add(y * b.scale, sum)
    });
    if let Some(gradients) = gradients {
        let along_a = -product / a.square;
        let along_b = -product / b.square;
        let inverse = one / norms;
        gradients.fill(a.row, b.row, |x, y, upstream| {
            let x = x * a.scale;
            let y = y * b.scale;
            (
                along_a.mul_add(x, y) * inverse * upstream * a.scale,
                along_b.mul_add(y, x) * inverse * upstream * b.scale,
            )
        });
    }
    match product / norms {
        cosine if cosine > one => one,
        cosine if cosine < -one => -one,
        cosine => cosine,
    }
}

#[inline(always)]
fn sum<T: Float>(a: &[T], b: &[T], add: impl Fn(T, T, T) -> T) -> T {
    if a.len() > SHORT {
        sum_over(a, b, add)
    } else {
        a.iter()
            .zip(b)
            .fold(T::ZERO, |sum, (&a, &b)| add(sum, a, b))
    }
}

/// Devices disagree on the sign and payload of a NaN that they compute.
#[inline(always)]
fn canonical<T: Float>(value: T) -> T {
    if value.abs() <= T::INFINITY {
        value
    } else {
        T::from_f64(f64::NAN)
    }
}
