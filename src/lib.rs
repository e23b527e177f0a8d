//! Exact neighbour search and node2vec walks on point clouds and graphs, on CUDA or the CPU.
//!
//! [`compute`] has the operators, which work on the values in [`data`]. Every operator takes a
//! [`Run`](compute::Run), which picks the device and carries progress and cancellation, and returns
//! its result with its [`Timings`](compute::Timings).
//!
//! | Feature | Adds |
//! | --- | --- |
//! | none | [`data`] and [`compute`] |
//! | `formats` | [`io`], which reads and writes files, and [`geo`], for coordinate systems |
//! | `tools` | [`tools`], which are made of operators: outliers, normals, alignment and more |
//! | `cli` | Both, and the `nearwalk` program's commands |
//! | `window`, the default | The program's window too |
//!
//! What this documentation does not show is there for the program and the Python package, and may
//! change in any release.
//!
//! # Neighbours
//!
//! ```
//! use nearwalk::compute::Run;
//! use nearwalk::compute::search::{Index, Queries};
//! use nearwalk::data::Matrix;
//!
//! let points = Matrix::new(vec![0.0_f32, 0.0, 3.0, 4.0, 0.0, 1.0], 2);
//! let index = Index::new(points.into());
//!
//! let nearest = index.knn(Queries::All, 2, &Run::default())?.value;
//! assert_eq!(Vec::from_iter(nearest.of(0)), [(2, 1.0), (1, 5.0)]);
//!
//! let elsewhere = Matrix::new(vec![3.0_f32, 3.0], 2);
//! let within = index.radius(Queries::Points(&elsewhere), 1.5, None, &Run::default())?.value;
//! assert_eq!(within.neighbours.indices_of(0), [1]);
//! # Ok::<(), nearwalk::compute::Error>(())
//! ```
//!
//! # From a file to walks
//!
//! ```
//! use nearwalk::compute::search::{Index, Links, Metric};
//! use nearwalk::compute::walk::{Plan, Walker};
//! use nearwalk::compute::{Device, Run};
//! use nearwalk::io::{self, ReadOptions};
//!
//! let run = Run::on(Device::Auto);
//! let cloud = io::read("assets/knot.ply".as_ref(), &ReadOptions::default(), &run.progress)?;
//! let index = Index::new(cloud.positions.ok_or("not a cloud")?);
//! let walker = Walker::new(index.graph(Links::Nearest(8), Metric::L2, &run)?.value.into());
//!
//! let plan = Plan { p: 1.0, q: 0.5, length: 20, seed: 7, starts: vec![0], walks_per_start: 100, with_edges: false };
//! let all = walker.walks(&plan, 0..100, &run)?.value;
//!
//! // A walk depends only on the seed and its number, wherever it is made.
//! let last = walker.walks(&plan, 99..100, &Run::on(Device::Cpu))?.value;
//! assert_eq!(last.path(0), all.path(99));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Row distances
//!
//! ```
//! use nearwalk::compute::Run;
//! use nearwalk::compute::distance::{self, Op};
//! use nearwalk::data::Matrix;
//!
//! let (a, b) = (Matrix::new(vec![3.0_f64, 4.0], 2), Matrix::new(vec![0.0_f64, 0.0], 2));
//! let upstream = Matrix::new(vec![1.0_f64], 1);
//! let found = distance::rows(&a, &b, Op::HalfSquaredL2, Some(&upstream), &Run::default())?.value;
//! assert_eq!(found.values.get(0, 0), 12.5);
//! assert_eq!(found.gradients.map(|[for_a, _]| for_a), Some(a));
//! # Ok::<(), nearwalk::compute::Error>(())
//! ```

#![warn(missing_docs)]

pub mod compute;
pub mod data;
#[cfg(feature = "formats")]
pub mod geo;
#[cfg(feature = "formats")]
pub mod io;
#[cfg(feature = "tools")]
pub mod tools;

#[cfg(feature = "window")]
#[doc(hidden)]
pub mod app;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod checks;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod render;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod samples;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod scene;
