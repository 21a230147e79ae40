//! Reading a region.

use smallvec::SmallVec;

use super::{Block, Ir, Op, Region, Value};

/// The regions of an op. It does not borrow the IR.
#[derive(Clone, Debug)]
pub struct Regions(smallvec::IntoIter<[Region; 4]>);

impl Regions {
    #[inline]
    pub(crate) fn new(regions: &[Region]) -> Self {
        let list = match *regions {
            [] => SmallVec::new(),
            [only] => SmallVec::from_buf_and_len([only; 4], 1),
            _ => SmallVec::from_slice(regions),
        };
        Regions(list.into_iter())
    }

    /// The region at `index`.
    pub fn get(&self, index: usize) -> Option<Region> {
        self.0.as_slice().get(index).copied()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.len() == 0
    }

    /// The regions as a vector.
    pub fn to_vec(&self) -> Vec<Region> {
        self.0.as_slice().to_vec()
    }
}

impl Iterator for Regions {
    type Item = Region;

    #[inline]
    fn next(&mut self) -> Option<Region> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for Regions {
    fn next_back(&mut self) -> Option<Region> {
        self.0.next_back()
    }
}

impl ExactSizeIterator for Regions {}

impl Region {
    /// Whether it was erased, or its creation rolled back.
    pub fn is_erased(self, ir: &Ir) -> bool {
        ir.regions.get(self.index()).is_none_or(|data| data.erased)
    }

    /// Its blocks, in order.
    #[inline]
    pub fn blocks(self, ir: &Ir) -> impl Iterator<Item = Block> + Clone {
        std::iter::successors(self.entry(ir), |block| block.next(ir))
    }

    /// Its first block.
    #[inline]
    pub fn entry(self, ir: &Ir) -> Option<Block> {
        ir.region(self).first_block
    }

    /// Its last block.
    pub fn last_block(self, ir: &Ir) -> Option<Block> {
        ir.region(self).last_block
    }

    /// Its block, if it has exactly one.
    #[inline]
    pub fn single_block(self, ir: &Ir) -> Option<Block> {
        let data = ir.region(self);
        data.first_block.filter(|_| data.first_block == data.last_block)
    }

    /// Whether it has no blocks.
    #[inline]
    pub fn is_empty(self, ir: &Ir) -> bool {
        self.entry(ir).is_none()
    }

    /// The arguments of its first block.
    pub fn arguments(self, ir: &Ir) -> &[Value] {
        self.entry(ir).map_or(&[], |block| block.arguments(ir))
    }

    /// The ops that stand directly in it.
    pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.blocks(ir).flat_map(|block| block.ops(ir))
    }

    /// The op that it belongs to.
    #[inline]
    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        ir.region(self).parent
    }

    /// The region around its op.
    #[inline]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_op(ir)?.parent_region(ir)
    }

    /// Its position among its op's regions; 0 if it has no op.
    pub fn index_in_parent(self, ir: &Ir) -> usize {
        let siblings = self.parent_op(ir).map_or(&[][..], |op| op.region_slice(ir));
        siblings.iter().position(|&region| region == self).unwrap_or(0)
    }

    /// Whether `other` is this region or is nested in it.
    pub fn is_ancestor_of(self, ir: &Ir, other: Region) -> bool {
        std::iter::successors(Some(other), |region| region.parent_region(ir))
            .any(|region| region == self)
    }

    /// Whether `op` is in it, at any depth.
    pub fn contains(self, ir: &Ir, op: Op) -> bool {
        op.parent_region(ir).is_some_and(|region| self.is_ancestor_of(ir, region))
    }

    /// Whether `value` is defined in it, at any depth.
    pub fn defines(self, ir: &Ir, value: Value) -> bool {
        value.region(ir).is_some_and(|region| self.is_ancestor_of(ir, region))
    }
}
