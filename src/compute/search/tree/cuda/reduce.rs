//! Searches a slice of the queries at a time, and reduces its lists where they lie; see
//! `kernels/search/tree/reduce.cuh`.

use super::query::{SortedQueries, TreeSearcher};
use super::space::{Builder, Space};
use super::{Built, Tree, surface};
use crate::compute::cuda::abi::{self, Arg};
use crate::compute::cuda::{Grid, Module, Program, Variant, WARP};
use crate::compute::search::Metric;
use crate::compute::search::cloud::DeviceCloud;
use crate::compute::search::gpu::Searcher;
use crate::compute::search::lists::{Columns, Lists, Shape};
use crate::compute::search::reduce::{Cell, Kernel, MOST_COLUMNS, download_columns};
use crate::compute::search::request::Request;
use crate::compute::{Phase, Result, Timings};
use crate::data::parallel::blocks;
use crate::data::{Float, Progress};

/// Enough neighbours to keep a GPU busy.
const SLICE_ENTRIES: usize = 1 << 24;

fn program<V: Cell>(space: Space, file: &'static str) -> Program {
    (space.traversal_program(file, false))
        .define("MOST_COLUMNS", MOST_COLUMNS)
        .define("CELL_BYTES", size_of::<V>())
        .define("CELL_IS_FLOAT", V::IS_FLOAT)
}

/// Every reduction, and the searches for surfaces.
pub fn reduction_variants() -> impl Iterator<Item = Variant> {
    let space = |width, dim| Space::under(Metric::L2, width, dim);
    let reductions = Program::files_in("tools/").flat_map(move |file| {
        [
            program::<f32>(space(4, 2), file),
            program::<f64>(space(8, 3), file),
            program::<u32>(space(4, 32), file),
        ]
    });
    reductions.chain(surface::programs()).map(Variant::from)
}

/// `queries` is the tree of separate ones. The lists must have a greatest length.
pub fn reduce<T: Float, V: Cell, const N: usize>(
    (builder, tree): Built<T>,
    queries: Option<&Tree<T>>,
    request: &Request<T>,
    kernel: Kernel,
    progress: &Progress,
    timings: &mut Timings,
) -> Result<[Vec<V>; N]> {
    let gpu = builder.gpu;
    let count = request.query_count();
    let length = request.neighbourhood.max_len() as usize;
    let reducer = gpu.module(program::<V>(builder.space, kernel.file), timings)?;
    let (kernels, networks) = builder.load_search(&tree, count, request.neighbourhood, timings)?;
    let given = gpu.measure(timings, Phase::Upload, || {
        let upload = |[offsets, numbers]: [&[u32]; 2]| -> Result<_> {
            Ok((gpu.upload(offsets)?, gpu.upload(numbers)?))
        };
        kernel.given.map(upload).transpose()
    })?;
    progress.begin("Finding neighbours", count as u64);
    let cells = gpu.measure(timings, Phase::Query, || {
        let queries = queries.map(|queries| sorted(&builder, &reducer, &tree, queries));
        let mut searcher = TreeSearcher {
            queries: queries.transpose()?,
            builder,
            kernels,
            networks,
            tree,
            slice: None,
            lists_self: false,
            limit: request.limit().into(),
            counts_dropped: false,
            progress: progress.clone(),
        };
        let tree = searcher.tree.clone();
        let places = gpu.allocate::<u32>(tree.count)?;
        // SAFETY: each of the tree's rows has a place.
        unsafe { reducer.find_places(Grid::covering(tree.count), &*tree, tree.count, &places) }?;
        let cells = gpu.allocate::<V>(N * count)?;
        let (given_offsets, given) = given.unzip();
        let reducing = abi::Reducing {
            places: places.arg(),
            given_offsets: given_offsets.arg(),
            given: given.arg(),
            cells: cells.arg(),
            rows: count.arg(),
            columns: N.arg(),
        };
        let entry_bytes = size_of::<u32>() + size_of::<T>();
        let entries = gpu.fitting(SLICE_ENTRIES.min(count * length), entry_bytes)?;
        let slice_queries = entries.div_ceil(length).next_multiple_of(WARP);
        let columns = Columns::Neighbours {
            indices: &gpu.allocate(slice_queries * length)?,
            distances: &gpu.allocate(slice_queries * length)?,
        };
        for slice in blocks(count, slice_queries) {
            let shape = Shape {
                offsets: None,
                longest: length,
                total: slice.len() * length,
            };
            let lists = Lists {
                shape,
                columns,
                limit: searcher.limit,
            };
            let grid = Grid::covering(slice.len());
            searcher.slice = Some(slice.clone());
            searcher.write(shape, columns)?;
            // SAFETY: each of the slice's queries has just got a list of the tree's rows, and has a
            // row in every column.
            unsafe { reducer.reduce_lists(grid, &*tree, &searcher, &lists, reducing) }?;
            progress.advance(slice.len() as u64)?;
        }
        Ok(cells)
    })?;
    gpu.measure(timings, Phase::Download, || download_columns(gpu, &cells))
}

/// Another tree's points as queries of `tree`, with no second upload.
fn sorted<T: Float>(
    builder: &Builder,
    reducer: &Module,
    tree: &Tree<T>,
    queries: &Tree<T>,
) -> Result<SortedQueries> {
    let (count, dim) = (queries.count, builder.space.dim());
    let coordinates = builder.gpu.allocate(count * dim)?;
    // SAFETY: there is room for each of the rows, and the trees are of this module's space.
    unsafe { reducer.restore_rows(Grid::covering(count), queries, count, &coordinates) }?;
    let cloud = DeviceCloud {
        coordinates,
        dim,
        batches: None,
        count,
        batch_count: 1,
    };
    SortedQueries::new(builder, tree, cloud, None)
}
