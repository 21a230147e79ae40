//! Index arithmetic: `affine.apply`, `affine.min` and `affine.max`.

use indexmap::IndexSet;
use transform_ir::prelude::*;

use super::{ValueMap, syntax, validity};

/// Declares an op that holds a map and takes its inputs as operands.
macro_rules! map_ops {
    ($($(#[$doc:meta])* $op:ident = $name:tt,)*) => {$(
        $(#[$doc])*
        #[op(name = $name, custom_syntax, traits(NoMemoryEffect, SpeculatableIfReached))]
        pub struct $op {
            /// The map.
            #[attr] map: AffineMap,
            /// The values of the map's dimensions, then of its symbols.
            #[operand] inputs: Vec<Index>,
            /// The outcome.
            #[result] output: Index,
        }

        impl $op {
            /// Creates the op as given, with nothing composed or folded.
            pub fn build(rw: &mut Rewriter, map: &ValueMap) -> Self {
                Self::from_op_unchecked(create(rw, Self::op_name(), map))
            }

            /// The map with its operands.
            pub fn value_map(self, ir: &Ir) -> ValueMap {
                ValueMap::new(self.map(ir), self.inputs(ir))
            }
        }

        impl Syntax for $op {
            fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
                let ValueMap { map, operands } = syntax::parse_applied_map(p)?;
                state.set_attr("map", Attr::affine_map(map));
                state.operands.extend(operands);
                state.result_types.push(Type::index());
                p.parse_attr_dict(state)
            }

            fn print(&self, p: &mut OpPrinter) {
                let (map, inputs) = (self.map(p.ir()), self.inputs(p.ir()));
                p.write(" ");
                syntax::print_applied(p, Attr::affine_map(map), map.num_dims(), inputs);
                p.print_attr_dict(**self, &["map"]);
            }
        }
    )*};
}

map_ops! {
    /// The one result of an affine map.
    Apply = "affine.apply",
    /// The least of the results of an affine map.
    Min = "affine.min",
    /// The greatest of the results of an affine map.
    Max = "affine.max",
}

fn create(rw: &mut Rewriter, name: OpName, map: &ValueMap) -> Op {
    let state = OpState::new(name, rw.location()).attr("map", Attr::affine_map(map.map));
    rw.create(state.operands(&map.operands).results([Type::index()]))
}

/// Gives `op` another map and operands, and returns whether they differ from `old`.
fn update(rw: &mut Rewriter, op: Op, old: &ValueMap, new: &ValueMap) -> bool {
    if new != old {
        rw.set_attr(op, "map", Attr::affine_map(new.map));
        rw.set_operands(op, &new.operands);
    }
    new != old
}

/// The one result of `map`, if it is an operand or a constant.
fn fold_result(map: &ValueMap, ir: &Ir) -> Option<OpFoldResult> {
    let result = map.map.results()[0];
    map.operand_of(result)
        .map(OpFoldResult::Value)
        .or_else(|| map.evaluate(result, ir).map(OpFoldResult::index))
}

/// The one result of `map` on `operands`: a constant, an existing value, or a new `affine.apply`
/// into which those that define the operands are composed.
pub fn apply_folded(rw: &mut Rewriter, map: AffineMap, operands: &[OpFoldResult]) -> OpFoldResult {
    assert_eq!(map.results().len(), 1, "affine.apply takes a map with one result");
    let map = ValueMap::from_mixed(map, operands).compose(rw);
    fold_result(&map, rw).unwrap_or_else(|| OpFoldResult::Value(Apply::build(rw, &map).output(rw)))
}

/// The least result of `map` on `operands`, composed and folded as by [`apply_folded`].
pub fn min_folded(rw: &mut Rewriter, map: AffineMap, operands: &[OpFoldResult]) -> OpFoldResult {
    build_extremum(rw, Min::op_name(), map, operands)
}

/// The greatest result of `map` on `operands`, composed and folded as by [`apply_folded`].
pub fn max_folded(rw: &mut Rewriter, map: AffineMap, operands: &[OpFoldResult]) -> OpFoldResult {
    build_extremum(rw, Max::op_name(), map, operands)
}

fn build_extremum(
    rw: &mut Rewriter,
    name: OpName,
    map: AffineMap,
    operands: &[OpFoldResult],
) -> OpFoldResult {
    let map = ValueMap::from_mixed(map, operands).compose_each(rw);
    fold_extremum(name, &map)
        .unwrap_or_else(|| OpFoldResult::Value(create(rw, name, &map).result(rw, 0)))
}

fn fold_extremum(name: OpName, map: &ValueMap) -> Option<OpFoldResult> {
    if let &[only] = map.map.results()
        && only.as_dim().is_none()
        && let Some(value) = map.operand_of(only)
    {
        return Some(OpFoldResult::Value(value));
    }
    let constants = map.as_constants()?.into_iter();
    if name == Min::op_name() { constants.min() } else { constants.max() }.map(OpFoldResult::index)
}

impl Verify for Apply {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (map, inputs) = (self.map(ir), self.inputs(ir));
        validity::verify_count(**self, ir, map, inputs)?;
        ensure!(map.results().len() == 1, self, ir, "needs a map with one result");
        for &symbol in &inputs[map.num_dims()..] {
            let scope = validity::scope_of(**self, ir);
            let is_allowed = validity::is_symbol_in(symbol, scope, ir)
                || !validity::is_dim_in(symbol, scope, ir);
            ensure!(is_allowed, self, ir, "dimensional operand cannot be used as a symbol");
        }
        Ok(())
    }
}

impl Fold for Apply {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        fold_result(&self.value_map(rw), rw).into()
    }
}

impl Canonicalize for Apply {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let old = self.value_map(rw);
        let new = super::loop_bounds::simplify_with_loop_bounds(&old.simplify(rw), rw);
        update(rw, **self, &old, &new)
    }
}

/// The results of `map`, with those of the ops called `name` in place of the ones that are such an op.
fn merge_nested(name: OpName, map: &ValueMap, ir: &Ir) -> ValueMap {
    let (mut kept, mut parts) = (Vec::new(), Vec::new());
    for &result in map.map.results() {
        let producer = map.operand_of(result).and_then(|value| value.defining_op(ir));
        match producer
            .filter(|op| op.name(ir) == name)
            .and_then(|op| Some((op, op.attr(ir, "map")?.as_affine_map()?)))
        {
            Some((op, nested)) => parts.push(ValueMap::new(nested, op.operands(ir))),
            None => kept.push(result),
        }
    }
    parts.insert(0, map.with_results(&kept));
    ValueMap::concat(&parts)
}

/// The coefficient of each input in `expr`, then its constant term, if it is linear.
fn coefficients(expr: AffineExpr, map: AffineMap) -> Option<Vec<i64>> {
    let mut row = vec![0i64; map.num_inputs() + 1];
    let mut pending = vec![(expr, 1i64)];
    while let Some((expr, scale)) = pending.pop() {
        let (column, amount) = match expr.kind() {
            AffineExprKind::Dim(position) => (position, scale),
            AffineExprKind::Symbol(position) => (map.num_dims() + position, scale),
            AffineExprKind::Constant(value) => (map.num_inputs(), scale.checked_mul(value)?),
            AffineExprKind::Add(lhs, rhs) => {
                pending.extend([(lhs, scale), (rhs, scale)]);
                continue;
            }
            AffineExprKind::Mul(lhs, rhs) => {
                pending.push((lhs, scale.checked_mul(rhs.as_constant()?)?));
                continue;
            }
            _ => return None,
        };
        row[column] = row[column].checked_add(amount)?;
    }
    Some(row)
}

fn canonicalize_extremum(rw: &mut Rewriter, op: Op, old: &ValueMap) -> bool {
    let simple = merge_nested(op.name(rw), old, rw).simplify(rw);
    let simple = super::loop_bounds::simplify_with_loop_bounds(&simple, rw);
    let mut results: Vec<_> =
        simple.map.results().iter().copied().collect::<IndexSet<_>>().into_iter().collect();
    if results.iter().all(|&result| coefficients(result, simple.map).is_some()) {
        results.sort_by_cached_key(|&result| coefficients(result, simple.map));
    }
    let new = simple.with_results(&results);
    if results.len() > 1 {
        return update(rw, op, old, &new);
    }
    let apply = Apply::build(rw, &new);
    rw.replace_op_with(op, apply);
    true
}

macro_rules! extremum_hooks {
    ($($op:ident),*) => {$(
        impl Verify for $op {
            fn verify(&self, ir: &Ir) -> VerifyResult {
                validity::verify_count(**self, ir, self.map(ir), self.inputs(ir))?;
                ensure!(!self.map(ir).results().is_empty(), self, ir, "needs a map with at least one result");
                Ok(())
            }
        }

        impl Fold for $op {
            fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
                let old = self.value_map(rw);
                let fold = |&result: &AffineExpr| old.evaluate(result, rw).map_or(result, AffineExpr::constant);
                let new = old.with_results(&old.map.results().iter().map(fold).collect::<Vec<_>>());
                match fold_extremum(Self::op_name(), &new) {
                    None if update(rw, **self, &old, &new) => FoldResult::InPlace,
                    folded => folded.into(),
                }
            }
        }

        impl Canonicalize for $op {
            fn canonicalize(&self, rw: &mut Rewriter) -> bool {
                canonicalize_extremum(rw, **self, &self.value_map(rw))
            }
        }
    )*};
}

extremum_hooks!(Min, Max);
