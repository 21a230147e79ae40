//! From IR to the form that runs.
//!
//! Each value of a function gets a slot, and each op becomes a closure that has already looked up
//! its slots, types and attributes. A block is then a list of closures:
//!
//! ```text
//! %p = arith.mulf %a, %b : f32     becomes     |m| m.set(2, F32.mul(m.get(0), m.get(1)))
//! ```

mod affine;
mod body;
mod elementwise;
mod last_use;

use rustc_hash::FxHashMap;
use transform_ir::prelude::*;

pub use self::affine::AffineOperands;
pub(crate) use self::affine::evaluate_affine;
pub use self::body::{Body, Code};
use crate::program::Linker;
use crate::{Datum, Fallible, Fault, Machine};

/// An op that the evaluator can run.
///
/// An op that implements [`StructuredOp`](transform_dialects::linalg::StructuredOp) runs without it.
///
/// ```
/// use transform_evaluator::prelude::*;
/// use transform_ir::prelude::*;
///
/// /// Doubles a float, or each element of a vector or tensor.
/// #[op(name = "doc.double", format = "$input attr-dict `:` type($input)", same_type(input, result))]
/// struct Double {
///     #[operand]
///     input: AnyType,
///     #[result]
///     result: AnyType,
/// }
///
/// #[attach]
/// impl Evaluate for Double {
///     fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
///         let float = Float::of(self.input(c).ty(c))?;
///         c.elementwise(move |_, [x]| Ok(float.add(x, x)))
///     }
/// }
///
/// let text = "func.func @f(%x: f32) -> f32 { %y = doc.double %x : f32  return %y : f32 }";
/// let mut rw = Rewriter::new();
/// let module = parse_source(&mut rw, text, "double.mlir", Default::default())?;
/// let returned = Program::new(&rw, module)?.call("f", vec![1.5_f32.into()], &Default::default())?;
/// assert_eq!(Float::F32.to_f64(&returned.results[0]), Some(3.0));
/// # Ok::<(), Diagnostic>(())
/// ```
#[op_interface]
pub trait Evaluate {
    /// Looks up all that the op needs from the IR, and gives the code that runs it. An error here
    /// is reported only if a run reaches the op.
    fn compile(&self, c: &mut Compiler) -> Fallible<Code>;

    /// Whether each run of the op enters at most one of its regions, once. A tensor from outside
    /// can then be updated in place within them.
    fn enters_one_region_once(&self) -> bool {
        false
    }
}

/// Where a value of the running function is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(u32);

impl Slot {
    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    /// The slot as an operand that nothing reads afterwards.
    pub(crate) fn moved(self) -> Movable {
        Movable { slot: self, is_last_use: true }
    }
}

/// An operand that an op may [take](Machine::take) out of its slot.
#[derive(Clone, Copy, Debug)]
pub struct Movable {
    /// Where it is until it is taken.
    pub slot: Slot,
    pub(crate) is_last_use: bool,
}

/// One entry of a list of sizes, offsets or indices.
#[derive(Clone, Copy, Debug)]
pub enum IndexOperand {
    /// It is known beforehand.
    Constant(i64),
    /// It is a value of the program.
    In(Slot),
}

/// Turns the ops of one function into [`Code`]. It dereferences to the IR.
pub struct Compiler<'a> {
    ir: &'a Ir,
    pub(crate) linker: &'a mut Linker,
    slots: FxHashMap<Value, Slot>,
    /// The op that is being compiled.
    op: Op,
    /// The values that some op declares to be the only way to their buffer.
    pub(crate) unaliased: Vec<Value>,
    pub(crate) callees: Vec<usize>,
    pub(crate) unsupported: Option<Fault>,
}

impl std::ops::Deref for Compiler<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl<'a> Compiler<'a> {
    pub(crate) fn new(ir: &'a Ir, linker: &'a mut Linker, function: Op) -> Self {
        let mut slots = FxHashMap::default();
        for op in function.walk(ir) {
            let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
            let arguments = blocks.flat_map(|block| block.arguments(ir)).copied();
            for value in op.results(ir).chain(arguments) {
                linker.uses_vscale |= value.ty(ir).is_scalable();
                slots.insert(value, Slot(slots.len() as u32));
            }
        }
        let (unaliased, callees, unsupported) = Default::default();
        Self { ir, linker, slots, op: function, unaliased, callees, unsupported }
    }

    pub(crate) fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// The op that is being compiled.
    pub fn op(&self) -> Op {
        self.op
    }

    /// Where that op stands.
    pub fn location(&self) -> Location {
        self.op.location(self)
    }

    /// The slot of a value of this function.
    pub fn slot(&self, value: Value) -> Slot {
        self.slots[&value]
    }

    /// The slots of several values.
    pub fn slots(&self, values: &[Value]) -> Vec<Slot> {
        values.iter().map(|&value| self.slot(value)).collect()
    }

    /// The slots of the op's results.
    pub fn results(&self) -> Vec<Slot> {
        self.op.results(self).map(|result| self.slot(result)).collect()
    }

    /// The type of the op's first result.
    pub fn result_type(&self) -> Type {
        self.op.result(self, 0).ty(self)
    }

    /// An operand of the op, which its code will take once.
    pub fn operand(&self, value: Value) -> Movable {
        let ty = value.ty(self);
        let is_large = ty.is_tensor() || ty.is_vector();
        let is_last_use = is_large && last_use::is_last_use(self, self.op, value);
        Movable { slot: self.slot(value), is_last_use }
    }

    /// Several such operands.
    pub fn operands(&self, values: &[Value]) -> Vec<Movable> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    /// A list of `index` values.
    pub fn indices(&self, values: &[Value]) -> Vec<IndexOperand> {
        values.iter().map(|&value| IndexOperand::In(self.slot(value))).collect()
    }

    /// A list of constants in which each [`DYNAMIC`] stands for the next of `dynamic`.
    pub fn mixed(&self, constants: &[i64], dynamic: &[Value]) -> Vec<IndexOperand> {
        let mut dynamic = dynamic.iter();
        let entry = |&constant| match if constant == DYNAMIC { dynamic.next() } else { None } {
            Some(&value) => IndexOperand::In(self.slot(value)),
            None => IndexOperand::Constant(constant),
        };
        constants.iter().map(entry).collect()
    }

    /// A list of constants and values.
    pub fn folded(&self, list: &[OpFoldResult]) -> Vec<IndexOperand> {
        let entry = |entry: &OpFoldResult| match *entry {
            OpFoldResult::Value(value) => IndexOperand::In(self.slot(value)),
            OpFoldResult::Attr(attr) => IndexOperand::Constant(attr.as_i64().unwrap_or(DYNAMIC)),
        };
        list.iter().map(entry).collect()
    }

    /// The sizes of the op's first result, with `dynamic` for those that its type leaves open.
    pub fn result_sizes(&self, dynamic: &[Value]) -> Vec<IndexOperand> {
        self.mixed(self.result_type().shape().unwrap_or_default(), dynamic)
    }

    /// The code of an op with one result, which `compute` gives.
    pub fn compute<T: Into<Datum>>(
        &self,
        compute: impl Fn(&mut Machine) -> Fallible<T> + Send + Sync + 'static,
    ) -> Fallible<Code> {
        let result = self.slot(self.op.result(self, 0));
        Code::new(move |m| {
            let value = compute(m)?.into();
            m.set(result, value);
            Ok(())
        })
    }

    /// Says that no other argument of the function overlaps `memref`, so that a comparison does
    /// not try inputs in which one does.
    pub fn declare_unaliased(&mut self, memref: Value) {
        self.unaliased.push(memref);
    }
}
