//! Turning `bufferization.dealloc` into comparisons of addresses.
//!
//! An op with one buffer compares inline. One with several puts the addresses into arrays and calls a helper
//! function, so that the code grows with the number of operands and not with its square.

use rustc_hash::FxHashMap;
use transform_dialects::arith::{self, CmpIPredicate};
use transform_dialects::bufferization::Dealloc;
use transform_dialects::{func, memref, scf};
use transform_ir::prelude::*;

use crate::buffers::all_of;

fn address(rw: &mut Rewriter, buffer: Value) -> Value {
    Op::from(memref::ExtractAlignedPointerAsIndex::create(rw, buffer)).result(rw, 0)
}

fn and(rw: &mut Rewriter, a: Value, b: Value) -> Value {
    arith::AndI::create(rw, a, b).result(rw)
}

fn compare(rw: &mut Rewriter, predicate: CmpIPredicate, a: Value, b: Value) -> Value {
    arith::CmpI::create(rw, predicate, a, b).result(rw)
}

fn load(rw: &mut Rewriter, array: Value, index: Value) -> Value {
    memref::Load::create(rw, array, &[index]).result(rw)
}

fn free_if(rw: &mut Rewriter, condition: Value, buffer: Value) {
    scf::If::build_then(rw, condition, |rw| {
        memref::Dealloc::create(rw, buffer);
    });
}

fn lower_single(
    rw: &mut Rewriter,
    buffer: Value,
    condition: Value,
    retained: &[Value],
) -> Vec<Value> {
    if retained.is_empty() {
        free_if(rw, condition, buffer);
        return Vec::new();
    }
    let own = address(rw, buffer);
    let differs = |&other: &Value| {
        let other = address(rw, other);
        compare(rw, CmpIPredicate::Ne, own, other)
    };
    let differences: Vec<Value> = retained.iter().map(differs).collect();
    let is_dead = differences[1..].iter().fold(differences[0], |all, &next| and(rw, all, next));
    let is_freed = and(rw, is_dead, condition);
    free_if(rw, is_freed, buffer);
    let always = arith::constant(rw, Attr::bool(true));
    let result = |differs: Value| {
        let is_same = arith::XOrI::create(rw, differs, always).result(rw);
        and(rw, is_same, condition)
    };
    differences.into_iter().map(result).collect()
}

fn array_of(element: Type, length: i64) -> Type {
    Type::memref(&[length], element)
}

/// The arrays that the helper takes, in order.
#[derive(Clone, Copy)]
struct Arrays {
    addresses: Value,
    retained_addresses: Value,
    conditions: Value,
    /// Out: whether to free each buffer.
    is_freed: Value,
    /// Out: the results of the op.
    is_owned: Value,
}

impl Arrays {
    /// Builds the helper's body. Of several operands that are one buffer, the first frees it: the first whose
    /// condition holds if `checks_earlier`, and otherwise the very first.
    fn decide(self, rw: &mut Rewriter, checks_earlier: bool) {
        let [zero, one] = [0, 1].map(|number| arith::constant_index(rw, number));
        let [always, never] = [true, false].map(|it| arith::constant(rw, Attr::bool(it)));
        let [count, num_retained] = [self.addresses, self.retained_addresses]
            .map(|it| memref::Dim::create(rw, it, zero).result(rw));
        scf::For::build_with(rw, zero, num_retained, one, &[], |rw, index, _| {
            memref::Store::create(rw, never, self.is_owned, &[index]);
            Vec::new()
        });
        scf::For::build_with(rw, zero, count, one, &[], |rw, index, _| {
            let own = load(rw, self.addresses, index);
            let condition = load(rw, self.conditions, index);
            let among_retained =
                scf::For::build_with(rw, zero, num_retained, one, &[always], |rw, at, so_far| {
                    let retained = load(rw, self.retained_addresses, at);
                    let is_same = compare(rw, CmpIPredicate::Eq, retained, own);
                    scf::If::build_then(rw, is_same, |rw| {
                        let before = load(rw, self.is_owned, at);
                        let after = arith::OrI::create(rw, before, condition).result(rw);
                        memref::Store::create(rw, after, self.is_owned, &[at]);
                    });
                    let differs = compare(rw, CmpIPredicate::Ne, retained, own);
                    vec![and(rw, so_far[0], differs)]
                });
            let is_dead = Op::from(among_retained).result(rw, 0);
            let among_earlier =
                scf::For::build_with(rw, zero, index, one, &[is_dead], |rw, at, so_far| {
                    let earlier = load(rw, self.addresses, at);
                    let mut leaves_it = compare(rw, CmpIPredicate::Ne, earlier, own);
                    if checks_earlier {
                        let frees = load(rw, self.conditions, at);
                        leaves_it = arith::Select::create(rw, frees, leaves_it, always).result(rw);
                    }
                    vec![and(rw, so_far[0], leaves_it)]
                });
            let is_first = Op::from(among_earlier).result(rw, 0);
            let is_freed = and(rw, is_first, condition);
            memref::Store::create(rw, is_freed, self.is_freed, &[index]);
            Vec::new()
        });
    }
}

fn create_helper(
    rw: &mut Rewriter,
    table: Op,
    checks_earlier: bool,
) -> Result<func::Func, Refusal> {
    let block = table.region(rw, 0).entry(rw).ok_or("the module is empty")?;
    let end = block.terminator(rw).map_or(InsertPoint::End(block), InsertPoint::Before);
    let name = rw.unique_symbol_name(table, "dealloc_helper");
    let inputs = [Type::index(), Type::index(), Type::i1(), Type::i1(), Type::i1()]
        .map(|it| array_of(it, DYNAMIC));
    let helper = rw.at(end, |rw| {
        func::Func::create(rw, name, Type::function(&inputs, &[]), |rw, arguments| {
            if let &[addresses, retained_addresses, conditions, is_freed, is_owned] = arguments {
                Arrays { addresses, retained_addresses, conditions, is_freed, is_owned }
                    .decide(rw, checks_earlier);
            }
            func::Return::create(rw, &[]);
        })
    });
    helper.set_sym_visibility(rw, Some(Name::new("private")));
    Ok(helper)
}

fn allocate(rw: &mut Rewriter, element: Type, length: usize) -> Value {
    memref::Alloc::create(rw, &[], &[], array_of(element, length as i64)).memref(rw)
}

fn fill(
    rw: &mut Rewriter,
    array: Value,
    values: &[Value],
    entry: fn(&mut Rewriter, Value) -> Value,
) {
    for (index, &value) in values.iter().enumerate() {
        let entry = entry(rw, value);
        let index = arith::constant_index(rw, index as i64);
        memref::Store::create(rw, entry, array, &[index]);
    }
}

fn without_length(rw: &mut Rewriter, array: Value) -> Value {
    let ty = array_of(array.ty(rw).element_type(), DYNAMIC);
    memref::cast_to(rw, array, ty)
}

fn lower_several(rw: &mut Rewriter, op: Dealloc, helper: func::Func) -> Vec<Value> {
    let [buffers, conditions, retained] =
        [op.memrefs(rw), op.conditions(rw), op.retained(rw)].map(<[Value]>::to_vec);
    let addresses = allocate(rw, Type::index(), buffers.len());
    let wishes = allocate(rw, Type::i1(), buffers.len());
    let retained_addresses = allocate(rw, Type::index(), retained.len());
    fill(rw, addresses, &buffers, address);
    fill(rw, wishes, &conditions, |_, condition| condition);
    fill(rw, retained_addresses, &retained, address);
    let [first, third, second] =
        [addresses, wishes, retained_addresses].map(|it| without_length(rw, it));
    let [is_freed, is_owned] =
        [buffers.len(), retained.len()].map(|length| allocate(rw, Type::i1(), length));
    let [fourth, fifth] = [is_freed, is_owned].map(|it| without_length(rw, it));
    func::Call::build(rw, helper, &[first, second, third, fourth, fifth]);

    let answer = |rw: &mut Rewriter, array: Value, index: usize| {
        let index = arith::constant_index(rw, index as i64);
        load(rw, array, index)
    };
    for (index, &buffer) in buffers.iter().enumerate() {
        let condition = answer(rw, is_freed, index);
        free_if(rw, condition, buffer);
    }
    let results = (0..retained.len()).map(|index| answer(rw, is_owned, index)).collect();
    for array in [addresses, retained_addresses, wishes, is_freed, is_owned] {
        memref::Dealloc::create(rw, array);
    }
    results
}

/// Replaces each `bufferization.dealloc` inside `root` with `memref.dealloc` ops under the right conditions.
///
/// # Errors
/// If an op has several buffers, and `root` holds no module for the helper function. Nothing has changed then.
pub fn lower_deallocations(rw: &mut Rewriter, root: Op) -> Result<(), Refusal> {
    let mut helpers: FxHashMap<(Op, bool), func::Func> = FxHashMap::default();
    let mut lower = |rw: &mut Rewriter, op: Dealloc| {
        rw.position_before(op);
        let retained = op.retained(rw).to_vec();
        let results = match (op.memrefs(rw), op.conditions(rw)) {
            (&[buffer], &[condition]) => lower_single(rw, buffer, condition, &retained),
            (_, [earlier @ .., _]) => {
                let checks_earlier =
                    earlier.iter().any(|it| it.constant(rw) != Some(Attr::bool(true)));
                let table = rw
                    .nearest_symbol_table(*op)
                    .filter(|&it| it == root || root.is_ancestor_of(rw, it));
                let table = table.ok_or_else(|| {
                    refusal!("library function required for generic lowering, but cannot be automatically inserted when operating on functions")
                        .at(op.location(rw))
                })?;
                let helper = match helpers.get(&(table, checks_earlier)) {
                    Some(&helper) => helper,
                    None => create_helper(rw, table, checks_earlier)?,
                };
                helpers.insert((table, checks_earlier), helper);
                lower_several(rw, op, helper)
            }
            _ => retained.iter().map(|_| arith::constant(rw, Attr::bool(false))).collect(),
        };
        rw.replace_op(op, &results);
        Ok(())
    };
    rw.try_or_rollback(|rw| all_of(rw, root).into_iter().try_for_each(|op| lower(rw, op)))
}
