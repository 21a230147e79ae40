//! Globals that hold tensors of static shape. Others stay as they are.

use transform_dialects::{memref, ml_program};
use transform_ir::prelude::*;

use crate::bufferize::{Bufferizable, Bufferizer, Context, Layout};

/// Whether a global of type `ty` becomes a `memref.global`.
pub(in crate::bufferize) fn fits_a_buffer(ty: Type) -> bool {
    ty.is_tensor() && ty.has_static_shape()
}

fn buffer_type(b: &Bufferizer, tensor: Type) -> Result<Type, Refusal> {
    Ok(Layout::Identity.memref(tensor, b.options.memory_space(tensor)?))
}

/// The name and the op of the global that `user` means, if a `memref.get_global` there can name it.
/// It may have been rewritten already.
fn resolve(ir: &Ir, user: Op, symbol: SymbolPath) -> Option<(Name, Op)> {
    let &[name] = symbol.as_symbol_path()? else { return None };
    Some((name, ir.lookup_symbol(ir.nearest_symbol_table(user)?, name)?))
}

fn is_mutable(ir: &Ir, user: Op, symbol: SymbolPath) -> bool {
    resolve(ir, user, symbol).is_some_and(|(_, global)| {
        global.cast::<ml_program::Global>(ir).is_some_and(|it| it.is_mutable(ir))
            || global.cast::<memref::Global>(ir).is_some_and(|it| !it.is_constant(ir))
    })
}

fn get_global(
    b: &mut Bufferizer,
    user: Op,
    symbol: SymbolPath,
    tensor: Type,
) -> Result<Value, Refusal> {
    let (name, global) = resolve(b, user, symbol).ok_or("the global is in another module")?;
    require!(
        b.progress.root.is_some_and(|root| root.is_ancestor_of(b, global)),
        "the global {symbol} is outside of what is bufferized"
    );
    let ty = buffer_type(b, tensor)?;
    Ok(memref::GetGlobal::create(b, name, ty).result(b))
}

/// The global that `op` loads or stores.
fn accessed(ir: &Ir, op: Op) -> Option<Op> {
    let loaded = op.cast::<ml_program::Load>(ir).map(|it| it.global(ir));
    let symbol = loaded.or_else(|| op.cast::<ml_program::Store>(ir).map(|it| it.global(ir)))?;
    ml_program::Global::find(ir, op, symbol).map(Op::from)
}

fn is_used_outside(b: &mut Bufferizer, global: Op) -> bool {
    if b.progress.used_outside.is_none()
        && let Some(root) = b.progress.root
    {
        let top = root.ancestors(b).last();
        let outside = top.into_iter().flat_map(|top| top.walk_pruned(b, |op| op != root));
        b.progress.used_outside = Some(outside.filter_map(|op| accessed(b, op)).collect());
    }
    b.progress.used_outside.as_ref().is_some_and(|globals| globals.contains(&global))
}

#[attach]
impl Bufferizable for ml_program::Global {
    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        require!(!is_used_outside(b, **self), "the global is used outside of what is bufferized");
        let ty = buffer_type(b, self.value_type(b))?;
        let contents = match self.value(b) {
            None => Some(Attr::unit()),
            Some(value) if ml_program::ExternAttr::from_attr(value).is_some() => None,
            Some(value) => {
                let fits = value.is_elements() && value.ty() == Some(self.value_type(b));
                require!(fits, "no buffer can start with the value of this global");
                Some(value)
            }
        };
        let name = self.sym_name(b);
        let visibility = self.sym_visibility(b);
        let is_constant = !self.is_mutable(b);
        let global = memref::Global::create(b, name, ty);
        global.set_sym_visibility(b, visibility);
        global.set_initial_value(b, contents);
        global.set_is_constant(b, is_constant);
        b.replace(&[]);
        Ok(())
    }
}

#[for_ops(ml_program::GlobalLoad, ml_program::GlobalLoadConst)]
#[attach]
impl Bufferizable for Self {
    fn is_writable(&self, cx: &Context, value: Value) -> bool {
        fits_a_buffer(value.ty(cx)) && is_mutable(cx, **self, self.global(cx))
    }

    /// What may be stored to is copied, since the tensor keeps its value through any later store.
    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let symbol = self.global(b);
        let ty = self.result(b).ty(b);
        if fits_a_buffer(ty) {
            let buffer = get_global(b, **self, symbol, ty)?;
            let loaded = if is_mutable(b, **self, symbol) { b.duplicate(buffer)? } else { buffer };
            b.replace(&[loaded]);
        }
        Ok(())
    }
}

#[attach]
impl Bufferizable for ml_program::GlobalStore {
    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let symbol = self.global(b);
        let value = self.value(b);
        let ty = value.ty(b);
        if fits_a_buffer(ty) {
            let source = b.buffer(value)?;
            let destination = get_global(b, **self, symbol, ty)?;
            b.copy(source, destination)?;
            b.replace(&[]);
        }
        Ok(())
    }
}

/// These cannot be left as unknown ops if their global goes.
#[for_ops(ml_program::GlobalLoadGraph, ml_program::GlobalStoreGraph)]
#[attach]
impl Bufferizable for Self {
    fn is_writable(&self, _: &Context, _: Value) -> bool {
        false
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let mut values = self.operands(b).iter().copied().chain(self.results(b));
        require!(
            !values.any(|it| fits_a_buffer(it.ty(b))),
            "an access that tokens order cannot be bufferized"
        );
        Ok(())
    }
}
