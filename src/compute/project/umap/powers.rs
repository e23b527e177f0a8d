//! Powers and logarithms of 2 to about four digits, from operations that both devices round alike.
//! `kernels/project/powers.cuh` is the same.

/// Adding this leaves a number's nearest integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;
/// The bits of √½.
const LEAST_MANTISSA: i32 = 0x3f35_04f3;

#[inline(always)]
pub fn exp2(exponent: f32) -> f32 {
    let exponent = clip(exponent, 100.0);
    let rounded = exponent + ROUNDER;
    let rest = exponent - (rounded - ROUNDER);
    let series =
        1.0 + rest * (0.693_121 + rest * (0.240_223 + rest * (0.055_922 + rest * 0.009_666)));
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

/// Only for positive, normal numbers.
#[inline(always)]
pub fn log2(value: f32) -> f32 {
    let bits = value.to_bits().cast_signed();
    let whole = (bits - LEAST_MANTISSA) >> 23;
    let rest = f32::from_bits((bits - (whole << 23)).cast_unsigned()) - 1.0;
    whole as f32 + rest * (1.441_96 + rest * (-0.724_67 + rest * (0.513_15 - rest * 0.325_82)))
}

/// The nearest value within `limit` of 0.
#[inline(always)]
pub fn clip(value: f32, limit: f32) -> f32 {
    value.clamp(-limit, limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_are_right_to_four_digits() {
        for exponent in (-9000..9000).map(|step| step as f32 / 101.0) {
            assert!((exp2(exponent) / exponent.exp2() - 1.0).abs() < 1e-4);
            assert!((log2(exponent.exp2()) - exponent).abs() < 3e-4);
        }
    }
}
