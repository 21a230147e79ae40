//! Moving an op into a function of its own.

use indexmap::IndexSet;
use transform_ir::prelude::*;

use super::{refusal, refuse_unless};
use crate::scf::flow;
use crate::{arith, func, scf};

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
    next_suffix: usize,
}

impl Outliner {
    /// An outliner whose functions are named after `name`.
    pub fn new(name: impl Into<Name>) -> Self {
        Self { name: name.into(), next_suffix: 0 }
    }

    /// Returns the function that `op` is in, or the reason why [`outline`](Self::outline) would refuse it.
    pub fn check(op: Op, ir: &Ir) -> Result<Op, Diagnostic> {
        refuse_unless!(!op.is_frozen(ir), op, ir, "the op is part of the running script");
        refuse_unless!(
            op.regions(ir).len() == 1,
            op,
            ir,
            "the op does not have exactly one region"
        );
        let is_placed = op.has_trait(ir, Trait::Terminator) || op.symbol_name(ir).is_some();
        refuse_unless!(!is_placed, op, ir, "a terminator or a symbol has to stay where it is");
        let returns_buffer = op.results(ir).any(|result| result.ty(ir).is_memref());
        let uses_stack = || op.walk(ir).any(|nested| nested.name(ir).as_str() == "memref.alloca");
        refuse_unless!(
            !(returns_buffer && uses_stack()),
            op,
            ir,
            "a buffer on the stack might outlive the function"
        );
        let is_listed = |function: &Op| {
            function.parent_op(ir).is_some_and(|table| table.has_trait(ir, Trait::SymbolTable))
        };
        let function =
            op.ancestors(ir).find(|ancestor| ancestor.has_trait(ir, Trait::FunctionLike));
        function.filter(is_listed).ok_or_else(|| refusal(op, ir, "the op is not inside a function"))
    }

    fn unused_name(&mut self, table: Op, ir: &Ir) -> Name {
        let mut name = self.name;
        while ir.lookup_symbol(table, name).is_some() {
            name = Name::new(&format!("{}_{}", self.name, self.next_suffix));
            self.next_suffix += 1;
        }
        name
    }

    /// Moves `op`, which has one region, into a new function that takes the values it uses.
    /// The ops in it stay the same ops.
    pub fn outline(&mut self, rw: &mut Rewriter, op: Op) -> Result<Outlined, Diagnostic> {
        let caller = Self::check(op, rw)?;
        let name = self.unused_name(caller.parent_op(rw).expect("checked above"), rw);
        let used = op.walk_post(rw).flat_map(|nested| nested.operands(rw)).copied();
        let captured: IndexSet<Value> =
            used.filter(|&value| !op.region(rw, 0).defines(rw, value)).collect();
        let captured = Vec::from_iter(captured);
        let (inputs, outputs) = (flow::types_of(&captured, rw), op.result_types(rw));

        rw.position_before(op);
        let wrapper = scf::ExecuteRegion::build(rw, &outputs);
        rw.set_insertion_point(InsertPoint::End(wrapper.body(rw)));
        let call = func::Call::create(rw, name, &captured, &outputs);
        let results = call.results(rw).to_vec();
        scf::Yield::create(rw, &results);

        rw.set_insertion_point(InsertPoint::Before(caller));
        let function = func::Func::create_unfilled(rw, name, Type::function(&inputs, &outputs));
        let region = function.body(rw);
        let body = rw.append_block(region, &inputs);
        rw.set_insertion_point(InsertPoint::End(body));
        let mut mapping = Mapping::new();
        mapping.map_all(&captured, body.arguments(rw));
        // Bounds and subscripts stay constants, so that the loops can still be analysed.
        for value in captured {
            if let Some(constant) =
                value.defined_by::<arith::Constant>(rw).filter(|_| value.ty(rw).is_index())
            {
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
