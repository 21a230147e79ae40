//! Buffers that live as long as the program.

use transform_ir::prelude::*;

use super::types::{shape_of, verify_alignment};
use crate::{affine, complex};

/// Declares or defines a named buffer.
#[op(name = "memref.global", custom_syntax, traits(Symbol))]
pub struct Global {
    /// The name.
    #[attr]
    sym_name: Name,
    /// `public`, `private` or `nested`.
    #[attr]
    sym_visibility: Option<Name>,
    /// A memref type of static shape.
    #[attr(name = "type")]
    memref_type: Type,
    /// The contents; a unit attribute if they are undefined, and absent if defined elsewhere.
    #[attr]
    initial_value: Option<Attr>,
    /// Whether the contents never change.
    #[attr(name = "constant")]
    is_constant: bool,
    /// The alignment of the buffer, in bytes.
    #[attr]
    alignment: Option<i64>,
}

fn is_static_memref(ty: Type) -> bool {
    ty.is_ranked_memref() && ty.has_static_shape()
}

fn contents_type(memref: Type) -> Type {
    Type::tensor(shape_of(memref), memref.element_type())
}

impl Syntax for Global {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        if p.at("\"") {
            state.set(Self::SYM_VISIBILITY_ATTR, Name::new(&p.parse_string()?));
        }
        state.set(Self::IS_CONSTANT_ATTR, p.eat_keyword("constant"));
        state.set(Self::SYM_NAME_ATTR, Name::new(&p.parse_symbol_name()?));
        let ty = p.parse_colon_type()?;
        if !is_static_memref(ty) {
            return Err(
                p.op_error(format_args!("type should be static shaped memref, but got '{ty}'"))
            );
        }
        state.set(Self::MEMREF_TYPE_ATTR, ty);
        if p.eat("=") {
            let is_undefined = p.eat_keyword("uninitialized");
            let value = if is_undefined {
                Attr::unit()
            } else {
                p.parse_attribute_of_type(contents_type(ty))?
            };
            state.set(Self::INITIAL_VALUE_ATTR, value);
        }
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        if let Some(visibility) = self.sym_visibility(ir) {
            p.write(" ");
            p.print_string(&visibility);
        }
        p.write(if self.is_constant(ir) { " constant " } else { " " });
        p.print_symbol_name(&self.sym_name(ir));
        p.write(" : ");
        p.print_type(self.memref_type(ir));
        match self.initial_value(ir) {
            Some(value) if value == Attr::unit() => p.write(" = uninitialized"),
            Some(value) => {
                p.write(" = ");
                p.print_attribute_without_type(value);
            }
            None => {}
        }
        p.print_attr_dict(
            **self,
            &["sym_visibility", "constant", "sym_name", "type", "initial_value"],
        );
    }
}

impl Verify for Global {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let ty = self.memref_type(ir);
        ensure!(
            is_static_memref(ty),
            self,
            ir,
            "type should be static shaped memref, but got '{ty}'"
        );
        if let Some(value) = self.initial_value(ir).filter(|&value| value != Attr::unit()) {
            let Some(found) = value.ty().filter(|_| value.is_elements()) else {
                return Err(self.error(ir, "initial value should be a unit or elements attribute"));
            };
            let fits = found.shape() == ty.shape() && found.element_type() == ty.element_type();
            ensure!(
                fits,
                self,
                ir,
                "initial value should have type '{}', but has '{found}'",
                contents_type(ty)
            );
        }
        verify_alignment(ir, **self, self.alignment(ir))
    }
}

/// The buffer of a `memref.global`.
#[op(name = "memref.get_global", format = "$name `:` type($result) attr-dict", traits(Pure))]
pub struct GetGlobal {
    /// The name of the global.
    #[attr(name = "name")]
    global: Symbol,
    #[result]
    result: AnyMemRef,
}

impl VerifySymbolUses for GetGlobal {
    fn verify_symbol_uses(&self, ir: &Ir) -> VerifyResult {
        let (symbol, found) = (Attr::symbol(&self.global(ir)), self.result(ir).ty(ir));
        let Some(global) = ir.resolve_symbol(**self, symbol).and_then(|op| op.cast::<Global>(ir))
        else {
            return Err(
                self.error(ir, format_args!("'{symbol}' does not reference a valid global memref"))
            );
        };
        let wanted = global.memref_type(ir);
        ensure!(
            found == wanted,
            self,
            ir,
            "result type '{found}' does not match type '{wanted}' of the global memref {symbol}"
        );
        Ok(())
    }
}

/// An `affine.load` from a constant global is a constant, if the subscripts are or all elements are equal.
#[pattern(canonicalizes)]
fn load_constant_element(load: affine::Load, rw: &mut Rewriter) -> Matched {
    let address = load.memref(rw).defined_by::<GetGlobal>(rw).ok_or("the buffer is no global")?;
    let global = rw.resolve_symbol(*address, address.global(rw).to_attr());
    let global = global.and_then(|op| op.cast::<Global>(rw)).filter(|it| it.is_constant(rw));
    let contents =
        global.and_then(|it| it.initial_value(rw)).ok_or("its contents are not constant")?;
    let at_subscripts = || {
        let mut subscripts = load.map(rw).results().iter().zip(load.memref(rw).ty(rw).shape()?);
        let position = subscripts.try_fold(0i64, |position, (subscript, &size)| {
            let index = subscript.as_constant().filter(|index| (0..size).contains(index))?;
            position.checked_mul(size)?.checked_add(index)
        });
        contents.dense_element(usize::try_from(position?).ok()?)
    };
    let element = contents.as_splat().or_else(at_subscripts).ok_or("the element is not known")?;
    let ty = load.value(rw).ty(rw);
    let constant =
        complex::materialize(rw, element, ty).ok_or("no constant op can hold the element")?;
    rw.replace_op(load, &[constant]);
    Ok(())
}
