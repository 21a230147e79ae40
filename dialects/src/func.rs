//! The `func` dialect: functions and calls.

use transform_ir::prelude::*;
use transform_ir::text::function;

/// A named function, or the declaration of one.
#[op(
    name = "func.func",
    custom_syntax,
    default_dialect = "func",
    traits(Symbol, FunctionLike, IsolatedFromAbove, AffineScope, AutomaticAllocationScope)
)]
pub struct Func {
    /// The name.
    #[attr]
    sym_name: Name,
    /// The types of the arguments and results.
    #[attr]
    function_type: Type,
    /// `public`, `private` or `nested`.
    #[attr]
    sym_visibility: Option<Name>,
    /// The attributes of each argument.
    #[attr]
    arg_attrs: Option<Vec<Dictionary>>,
    /// The attributes of each result.
    #[attr]
    res_attrs: Option<Vec<Dictionary>>,
    /// Keeps calls to it from being inlined.
    #[attr]
    no_inline: bool,
    /// Empty in a declaration.
    #[region(arguments = |function, ir| function.signature(ir).0.to_vec())]
    body: Region,
}

impl Func {
    /// The types of the arguments and of the results.
    pub fn signature(self, ir: &Ir) -> (&'static [Type], &'static [Type]) {
        function::signature(ir, self).unwrap_or_default()
    }

    /// Whether the body is defined elsewhere.
    pub fn is_declaration(self, ir: &Ir) -> bool {
        self.body(ir).is_empty(ir)
    }
}

impl Syntax for Func {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        function::parse(p, state)
    }

    fn print(&self, p: &mut OpPrinter) {
        function::print(p, *self);
    }
}

impl Verify for Func {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_visibility(ir, **self, self.sym_visibility(ir))
    }
}

/// Checks that a function-like op has a body if it is public.
pub(crate) fn verify_visibility(ir: &Ir, function: Op, visibility: Option<Name>) -> VerifyResult {
    let is_public = visibility.is_none_or(|visibility| visibility == "public");
    ensure!(
        !is_public || !function.region(ir, 0).is_empty(ir),
        function,
        ir,
        "symbol declaration cannot have public visibility"
    );
    Ok(())
}

/// Leaves the enclosing function with these results.
#[op(
    name = "func.return",
    format = "attr-dict ($values^ `:` type($values))?",
    parent("func.func"),
    traits(Pure, Terminator, ReturnLike)
)]
pub struct Return {
    #[operand]
    values: Vec<AnyType>,
}

impl Verify for Return {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let Some(function) = self.parent_of_type::<Func>(ir) else { return Ok(()) };
        verify_against(
            ir,
            **self,
            "operand",
            self.values(ir).iter().copied(),
            *function,
            function.signature(ir).1,
        )
    }
}

/// Checks the types of `values` against those that `function` declares for them.
pub(crate) fn verify_against(
    ir: &Ir,
    op: Op,
    what: &str,
    values: impl ExactSizeIterator<Item = Value>,
    function: Op,
    declared: &[Type],
) -> VerifyResult {
    let mismatch = |found: String, wanted: String| {
        let name = function.symbol_name(ir).map_or("", |name| name.as_str());
        let message = format!("{found}, but @{name} needs {wanted}");
        Err(op.error(ir, message).with_note(function.location(ir), "function declared here"))
    };
    if values.len() != declared.len() {
        return mismatch(format!("has {} {what}s", values.len()), declared.len().to_string());
    }
    match values
        .map(|value| value.ty(ir))
        .zip(declared)
        .enumerate()
        .find(|(_, (found, wanted))| found != *wanted)
    {
        Some((index, (found, wanted))) => {
            mismatch(format!("{what} #{index} has type '{found}'"), format!("'{wanted}'"))
        }
        None => Ok(()),
    }
}

fn resolve_function(ir: &Ir, user: Op, name: Symbol) -> Result<Func, Diagnostic> {
    let function = ir.resolve_symbol(user, name.to_attr()).and_then(|op| op.cast(ir));
    function
        .ok_or_else(|| user.error(ir, format_args!("'{name}' does not reference a valid function")))
}

/// Calls a function by name.
#[op(
    name = "func.call",
    format = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)"
)]
pub struct Call {
    /// A function in the nearest symbol table.
    #[attr]
    callee: Symbol,
    #[operand]
    arguments: Vec<AnyType>,
    /// The attributes of each argument.
    #[attr]
    arg_attrs: Option<Vec<Dictionary>>,
    /// The attributes of each result.
    #[attr]
    res_attrs: Option<Vec<Dictionary>>,
    /// Keeps this call from being inlined.
    #[attr]
    no_inline: bool,
    #[result]
    outputs: Vec<AnyType>,
}

impl Call {
    /// Creates a call to `function`.
    pub fn build(rw: &mut Rewriter, function: Func, arguments: &[Value]) -> Self {
        let (name, (_, results)) = (function.sym_name(rw), function.signature(rw));
        Self::create(rw, name, arguments, results)
    }
}

#[attach]
impl CallLike for Call {
    fn callee_symbol(&self, ir: &Ir) -> Option<Attr> {
        Some(self.callee(ir).to_attr())
    }

    fn call_arguments(&self, ir: &Ir) -> Vec<Value> {
        self.arguments(ir).to_vec()
    }
}

impl VerifySymbolUses for Call {
    fn verify_symbol_uses(&self, ir: &Ir) -> VerifyResult {
        let function = resolve_function(ir, **self, self.callee(ir))?;
        let (inputs, results) = function.signature(ir);
        verify_against(
            ir,
            **self,
            "operand",
            self.arguments(ir).iter().copied(),
            *function,
            inputs,
        )?;
        verify_against(ir, **self, "result", self.results(ir), *function, results)
    }
}

/// Calls a value of function type.
#[op(name = "func.call_indirect", custom_syntax)]
pub struct CallIndirect {
    #[operand]
    callee: AnyFunction,
    #[operand]
    arguments: Vec<AnyType>,
    /// The attributes of each argument.
    #[attr]
    arg_attrs: Option<Vec<Dictionary>>,
    /// The attributes of each result.
    #[attr]
    res_attrs: Option<Vec<Dictionary>>,
    #[result]
    outputs: Vec<AnyType>,
}

#[attach]
impl CallLike for CallIndirect {
    fn callee_symbol(&self, _: &Ir) -> Option<Attr> {
        None
    }

    fn call_arguments(&self, ir: &Ir) -> Vec<Value> {
        self.arguments(ir).to_vec()
    }
}

impl Syntax for CallIndirect {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let callee = p.parse_operand()?;
        let arguments = p.parse_delimited_operands("(", ")")?;
        p.parse_attr_dict(state)?;
        let ty = p.parse_colon_type()?;
        let (inputs, results) =
            ty.as_function().ok_or_else(|| p.op_error("expected a function type"))?;
        state.operands.push(p.resolve(callee, ty)?);
        state.operands.extend(p.resolve_all(&arguments, inputs)?);
        state.result_types.extend_from_slice(results);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        p.write(" ");
        p.print_value(self.callee(ir));
        p.write("(");
        p.print_values(self.arguments(ir));
        p.write(")");
        p.print_attr_dict(**self, &[]);
        p.write(" : ");
        p.print_type(self.callee(ir).ty(ir));
    }
}

impl Verify for CallIndirect {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (callee, used) = (
            self.callee(ir).ty(ir),
            Type::function(&self.operand_types(ir)[1..], &self.result_types(ir)),
        );
        ensure!(callee == used, self, ir, "calls a function of type '{callee}' as '{used}'");
        Ok(())
    }
}

/// A call of a constant function is a direct one.
#[pattern(canonicalizes)]
fn call_constant_directly(call: CallIndirect, rw: &mut Rewriter) -> Matched {
    let constant = call.callee(rw).defined_by::<Constant>(rw).ok_or("the callee is no constant")?;
    let arguments = call.arguments(rw).to_vec();
    let direct = Call::create(rw, constant.value(rw), &arguments, &call.result_types(rw));
    rw.replace_op_with(call, direct);
    Ok(())
}

/// A function as a value.
#[op(
    name = "func.constant",
    format = "attr-dict $value `:` type(results)",
    traits(Pure, ConstantLike),
    result_name = "f"
)]
pub struct Constant {
    /// A function in the nearest symbol table.
    #[attr]
    value: Symbol,
    #[result]
    result: AnyType,
}

impl VerifySymbolUses for Constant {
    fn verify_symbol_uses(&self, ir: &Ir) -> VerifyResult {
        let declared = resolve_function(ir, **self, self.value(ir))?.function_type(ir);
        ensure!(
            declared == self.result(ir).ty(ir),
            self,
            ir,
            "reference to function with mismatched type: it has '{declared}'"
        );
        Ok(())
    }
}

impl Fold for Constant {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        self.value(rw).to_attr().into()
    }
}

register_constant_materializer! { "func", |rw, value, ty| Some(Constant::create(rw, value.as_symbol()?, ty).result(rw)) }
