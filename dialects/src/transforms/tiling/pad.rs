//! Tiling of `tensor.pad`.

use transform_ir::prelude::*;

use super::index::{max, min, sub};
use super::{Tile, Tileable, TiledOp};
use crate::linalg::IteratorType;
use crate::slice::static_list;
use crate::tensor::{self, Generate, Pad};
use crate::{arith, scf};

/// What one tile of a padded tensor is made of.
struct PaddedTile {
    /// The part of the source that lies in the tile.
    source: Tile,
    low: Vec<OpFoldResult>,
    high: Vec<OpFoldResult>,
    /// Whether the tile is known to miss the source.
    is_all_padding: bool,
    /// Tells at run time whether the tile misses the source.
    misses_source: Option<Value>,
}

impl PaddedTile {
    fn new(rw: &mut Rewriter, pad: Pad, tile: &Tile) -> Self {
        let (low, high) = (pad.low_padding(rw), pad.high_padding(rw));
        let mut padded =
            Self { source: tile.clone(), low, high, is_all_padding: false, misses_source: None };
        for dim in 0..tile.sizes.len() {
            padded.narrow(rw, pad, dim);
        }
        padded
    }

    fn narrow(&mut self, rw: &mut Rewriter, pad: Pad, dim: usize) {
        let (offset, size, low) = (self.source.offsets[dim], self.source.sizes[dim], self.low[dim]);
        let [has_low, has_high] = [low, self.high[dim]].map(|it| it.constant_int(rw) != Some(0));
        if !has_low && !has_high {
            return;
        }
        let zero = OpFoldResult::index(0);
        let extent = tensor::dim(rw, pad.source(rw), dim);
        let (mut before, mut start) = (zero, offset);
        if has_low {
            before = sub(rw, low, offset);
            before = max(rw, zero, before);
            start = sub(rw, offset, low);
            start = max(rw, start, zero);
        }
        start = min(rw, start, extent);
        let (available, wanted) = (sub(rw, extent, start), sub(rw, size, before));
        self.is_all_padding |= available.constant_int(rw) == Some(0);
        let mut length = min(rw, available, wanted);
        if has_low {
            length = max(rw, length, zero);
        }
        self.note_length(rw, length);
        (self.source.offsets[dim], self.source.sizes[dim], self.low[dim]) = (start, length, before);
        if has_high {
            let rest = sub(rw, size, length);
            self.high[dim] = sub(rw, rest, before);
        }
    }

    fn note_length(&mut self, rw: &mut Rewriter, length: OpFoldResult) {
        match length.constant_int(rw) {
            Some(length) => self.is_all_padding |= length == 0,
            None => {
                let [length, zero] =
                    [length, OpFoldResult::index(0)].map(|it| arith::index_value(rw, it));
                let is_empty =
                    arith::CmpI::create(rw, arith::CmpIPredicate::Eq, length, zero).result(rw);
                let either = |earlier| arith::OrI::create(rw, is_empty, earlier).result(rw);
                self.misses_source = Some(self.misses_source.map_or(is_empty, either));
            }
        }
    }
}

#[attach]
impl Tileable for Pad {
    fn loop_kinds(&self, ir: &Ir) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; self.static_low(ir).len()]
    }

    fn loop_extents(&self, rw: &mut Rewriter) -> Vec<OpFoldResult> {
        self.result_sizes(rw)
    }

    fn tile(&self, rw: &mut Rewriter, tile: &Tile, _: &[Value]) -> Result<TiledOp, Refusal> {
        if self.uniform_element(rw).is_none() {
            return Err("cannot tile a pad whose padding depends on the position".into());
        }
        let crops = |amount: &OpFoldResult| amount.constant_int(rw).is_some_and(|it| it < 0);
        if self.low_padding(rw).iter().chain(&self.high_padding(rw)).any(crops) {
            return Err("cannot tile a pad with negative padding".into());
        }
        let padded = PaddedTile::new(rw, *self, tile);
        let ty = self.padded(rw).ty(rw).with_shape(&static_list(&tile.sizes));
        let only_padding = |rw: &mut Rewriter| {
            let element = self.materialize_element(rw).expect("the padding is uniform");
            *Generate::build_uniform(rw, &tile.sizes, element)
        };
        let with_source = |rw: &mut Rewriter| {
            let source = padded.source.extract_from(rw, self.source(rw));
            *self.rebuild(rw, source, &padded.low, &padded.high, None)
        };
        let typed = |rw: &mut Rewriter, op: Op| tensor::cast_to(rw, op.result(rw, 0), ty);
        let (op, value) = match padded.misses_source.filter(|_| !padded.is_all_padding) {
            // Bufferization cannot take an empty slice at the source's end, so avoid making one.
            Some(condition) => {
                let choice = scf::If::build(rw, condition, &[ty], true);
                let mut branch = |number, build: &dyn Fn(&mut Rewriter) -> Op| {
                    let block = choice.region(rw, number).entry(rw).expect("both branches exist");
                    rw.at(InsertPoint::End(block), |rw| {
                        let op = build(rw);
                        let value = typed(rw, op);
                        scf::Yield::create(rw, &[value]);
                        op
                    })
                };
                branch(0, &only_padding);
                (branch(1, &with_source), choice.result(rw, 0))
            }
            None => {
                let op = if padded.is_all_padding { only_padding(rw) } else { with_source(rw) };
                (op, typed(rw, op))
            }
        };
        Ok(TiledOp { op, parts: vec![(value, tile.clone())] })
    }

    fn iterations_for(&self, _: &mut Rewriter, _: usize, part: &Tile) -> Result<Tile, Refusal> {
        Ok(part.clone())
    }

    fn reads_destination(&self, _: &Ir, _: usize) -> bool {
        false
    }
}
