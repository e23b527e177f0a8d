//! Row distances and their gradients.

use nearwalk::checks::distances::check;
use nearwalk::checks::inputs::gaussian;
use nearwalk::compute::distance::{self, Distances, Op};
use nearwalk::compute::{Device, Run};
use nearwalk::data::{Float, Matrix};
use nearwalk::with_rows;

use crate::support::on_every_device;

/// The result that all devices share, down to the sign of a zero and the payload of a NaN.
fn measure(a: &Matrix, b: &Matrix, op: Op, upstream: Option<&Matrix>) -> Distances {
    let on = |run: &Run| distance::rows(a, b, op, upstream, run).unwrap().value;
    let bytes = |matrix: &Matrix| with_rows!(matrix, rows => bytemuck::cast_slice::<_, u8>(rows.values()).to_vec());
    on_every_device(|run| {
        let Distances { values, gradients } = on(run);
        (
            bytes(&values),
            gradients.map(|gradients| gradients.each_ref().map(bytes)),
        )
    });
    on(&Run::on(Device::Cpu))
}

fn numbers(matrix: &Matrix) -> Vec<f64> {
    matrix.to_rows().into_values()
}

fn ones(count: usize) -> Matrix {
    Matrix::new(vec![1f32; count], 1)
}

fn agrees_with_the_formulas<T: Float>(shapes: &[(usize, usize)]) {
    for (&(count, dim), op) in shapes
        .iter()
        .flat_map(|shape| Op::ALL.map(|op| (shape, op)))
    {
        let (a, b, upstream) = (
            gaussian::<T>(count, dim, 1),
            gaussian::<T>(count, dim, 2),
            gaussian::<T>(count, 1, 3),
        );
        for (b, upstream) in [(&b, Some(&upstream)), (&b, None), (&b.select(&[0]), None)] {
            let found = measure(&a, b, op, upstream);
            assert!(T::rows_of(&found.values).is_some());
            assert_eq!(
                check([&a, b], op, upstream, &found, usize::MAX),
                Ok(()),
                "{op:?}, {count} × {dim}"
            );
        }
    }
}

#[test]
fn values_and_gradients_follow_the_formulas() {
    agrees_with_the_formulas::<f32>(&[
        (1, 3),
        (1025, 3),
        (130, 8),
        (17, 9),
        (33, 128),
        (15, 129),
        (35, 4096),
    ]);
    agrees_with_the_formulas::<f64>(&[(769, 1), (257, 3), (5, 257)]);
}

#[test]
fn gradients_match_finite_differences() {
    const STEP: f64 = 1e-6;
    for (dim, op) in [3, 257]
        .into_iter()
        .flat_map(|dim| Op::ALL.map(|op| (dim, op)))
    {
        let pair = [1, 2].map(|seed| gaussian::<f64>(1, dim, seed));
        let gradients = measure(&pair[0], &pair[1], op, Some(&Matrix::new(vec![-2.5], 1)))
            .gradients
            .unwrap();
        for (side, gradient) in gradients.iter().enumerate() {
            // Row `axis` is the pair with that one value moved.
            let moved = |step: f64| {
                let mut copies = pair.each_ref().map(|row| numbers(row).repeat(dim));
                (0..dim).for_each(|axis| copies[side][axis * dim + axis] += step);
                let [a, b] = copies.map(|values| Matrix::new(values, dim));
                numbers(&measure(&a, &b, op, None).values)
            };
            for ((above, below), found) in moved(STEP)
                .into_iter()
                .zip(moved(-STEP))
                .zip(numbers(gradient))
            {
                let expected = -2.5 * (above - below) / (2.0 * STEP);
                assert!(
                    (found - expected).abs() < 1e-6,
                    "{op:?}: {found} and {expected}"
                );
            }
        }
    }
}

fn cosine_at_scales<T: Float>(scales: &[f64]) {
    for dim in [3, 257] {
        let row = |x: f64, y: f64| {
            Matrix::new(
                Vec::from_iter((0..dim).map(|axis| T::from_f64([x, y, 0.0][axis.min(2)]))),
                dim,
            )
        };
        for (&s, &t) in scales
            .iter()
            .flat_map(|s| scales.iter().map(move |t| (s, t)))
        {
            let found = measure(
                &row(3.0 * s, 4.0 * s),
                &row(t, 0.0),
                Op::CosineSimilarity,
                Some(&ones(1)),
            );
            assert_eq!(
                numbers(&found.values),
                [T::from_f64(0.6).into()],
                "at {s:e} and {t:e}"
            );
            let (found, expected) = (
                found.gradients.unwrap()[1].get(0, 1),
                T::from_f64(0.8 / t).into(),
            );
            assert!(
                found == expected || (found / expected - 1.0).abs() < 1e-6,
                "{found} at {s:e} and {t:e}"
            );
        }
    }
}

#[test]
fn cosine_ignores_scale_from_the_least_float_to_the_greatest() {
    cosine_at_scales::<f32>(&[-149, -80, 0, 70, 125].map(|power| 2f64.powi(power)));
    cosine_at_scales::<f64>(&[f64::from_bits(1), 2f64.powi(-600), 1.0, 2f64.powi(1021)]);
}

#[test]
fn zero_vectors_and_equal_values_have_no_gradient() {
    let (a, b) = (
        Matrix::new(vec![0f32, 0., 0., 1., 2., 3.], 3),
        Matrix::new(vec![1f32, 0., -3., 0., 0., 0.], 3),
    );
    let cosine = measure(&a, &b, Op::CosineSimilarity, Some(&ones(2)));
    assert_eq!(numbers(&cosine.values), [0.0; 2]);
    assert_eq!(
        cosine.gradients.unwrap().each_ref().map(numbers),
        [[0.0; 6]; 2]
    );
    let l1 = measure(&a, &b, Op::L1, Some(&ones(2))).gradients.unwrap();
    assert_eq!(
        l1.each_ref().map(numbers),
        [[-1., 0., 1., 1., 1., 1.], [1., 0., -1., -1., -1., -1.]]
    );
}

#[test]
fn a_non_finite_value_spoils_its_own_row_alone() {
    for (dim, op) in [3, 128]
        .into_iter()
        .flat_map(|dim| Op::ALL.map(|op| (dim, op)))
    {
        let mut values = gaussian::<f32>(4, dim, 1).to_rows::<f32>().into_values();
        (values[0], values[dim + 1], values[2 * dim + 2]) =
            (f32::from_bits(0xffc0_1234), f32::INFINITY, -f32::INFINITY);
        let a = Matrix::new(values, dim);
        for b in [&a, &gaussian::<f32>(4, dim, 2)] {
            let found = numbers(&measure(&a, b, op, Some(&ones(4))).values);
            assert_eq!(found[0].to_bits(), f64::NAN.to_bits());
            assert_eq!(
                Vec::from_iter(found.iter().map(|value| value.is_finite())),
                [false, false, false, true]
            );
        }
    }
}

#[test]
fn mixed_precisions_are_measured_in_64_bits() {
    let found = measure(
        &Matrix::new(vec![5e6f32], 1),
        &Matrix::new(vec![5e6 + 0.125], 1),
        Op::L1,
        None,
    );
    assert_eq!(found.values, Matrix::new(vec![0.125f64], 1));
}

#[test]
fn empty_matrices_give_empty_results() {
    let none = gaussian::<f32>(0, 3, 1);
    let found = measure(&none, &none, Op::Dot, Some(&ones(0)));
    assert_eq!(
        found,
        Distances {
            values: ones(0),
            gradients: Some([none.clone(), none.clone()])
        }
    );
    assert_eq!(
        measure(&none, &gaussian::<f32>(1, 3, 1), Op::Dot, None).values,
        ones(0)
    );
}

#[test]
fn mismatched_shapes_give_both_figures() {
    let refusal = |count, dim, upstream: Option<Matrix>| {
        let (a, b) = (gaussian::<f32>(5, 17, 1), gaussian::<f32>(count, dim, 2));
        distance::rows(&a, &b, Op::Dot, upstream.as_ref(), &Run::default())
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        refusal(5, 19, None),
        "the first vectors have 17 dimensions, but the second have 19"
    );
    assert_eq!(
        refusal(4, 17, None),
        "the first vectors have 5 rows, but the second have 4"
    );
    assert_eq!(
        refusal(1, 17, Some(ones(5))),
        "the first vectors have 5 rows, but the second have 1"
    );
    assert_eq!(
        refusal(5, 17, Some(ones(6))),
        "the vectors have 5 rows, but the upstream values have 6"
    );
}

#[test]
fn values_are_promoted_where_32_bits_lose_them_and_fail_where_64_do() {
    for (dim, power) in [3, 40]
        .into_iter()
        .flat_map(|dim| [(dim, 100), (dim, -100)])
    {
        let size = 2f32.powi(power);
        let [a, b] = [3.0, 1.0]
            .map(|factor| Matrix::new([vec![1.0; dim], vec![factor * size; dim]].concat(), dim));
        let square = dim as f64 * f64::from(size).powi(2);
        assert_eq!(
            numbers(&measure(&a, &b, Op::HalfSquaredL2, None).values),
            [0.0, 2.0 * square]
        );
        assert_eq!(
            numbers(&measure(&a, &b, Op::Dot, Some(&ones(2))).values),
            [dim as f64, 3.0 * square]
        );
        assert!(matches!(
            measure(&a, &b, Op::L1, None).values,
            Matrix::F32(_)
        ));

        let [a, b] =
            [3.0, 1.0].map(|factor| Matrix::new(vec![factor * 2f64.powi(7 * power); dim], dim));
        for op in [Op::HalfSquaredL2, Op::Dot] {
            let refusal = on_every_device(|run| distance::rows(&a, &b, op, None, run).unwrap_err());
            assert_eq!(refusal, nearwalk::compute::Error::DistanceOutOfRange);
        }
    }
}
