//! Every kernel, and every struct that the host fills or reads. The files in `kernels/` say what
//! the fields mean.

use super::{Address, Arg, Param, Pointer};
use crate::compute::Result;
use crate::compute::cuda::{Grid, Module};

super::declare! {
    "cuda/sort.cu" {
        fn count_digits(keys: Pointer<u64>, count: u32, passes: u32, digit_counts: Pointer<u32>);
        fn sort_by_digit(
            keys: Pointer<u64>, values: Pointer<u32>, count: u32, pass: u32, digit_counts: Pointer<u32>,
            next_tile: Pointer<u32>, tile_states: Pointer<u64>, sorted_keys: Pointer<u64>, sorted_values: Pointer<u32>,
        );
    }

    "cuda/scan.cu" {
        fn sum_tiles(counts: Pointer<u32>, count: u64, cap: u32, tile_sums: Pointer<u64>);
        fn scan_tile_sums(tile_sums: Pointer<u64>, tiles: u32);
        fn write_offsets(counts: Pointer<u32>, count: u64, cap: u32, tile_starts: Pointer<u64>, offsets: Pointer<u64>);
    }

    "search/tree/order.cu" {
        struct OrderFlags { has_crowd: u32, has_gaps: u32 }
        fn measure_frame(coordinates: Address, count: u32, frame: Address);
        fn make_keys(
            coordinates: Address, batches: Pointer<u32>, count: u32, frame: Address, bits: u32, last_key: u64,
            keys: Pointer<u64>, rows: Pointer<u32>,
        );
        fn gather_points(coordinates: Address, batches: Pointer<u32>, rows: Pointer<u32>, count: u32, points: Address);
        fn inspect_order(keys: Pointer<u64>, points: Address, count: u32, flags: Pointer<OrderFlags>);
        fn measure_crowds(keys: Pointer<u64>, points: Address, count: u32, frames: Address);
        fn refine_keys(
            keys: Pointer<u64>, points: Address, count: u32, frames: Address, bits: u32, new_keys: Pointer<u64>,
            rows: Pointer<u32>,
        );
        fn sample_keys(keys: Pointer<u64>, leaves: u32, leaf_keys: Pointer<u64>);
        fn find_batch_starts(
            keys: Pointer<u64>, count: u32, batch_count: u32, bits: u32, last_key: u64, starts: Pointer<u32>,
        );
        fn box_leaves(points: Address, leaves: u32, boxes: Address);
        fn box_parents(children: Address, child_count: u32, parents: Address);
    }

    "search/tree/search.cu" {
        struct Timebox { state: Pointer<u32>, first: u32, assigned: u32, ticks: u64 }
        struct Tree {
            points: Address, boxes: Address, level_starts: Pointer<u32>, leaf_keys: Pointer<u64>,
            batch_starts: Pointer<u32>, levels: u64,
        }
        struct Queries {
            points: Address, keys: Pointer<u64>, own_rows: Pointer<u32>, batches: Pointer<u32>, count: u64,
            lists_self: u64, first_leaf: u32, is_slice: u32,
        }
        struct Lists {
            offsets: Pointer<u64>, k: u64, limit: f64, indices: Pointer<u32>, distances: Address,
            of_query: Pointer<i64>, of_point: Pointer<i64>,
        }
        fn search_heaps(timebox: Timebox, tree: Tree, queries: Queries, lists: Lists, width: u32, capacity: u32);
        fn search_pools(
            timebox: Timebox, tree: Tree, queries: Queries, lists: Lists, width: u32, spill: Address, capacity: u32,
            buckets: u32,
        );
        fn count_within(
            timebox: Timebox, tree: Tree, queries: Queries, limit: f64, width: u32, cap: u32, enough: u32, most: u64,
            counts: Pointer<u32>, totals: Pointer<u64>,
        );
    }

    "search/tree/network.cu" {
        fn search_networks(
            timebox: Timebox, tree: Tree, queries: Queries, lists: Lists, capacity: u32, failure_average: Pointer<u32>,
        );
    }

    "search/tree/wide.cu" {
        fn select_columns(
            coordinates: Address, count: u32, columns: Pointer<u32>, selected: Address, has_gaps: Pointer<u32>,
        );
        fn gather_wide_points(
            coordinates: Address, batches: Pointer<u32>, rows: Pointer<u32>, count: u32, points: Address,
        );
        fn box_wide_leaves(points: Address, leaves: u32, boxes: Address);
        fn box_wide_parents(children: Address, child_count: u32, parents: Address);
    }

    "search/tree/components.cu" {
        fn seed_sets(tree: Tree, queries: Queries, limit: f64, parents: Pointer<u32>);
        fn join_sets(timebox: Timebox, tree: Tree, queries: Queries, limit: f64, parents: Pointer<u32>);
        fn find_lowest_rows(tree: Tree, count: u32, parents: Pointer<u32>, lowest: Pointer<u32>);
        fn label_rows(tree: Tree, count: u32, parents: Pointer<u32>, lowest: Pointer<u32>, labels: Pointer<u32>);
    }

    "search/tree/farthest.cu" {
        struct Quota { offset: u32, count: u32, first_row: u32 }
        struct Round { taken: u32, fresh: u32, candidate_count: u32, buckets_kept: u32 }
        struct Sampling {
            quotas: Pointer<Quota>, rounds: Pointer<Round>, leaders: Pointer<[u64; 2]>, of_blocks: Pointer<[u64; 2]>,
            histograms: Pointer<u32>, places: Pointer<u32>, gaps: Address, first_batch: u64, splits: u64,
        }
        fn update_gaps(tree: Tree, sampling: Sampling);
        fn count_buckets(tree: Tree, sampling: Sampling);
        fn list_candidates(tree: Tree, sampling: Sampling);
        fn sample_candidates(tree: Tree, sampling: Sampling, most: u32, rows: Pointer<u32>);
    }

    "search/link.cu" {
        fn count_arcs(lists: Lists, nodes: u32, mutual: u32, counts: Pointer<u32>);
        fn write_arcs(
            lists: Lists, nodes: u32, mutual: u32, starts: Pointer<u64>, node_bits: u32, keys: Pointer<u64>,
            targets: Pointer<u32>,
        );
        fn find_rows(sorted_keys: Pointer<u64>, arcs: u32, nodes: u32, node_bits: u32, offsets: Pointer<u32>);
        fn seed_nodes(offsets: Pointer<u32>, targets: Pointer<u32>, nodes: u32, parents: Pointer<u32>);
        fn join_nodes(offsets: Pointer<u32>, targets: Pointer<u32>, nodes: u32, parents: Pointer<u32>);
        fn find_roots(parents: Pointer<u32>, nodes: u32, roots: Pointer<u32>);
    }

    "search/components.cu" {
        fn count_members(roots: Pointer<u32>, count: u32, sizes: Pointer<u32>);
        fn key_groups(sizes: Pointer<u32>, count: u32, keys: Pointer<u64>, rows: Pointer<u32>);
        fn number_groups(
            keys: Pointer<u64>, rows: Pointer<u32>, count: u32, min_size: u64, numbers: Pointer<u32>,
            sizes: Pointer<u32>, kept: Pointer<u32>,
        );
        fn label_members(numbers: Pointer<u32>, count: u32, roots: Pointer<u32>);
    }

    "tools/" {
        struct Reducing {
            places: Pointer<u32>, given_offsets: Pointer<u32>, given: Pointer<u32>, cells: Address, rows: u32,
            columns: u32,
        }
        fn reduce_lists(tree: Tree, queries: Queries, lists: Lists, reducing: Reducing);
        fn find_places(tree: Tree, count: u32, places: Pointer<u32>);
        fn restore_rows(tree: Tree, count: u32, coordinates: Address);
    }

    "search/surface/balls.cu" {
        fn fit_balls(timebox: Timebox, tree: Tree, centres: Queries, radius: f64, units: f64, normals: Pointer<f32>);
    }

    "search/surface/cylinders.cu" {
        struct Cylinders {
            radius: f64, half_length: f64, depth: f64, registration_error: f64, units: f64, limb: f64,
        }
        fn measure_cylinders(
            timebox: Timebox, scan: Tree, reference: Tree, centres: Queries, axes: Pointer<[f64; 3]>,
            cylinders: Cylinders, changes: Pointer<f64>,
        );
    }

    "search/surface/faces.cu" {
        fn widen_boxes(tree: Tree, triangles: Pointer<[f64; 12]>, level: u32);
        fn measure_to_faces(
            timebox: Timebox, tree: Tree, triangles: Pointer<[f64; 12]>, points: Queries, is_signed: u32,
            distances: Pointer<f64>,
        );
    }

    "search/brute_force/rows.cu" {
        struct Rows { values: Address, kinds: Pointer<u8>, dim: u64 }
        struct Frame { centre: Address, scale: f64 }
        struct Frames { all: Pointer<Frame>, balls: Pointer<u64> }
        struct PileFlags { has_collision: u32, has_large_pile: u32 }
        fn classify_rows(values: Address, count: u32, dim: u32, kinds: Pointer<u8>, has_gaps: Pointer<u32>);
        fn shuffle_keys(batches: Pointer<u32>, count: u32, bits: u32, keys: Pointer<u64>, rows: Pointer<u32>);
        fn ascending_keys(kinds: Pointer<u8>, batches: Pointer<u32>, count: u32, keys: Pointer<u64>, rows: Pointer<u32>);
        fn find_centre(rows: Rows, count: u32, centre: Address);
        fn measure_offsets(
            rows: Rows, selected: Pointer<u32>, count: u32, frames: Frames, offsets: Address, reaches: Address,
            zeros: Pointer<u32>,
        );
        fn gather_rows(order: Pointer<u32>, places: Pointer<u32>, count: u32, rows: Pointer<u32>);
        fn ball_keys(
            nearest: Pointer<u64>, order: Pointer<u32>, count: u32, balls: u32, keys: Pointer<u64>, rows: Pointer<u32>,
        );
        fn find_ball_starts(sorted_keys: Pointer<u64>, count: u32, balls: u32, starts: Pointer<u32>);
        fn hash_rows(
            rows: Rows, selected: Pointer<u32>, batches: Pointer<u32>, count: u32, hashes: Pointer<u64>,
            hashed_rows: Pointer<u32>,
        );
        fn count_copies(
            rows: Rows, batches: Pointer<u32>, hashes: Pointer<u64>, sorted_rows: Pointer<u32>, count: u32, large: u32,
            copies: Pointer<[u32; 3]>, flags: Pointer<PileFlags>,
        );
        fn hide_copies(
            order: Pointer<u32>, count: u32, copies: Pointer<[u32; 3]>, shown: u32, terms: Pointer<[f32; 2]>,
            shown_terms: Pointer<[f32; 2]>,
        );
    }

    "search/brute_force/direct.cu" {
        struct Tile { first_query: u32, queries: u32, first_place: u32, places: u32, sampled: u32 }
        struct Pass {
            tiles: Pointer<Tile>, query_rows: Pointer<u32>, own_rows: Pointer<u32>, order: Pointer<u32>,
            minima: Address, bounds: Address, counts: Pointer<u32>, candidates: Address, rooms: Address, queries: u64,
            groups: u64, capacity: u64, crowded_groups: u64, skips_self: u64,
        }
        fn direct_minima(queries: Rows, points: Rows, pass: Pass, splits: u32);
        fn direct_candidates(queries: Rows, points: Rows, pass: Pass, splits: u32);
    }

    "search/brute_force/stream.cu" {
        struct Distances { values: Address, stride: u64, has_gaps: Pointer<u32> }
        fn stream_distances(queries: Rows, points: Rows, pass: Pass, splits: u32, distances: Distances);
        fn stream_minima(pass: Pass, splits: u32, distances: Distances);
        fn stream_candidates(pass: Pass, splits: u32, distances: Distances);
    }

    "search/brute_force/filter.cu" {
        struct Packing {
            residual_weight: f64, norm_weight: f64, longest: f64, floor: f64, padded_dim: u64, are_queries: u64,
        }
        struct Halves { queries: Address, points: Address, point_terms: Pointer<[f32; 2]>, row_bytes: u64 }
        fn pack_rows(
            rows: Rows, selected: Pointer<u32>, count: u32, frames: Frames, packing: Packing, half_pairs: Address,
            terms: Pointer<[f32; 2]>,
        );
        fn filter_minima(halves: Halves, pass: Pass, splits: u32);
        fn filter_candidates(halves: Halves, pass: Pass, splits: u32);
        fn find_nearest(
            halves: Halves, query_terms: Pointer<[f32; 2]>, pass: Pass, splits: u32, most_margins: f64,
            first_entries: Pointer<u32>, nearest: Pointer<u64>,
        );
        fn find_clearances(
            halves: Halves, query_terms: Pointer<[f32; 2]>, pass: Pass, splits: u32, nearest: Pointer<u64>,
            clearances: Pointer<u32>,
        );
    }

    "search/brute_force/select.cu" {
        struct Filtered {
            query_terms: Pointer<[f32; 2]>, point_terms: Pointer<[f32; 2]>, copies: Pointer<[u32; 3]>, frames: Frames,
        }
        fn set_bounds(pass: Pass, lists: Lists, filtered: Filtered);
        fn rank_candidates(queries: Rows, points: Rows, pass: Pass, lists: Lists, filtered: Filtered);
    }

    "search/brute_force/farthest.cu" {
        fn sample_rows(
            rows: Rows, order: Pointer<u32>, starts: Pointer<u32>, quotas: Pointer<Quota>, gaps: Address, first: u32,
            last: u32, chosen: Pointer<u32>,
        );
    }

    "search/small/pack.cu" {
        struct PackedRows { quads: Address, kinds: Pointer<u8>, row_quads: u64 }
        fn pack_quads(values: Address, count: u32, dim: u32, packed: PackedRows, is_unusual: Pointer<u32>);
    }

    "search/small/scan.cu" {
        struct BatchStart { task: u32, query: u32, point: u32 }
        struct Scanned { starts: Pointer<BatchStart>, step: BatchStart, batches: u32, width: u32, skips_self: u32 }
        fn scan_batches(
            query_rows: PackedRows, points: PackedRows, scanned: Scanned, lists: Lists, first_task: u32, end_task: u32,
        );
    }

    "search/small/farthest.cu" {
        struct SampledBatch { begin: u32, end: u32, quota: Quota }
        fn sample_batches(rows: PackedRows, batches: Pointer<SampledBatch>, chosen: Pointer<u32>);
    }

    "distance/distance.cu" {
        struct RowPairs {
            a: Address, b: Address, upstream: Address, values: Address, for_a: Address, for_b: Address, rows: u64,
            dim: u64, b_step: u64,
        }
        fn distances(pairs: RowPairs);
    }

    "walk/bipartite.cu" {
        fn find_odd_cycle(
            offsets: Pointer<u32>, targets: Pointer<u32>, nodes: u32, links: Pointer<u64>, is_found: Pointer<u32>,
        );
    }

    "walk/walk.cu" {
        struct Alias { threshold: u32, arc: u32 }
        struct Graph {
            offsets: Pointer<u32>, targets: Pointer<u32>, aliases: Pointer<Alias>, shares: Pointer<f64>,
            sums: Pointer<f64>, heaviest: Pointer<f64>, sets: Pointer<u32>,
        }
        struct Bias {
            divisors: [f64; 3], thresholds: [u64; 3], return_height: f64, return_excess: f64,
            lowered_return_threshold: u64, lowered_return_excess: f64, common_excess: f64, lowering_degree: u32,
            spare_attempts: u32,
        }
        struct Walks {
            starts: Pointer<u32>, start_count: u64, seed_key: u64, first: u64, count: u32, length: u32,
            nodes: Address, edges: Address, arc_numbers: Pointer<u32>,
        }
        struct Pause { walk: u32, step: u32 }
        struct Scan {
            totals: [f64; 3], left: f64, left_in_chosen: f64, pass: u32, arcs_done: u32, back_done: u32, stretches: u32,
            chosen_first: u32, chosen_count: u32,
        }
        struct PendingStep { draws: u64, tried: u64, scan: Scan }
        fn fill_sets(graph: Graph, nodes: u32, sets: Pointer<u32>);
        fn walk(timebox: Timebox, graph: Graph, bias: Bias, walks: Walks, pauses: Pointer<Pause>, paused: Pointer<u32>);
        fn resume_walks(
            timebox: Timebox, graph: Graph, bias: Bias, walks: Walks, pauses: Pointer<Pause>, pending_steps: Pointer<PendingStep>,
            count: u32, unfinished: Pointer<u32>,
        );
        fn count_visits(arcs: Pointer<u32>, steps: u64, visits: Pointer<u64>);
    }

    "embed/embed.cu" {
        struct Model {
            vectors: Address, contexts: Address, paces: Pointer<f32>, negatives: Pointer<u32>, negative_count: u64,
            negatives_per_pair: u64, window: u64,
        }
        fn train(
            timebox: Timebox, model: Model, walks: Pointer<u32>, walk_count: u64, walk_nodes: u64, key: u64,
            first_rate: f64, end_rate: f64, totals: Pointer<f64>,
        );
    }

    "layout/layout.cu" {
        struct Constants {
            load: f64, spacing: f32, elastic_limit: f32, limit: f32, momentum: f32, far: f32, coincident: f32,
            max_crowding: f32, least_work: f32,
        }
        struct CellTree { cells: Pointer<[f32; 4]>, radii: Pointer<f32>, level_starts: Pointer<u32>, levels: u64 }
        fn key_bodies(bodies: Pointer<[f32; 4]>, count: u32, keys: Pointer<u64>, nodes: Pointer<u32>);
        fn gather_bodies(bodies: Pointer<[f32; 4]>, nodes: Pointer<u32>, count: u32, tree: CellTree);
        fn join_cells(tree: CellTree, level: u32);
        fn pull_springs(
            bodies: Pointer<[f32; 4]>, offsets: Pointer<u64>, springs: Pointer<[u32; 2]>, count: u32,
            constants: Constants, forces: Pointer<[f32; 4]>, work: Pointer<u64>,
        );
        fn move_bodies(
            timebox: Timebox, tree: CellTree, nodes: Pointer<u32>, pulls: Pointer<[f32; 4]>, count: u32,
            constants: Constants, work: Pointer<u64>, motions: Pointer<[f32; 4]>, bodies: Pointer<[f32; 4]>,
        );
    }

    "project/ties.cu" {
        fn weigh_lists(indices: Pointer<u32>, distances: Address, rows: u32, k: u32, strengths: Pointer<f32>);
        fn join_ends(
            indices: Pointer<u32>, strengths: Pointer<f32>, rows: u32, k: u32, joined: Pointer<u32>,
            keys: Pointer<u64>, entries: Pointer<u32>,
        );
        fn find_ties(sorted_keys: Pointer<u64>, rows: u32, k: u32, offsets: Pointer<u64>);
        fn write_ties(
            indices: Pointer<u32>, joined: Pointer<u32>, sorted_keys: Pointer<u64>, sorted_entries: Pointer<u32>,
            rows: u32, k: u32, offsets: Pointer<u64>, ties: Pointer<[u32; 2]>,
        );
    }

    "project/epoch.cu" {
        struct Curve { log2_a: f32, b: f32 }
        struct Epoch { key: u64, number: u32, most_ties: u32, placed: u32, rate: f32, curve: Curve }
        fn run_epoch(
            timebox: Timebox, epoch: Epoch, offsets: Pointer<u64>, ties: Pointer<[u32; 2]>, placed: Pointer<u32>,
            rows: u32, positions: Address, moved: Address,
        );
    }

    "interop/convert.cu" {
        struct Survey {
            largest_source: u64, largest_target: u64, largest_start: u64, is_unsorted: u64, has_repeats: u64,
            has_long_rows: u64,
        }
        struct Screened {
            points: Address, queries: Address, point_count: u64, dim: u64, is_double: u64, tiny: f64, large: f64,
        }
        fn find_runs(ids: Pointer<i64>, rows: u64, capacity: u64, runs: Pointer<[i64; 2]>);
        fn tabulate_runs(ids: Pointer<i64>, rows: u32, capacity: u32, words: Pointer<u32>);
        fn number_rows(splits: Pointer<u32>, batch_count: u32, rows: u32, batches: Pointer<u32>);
        fn place_lists(batches: Pointer<[u64; 3]>, batch_count: u32, queries: u32, offsets: Pointer<u64>);
        fn measure_lists(indices: Pointer<u32>, queries: u32, k: u32, lengths: Pointer<u32>);
        fn write_edges(
            indices: Pointer<u32>, entries: u64, k: u64, offsets: Pointer<u64>, of_query: Pointer<i64>,
            of_point: Pointer<i64>,
        );
        fn to_i64(rows: Pointer<u32>, count: u64, tensors: Pointer<i64>);
        fn copy_rows(values: Address, selected: Pointer<u32>, count: u64, words: u64, gathered: Address);
        fn screen_rows(rows: Screened, count: u64, slots: Pointer<u32>, slot_count: u64, is_unsafe: Pointer<u32>);
        fn survey_walks(
            sources: Pointer<i64>, targets: Pointer<i64>, arcs: u64, targets_u32: Pointer<u32>, starts: Pointer<i64>,
            walks: u64, starts_u32: Pointer<u32>, short_row: u32, survey: Pointer<Survey>,
        );
        fn find_offsets(sorted_sources: Pointer<i64>, arcs: u32, nodes: u32, offsets: Pointer<u32>);
        fn key_arcs(
            sources: Pointer<i64>, targets: Pointer<u32>, arcs: u32, node_bits: u32, keys: Pointer<u64>,
            places: Pointer<u32>,
        );
        fn unpack_arcs(
            sorted_keys: Pointer<u64>, arcs: u32, nodes: u32, node_bits: u32, offsets: Pointer<u32>,
            targets: Pointer<u32>,
        );
        fn find_heaviest(
            sorted_keys: Pointer<u64>, arcs: u32, node_bits: u32, offsets: Pointer<u32>, heaviest: Pointer<f64>,
        );
    }
}
