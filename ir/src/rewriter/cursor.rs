//! Where new ops go, and the location that they get.

use super::Rewriter;
use crate::{Block, Location, Op};

/// A place between ops. Ops created one after another at any of these stand in the order of creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InsertPoint {
    /// Just before the op.
    Before(Op),
    /// Before the op that now follows this one.
    After(Op),
    /// Before the op that is now first in the block.
    Start(Block),
    /// At the end of the block.
    End(Block),
}

#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// Always `Before` or `End`.
    point: Option<InsertPoint>,
    location: Location,
}

impl Default for Cursor {
    fn default() -> Self {
        Cursor { point: None, location: Location::UNKNOWN }
    }
}

impl Rewriter {
    /// Chooses where created ops go. If the op that marks the place is erased or moved, the place stays.
    #[inline]
    pub fn set_insertion_point(&mut self, point: InsertPoint) {
        self.cursor.point = Some(match point {
            InsertPoint::Before(_) | InsertPoint::End(_) => point,
            InsertPoint::After(_) | InsertPoint::Start(_) => {
                let (block, next) = self.resolve(point);
                next.map_or(InsertPoint::End(block), InsertPoint::Before)
            }
        });
    }

    /// Where created ops go, if that has been chosen.
    pub fn insertion_point(&self) -> Option<InsertPoint> {
        self.cursor.point
    }

    /// Runs `body` with another insertion point, then restores the point and the location.
    pub fn at<T>(&mut self, point: InsertPoint, body: impl FnOnce(&mut Rewriter) -> T) -> T {
        let saved = self.cursor;
        self.set_insertion_point(point);
        let result = body(self);
        self.cursor = saved;
        result
    }

    /// The location that builders give to created ops.
    #[inline]
    pub fn location(&self) -> Location {
        self.cursor.location
    }

    /// Chooses the location that builders give to created ops.
    #[inline]
    pub fn set_location(&mut self, location: Location) {
        self.cursor.location = location;
    }

    /// Makes created ops go before `op` and take its location.
    #[inline]
    pub fn position_before(&mut self, op: impl Into<Op>) {
        let op = op.into();
        self.cursor = Cursor { point: Some(InsertPoint::Before(op)), location: op.location(self) };
    }

    /// The block of `point`, and the op that follows it there.
    #[inline]
    pub(super) fn resolve(&self, point: InsertPoint) -> (Block, Option<Op>) {
        let block_of = |op: Op| {
            op.block(self).unwrap_or_else(|| {
                panic!("cannot insert beside a '{}' op that is in no block", op.name(self))
            })
        };
        match point {
            InsertPoint::Before(op) => (block_of(op), Some(op)),
            InsertPoint::After(op) => (block_of(op), op.next(self)),
            InsertPoint::Start(block) => (block, block.first_op(self)),
            InsertPoint::End(block) => (block, None),
        }
    }

    /// The insertion point, checked to be a place that may change.
    #[inline]
    pub(super) fn destination(&self) -> (Block, Option<Op>) {
        let (block, next) = self.resolve(
            self.cursor.point.expect("an op was created before an insertion point was set"),
        );
        self.check_block_mutable(block);
        (block, next)
    }

    /// Keeps the insertion point in place when `op`, which may mark it, is about to leave.
    #[inline]
    pub(super) fn step_cursor_past(&mut self, op: Op) {
        if self.cursor.point == Some(InsertPoint::Before(op)) && op.block(self).is_some() {
            self.set_insertion_point(InsertPoint::After(op));
        }
    }
}
