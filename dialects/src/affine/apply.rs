//! Index arithmetic: `affine.apply`, `affine.min` and `affine.max`.

use indexmap::IndexSet;
use transform_ir::prelude::*;

use super::loop_bounds::simplify_with_loop_bounds;
use super::{ValueMap, syntax, validity};

/// An op that holds a map and takes its inputs as operands.
#[op(custom_syntax, traits(NoMemoryEffect, SpeculatableIfReached))]
#[members(
    /// The one result of an affine map.
    Apply(name = "affine.apply"),
    /// The least of the results of an affine map.
    Min(name = "affine.min"),
    /// The greatest of the results of an affine map.
    Max(name = "affine.max"),
)]
pub struct MapOp {
    /// The map.
    #[attr]
    map: AffineMap,
    /// The values of the map's dimensions, then of its symbols.
    #[operand]
    inputs: Vec<Index>,
    /// The outcome.
    #[result]
    output: Index,
}

#[for_ops(MapOp::*)]
impl Self {
    /// Creates the op as given, with nothing composed or folded.
    pub fn build(rw: &mut Rewriter, map: &ValueMap) -> Self {
        Self::create(rw, map.map, &map.operands)
    }
}

#[for_ops(MapOp, MapOp::*)]
impl Self {
    /// The map with its operands.
    pub fn value_map(self, ir: &Ir) -> ValueMap {
        ValueMap::new(self.map(ir), self.inputs(ir))
    }
}

impl MapOp {
    /// Gives the op another map and operands, and returns whether they differ from `old`.
    fn update(self, rw: &mut Rewriter, old: &ValueMap, new: &ValueMap) -> bool {
        if new != old {
            self.set_map(rw, new.map);
            self.set_inputs(rw, &new.operands);
        }
        new != old
    }
}

impl Syntax for MapOp {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let ValueMap { map, operands } = syntax::parse_applied_map(p)?;
        state.set(Self::MAP_ATTR, map);
        state.operands.extend(operands);
        state.result_types.push(Type::index());
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let map = self.map(p.ir());
        p.write(" ");
        syntax::print_applied(p, Attr::affine_map(map), map.num_dims(), self.inputs(p.ir()));
        p.print_attr_dict(**self, &[Self::MAP_ATTR.name()]);
    }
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
    let bound = ValueMap::from_mixed(map, operands);
    if let Some(plain) = bound.plain_result(rw) {
        return plain;
    }
    let map = bound.compose(rw);
    fold_result(&map, rw).unwrap_or_else(|| OpFoldResult::Value(Apply::build(rw, &map).output(rw)))
}

/// The least result of `map` on `operands`, composed and folded as by [`apply_folded`].
pub fn min_folded(rw: &mut Rewriter, map: AffineMap, operands: &[OpFoldResult]) -> OpFoldResult {
    let map = ValueMap::from_mixed(map, operands).compose_each(rw);
    fold_extremum(Min::op_name(), &map).unwrap_or_else(|| Min::build(rw, &map).output(rw).into())
}

/// The greatest result of `map` on `operands`, composed and folded as by [`apply_folded`].
pub fn max_folded(rw: &mut Rewriter, map: AffineMap, operands: &[OpFoldResult]) -> OpFoldResult {
    let map = ValueMap::from_mixed(map, operands).compose_each(rw);
    fold_extremum(Max::op_name(), &map).unwrap_or_else(|| Max::build(rw, &map).output(rw).into())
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

pub(super) const IS_SIMPLE: &str = "its map is as simple as it gets";

/// Writes constants, and the ops that compute its operands, into the map, and simplifies that.
#[pattern(canonicalizes, on(Apply))]
fn simplify_applied_map(apply: MapOp, rw: &mut Rewriter) -> Matched {
    let old = apply.value_map(rw);
    let new = simplify_with_loop_bounds(&old.simplify(rw), rw);
    require!(apply.update(rw, &old, &new), "{IS_SIMPLE}");
    Ok(())
}

/// Each link of a chain of extrema would otherwise list all those before it.
const MAX_MERGED_RESULTS: usize = 32;

/// The results of `map`, with those of the ops called `name` in place of the ones that are such an op.
fn merge_nested(name: OpName, map: &ValueMap, ir: &Ir) -> ValueMap {
    let mut kept = Vec::new();
    let mut parts = Vec::new();
    let mut count = map.map.num_results();
    for &result in map.map.results() {
        let producer = map.operand_of(result).and_then(|value| value.defined_by::<MapOp>(ir));
        let fits = |op: &MapOp| count + op.map(ir).num_results() <= MAX_MERGED_RESULTS + 1;
        match producer.filter(|op| op.name(ir) == name).filter(fits) {
            Some(nested) => {
                count += nested.map(ir).num_results() - 1;
                parts.push(nested.value_map(ir));
            }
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

/// Merges nested extrema of one kind, simplifies the results, and lists each once and in a fixed order,
/// so that equal extrema look alike. One of a single result is an `affine.apply`.
#[pattern(canonicalizes, on(Min, Max))]
fn simplify_extremum(op: MapOp, rw: &mut Rewriter) -> Matched {
    let old = op.value_map(rw);
    let simple = merge_nested(op.name(rw), &old, rw).simplify(rw);
    let simple = simplify_with_loop_bounds(&simple, rw);
    let distinct: IndexSet<_> = simple.map.results().iter().copied().collect();
    let mut results = Vec::from_iter(distinct);
    if results.iter().all(|&result| coefficients(result, simple.map).is_some()) {
        results.sort_by_cached_key(|&result| coefficients(result, simple.map));
    }
    let new = simple.with_results(&results);
    if results.len() > 1 {
        require!(op.update(rw, &old, &new), "{IS_SIMPLE}");
        return Ok(());
    }
    let apply = Apply::build(rw, &new);
    rw.replace_op_with(op, apply);
    Ok(())
}

#[for_ops(Min, Max)]
impl Verify for Self {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        validity::verify_count(**self, ir, self.map(ir), self.inputs(ir))?;
        ensure!(
            !self.map(ir).results().is_empty(),
            self,
            ir,
            "needs a map with at least one result"
        );
        Ok(())
    }
}

#[for_ops(Min, Max)]
impl Fold for Self {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let old = self.value_map(rw);
        let fold =
            |&result: &AffineExpr| old.evaluate(result, rw).map_or(result, AffineExpr::constant);
        let new = old.with_results(&old.map.results().iter().map(fold).collect::<Vec<_>>());
        match fold_extremum(Self::op_name(), &new) {
            None if MapOp::from(*self).update(rw, &old, &new) => FoldResult::InPlace,
            folded => folded.into(),
        }
    }
}
