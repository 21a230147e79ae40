//! Constants and selects.

use transform_dialects::{arith, memref};
use transform_ir::prelude::*;

use crate::bufferize::{Bufferizable, Bufferizer, Context, Layout, Relation, Usage};

/// The constant global in `table` that holds `value`. One is made if there is none.
fn global_for(
    b: &mut Bufferizer,
    table: Op,
    value: Attr,
    ty: Type,
) -> Result<memref::Global, Refusal> {
    let key = (value, Some(b.options.alignment).filter(|&bytes| bytes > 0));
    if !b.progress.globals.contains_key(&table) {
        let globals = table.region(b, 0).ops(b).filter_map(|op| op.cast::<memref::Global>(b));
        let entry = |it: memref::Global| Some(((it.initial_value(b)?, it.alignment(b)), *it));
        let existing = globals.filter(|global| global.is_constant(b)).filter_map(entry).collect();
        b.progress.globals.insert(table, existing);
    }
    // One that an abandoned attempt made is gone again.
    let known = b.progress.globals[&table].get(&key).filter(|global| !global.is_erased(b));
    if let Some(global) =
        known.and_then(|op| op.cast::<memref::Global>(b)).filter(|it| it.memref_type(b) == ty)
    {
        return Ok(global);
    }
    let sizes: Vec<String> = ty.shape().unwrap_or(&[]).iter().map(i64::to_string).collect();
    let name = b.unique_symbol_name(
        table,
        &format!("__constant_{}x{}", sizes.join("x"), ty.element_type()),
    );
    let body = table.region(b, 0).entry(b).ok_or("the module has no body")?;
    let global = b.at(InsertPoint::Start(body), |rw| memref::Global::create(rw, name, ty));
    global.set_sym_visibility(b, Some(Name::new("private")));
    global.set_initial_value(b, Some(value));
    global.set_is_constant(b, true);
    global.set_alignment(b, key.1);
    b.progress.globals.entry(table).or_default().insert(key, *global);
    Ok(global)
}

#[attach]
impl Bufferizable for arith::Constant {
    fn is_writable(&self, _: &Context, _: Value) -> bool {
        false
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let tensor_type = self.result(b).ty(b);
        require!(tensor_type.has_static_shape(), "only a constant of static shape has a buffer");
        let ty = Layout::Identity.memref(tensor_type, b.options.memory_space(tensor_type)?);
        let table = b.nearest_symbol_table(**self).ok_or("there is no module to hold a global")?;
        let value = self.value(b);
        let global = global_for(b, table, value, ty)?;
        let name = global.symbol_name(b).ok_or("the global has no name")?;
        let buffer = memref::GetGlobal::create(b, name, ty).result(b);
        b.replace(&[buffer]);
        Ok(())
    }
}

#[attach]
impl Bufferizable for arith::Select {
    fn usage(&self, cx: &Context, _: Use) -> Usage {
        Usage::view(self.result(cx), Relation::MaybeSame)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let condition = self.condition(b);
        require!(!condition.ty(b).is_tensor(), "only i1 condition values are supported");
        let choices = [self.true_value(b), self.false_value(b)];
        let choices = b.buffers(&choices)?;
        let ty = b.common_type(&choices)?;
        let [if_true, if_false] = [0, 1].map(|side| memref::cast_to(b, choices[side], ty));
        let chosen = arith::Select::create(b, condition, if_true, if_false).result(b);
        b.replace(&[chosen]);
        Ok(())
    }
}
