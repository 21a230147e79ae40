//! Whether two buffers may share memory.
//!
//! A buffer is followed back through views, selects and region branches to its *origins*. Two
//! buffers may overlap unless one of these holds for each pair of their origins:
//!
//! - they are different allocations or globals, or one is an allocation and the other an argument;
//! - one is an argument with `llvm.noalias`, and the other is another argument or a global;
//! - they come through different results of one `memref.distinct_objects`;
//! - they are different arguments of a function that [`Rewriter::assume_no_alias`] covers.
//!
//! Views of one buffer are also apart if their slices are proved disjoint.
//!
//! ```
//! use transform_dialects::analysis::alias;
//! use transform_dialects::func;
//! use transform_ir::prelude::*;
//!
//! let text = "func.func @f(%a: memref<8xf32>, %b: memref<8xf32>) { return }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//! let function = module.walk(rw).find_map(|op| op.cast::<func::Func>(rw)).unwrap();
//! let &[a, b] = function.body(rw).arguments(rw) else { unreachable!() };
//!
//! assert!(alias::may_overlap(rw, a, b));
//! rw.assume_no_alias(module);
//! assert!(!alias::may_overlap(rw, a, b));
//! # Ok::<(), Diagnostic>(())
//! ```

mod element;
mod origins;

use transform_ir::prelude::*;

pub use element::{Element, has_distinct_elements, visibly_repeats_elements};
pub use origins::{Origin, Origins, is_declared_distinct, viewed};

use super::bounds::Bounds;

/// Whether the views leave room for an element that both `a` and `b` have.
fn may_meet(ir: &Ir, a: Value, b: Value) -> bool {
    let mut bounds = Bounds::new(ir);
    let in_a = Element::any(ir, &mut bounds, a);
    let in_b = Element::any(ir, &mut bounds, b);
    in_a.assume_same(ir, &mut bounds, &in_b, |_| true);
    !bounds.is_contradictory()
}

/// Whether the memrefs `a` and `b` may have a byte in common, at a point where both are defined.
pub fn may_overlap(ir: &Ir, a: Value, b: Value) -> bool {
    Origins::of(ir, a).may_share(ir, &Origins::of(ir, b)) && may_meet(ir, a, b)
}

/// Whether the program itself derives `a` and `b` from one buffer, and they are not proved to be
/// disjoint parts of it. Two arguments, which only may overlap, do not visibly.
pub fn visibly_overlap(ir: &Ir, a: Value, b: Value) -> bool {
    Origins::of(ir, a).visibly_shares(&Origins::of(ir, b)) && may_meet(ir, a, b)
}

/// Names a buffer in a message, by where its memory comes from.
pub fn describe(ir: &Ir, buffer: Value) -> String {
    let named = match Origins::of(ir, buffer).single() {
        Some(Origin::Global(name)) => return format!("the global @{name}"),
        Some(Origin::Allocation(root) | Origin::Argument(root) | Origin::Unknown(root)) => root,
        None => buffer,
    };
    let ty = named.ty(ir);
    match named.owner(ir) {
        ValueOwner::Result(op, _) => format!("the '{ty}' of '{}'", op.name(ir)),
        ValueOwner::Argument(block, position) => {
            match block.parent_op(ir).and_then(|op| op.symbol_name(ir)) {
                Some(function) => format!("argument #{position} of @{function}"),
                None => format!("the '{ty}' in block argument #{position}"),
            }
        }
    }
}

/// Says, for a refusal, that `a` and `b` may overlap, and how to declare that they do not.
pub fn explain(ir: &Ir, a: Value, b: Value) -> String {
    let first = describe(ir, a);
    let second = describe(ir, b);
    if !Origins::of(ir, a).visibly_shares(&Origins::of(ir, b)) {
        return format!(
            "{first} and {second} may overlap; if they never do, mark an argument 'llvm.noalias', \
             pass both through 'memref.distinct_objects', or run with --assume-no-alias"
        );
    }
    if first == second {
        format!("both touch {first}")
    } else {
        format!("{first} and {second} share memory")
    }
}
