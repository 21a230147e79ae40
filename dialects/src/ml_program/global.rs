//! Values that live as long as the program.

use transform_ir::prelude::*;

/// Stands for the value of a global that comes from outside the program.
#[attr_def(name = "ml_program.extern", alias = "extern", custom_syntax)]
pub struct ExternAttr {
    /// The type of the value.
    #[param(self_type, default = Type::none())]
    value_type: Type,
}

/// Files still have the older `#ml_program.extern<T>`, whose `T` MLIR reads over.
impl ParamDirective<Type> for ExternAttr {
    fn parse(p: &mut Parser) -> ParseResult<Type> {
        if p.eat("<") {
            p.parse_type()?;
            p.expect(">")?;
        }
        Ok(Type::none())
    }

    fn print(_: &mut Printer, _: Type) {}
}

/// Declares or defines a named value of any type.
///
/// ```mlir
/// ml_program.global private mutable @state(dense<0> : tensor<4xi32>) : tensor<?xi32>
/// ```
#[op(name = "ml_program.global", custom_syntax, traits(Symbol), no_create)]
pub struct Global {
    /// The name.
    #[attr]
    sym_name: Name,
    /// The type of what is loaded and stored.
    #[attr(name = "type")]
    value_type: Type,
    /// Whether it may be stored to.
    #[attr]
    is_mutable: bool,
    /// What it holds at first. Only a mutable global may lack this.
    #[attr]
    value: Option<Attr>,
    /// `public`, `private` or `nested`.
    #[attr]
    sym_visibility: Option<Name>,
}

impl Global {
    /// The global that `user` means by `symbol`, which may stand in any module around it.
    pub fn find(ir: &Ir, user: Op, symbol: SymbolPath) -> Option<Self> {
        let mut tables = user.ancestors(ir).filter(|op| op.has_trait(ir, Trait::SymbolTable));
        let named = |table: Op| {
            let mut path = symbol.as_symbol_path()?.iter();
            path.try_fold(table, |table, &name| ir.lookup_symbol(table, name))?.cast(ir)
        };
        tables.find_map(named)
    }
}

impl Syntax for Global {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let visibility = ["public", "private", "nested"].into_iter().find(|it| p.eat_keyword(it));
        let visibility =
            visibility.ok_or_else(|| p.error("expected 'public', 'private', or 'nested'"))?;
        state.set(Self::SYM_VISIBILITY_ATTR, Name::new(visibility));
        state.set(Self::IS_MUTABLE_ATTR, p.eat_keyword("mutable"));
        state.set(Self::SYM_NAME_ATTR, p.parse_symbol_name()?);
        if p.eat("(") {
            state.set(Self::VALUE_ATTR, p.parse_attribute()?);
            p.expect(")")?;
        }
        state.set(Self::VALUE_TYPE_ATTR, p.parse_colon_type()?);
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        write!(p, " {} ", self.sym_visibility(ir).map_or("public", |it| it.as_str()));
        p.write(if self.is_mutable(ir) { "mutable " } else { "" });
        p.print_symbol_name(&self.sym_name(ir));
        if let Some(value) = self.value(ir) {
            p.write("(");
            p.print_attribute(value);
            p.write(")");
        }
        p.write(" : ");
        p.print_type(self.value_type(ir));
        p.print_attr_dict(**self, &["sym_visibility", "is_mutable", "sym_name", "value", "type"]);
    }
}

impl Verify for Global {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let is_defined = self.is_mutable(ir) || self.value(ir).is_some();
        ensure!(is_defined, self, ir, "immutable global must have an initial value");
        Ok(())
    }
}
