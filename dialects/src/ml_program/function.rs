//! Functions, and the tokens that order the ops of those that are graphs.

use transform_ir::prelude::*;
use transform_ir::text::function;

use crate::func::verify_against;

/// Says that one op of a graph runs before another.
#[type_def(name = "ml_program.token")]
pub struct TokenType;

/// A token that waits for nothing.
#[op(name = "ml_program.token", format = "attr-dict", traits(Pure))]
pub struct Token {
    #[result(fixed)]
    token: TokenType,
}

/// A named function, or the declaration of one.
#[op(custom_syntax, no_create, traits(Symbol, FunctionLike, IsolatedFromAbove))]
#[members(
    /// A function whose ops run in the order in which they stand.
    Func(name = "ml_program.func"),
    /// A function whose ops are ordered only by the values and tokens that they take.
    Subgraph(name = "ml_program.subgraph", traits(GraphRegions, SingleBlock)),
)]
pub struct Function {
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
    /// Empty in a declaration.
    #[region]
    body: Region,
}

impl Syntax for Function {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        function::parse(p, state)
    }

    fn print(&self, p: &mut OpPrinter) {
        function::print(p, **self);
    }
}

impl Verify for Function {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        crate::func::verify_visibility(ir, **self, self.sym_visibility(ir))
    }
}

/// Gives the results of the function around it.
#[op(format = "attr-dict ($values^ `:` type($values))?", traits(Pure, Terminator, ReturnLike))]
#[members(
    /// Leaves an `ml_program.func` with these results.
    Return(name = "ml_program.return", parent("ml_program.func")),
    /// Names the results of an `ml_program.subgraph`.
    Output(name = "ml_program.output", parent("ml_program.subgraph")),
)]
pub struct Exit {
    #[operand]
    values: Vec<AnyType>,
}

impl Verify for Exit {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let Some(parent) = self.parent_op(ir) else { return Ok(()) };
        let (_, results) = function::signature(ir, parent).unwrap_or_default();
        verify_against(ir, **self, "operand", self.values(ir).iter().copied(), parent, results)
    }
}
