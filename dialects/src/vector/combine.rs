//! The `arith` op that each kind of reduction repeats.

use transform_ir::prelude::*;

use super::CombiningKind;
use crate::arith;

/// Creates the op that combines two scalars or vectors, and returns its result.
pub type Combine = fn(&mut Rewriter, Value, Value) -> Value;

impl CombiningKind {
    /// How to combine two values of type `ty` in this way, if `arith` has an op for that.
    pub fn combiner(self, ty: Type) -> Option<Combine> {
        use CombiningKind::*;
        let element = ty.element_type();
        if element.is_float() {
            return Some(match self {
                Add => |rw, a, b| arith::AddF::create(rw, a, b).result(rw),
                Mul => |rw, a, b| arith::MulF::create(rw, a, b).result(rw),
                Minnumf => |rw, a, b| arith::MinNumF::create(rw, a, b).result(rw),
                Maxnumf => |rw, a, b| arith::MaxNumF::create(rw, a, b).result(rw),
                Minimumf => |rw, a, b| arith::MinimumF::create(rw, a, b).result(rw),
                Maximumf => |rw, a, b| arith::MaximumF::create(rw, a, b).result(rw),
                _ => return None,
            });
        }
        let is_signless =
            element.is_index() || Some(element) == element.bit_width().map(Type::integer);
        Some(match self {
            _ if !is_signless => return None,
            Add => |rw, a, b| arith::AddI::create(rw, a, b).result(rw),
            Mul => |rw, a, b| arith::MulI::create(rw, a, b).result(rw),
            Minui => |rw, a, b| arith::MinUI::create(rw, a, b).result(rw),
            Minsi => |rw, a, b| arith::MinSI::create(rw, a, b).result(rw),
            Maxui => |rw, a, b| arith::MaxUI::create(rw, a, b).result(rw),
            Maxsi => |rw, a, b| arith::MaxSI::create(rw, a, b).result(rw),
            And => |rw, a, b| arith::AndI::create(rw, a, b).result(rw),
            Or => |rw, a, b| arith::OrI::create(rw, a, b).result(rw),
            Xor => |rw, a, b| arith::XOrI::create(rw, a, b).result(rw),
            _ => return None,
        })
    }
}
