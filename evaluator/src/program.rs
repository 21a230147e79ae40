//! A compiled module: its functions and globals.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use transform_dialects::{func, memref, ml_program};
use transform_ir::prelude::*;

use crate::constant::Constant;
use crate::{Body, Compiler, Fallible, Fault, FaultKind};

/// The functions of a module, ready to run. It no longer needs the IR, and threads may share it.
///
/// ```
/// use transform_evaluator::prelude::*;
/// use transform_ir::prelude::*;
///
/// let text = "func.func @square(%x: i8) -> i8 { %y = arith.muli %x, %x : i8  return %y : i8 }";
/// let mut rw = Rewriter::new();
/// let module = parse_source(&mut rw, text, "square.mlir", Default::default())?;
/// let program = Program::new(&rw, module)?;
/// let returned = program.call("square", vec![12_i8.into()], &Default::default())?;
/// assert_eq!(Int::new(8).to_i64(&returned.results[0]), Some(-112));
/// # Ok::<(), Diagnostic>(())
/// ```
pub struct Program {
    pub(crate) functions: Vec<Function>,
    pub(crate) globals: Vec<Global>,
    pub(crate) block_count: usize,
    /// Whether a result can depend on the length of scalable vectors.
    pub(crate) uses_vscale: bool,
    pub(crate) has_parallel_loops: bool,
    location: Location,
}

pub(crate) struct Function {
    /// Its symbol, after those of the modules around it: `outer::f`.
    pub name: String,
    pub location: Location,
    /// Where its `func.return` stands, if it has just one.
    pub returns_at: Location,
    pub inputs: &'static [Type],
    pub results: &'static [Type],
    pub promises: Vec<Promises>,
    /// The sizes and integer constants that it mentions.
    pub landmarks: Vec<i64>,
    /// The numbers of the functions that it refers to.
    pub callees: Vec<usize>,
    /// The fault of its first op that cannot be evaluated.
    pub unsupported: Option<Fault>,
    pub definition: Definition,
}

/// What a function says of one of its arguments.
#[derive(Clone, Copy)]
pub(crate) struct Promises {
    /// No other argument overlaps it.
    pub is_unaliased: bool,
    /// Bufferization will not write to it.
    pub is_read_only: bool,
}

pub(crate) enum Definition {
    Body {
        body: Body,
        slot_count: usize,
    },
    /// The function is only declared, with this symbol.
    External(Name),
}

pub(crate) struct Global {
    pub name: String,
    pub location: Location,
    pub ty: Type,
    pub is_constant: bool,
    pub initial: Initial,
}

pub(crate) enum Initial {
    Value(Constant),
    Undefined,
    External,
}

/// The functions and globals under an op, each with a name that no other has.
pub(crate) fn symbols(ir: &Ir, root: Op) -> Vec<(String, Op)> {
    let is_wanted = |op: &Op| {
        op.is::<func::Func>(ir) || op.is::<memref::Global>(ir) || op.is::<ml_program::Global>(ir)
    };
    let mut counts = FxHashMap::<String, usize>::default();
    let name = |op: Op| {
        let around = op.ancestors(ir).filter(|&outer| outer != op);
        let path = around.take_while(|&outer| outer != root && op != root);
        let mut parts: Vec<Name> = path.filter_map(|outer| outer.symbol_name(ir)).collect();
        parts.reverse();
        parts.extend(op.symbol_name(ir));
        let name = parts.iter().map(|part| part.as_str()).collect::<Vec<_>>().join("::");
        // Modules without names may each have a symbol of the same name.
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        (if *count == 1 { name } else { format!("{name}#{count}") }, op)
    };
    root.walk_pruned(ir, |op| !op.is::<func::Func>(ir)).filter(is_wanted).map(name).collect()
}

/// Numbers the functions, globals and blocks of a program while it is compiled.
#[derive(Default)]
pub(crate) struct Linker {
    /// The functions in the order of their numbers. A call adds its callee.
    functions: Vec<Op>,
    numbers: FxHashMap<Op, usize>,
    pub block_count: usize,
    /// How many regions are being compiled.
    pub depth: usize,
    pub uses_vscale: bool,
    pub has_parallel_loops: bool,
}

impl Linker {
    fn function(&mut self, function: Op) -> usize {
        *self.numbers.entry(function).or_insert_with(|| {
            self.functions.push(function);
            self.functions.len() - 1
        })
    }
}

impl Compiler<'_> {
    /// The number of the function that `symbol` names from the op.
    pub(crate) fn function(&mut self, symbol: Name) -> Fallible<usize> {
        let found = self.resolve_symbol(self.op(), Attr::symbol(&symbol));
        let function = found.filter(|found| found.is::<func::Func>(self));
        let missing = || Fault::unsupported(format_args!("@{symbol} is not a 'func.func'"));
        let number = self.linker.function(function.ok_or_else(missing)?);
        self.callees.push(number);
        Ok(number)
    }

    /// The number of the global that `symbol` names from the op.
    pub(crate) fn global(&self, symbol: Name) -> Fallible<usize> {
        let found = self.resolve_symbol(self.op(), Attr::symbol(&symbol));
        let number = found.and_then(|global| self.global_number(global));
        number.ok_or_else(|| Fault::unsupported(format_args!("@{symbol} is outside the program")))
    }

    /// The number of a global, unless it is outside the program or cannot be kept in a buffer.
    pub(crate) fn global_number(&self, global: Op) -> Option<usize> {
        self.linker.numbers.get(&global).copied()
    }
}

impl Program {
    /// Compiles every function under `root`, which is usually a module.
    ///
    /// # Errors
    /// If the IR is not valid. An op that cannot be evaluated is an error only when a run reaches it.
    pub fn new(ir: &Ir, root: Op) -> Result<Self, Diagnostic> {
        verify(ir, root)?;
        Ok(Self::of_functions(ir, root, &|_| true))
    }

    /// Compiles the `wanted` functions of valid IR, and those that they call.
    pub(crate) fn of_functions(ir: &Ir, root: Op, wanted: &dyn Fn(&str) -> bool) -> Self {
        let mut linker = Linker::default();
        let mut globals = Vec::new();
        let mut names = FxHashMap::default();
        for (name, op) in symbols(ir, root) {
            if !op.is::<func::Func>(ir) {
                if let Some(global) = Global::new(ir, op, name) {
                    linker.numbers.insert(op, globals.len());
                    globals.push(global);
                }
                continue;
            }
            if wanted(&name) {
                linker.function(op);
            }
            names.insert(op, name);
        }
        let mut functions = Vec::new();
        while let Some(op) = linker.functions.get(functions.len()).and_then(|op| op.cast(ir)) {
            functions.push(Function::new(ir, &mut linker, op, names.remove(&op)));
        }
        let Linker { block_count, uses_vscale, has_parallel_loops, .. } = linker;
        let location = root.location(ir);
        Self { functions, globals, block_count, uses_vscale, has_parallel_loops, location }
    }

    /// The types of the arguments and of the results of a function.
    pub fn signature(&self, function: &str) -> Result<(&[Type], &[Type]), Diagnostic> {
        let function = &self.functions[self.find(function)?];
        Ok((function.inputs, function.results))
    }

    /// The functions that have a body, with their numbers.
    pub(crate) fn defined(&self) -> impl Iterator<Item = (usize, &Function)> {
        let numbered = self.functions.iter().enumerate();
        numbered.filter(|(_, function)| matches!(function.definition, Definition::Body { .. }))
    }

    /// The number of the function with this full name, or else of the only one with this symbol.
    pub(crate) fn find(&self, name: &str) -> Result<usize, Diagnostic> {
        let name = name.replace('@', "");
        let suffix = format!("::{name}");
        let mut nested = self.defined().filter(|(_, each)| each.name.ends_with(&suffix));
        let only_nested = nested.next().filter(|_| nested.next().is_none());
        if let Some((number, _)) =
            self.defined().find(|(_, each)| each.name == name).or(only_nested)
        {
            return Ok(number);
        }
        let names: Vec<String> =
            self.defined().take(8).map(|(_, each)| format!("@{}", each.name)).collect();
        let known = match self.defined().count() {
            0 => "it defines none".to_owned(),
            1..=8 => format!("it defines {}", names.join(", ")),
            _ => format!("it defines {} and others", names.join(", ")),
        };
        let message = format_args!("the program defines no function @{name}; {known}");
        Err(Diagnostic::error(self.location, message))
    }
}

impl Function {
    fn new(ir: &Ir, linker: &mut Linker, op: func::Func, name: Option<String>) -> Self {
        let (inputs, results) = op.signature(ir);
        let assumed = Promises { is_unaliased: op.has_distinct_arguments(ir), is_read_only: false };
        let mut promises = vec![assumed; inputs.len()];
        for (promises, attributes) in promises.iter_mut().zip(op.arg_attrs(ir).unwrap_or_default())
        {
            promises.is_unaliased |= attributes.get("llvm.noalias").is_some();
            promises.is_read_only =
                attributes.get("bufferization.writable") == Some(Attr::bool(false));
        }
        let mut compiler = Compiler::new(ir, linker, *op);
        let definition = if op.is_declaration(ir) {
            Definition::External(op.sym_name(ir))
        } else {
            Definition::Body { body: compiler.body(op.body(ir)), slot_count: compiler.slot_count() }
        };
        let Compiler { unaliased, callees, unsupported, .. } = compiler;
        for (promises, argument) in promises.iter_mut().zip(op.body(ir).arguments(ir)) {
            promises.is_unaliased |= unaliased.contains(argument);
        }
        let name = name.unwrap_or_else(|| op.sym_name(ir).to_string());
        let (location, landmarks) = (op.location(ir), landmarks(ir, *op));
        let mut returns = op.body(ir).ops(ir).filter(|op| op.is::<func::Return>(ir));
        let only_return = returns.next().filter(|_| returns.next().is_none());
        let returns_at = only_return.map_or(location, |op| op.location(ir));
        Self {
            name,
            location,
            returns_at,
            inputs,
            results,
            promises,
            landmarks,
            callees,
            unsupported,
            definition,
        }
    }

    /// A fault of the call of this function from outside.
    pub fn bad_call(&self, message: impl std::fmt::Display) -> Fault {
        Fault::new(FaultKind::BadCall, format_args!("@{} {message}", self.name)).near(self.location)
    }
}

/// The numbers in `function` that could be sizes, in order.
fn landmarks(ir: &Ir, function: Op) -> Vec<i64> {
    let mut numbers = BTreeSet::new();
    for value in function.walk(ir).flat_map(|op| op.operands(ir)) {
        let sizes = value.ty(ir).shape().unwrap_or_default().iter().copied();
        numbers.extend(
            sizes.chain(value.constant_int(ir)).filter(|number| (2..=1024).contains(number)),
        );
    }
    numbers.into_iter().collect()
}

impl Global {
    fn new(ir: &Ir, op: Op, name: String) -> Option<Self> {
        match op.cast(ir) {
            Some(buffer) => Some(Self::of_buffer(ir, buffer, name)),
            None => Self::of_value(ir, op.cast(ir)?, name),
        }
    }

    /// A tensor of static shape is kept in a buffer of that shape, and a number in one of rank zero.
    fn of_value(ir: &Ir, op: ml_program::Global, name: String) -> Option<Self> {
        let declared = op.value_type(ir);
        let is_number = declared.is_scalar_number();
        let tensor = if is_number { Type::tensor(&[], declared) } else { declared };
        let shape = tensor.shape().filter(|_| tensor.is_tensor() && tensor.has_static_shape())?;
        let initial = match op.value(ir) {
            None => Initial::Undefined,
            Some(value) if value.is::<ml_program::ExternAttr>() => Initial::External,
            Some(value) if value.ty() != Some(declared) => return None,
            Some(value) if value.is_elements() => Initial::Value(Constant::new(ir, value)),
            Some(value) if value.is_integer() || value.as_float_bits().is_some() => {
                Initial::Value(Constant::new(ir, Attr::splat(tensor, value)))
            }
            Some(_) => return None,
        };
        let (location, ty) = (op.location(ir), Type::memref(shape, tensor.element_type()));
        Some(Self { name, location, ty, is_constant: !op.is_mutable(ir), initial })
    }

    fn of_buffer(ir: &Ir, op: memref::Global, name: String) -> Self {
        let initial = match op.initial_value(ir) {
            // Nothing else can define a private global, and it is compiled as one without contents.
            None if op.sym_visibility(ir).is_some_and(|it| it == "private") => Initial::Undefined,
            None => Initial::External,
            Some(value) if value.is_unit() => Initial::Undefined,
            Some(value) => Initial::Value(Constant::new(ir, value)),
        };
        let (location, ty) = (op.location(ir), op.memref_type(ir));
        Self { name, location, ty, is_constant: op.is_constant(ir), initial }
    }
}
