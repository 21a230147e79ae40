//! Indexing maps written in index notation, for the table of named ops.

use std::sync::OnceLock;

use transform_ir::prelude::*;

/// The loops of an op and the indices of its operands, as in `i j k: i k, k j, i j`.
///
/// `w+kw` is a sliding window: the n-th of them scales its two loops by the op's n-th stride and
/// dilation.
pub(super) struct Formula {
    text: &'static str,
    unscaled: OnceLock<Vec<AffineMap>>,
}

impl Formula {
    pub(super) const fn new(text: &'static str) -> Self {
        Self { text, unscaled: OnceLock::new() }
    }

    /// The maps when all strides and dilations are one.
    pub(super) fn maps(&self) -> &[AffineMap] {
        self.unscaled.get_or_init(|| self.scaled_maps(&[], &[]))
    }

    /// The maps with these strides and dilations, of which missing ones are one.
    pub(super) fn maps_with(&self, strides: &[i64], dilations: &[i64]) -> Vec<AffineMap> {
        if strides.iter().chain(dilations).all(|&factor| factor == 1) {
            return self.maps().to_vec();
        }
        self.scaled_maps(strides, dilations)
    }

    fn scaled_maps(&self, strides: &[i64], dilations: &[i64]) -> Vec<AffineMap> {
        let (loops, operands) = self.text.split_once(':').expect("a formula starts with its loops");
        let loops: Vec<&str> = loops.split_whitespace().collect();
        let counter = |name: &str| {
            AffineExpr::dim(loops.iter().position(|&it| it == name).expect("each index is a loop"))
        };
        let (mut strides, mut dilations) = (strides.iter().copied(), dilations.iter().copied());
        let mut index = |index: &str| match index.split_once('+') {
            Some((position, tap)) => {
                counter(position) * strides.next().unwrap_or(1)
                    + counter(tap) * dilations.next().unwrap_or(1)
            }
            None => counter(index),
        };
        let map = |indices: &str| {
            let results: Vec<AffineExpr> = indices.split_whitespace().map(&mut index).collect();
            AffineMap::new(loops.len(), 0, &results)
        };
        operands.split(',').map(map).collect()
    }

    /// How many dimensions the sliding window has.
    pub(super) fn num_windows(&self) -> usize {
        self.text.matches('+').count()
    }
}
