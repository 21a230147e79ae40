//! Loading and storing globals.

use transform_ir::prelude::*;

use super::{Global, TokenType};

/// Gives the value of a global.
#[op(format = "$global `:` type($result) attr-dict")]
#[members(
    /// Gives the value that a global has now.
    GlobalLoad(name = "ml_program.global_load", effects(Read)),
    /// Gives the value of a global that is not mutable.
    GlobalLoadConst(name = "ml_program.global_load_const", traits(Pure)),
    /// Gives the value of a global, after the ops that made the tokens.
    GlobalLoadGraph(
        name = "ml_program.global_load_graph",
        format = "$global `ordering` `(` custom<Tokens>($after) `->` qualified(type($produceToken)) `)`
                  `:` type($result) attr-dict",
        effects(Read)
    ) {
        #[operand]
        after: Vec<TokenType>,
        #[result(name = "produceToken", fixed)]
        token: TokenType,
    },
)]
pub struct Load {
    /// An `ml_program.global`.
    #[attr]
    global: SymbolPath,
    #[result]
    result: AnyType,
}

/// Changes the value of a mutable global.
#[op(format = "$global `=` $value `:` type($value) attr-dict", effects(Write))]
#[members(
    /// Changes the value of a mutable global.
    GlobalStore(name = "ml_program.global_store"),
    /// Changes the value of a mutable global, after the ops that made the tokens.
    GlobalStoreGraph(
        name = "ml_program.global_store_graph",
        format = "$global `=` $value `ordering` `(` custom<Tokens>($after) `->` qualified(type($token)) `)`
                  `:` type($value) attr-dict"
    ) {
        #[operand]
        after: Vec<TokenType>,
        #[result(fixed)]
        token: TokenType,
    },
)]
pub struct Store {
    /// An `ml_program.global`.
    #[attr]
    global: SymbolPath,
    #[operand]
    value: AnyType,
}

/// Operands with commas between them, or `()` if there are none.
enum Tokens {}

impl CustomDirective for Tokens {
    const SIGNATURES: &[&[ArgumentKind]] = &[&[ArgumentKind::Operands]];

    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        if p.eat("(") {
            return p.expect(")");
        }
        arguments.set_operands(0, &p.parse_operands()?);
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        match arguments.operands(0) {
            [] => p.write("()"),
            tokens => p.print_values(tokens),
        }
    }
}

/// The global that `user` names, which has to be of the type of `value`.
fn resolve(ir: &Ir, user: Op, symbol: SymbolPath, value: Value) -> Result<Global, Diagnostic> {
    let global = Global::find(ir, user, symbol)
        .ok_or_else(|| user.error(ir, format_args!("undefined global: {symbol}")))?;
    let (declared, used) = (global.value_type(ir), value.ty(ir));
    ensure!(declared == used, user, ir, "uses {symbol}, a global typed '{declared}', as '{used}'");
    Ok(global)
}

impl VerifySymbolUses for Load {
    fn verify_symbol_uses(&self, ir: &Ir) -> VerifyResult {
        let symbol = self.global(ir);
        let is_mutable = resolve(ir, **self, symbol, self.result(ir))?.is_mutable(ir);
        ensure!(
            !is_mutable || !self.is::<GlobalLoadConst>(ir),
            self,
            ir,
            "cannot load as const from mutable global {symbol}"
        );
        Ok(())
    }
}

impl VerifySymbolUses for Store {
    fn verify_symbol_uses(&self, ir: &Ir) -> VerifyResult {
        let symbol = self.global(ir);
        let is_mutable = resolve(ir, **self, symbol, self.value(ir))?.is_mutable(ir);
        ensure!(is_mutable, self, ir, "cannot store to an immutable global {symbol}");
        Ok(())
    }
}

/// The value is called what the global is.
#[for_ops(GlobalLoad, GlobalLoadConst)]
impl AsmNames for Self {
    fn name_results(&self, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
        if let Some(leaf) = self.global(ir).as_symbol_path().and_then(<[Name]>::last) {
            name(self.result(ir), leaf);
        }
    }
}
