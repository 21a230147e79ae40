//! Runs MLIR payload programs without LLVM, and compares two of them.
//!
//! [`Program::new`] compiles a module. [`Program::call`] runs one of its functions, and
//! [`Program::compare`] tells whether a transform has kept its meaning. An op of another dialect
//! joins by implementing [`Evaluate`]. Linking this crate gives the driver `--run`,
//! `--compare-with` and `--check-meaning`.
//!
//! ```
//! use transform_evaluator::prelude::*;
//! use transform_ir::prelude::*;
//!
//! let text = "func.func @f(%x: i32) -> i32 {
//!               %two = arith.constant 2 : i32
//!               %y = arith.muli %two, %x : i32
//!               return %y : i32
//!             }";
//! let mut rw = Rewriter::new();
//! let module = parse_source(&mut rw, text, "f.mlir", Default::default())?;
//! let (before, options) = (Program::new(&rw, module)?, EvaluationOptions::default());
//! let returned = before.call("f", vec![21_i32.into()], &options)?;
//! assert_eq!(Int::new(32).to_i64(&returned.results[0]), Some(42));
//!
//! Pipeline::parse("any(canonicalize)").unwrap().run(module, &mut rw, &mut PassContext::default())?;
//! assert!(before.compare(&Program::new(&rw, module)?, &options)?.is_same());
//! # Ok::<(), Diagnostic>(())
//! ```

mod array;
mod call;
mod compare;
mod compile;
mod constant;
mod datum;
mod element;
mod fault;
mod layout;
mod machine;
mod number;
mod ops;
mod program;
mod runner;
mod text;

pub use array::Array;
pub use call::Returned;
pub use compile::{AffineOperands, Body, Code, Compiler, Evaluate, IndexOperand, Movable, Slot};
pub use datum::{Datum, Wide};
pub use element::Element;
pub use fault::{Fallible, Fault, FaultKind, expect_shape, expect_size};
pub use layout::{Layout, Positions, Shape, for_each_point};
pub use machine::{Lifetime, Machine, MemRef, Storage};
pub use number::{Float, Int, Sign, Slack};
pub use program::Program;
pub use transform_ir::evaluation::{Comparison, EvaluationOptions, Verdict};
use transform_ir::evaluation::{Evaluator, EvaluatorDef, Meaning};
use transform_ir::{Diagnostic, Ir, Op};

/// What it takes to run programs, and to implement [`Evaluate`].
pub mod prelude {
    pub use crate::{
        AffineOperands, Array, Body, Code, Comparison, Compiler, Datum, Evaluate,
        EvaluationOptions, Fallible, Fault, FaultKind, Float, IndexOperand, Int, Layout, Lifetime,
        Machine, MemRef, Movable, Program, Sign, Slot, Verdict, expect_shape, expect_size,
    };
}

/// This crate, as the driver and the testing kit see it.
struct Linked;

inventory::submit!(EvaluatorDef(&Linked));

impl Evaluator for Linked {
    fn run(
        &self,
        ir: &Ir,
        root: Op,
        function: &str,
        options: &EvaluationOptions,
        print: &mut dyn FnMut(&str),
    ) -> Result<(), Diagnostic> {
        Program::new(ir, root)?.run(function, options, print)
    }

    fn record(
        &self,
        ir: &Ir,
        root: Op,
        options: &EvaluationOptions,
    ) -> Result<Box<dyn Meaning>, Diagnostic> {
        Ok(Box::new(compare::Recorded::new(Program::new(ir, root)?, options)))
    }
}
