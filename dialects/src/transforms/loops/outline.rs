//! Moving an op into a function of its own.
//!
//! ```text
//! for i { use(a, i) }      becomes      call @outlined(a)      and      func @outlined(a) { for i { .. } }
//! ```

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use crate::analysis::alias::{self, Origin, Origins};
use crate::interfaces::flow;
use crate::linalg::Structured;
use crate::{arith, func, memref, scf};

/// A new function, and the call that stands where its contents were.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Outlined {
    /// The function, placed before the one that the op came from.
    pub function: func::Func,
    /// The call, inside an `scf.execute_region`.
    pub call: func::Call,
}

/// Moves ops into new functions, which are called `name` or, where that is taken, `name_0`, `name_1` and so on.
#[derive(Debug)]
pub struct Outliner {
    name: Name,
}

impl Outliner {
    /// An outliner whose functions are named after `name`.
    pub fn new(name: impl Into<Name>) -> Self {
        Self { name: name.into() }
    }

    /// Returns the function that `op` is in, or the reason why [`outline`](Self::outline) would refuse it.
    pub fn check(op: Op, ir: &Ir) -> Result<Op, Refusal> {
        require!(!op.is_frozen(ir), "the op is part of the running script");
        require!(op.regions(ir).len() == 1, "the op does not have exactly one region");
        let is_placed = op.has_trait(ir, Trait::Terminator) || op.symbol_name(ir).is_some();
        require!(!is_placed, "a terminator or a symbol has to stay where it is");
        let returns_buffer = op.results(ir).any(|result| result.ty(ir).is_memref());
        let uses_stack = || op.walk(ir).any(|nested| nested.is::<memref::Alloca>(ir));
        require!(
            !(returns_buffer && uses_stack()),
            "a buffer on the stack might outlive the function"
        );
        check_overlap_stays_visible(op, ir)?;
        let is_listed = |function: &Op| {
            function.parent_op(ir).is_some_and(|table| table.has_trait(ir, Trait::SymbolTable))
        };
        let function =
            op.ancestors(ir).find(|ancestor| ancestor.has_trait(ir, Trait::FunctionLike));
        Ok(function.filter(is_listed).ok_or("the op is not inside a function")?)
    }

    /// Moves `op`, which has one region, into a new function that takes the values it uses.
    /// The ops in it stay the same ops.
    pub fn outline(&mut self, rw: &mut Rewriter, op: Op) -> Result<Outlined, Refusal> {
        let caller = Self::check(op, rw)?;
        let name =
            rw.unique_symbol_name(caller.parent_op(rw).expect("checked above"), self.name.as_str());
        let captured = captured_values(op, rw);
        let (inputs, outputs) = (flow::types_of(&captured, rw), op.result_types(rw));

        rw.position_before(op);
        let wrapper = scf::ExecuteRegion::build(rw, &outputs);
        rw.set_insertion_point(InsertPoint::End(wrapper.body(rw)));
        let call = func::Call::create(rw, name, &captured, &outputs);
        let results = call.results(rw).to_vec();
        scf::Yield::create(rw, &results);

        rw.set_insertion_point(InsertPoint::Before(caller));
        let function = func::Func::create_unfilled(rw, name, Type::function(&inputs, &outputs));
        if are_apart(rw, &captured) {
            rw.assume_no_alias(function);
        }
        let region = function.body(rw);
        let body = rw.append_block(region, &inputs);
        rw.set_insertion_point(InsertPoint::End(body));
        let mut mapping = Mapping::new();
        mapping.map_all(&captured, body.arguments(rw));
        for value in captured {
            if let Some(constant) = constant_to_keep(rw, value) {
                rw.clone_op(constant, &mut mapping);
            }
        }
        for nested in op.walk(rw).collect::<Vec<_>>() {
            for (position, value) in nested.operands(rw).to_vec().into_iter().enumerate() {
                if mapping.get(value) != value {
                    rw.set_operand(nested, position, mapping.get(value));
                }
            }
        }
        let returned = op.results(rw).to_vec();
        for (&result, replacement) in returned.iter().zip(wrapper.results(rw)) {
            rw.replace_all_uses(result, replacement);
        }
        rw.move_op(op, InsertPoint::End(body));
        func::Return::create(rw, &returned);
        Ok(Outlined { function, call })
    }
}

/// The values from outside that `op` and the ops in its one region use.
fn captured_values(op: Op, ir: &Ir) -> Vec<Value> {
    let used = op.walk_post(ir).flat_map(|nested| nested.operands(ir)).copied();
    let captured: IndexSet<Value> =
        used.filter(|&value| !op.region(ir, 0).defines(ir, value)).collect();
    Vec::from_iter(captured)
}

/// The `parallel` loops of a structured op are believed unless its buffers visibly overlap. Arguments do
/// not show where they come from, so in the new function such an op would make a false promise.
fn check_overlap_stays_visible(op: Op, ir: &Ir) -> Result<(), Refusal> {
    let mut seen = FxHashSet::default();
    let would_hide_overlap = |&buffer: &Value| {
        let origins: FxHashSet<Origin> = Origins::of(ir, buffer).iter().collect();
        let is_reached_otherwise = |it| matches!(it, Origin::Global(_)) || !seen.insert(it);
        origins.into_iter().any(is_reached_otherwise) || alias::visibly_repeats_elements(ir, buffer)
    };
    if !captured_values(op, ir).iter().filter(|it| it.ty(ir).is_memref()).any(would_hide_overlap) {
        return Ok(());
    }
    for nested in op.walk(ir).filter_map(|nested| Structured::of(ir, nested)) {
        if nested.orders_by_overlap(ir) {
            let name = nested.op().name(ir);
            return Err(refusal!(
                "the buffers of '{name}' overlap, and as arguments they would not show it"
            ));
        }
    }
    Ok(())
}

/// Whether no two of the buffers among `arguments` overlap, and none repeats an element. Only then may
/// the new function go on assuming what was known of them where they came from.
fn are_apart(ir: &Ir, arguments: &[Value]) -> bool {
    /// The number of pairs grows with the square of this.
    const MAX_BUFFERS: usize = 32;
    let buffers: Vec<Value> =
        arguments.iter().copied().filter(|it| it.ty(ir).is_memref()).collect();
    let is_apart = |(position, &buffer): (usize, &Value)| {
        alias::has_distinct_elements(ir, buffer)
            && !buffers[..position].iter().any(|&other| alias::may_overlap(ir, buffer, other))
    };
    buffers.len() <= MAX_BUFFERS && buffers.iter().enumerate().all(is_apart)
}

/// The op that defines `value`, if the outlined code has to go on seeing a constant: a bound or a
/// subscript, so that its loops can still be analysed, or a value of a type such as `!tosa.shape`,
/// which may not come from an argument.
fn constant_to_keep(ir: &Ir, value: Value) -> Option<Op> {
    let (op, ty) = (value.defining_op(ir)?, value.ty(ir));
    let is_index = op.is::<arith::Constant>(ir) && ty.is_index();
    (is_index || op.has_trait(ir, Trait::ConstantLike) && ty.is_from_dialect()).then_some(op)
}
