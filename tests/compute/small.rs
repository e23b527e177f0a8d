//! Small batches in the caller's GPU memory, which are scanned with no index. The CPU's results are
//! the reference, so without a GPU these say that they were skipped.

use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DevicePtr};
use nearwalk::checks::inputs::gaussian;
use nearwalk::compute::interop::{DevicePoints, DeviceQueries, DeviceSlice, StreamGuard};
use nearwalk::compute::search::Neighbourhood::{self, Knn};
use nearwalk::compute::search::{Batches, Index, Metric, Queries, Quota, Search};
use nearwalk::compute::{Device, Error, Run};
use nearwalk::data::{Float, Matrix};

use crate::support::has_cuda;

/// Around a warp's 32 points, with empty batches at both ends and between.
const RAGGED: [usize; 11] = [0, 1, 2, 31, 32, 0, 33, 65, 300, 7, 0];

struct Cloud<T> {
    values: Vec<T>,
    dim: usize,
    splits: Vec<u32>,
}

impl<T: Float> Cloud<T> {
    fn gaussian(sizes: &[usize], dim: usize, seed: u64) -> Self {
        let mut splits = vec![0];
        for &size in sizes {
            splits.push(splits[splits.len() - 1] + size as u32);
        }
        let rows = gaussian::<T>(sizes.iter().sum(), dim, seed);
        let values = rows.to_rows::<T>().values().to_vec();
        Self {
            values,
            dim,
            splits,
        }
    }

    /// `change` takes a row's number and one of its values.
    fn changed(mut self, change: impl Fn(usize, f64) -> f64) -> Self {
        for (place, value) in self.values.iter_mut().enumerate() {
            *value = T::from_f64(change(place / self.dim, (*value).into()));
        }
        self
    }

    fn matrix(&self) -> Matrix {
        Matrix::new(self.values.clone(), self.dim)
    }

    fn batches(&self) -> Batches {
        let of_batch = |(ends, id): (&[u32], i64)| vec![id; (ends[1] - ends[0]) as usize];
        Batches::from_ids(&Vec::from_iter(
            self.splits.windows(2).zip(0..).flat_map(of_batch),
        ))
    }

    fn index(&self) -> Index {
        Index::batched(Arc::new(self.matrix()), self.batches()).unwrap()
    }

    fn on(&self, caller: &mut Caller) -> DevicePoints<'_, T> {
        DevicePoints {
            values: caller.upload(&self.values),
            dim: self.dim,
            splits: &self.splits,
        }
    }
}

/// Stands for a tensor library, which owns the arrays.
struct Caller {
    stream: Arc<CudaStream>,
    arrays: Vec<CudaSlice<u8>>,
}

impl Caller {
    fn new() -> Self {
        Self {
            stream: CudaContext::new(0).unwrap().default_stream(),
            arrays: Vec::new(),
        }
    }

    fn upload<T>(&mut self, values: &[T]) -> DeviceSlice<T> {
        // SAFETY: the tests upload only numbers, which have no padding.
        let bytes: &[u8] =
            unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) };
        // The driver refuses an empty allocation.
        let array = self
            .stream
            .clone_htod(if bytes.is_empty() { &[0][..] } else { bytes })
            .unwrap();
        let address = array.device_ptr(&self.stream).0;
        self.arrays.push(array);
        // SAFETY: the array lives as long as the caller, and only the operators touch it.
        unsafe { DeviceSlice::new(address, values.len()) }
    }

    fn output(&mut self, len: usize) -> DeviceSlice<i64> {
        self.upload(&vec![-7; len])
    }

    /// The array that was made last.
    fn pop_output(&mut self) -> Vec<i64> {
        let bytes = self.stream.clone_dtoh(&self.arrays.pop().unwrap()).unwrap();
        Vec::from_iter(bytes.as_chunks().0.iter().copied().map(i64::from_ne_bytes))
    }
}

fn guard() -> StreamGuard {
    // SAFETY: 0 is the default stream.
    unsafe { StreamGuard::enter(0, 0) }.unwrap()
}

#[derive(Clone, Copy)]
enum Asking<'a, T> {
    All,
    AllWithSelf,
    Others(&'a Cloud<T>),
}

#[track_caller]
fn assert_same_edges<T: Float>(
    points: &Cloud<T>,
    asking: Asking<T>,
    metric: Metric,
    neighbourhood: Neighbourhood,
) {
    let mut caller = Caller::new();
    let cloud = points.on(&mut caller);
    let (queries, separate) = match asking {
        Asking::All => (DeviceQueries::All, None),
        Asking::AllWithSelf => (DeviceQueries::AllWithSelf, Some(points)),
        Asking::Others(others) => (DeviceQueries::Points(others.on(&mut caller)), Some(others)),
    };
    let allocate = |len| Ok::<_, Error>([caller.output(len), caller.output(len)]);
    guard()
        .edges(cloud, queries, metric, neighbourhood, allocate)
        .unwrap();
    let of_point = caller.pop_output();
    let found = Vec::from_iter(caller.pop_output().into_iter().zip(of_point));

    let (rows, batches) = separate
        .map(|cloud| (cloud.matrix(), cloud.batches()))
        .unzip();
    let search = Search {
        queries: rows.as_ref().map_or(Queries::All, Queries::Points),
        metric,
        batches: batches.as_ref(),
    };
    let within = points
        .index()
        .find(search, neighbourhood, &Run::on(Device::Cpu));
    let lists = within.unwrap().value.neighbours;
    let edges_of = |query| {
        lists
            .of(query)
            .map(move |(row, _)| (query as i64, row as i64))
    };
    let expected = Vec::from_iter((0..lists.query_count()).flat_map(edges_of));
    let wrong = found.iter().zip(&expected).find(|(a, b)| a != b);
    assert_eq!(
        (found.len(), wrong),
        (expected.len(), None),
        "{metric:?}, {neighbourhood:?}, {} dimensions of {} bytes",
        points.dim,
        size_of::<T>()
    );
}

/// Takes half of each batch and two more, from its middle row on.
#[track_caller]
fn assert_same_samples<T: Float>(points: &Cloud<T>, metric: Metric, most: usize) {
    let quota = |ends: &[u32]| Quota {
        count: most.min((ends[1] - ends[0]) as usize / 2 + 2),
        first: Some(ends[0].midpoint(ends[1])),
    };
    let batches = points.splits.windows(2);
    let mut caller = Caller::new();
    let cloud = points.on(&mut caller);
    let quotas = Vec::from_iter(batches.clone().map(quota));
    guard()
        .farthest(cloud, &quotas, metric, |len| {
            Ok::<_, Error>(caller.output(len))
        })
        .unwrap();

    let quotas = Vec::from_iter(batches.filter(|ends| ends[0] < ends[1]).map(quota));
    let expected = points
        .index()
        .farthest_each(&quotas, metric, &Run::on(Device::Cpu));
    let expected = Vec::from_iter(expected.unwrap().value.into_iter().map(i64::from));
    assert_eq!(
        caller.pop_output(),
        expected,
        "{metric:?}, {} dimensions",
        points.dim
    );
}

fn within(radius: f64, cap: Option<usize>) -> Neighbourhood {
    Neighbourhood::Radius { radius, cap }
}

/// Rows of the same few values in other orders, so that the rounding of their sums decides how they
/// rank.
fn near_ties(_: usize, value: f64) -> f64 {
    (value * 1.5).round() * 0.37
}

#[test]
fn every_metric_precision_and_order_of_adding() {
    fn check<T: Float>(metric: Metric, dim: usize) {
        let points = Cloud::<T>::gaussian(&RAGGED, dim, 1).changed(near_ties);
        let others = Cloud::gaussian(&[2, 0, 5, 1, 9, 3, 4, 40, 6, 0, 1], dim, 2);
        assert_same_edges(&points, Asking::All, metric, Knn(7));
        assert_same_edges(
            &points,
            Asking::Others(&others),
            metric,
            within(1.2, Some(20)),
        );
        if metric.is_length() {
            assert_same_samples(&points, metric, 40);
        }
    }
    if !has_cuda() {
        return;
    }
    for metric in Metric::ALL {
        for dim in [1, 3, 8, 9, 35] {
            check::<f32>(metric, dim);
        }
        for dim in [5, 17] {
            check::<f64>(metric, dim);
        }
    }
}

#[test]
fn lists_of_any_length_with_ties_and_in_any_order() {
    if !has_cuda() {
        return;
    }
    let cloud = || Cloud::<f32>::gaussian(&[150, 20, 290], 3, 3);
    let tied = cloud().changed(|_, value| value.round());
    let on_a_line = cloud().changed(|row, _| row as f64);
    for points in [cloud(), tied, on_a_line] {
        for k in [1, 31, 32, 33, 64, 65, 128, 129] {
            assert_same_edges(&points, Asking::AllWithSelf, Metric::L2, Knn(k));
        }
        for (radius, cap) in [(0.0, 5), (1.0, 32), (2.0, 100), (f64::INFINITY, 40)] {
            assert_same_edges(&points, Asking::All, Metric::L2, within(radius, Some(cap)));
        }
    }
    let points = Cloud::<f64>::gaussian(&[90, 3, 128], 5, 4);
    assert_same_edges(&points, Asking::All, Metric::L2, within(4.0, None));
    assert_same_edges(&points, Asking::All, Metric::Dot, within(-0.5, None));
}

/// With so many queries several share a warp. Batches of one size are found by division.
#[test]
fn many_batches_of_one_size_and_of_many() {
    if !has_cuda() {
        return;
    }
    let ragged = Vec::from_iter((0..700).map(|batch| batch * 7 % 41));
    for sizes in [vec![50; 100], vec![37; 200], vec![21; 600], ragged] {
        for dim in [3, 20] {
            let points = Cloud::<f32>::gaussian(&sizes, dim, 5);
            assert_same_edges(&points, Asking::All, Metric::L2, Knn(16));
        }
    }
    let points = Cloud::<f32>::gaussian(&[70; 9], 3, 6);
    let others = Cloud::gaussian(&[5; 9], 3, 7);
    assert_same_edges(&points, Asking::Others(&others), Metric::L2, Knn(3));
}

#[test]
fn rows_that_are_not_finite_zero_or_extreme() {
    if !has_cuda() {
        return;
    }
    let changes: [fn(usize, f64) -> f64; 5] = [
        |row, value| match row % 7 {
            1 if value > 0.0 => f64::NAN,
            2 if value > 0.5 => f64::INFINITY,
            3 if value < -0.5 => f64::NEG_INFINITY,
            4 => 0.0,
            _ => value,
        },
        |row, value| {
            if (3..95).contains(&row) {
                f64::NAN
            } else {
                value
            }
        },
        |_, value| value * 1e30,
        |_, value| value * 1e-30,
        |row, value| if row == 200 { f32::MIN.into() } else { value },
    ];
    for change in changes {
        for (metric, dim) in Metric::ALL.into_iter().zip([3, 9, 3, 9]) {
            let plain = || Cloud::<f32>::gaussian(&RAGGED, dim, 8);
            let points = plain().changed(change);
            assert_same_edges(&points, Asking::All, metric, Knn(5));
            assert_same_edges(&points, Asking::All, metric, within(f64::INFINITY, Some(5)));
            assert_same_edges(&plain(), Asking::Others(&points), metric, Knn(5));
            if metric.is_length() {
                assert_same_samples(&points, metric, 30);
            }
        }
    }
}

#[test]
fn samples_of_batches_up_to_and_past_what_registers_hold() {
    if !has_cuda() {
        return;
    }
    for size in [1, 129, 1024, 1025, 4096, 8192, 8193] {
        let points = Cloud::<f32>::gaussian(&[3, size], 3, 9);
        assert_same_samples(&points, Metric::L2, 50);
    }
    // Once every place is taken, only copies of samples are left.
    let copies = Cloud::<f32>::gaussian(&[700], 3, 10).changed(|_, value| value.signum());
    assert_same_samples(&copies, Metric::L2, 300);
    for (size, dim) in [(512, 79), (513, 79), (40, 80)] {
        assert_same_samples(&Cloud::<f32>::gaussian(&[size], dim, 11), Metric::L2, 20);
    }
}

#[test]
fn a_batch_too_large_to_scan_gets_an_index() {
    if !has_cuda() {
        return;
    }
    for dim in [3, 9] {
        let plain = || Cloud::<f32>::gaussian(&[4, 17_000], dim, 12);
        let with_gaps = plain().changed(|row, value| if row % 9 == 0 { f64::NAN } else { value });
        let others = Cloud::gaussian(&[3, 20], dim, 13);
        let huge = plain().changed(|_, value| value * 1e30);
        for points in [plain(), with_gaps, huge] {
            assert_same_samples(&points, Metric::L2, 4);
            for neighbourhood in [Knn(6), within(1.5, Some(9))] {
                assert_same_edges(&points, Asking::Others(&others), Metric::L2, neighbourhood);
            }
        }
    }
}

#[test]
fn runs_of_any_ids_are_found() {
    if !has_cuda() {
        return;
    }
    let cases = [
        vec![],
        vec![5],
        vec![-3, -3, -1, 4, 4],
        vec![i64::MAX - 1, i64::MAX],
        vec![i64::MAX, i64::MIN],
        vec![i64::MIN, 0, i64::MAX],
        vec![0, 16_379],
        vec![0, 16_380],
        vec![0, 2, 1, 2],
        vec![1, 0, 1],
        vec![1, 9, 1],
        Vec::from_iter((0..9000).map(|row| row / 3)),
        Vec::from_iter((0..9000).map(|row| row / 3 * 1000)),
    ];
    for ids in cases {
        let firsts = (0..ids.len()).filter(|&row| row == 0 || ids[row] != ids[row - 1]);
        let expected = Vec::from_iter(firsts.map(|row| [ids[row], row as i64]));
        let mut caller = Caller::new();
        let slice = caller.upload(&ids);
        assert_eq!(guard().runs(slice).unwrap(), expected);
    }
}

#[test]
fn a_few_queries_check_a_large_tensor_as_they_read_it() {
    if !has_cuda() {
        return;
    }
    let queries = Cloud::<f32>::gaussian(&[2, 1], 520, 2);
    let mut points = Cloud::<f32>::gaussian(&[32_500, 3], 520, 1);
    let last = points.values.len() - 1;
    for (value, metric) in [
        (0.0, Metric::L2),
        (0.0, Metric::Dot),
        (f32::INFINITY, Metric::L2),
        (1e30, Metric::L2),
    ] {
        points.values[last] = value;
        assert_same_edges(&points, Asking::Others(&queries), metric, Knn(5));
    }
}
