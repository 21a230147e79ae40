//! Which memory accesses must stay in their order.
//!
//! Two accesses *conflict* if one of them writes and their buffers [may overlap](super::alias). In
//! loops, [`may_collide`] then asks whether they can touch the same element in the iterations that a
//! transform would swap:
//!
//! ```text
//! for i { a[i] = .. }   for j { .. = a[j + 1] }      collide with j behind i: the loops cannot fuse
//! for i { a[i] = .. }   for j { .. = a[j] }          collide only with j level with i: they can
//! ```
//!
//! ```
//! use transform_dialects::analysis::dependence;
//! use transform_dialects::memref;
//! use transform_ir::prelude::*;
//!
//! let text = "func.func @f(%a: memref<8xf32>, %i: index, %x: f32) {
//!   %next = affine.apply affine_map<(i) -> (i + 1)>(%i)
//!   memref.store %x, %a[%i] : memref<8xf32>
//!   %other = memref.load %a[%next] : memref<8xf32>
//!   %same = memref.load %a[%i] : memref<8xf32>
//!   return
//! }";
//! let ir = &mut Rewriter::new();
//! let module = parse_source(ir, text, "f.mlir", ParseOptions::default())?;
//! let store = module.walk(ir).find(|op| op.is::<memref::Store>(ir)).unwrap();
//! let other = store.next(ir).unwrap();
//! assert!(dependence::conflict_between(ir, store, other).is_none());
//! assert!(dependence::conflict_between(ir, store, other.next(ir).unwrap()).is_some());
//! # Ok::<(), Diagnostic>(())
//! ```

use std::ops::Range;
use std::sync::OnceLock;

use transform_ir::prelude::*;

use super::alias::{self, Element, Origins};
use super::bounds::{Bounds, Iteration, Linear};
use crate::interfaces::{self, AccessedBox, Definition, MemoryAccess};

/// Two lists of accesses with more pairs than this are taken to conflict, unexamined.
const MAX_PAIRS: usize = 250_000;

/// One effect of an op on memory.
#[derive(Clone, Debug)]
pub struct Access {
    /// The op.
    pub op: Op,
    /// The memref that it touches; `None` if it may touch anything.
    pub buffer: Option<Value>,
    /// Whether it writes or frees, and does not only read.
    pub is_write: bool,
    origins: Option<Origins>,
    constant_spans: OnceLock<Vec<Option<Range<i64>>>>,
}

impl Access {
    /// Whether the two may touch the same allocation, and one of them changes it.
    pub fn may_conflict(&self, ir: &Ir, other: &Self) -> bool {
        let origins = self.origins.as_ref().zip(other.origins.as_ref());
        (self.is_write || other.is_write) && origins.is_none_or(|(a, b)| a.may_share(ir, b))
    }

    /// The access as other iterations of the loop `scope` see it; see [`Origins::across_iterations_of`].
    pub fn across_iterations_of(self, ir: &Ir, scope: Op) -> Self {
        Self {
            origins: self.origins.map(|origins| origins.across_iterations_of(ir, scope)),
            ..self
        }
    }

    /// Any element that the access touches.
    pub fn element(&self, ir: &Ir, bounds: &mut Bounds) -> Option<Element> {
        let buffer = self.buffer?;
        match self.accessed_box(ir) {
            Some(accessed) => Some(Element::within(ir, bounds, &accessed)),
            // A buffer is freed as a whole, even through a view of a part.
            None if self.frees(ir) => None,
            None => Some(Element::any(ir, bounds, buffer)),
        }
    }

    /// The part of its buffer that the op says it touches.
    fn accessed_box(&self, ir: &Ir) -> Option<AccessedBox> {
        let accessed = self.op.interface::<dyn MemoryAccess>(ir)?.accessed(ir);
        (Some(accessed.buffer) == self.buffer).then_some(accessed)
    }

    /// Whether the two are in one buffer, at constant subscripts that do not meet.
    fn is_plainly_apart_from(&self, ir: &Ir, other: &Self) -> bool {
        if self.buffer != other.buffer {
            return false;
        }
        let spans = self.constant_spans(ir).iter().zip(other.constant_spans(ir));
        let mut known = spans.filter_map(|(a, b)| a.as_ref().zip(b.as_ref()));
        known.any(|(a, b)| a.end <= b.start || b.end <= a.start)
    }

    /// The subscripts that it touches along each dimension, where they are constants and tell the
    /// buffer's elements apart.
    fn constant_spans(&self, ir: &Ir) -> &[Option<Range<i64>>] {
        self.constant_spans.get_or_init(|| {
            let is_told_apart = |it: &AccessedBox| alias::has_distinct_elements(ir, it.buffer);
            let Some(AccessedBox { first, extents, .. }) =
                self.accessed_box(ir).filter(is_told_apart)
            else {
                return Vec::new();
            };
            let span = |(subscript, &extent): (&AffineExpr, &i64)| {
                let input = || first.inputs.get(subscript.as_dim()?)?.constant_int(ir);
                let start = subscript.as_constant().or_else(input)?;
                Some(start..start.checked_add(extent).filter(|_| extent > 0)?)
            };
            first.map.results().iter().zip(&extents).map(span).collect()
        })
    }

    fn frees(&self, ir: &Ir) -> bool {
        let mut frees = false;
        self.op.name(ir).effects(ir, self.op, &mut |effect, _| frees |= effect == Effect::Free);
        frees
    }
}

/// The accesses of `root` and the ops in it, but not those to buffers that are allocated inside
/// `scope`. An op whose effects are unknown counts as a write to anything.
pub fn accesses(ir: &Ir, root: Op, scope: Op) -> Vec<Access> {
    let mut found = Vec::new();
    for op in root.walk_pruned(ir, |op| op.has_trait(ir, Trait::RecursiveMemoryEffects)) {
        let mut add = |effect, buffer: Option<Value>| {
            let buffer = buffer.filter(|buffer| buffer.ty(ir).is_memref());
            let origins =
                buffer.map(|buffer| Origins::of(ir, buffer).across_iterations_of(ir, scope));
            // What a loop allocates and hands to its next iteration is not private to one.
            let is_private = origins
                .as_ref()
                .is_some_and(|all| all.single().is_some() && all.is_allocated_in(ir, scope));
            if effect != Effect::Allocate && !is_private {
                let is_write = effect != Effect::Read;
                found.push(Access {
                    op,
                    buffer,
                    is_write,
                    origins,
                    constant_spans: OnceLock::new(),
                });
            }
        };
        if !op.name(ir).effects(ir, op, &mut add) {
            add(Effect::Write, None);
        }
    }
    found
}

/// Two accesses that must not change places.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// One access.
    pub first: Access,
    /// The other.
    pub second: Access,
}

impl Conflict {
    /// Names the ops and their buffers, and says how to declare those distinct.
    pub fn explain(&self, ir: &Ir) -> String {
        let [first, second] = [&self.first, &self.second].map(|access| access.op.name(ir));
        let cause = match (self.first.buffer, self.second.buffer) {
            (Some(a), Some(b)) => alias::explain(ir, a, b),
            (None, _) => format!("'{first}' may touch any buffer"),
            (_, None) => format!("'{second}' may touch any buffer"),
        };
        format!("that may reorder '{first}' and '{second}' on the same memory: {cause}")
    }
}

/// The first pair of accesses that [may conflict](Access::may_conflict) and that `matters` accepts.
pub fn find_conflict(
    ir: &Ir,
    first: &[Access],
    second: &[Access],
    mut matters: impl FnMut(&Access, &Access) -> bool,
) -> Option<Conflict> {
    if !first.iter().chain(second).any(|access| access.is_write) {
        return None;
    }
    let is_too_much = first.len().saturating_mul(second.len()) > MAX_PAIRS;
    let mut pairs = first.iter().flat_map(|a| second.iter().map(move |b| (a, b)));
    let (a, b) = pairs.find(|&(a, b)| is_too_much || a.may_conflict(ir, b) && matters(a, b))?;
    Some(Conflict { first: a.clone(), second: b.clone() })
}

/// Why two ops of one block, with all that they hold, may not change places; `None` if memory allows it.
pub fn conflict_between(ir: &Ir, first: Op, second: Op) -> Option<Conflict> {
    let [of_first, of_second] = [first, second].map(|op| accesses(ir, op, op));
    find_conflict(ir, &of_first, &of_second, |a, b| may_touch_same_element(ir, a, b))
}

/// Whether two accesses may touch the same element, in the same iteration of any loop around both.
pub fn may_touch_same_element(ir: &Ir, first: &Access, second: &Access) -> bool {
    // An unrolled tile has hundreds of accesses at constant offsets, too many pairs for the prover.
    if first.is_plainly_apart_from(ir, second) {
        return false;
    }
    let mut bounds = Bounds::new(ir);
    if let (Some(a), Some(b)) = (first.element(ir, &mut bounds), second.element(ir, &mut bounds)) {
        a.assume_same(ir, &mut bounds, &b, |_| true);
    }
    !bounds.is_contradictory()
}

/// By how much the counter of the second of two iterations exceeds that of the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lead {
    /// The least difference, if there is one.
    pub least: Option<i64>,
    /// The greatest difference, if there is one.
    pub most: Option<i64>,
}

impl Lead {
    /// The second iteration comes earlier.
    pub const BEHIND: Self = Self { least: None, most: Some(-1) };
    /// The two are the same.
    pub const LEVEL: Self = Self { least: Some(0), most: Some(0) };
    /// The second iteration comes later.
    pub const AHEAD: Self = Self { least: Some(1), most: None };

    /// Makes `bounds` assume that `second` has this lead over `first`.
    pub fn assume(self, bounds: &mut Bounds, first: &Linear, second: &Linear) {
        let Some(difference) = second.minus(first) else { return };
        if let Some(least) = self.least {
            bounds.assume_at_most(&Linear::constant(least), &difference);
        }
        if let Some(most) = self.most {
            bounds.assume_at_most(&difference, &Linear::constant(most));
        }
    }
}

/// Whether two accesses, each in an iteration of the loop given with it, may touch the same element
/// while the first and the second counter of each pair in `counters` relate as given.
pub fn may_collide(
    ir: &Ir,
    sides: [(&Access, Op); 2],
    counters: impl IntoIterator<Item = ([Value; 2], Lead)>,
) -> bool {
    let mut bounds = Bounds::new(ir);
    let iteration = |side: usize| Some(Iteration { of: sides[side].1, number: side });
    let elements = [0, 1].map(|side| {
        bounds.set_iteration(iteration(side));
        sides[side].0.element(ir, &mut bounds)
    });
    if let [Some(first), Some(second)] = &elements {
        let is_fixed = |buffer| !sides[0].1.region(ir, 0).defines(ir, buffer);
        first.assume_same(ir, &mut bounds, second, is_fixed);
    }
    for (pair, lead) in counters {
        // An unsigned counter has no definition, and a later one may be less when read as signed.
        let is_signed =
            matches!(interfaces::definition(ir, pair[0]), Some(Definition::Counter { .. }));
        let [first, second] = [0, 1].map(|side| {
            bounds.set_iteration(iteration(side));
            bounds.of(pair[side])
        });
        if is_signed {
            lead.assume(&mut bounds, &first, &second);
        }
    }
    !bounds.is_contradictory()
}
