//! Matrices that borrow, and loops whose results come in order.

use std::sync::Arc;

use nearwalk::data::{Matrix, parallel};

#[test]
fn a_matrix_reads_its_owners_numbers_in_place_and_keeps_them_alive() {
    let numbers: Arc<[f32]> = Arc::new([1.0, 2.0, 3.0, 4.0]);
    let address = numbers.as_ptr();
    let watch = Arc::downgrade(&numbers);
    let matrix = Matrix::borrowing(numbers, 2).clone();
    assert_eq!(matrix, Matrix::new(vec![1f32, 2.0, 3.0, 4.0], 2));
    let Matrix::F32(rows) = matrix else {
        panic!("the precision changed");
    };
    assert_eq!(rows.values().as_ptr(), address);
    assert_eq!(rows.into_values(), [1.0, 2.0, 3.0, 4.0]);
    assert!(watch.upgrade().is_none());
}

#[test]
fn a_stream_keeps_its_order_and_stops_at_a_failure_on_either_side() {
    let run = |unmade: u32, untaken: u32| {
        let mut taken = Vec::new();
        let unless = |task: u32, failing: u32| if task == failing { Err(task) } else { Ok(task) };
        let outcome = parallel::stream(
            0..5000,
            |task| unless(task, unmade),
            |task| unless(task, untaken).map(|task| taken.push(task)),
        );
        assert!(taken.iter().copied().eq(0..taken.len() as u32));
        (outcome, taken.len())
    };
    assert_eq!(run(5000, 5000), (Ok(()), 5000));
    assert_eq!(run(5000, 4321), (Err(4321), 4321));
    assert_eq!(run(4321, 5000).0, Err(4321));
}
