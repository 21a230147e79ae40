//! Transposing rows in registers, with the shuffles that x86 has an instruction for.
//!
//! A register is made of blocks of four lanes. Two rounds transpose each block across four rows, first
//! single lanes and then pairs. The later rounds move whole blocks.

use transform_ir::prelude::*;

use super::parts::shuffle;

const BLOCK: i64 = 4;

/// In each block, takes `run` lanes from either row in turn, out of its lower or upper `half`.
fn zip_within_blocks(width: i64, run: i64, half: i64) -> Vec<i64> {
    let source = |lane: i64| {
        let within = lane % BLOCK;
        let row = within / run % 2;
        let taken = within / (2 * run) * run + within % run;
        row * width + lane - within + 2 * half + taken
    };
    (0..width).map(source).collect()
}

/// Takes every other block of both rows, starting with block `first`.
fn alternate_blocks(width: i64, first: i64) -> Vec<i64> {
    (0..2 * width).filter(|lane| lane / BLOCK % 2 == first).collect()
}

/// Rows of `width` lanes that hold the transpose of `rows` in row-major order. The matrix is 4 by 8,
/// 8 by 8 or 16 by 16.
pub(super) fn transpose(rw: &mut Rewriter, mut rows: Vec<Value>, width: i64) -> Vec<Value> {
    for run in [1, 2] {
        let halves = [0, 1].map(|half| zip_within_blocks(width, run, half));
        let mut zipped = Vec::new();
        for (first, second) in pairs(&rows, run as usize) {
            zipped.extend(halves.iter().map(|lanes| shuffle(rw, first, second, lanes)));
        }
        rows = zipped;
    }
    let parities = [0, 1].map(|first| alternate_blocks(width, first));
    let distances: &[usize] = match rows.len() {
        4 => &[1],
        8 => &[4],
        _ => &[4, 8],
    };
    for &distance in distances {
        let mut moved = Vec::new();
        for group in rows.chunks((2 * distance).max(BLOCK as usize)) {
            for lanes in &parities {
                moved.extend(pairs(group, distance).map(|(a, b)| shuffle(rw, a, b, lanes)));
            }
        }
        rows = moved;
    }
    rows
}

/// Pairs each row with the one that is `distance` after it, each row once.
fn pairs(rows: &[Value], distance: usize) -> impl Iterator<Item = (Value, Value)> {
    let groups = rows.chunks(2 * distance);
    groups.flat_map(move |group| (0..distance).map(move |row| (group[row], group[row + distance])))
}
