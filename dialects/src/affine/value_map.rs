//! An affine map together with the values of its inputs.

use smallvec::SmallVec;
use transform_ir::prelude::*;

use super::{Apply, DelinearizeIndex, is_valid_dim, is_valid_symbol};

/// Composition stops after this many substitutions: a chain of `affine.apply` ops that each use
/// their operand twice would otherwise grow without bound.
const MAX_SUBSTITUTIONS: usize = 256;

/// Composition stops short of an expression with more nodes than this.
const MAX_COMPOSED_SIZE: usize = 400;

/// An affine map together with the values of its dimensions, then of its symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueMap {
    /// The map.
    pub map: AffineMap,
    /// One value for each input of the map.
    pub operands: Vec<Value>,
}

/// Most maps have few inputs and results.
type Exprs = SmallVec<[AffineExpr; 8]>;

/// The inputs of a map that is being put together.
#[derive(Default)]
struct Inputs {
    dims: SmallVec<[Value; 4]>,
    symbols: SmallVec<[Value; 4]>,
}

impl Inputs {
    /// Adds an input, even if another has the same value.
    fn push(&mut self, value: Value, is_dim: bool) -> AffineExpr {
        let inputs = if is_dim { &mut self.dims } else { &mut self.symbols };
        inputs.push(value);
        input_expr(inputs.len() - 1, is_dim)
    }

    /// Adds an input unless one of its kind has the value.
    fn intern(&mut self, value: Value, is_dim: bool) -> AffineExpr {
        let inputs = if is_dim { &self.dims } else { &self.symbols };
        match inputs.iter().position(|&input| input == value) {
            Some(position) => input_expr(position, is_dim),
            None => self.push(value, is_dim),
        }
    }

    /// Adds all inputs of `other`, and returns its results in terms of them.
    fn append(&mut self, other: &ValueMap) -> Exprs {
        let inputs: Exprs =
            other.inputs().map(|(value, is_dim)| self.push(value, is_dim)).collect();
        substitute(other.map, &inputs)
    }

    fn finish(self, results: &[AffineExpr]) -> ValueMap {
        let map = AffineMap::new(self.dims.len(), self.symbols.len(), results);
        ValueMap { map, operands: [&self.dims[..], &self.symbols].concat() }
    }
}

fn input_expr(position: usize, is_dim: bool) -> AffineExpr {
    if is_dim { AffineExpr::dim(position) } else { AffineExpr::symbol(position) }
}

/// The results of `map` with `inputs` in place of its dimensions and symbols.
fn substitute(map: AffineMap, inputs: &[AffineExpr]) -> Exprs {
    let (dims, symbols) = inputs.split_at(map.num_dims());
    map.results().iter().map(|result| result.replace(dims, symbols)).collect()
}

/// The number of nodes in `expr`, and whether it has a dimension. `None` if it multiplies two
/// dimensions or divides by one, which has no syntax.
fn measure(expr: AffineExpr) -> Option<(usize, bool)> {
    match expr.as_binary() {
        Some((op, lhs, rhs)) => {
            let ((left_size, left_varies), (right_size, right_varies)) =
                (measure(lhs)?, measure(rhs)?);
            let is_affine = match op {
                AffineOperator::Add => true,
                AffineOperator::Mul => !(left_varies && right_varies),
                _ => !right_varies,
            };
            is_affine.then_some((left_size + right_size + 1, left_varies || right_varies))
        }
        None => Some((1, expr.as_dim().is_some())),
    }
}

impl ValueMap {
    /// Binds `operands` to the inputs of `map`.
    pub fn new(map: AffineMap, operands: &[Value]) -> Self {
        Self { map, operands: operands.to_vec() }
    }

    /// A map with no inputs and one result.
    pub fn constant(value: i64) -> Self {
        Self::new(AffineMap::constant(value), &[])
    }

    /// Binds `operands` to the inputs of `map`, writing the constant ones into the map.
    pub fn from_mixed(map: AffineMap, operands: &[OpFoldResult]) -> Self {
        assert_eq!(operands.len(), map.num_inputs(), "a map needs one operand for each input");
        let mut inputs = Inputs::default();
        let input = |(index, operand): (usize, &OpFoldResult)| match *operand {
            OpFoldResult::Value(value) => inputs.push(value, index < map.num_dims()),
            OpFoldResult::Attr(attr) => {
                AffineExpr::constant(attr.as_i64().expect("an index is an integer"))
            }
        };
        let replacements: Exprs = operands.iter().enumerate().map(input).collect();
        inputs.finish(&substitute(map, &replacements))
    }

    /// One map with the results of all of `parts`, and each of their inputs.
    pub fn concat<'a>(parts: impl IntoIterator<Item = &'a ValueMap>) -> Self {
        let mut inputs = Inputs::default();
        let results: Exprs = parts.into_iter().flat_map(|part| inputs.append(part)).collect();
        inputs.finish(&results)
    }

    /// The same inputs with other results.
    pub fn with_results(&self, results: &[AffineExpr]) -> Self {
        Self::new(self.map.with_results(results), &self.operands)
    }

    /// The results, if all are constants.
    pub fn as_constants(&self) -> Option<Vec<i64>> {
        self.map.results().iter().map(|result| result.as_constant()).collect()
    }

    /// The operand that `expr` is, if it is a bare dimension or symbol.
    pub(crate) fn operand_of(&self, expr: AffineExpr) -> Option<Value> {
        match expr.kind() {
            AffineExprKind::Dim(position) => Some(self.operands[position]),
            AffineExprKind::Symbol(position) => Some(self.operands[self.map.num_dims() + position]),
            _ => None,
        }
    }

    /// Whether the map can be written down: it never multiplies two dimensions or divides by one.
    pub(crate) fn is_affine(&self) -> bool {
        self.map.results().iter().all(|&result| measure(result).is_some())
    }

    /// Each operand, and whether it is bound to a dimension.
    fn inputs(&self) -> impl Iterator<Item = (Value, bool)> + '_ {
        self.operands.iter().enumerate().map(|(index, &value)| (value, index < self.map.num_dims()))
    }

    fn uses_input(&self, index: usize) -> bool {
        self.map.results().iter().any(|result| match index.checked_sub(self.map.num_dims()) {
            None => result.uses_dim(index),
            Some(position) => result.uses_symbol(position),
        })
    }

    /// Turns the inputs that `moves` accepts into the other kind, after those already of that kind.
    /// `None` if it accepts none.
    fn reclassify(&self, mut moves: impl FnMut(Value, bool) -> bool) -> Option<Self> {
        let moved: SmallVec<[bool; 8]> =
            self.inputs().map(|(value, is_dim)| moves(value, is_dim)).collect();
        if !moved.contains(&true) {
            return None;
        }
        let mut inputs = Inputs::default();
        let mut replacements = vec![AffineExpr::constant(0); moved.len()];
        for round in [false, true] {
            for (index, (value, is_dim)) in
                self.inputs().enumerate().filter(|&(index, _)| moved[index] == round)
            {
                replacements[index] = inputs.push(value, is_dim != round);
            }
        }
        Some(inputs.finish(&substitute(self.map, &replacements)))
    }

    /// A quick test for the usual case. It gives up on many operands.
    fn is_canonical(&self, ir: &Ir) -> bool {
        self.operands.len() <= 4
            && self.inputs().enumerate().all(|(index, (value, is_dim))| {
                value.constant_int(ir).is_none()
                    && !self.operands[..index].contains(&value)
                    && self.uses_input(index)
                    && if is_dim { !is_valid_symbol(value, ir) } else { !must_be_dim(value, ir) }
            })
    }

    /// The same results with every value that can be a symbol as a symbol, constants written into the
    /// map, and no input repeated or unused.
    pub fn canonicalize(&self, ir: &Ir) -> Self {
        if self.is_canonical(ir) {
            return self.clone();
        }
        let promoted = self.reclassify(|value, is_dim| is_dim && is_valid_symbol(value, ir));
        let promoted = promoted.as_ref().unwrap_or(self);
        let sorted = promoted.reclassify(|value, is_dim| !is_dim && must_be_dim(value, ir));
        let sorted = sorted.as_ref().unwrap_or(promoted);
        let mut inputs = Inputs::default();
        let input = |(index, (value, is_dim)): (usize, (Value, bool))| match value.constant_int(ir)
        {
            _ if !sorted.uses_input(index) => AffineExpr::constant(0),
            // The text of a map cannot spell the least integer.
            None | Some(i64::MIN) => inputs.intern(value, is_dim),
            Some(constant) => AffineExpr::constant(constant),
        };
        let replacements: Exprs = sorted.inputs().enumerate().map(input).collect();
        inputs.finish(&substitute(sorted.map, &replacements))
    }

    /// The same map with `value` as one more input, and the expression that stands for that.
    pub(super) fn with_input(&self, value: Value, is_dim: bool) -> (Self, AffineExpr) {
        let mut inputs = Inputs::default();
        let results = inputs.append(self);
        let added = inputs.push(value, is_dim);
        (inputs.finish(&results), added)
    }

    /// The dimension or symbol that stands for `value`.
    pub(super) fn input_for(&self, value: Value) -> Option<AffineExpr> {
        let index = self.operands.iter().position(|&operand| operand == value)?;
        Some(match index.checked_sub(self.map.num_dims()) {
            None => AffineExpr::dim(index),
            Some(position) => AffineExpr::symbol(position),
        })
    }

    fn with_input_replaced(&self, replaced: usize, inner: &ValueMap) -> Self {
        let mut inputs = Inputs::default();
        let input = |(index, (value, is_dim))| {
            if index == replaced { AffineExpr::constant(0) } else { inputs.push(value, is_dim) }
        };
        let mut replacements: Exprs = self.inputs().enumerate().map(input).collect();
        replacements[replaced] = inputs.append(inner)[0];
        inputs.finish(&substitute(self.map, &replacements))
    }

    /// Writes into the map the `affine.apply` that defines the first operand which has one.
    fn substitute_first_apply(&self, ir: &Ir) -> Option<Self> {
        let producer =
            |(index, value): (usize, &Value)| Some((index, value.defined_by::<Apply>(ir)?));
        let (replaced, apply) = self.operands.iter().enumerate().find_map(producer)?;
        let inner = apply.value_map(ir).canonicalize(ir);
        let is_identity = self.operands.len() == 1
            && matches!(self.map.results(), &[only] if self.operand_of(only).is_some());
        let composed = if is_identity { inner } else { self.with_input_replaced(replaced, &inner) };
        let fits = |map: &Self| {
            let fits = |&result| measure(result).is_some_and(|(size, _)| size <= MAX_COMPOSED_SIZE);
            map.map.results().iter().all(fits)
        };
        if fits(&composed) {
            return Some(composed);
        }
        // Where a symbol has turned into a dimension, all that may be symbols have to be.
        composed.reclassify(|value, is_dim| is_dim && !must_be_dim(value, ir)).filter(fits)
    }

    /// The same results, [canonical](Self::canonicalize) and simplified, with the `affine.apply` ops
    /// that define the operands written into the map.
    pub fn compose(&self, ir: &Ir) -> Self {
        let mut composed = None;
        for _ in 0..MAX_SUBSTITUTIONS {
            let Some(next) = composed.as_ref().unwrap_or(self).substitute_first_apply(ir) else {
                break;
            };
            composed = Some(next);
        }
        let mut canonical = composed.as_ref().unwrap_or(self).canonicalize(ir);
        if let Some(rejoined) = canonical.rejoin_digits(ir) {
            canonical = rejoined.canonicalize(ir);
        }
        Self { map: canonical.map.simplify(), operands: canonical.operands }
    }

    /// The one result, if it is a constant or an operand that [composition](Self::compose) leaves alone.
    pub(super) fn plain_result(&self, ir: &Ir) -> Option<OpFoldResult> {
        let &[result] = self.map.results() else { return None };
        let is_opaque = |op: Op| {
            !op.is::<Apply>(ir)
                && !op.is::<DelinearizeIndex>(ir)
                && !op.has_trait(ir, Trait::ConstantLike)
        };
        let operand = self.operand_of(result).filter(|it| it.defining_op(ir).is_none_or(is_opaque));
        operand.map(OpFoldResult::Value).or_else(|| result.as_constant().map(OpFoldResult::index))
    }

    /// [`compose`](Self::compose), and then drops the inputs that simplification left unused.
    pub fn simplify(&self, ir: &Ir) -> Self {
        self.compose(ir).canonicalize(ir)
    }

    /// Composes each result by itself, so that the operands are ordered by the result that first uses them.
    pub(super) fn compose_each(&self, ir: &Ir) -> Self {
        let has_apply = self.operands.iter().any(|value| value.defined_by::<Apply>(ir).is_some());
        let part = |&result: &AffineExpr| {
            let part = self.with_results(&[result]);
            if has_apply { part.simplify(ir) } else { part.canonicalize(ir) }
        };
        let parts: Vec<_> = self.map.results().iter().map(part).collect();
        Self::concat(&parts).canonicalize(ir)
    }

    /// The value of `expr`, if the operands that it uses are constants and nothing overflows.
    pub(super) fn evaluate(&self, expr: AffineExpr, ir: &Ir) -> Option<i64> {
        if self.operands.iter().all(|operand| operand.constant_int(ir).is_none()) {
            return expr.as_constant();
        }
        let input = |(index, (value, is_dim)): (usize, (Value, bool))| match value.constant_int(ir)
        {
            Some(constant) => AffineExpr::constant(constant),
            None => input_expr(if is_dim { index } else { index - self.map.num_dims() }, is_dim),
        };
        let inputs: Exprs = self.inputs().enumerate().map(input).collect();
        let (dims, symbols) = inputs.split_at(self.map.num_dims());
        expr.replace(dims, symbols).as_constant()
    }
}

/// Whether the verifier rejects `value` as a symbol, even of an `affine.apply`.
pub(crate) fn must_be_dim(value: Value, ir: &Ir) -> bool {
    !is_valid_symbol(value, ir) && is_valid_dim(value, ir)
}
