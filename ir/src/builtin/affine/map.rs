//! Affine maps.

use smallvec::SmallVec;

use super::AffineExpr;
use crate::builtin::intern::{Interner, interned, leak};

#[derive(Clone, Copy, PartialEq, Hash)]
struct MapData<'a> {
    num_dims: usize,
    num_symbols: usize,
    results: &'a [AffineExpr],
}

/// A list of affine expressions over the same dimensions and symbols.
///
/// ```
/// use transform_ir::AffineMap;
///
/// let rotate = AffineMap::permutation(&[1, 2, 0]);
/// assert_eq!(rotate.to_string(), "(d0, d1, d2) -> (d1, d2, d0)");
/// assert!(rotate.inverse_permutation().unwrap().compose(rotate).is_identity());
/// ```
#[derive(Clone, Copy)]
pub struct AffineMap(&'static MapData<'static>);
interned!(AffineMap);

impl AffineMap {
    /// Interns the map with these results.
    pub fn new(num_dims: usize, num_symbols: usize, results: &[AffineExpr]) -> Self {
        static MAPS: Interner<MapData> = Interner::new();
        let data = MapData { num_dims, num_symbols, results };
        let make = || MapData { num_dims, num_symbols, results: leak(results) };
        Self(MAPS.intern(data, |known| *known == data, make))
    }

    /// `() -> (value)`
    pub fn constant(value: i64) -> Self {
        Self::new(0, 0, &[value.into()])
    }

    /// `(d0, .., dn) -> (d0, .., dn)`
    pub fn identity(num_dims: usize) -> Self {
        Self::projection(num_dims, 0..num_dims)
    }

    /// The map that keeps the last `num_results` dimensions.
    pub fn minor_identity(num_dims: usize, num_results: usize) -> Self {
        Self::projection(num_dims, num_dims.saturating_sub(num_results)..num_dims)
    }

    /// The map whose result `i` is dimension `order[i]`.
    pub fn permutation(order: &[usize]) -> Self {
        Self::projection(order.len(), order.iter().copied())
    }

    /// The map whose results are these dimensions.
    pub fn projection(num_dims: usize, kept: impl IntoIterator<Item = usize>) -> Self {
        Self::new(num_dims, 0, &kept.into_iter().map(AffineExpr::dim).collect::<SmallVec<[_; 8]>>())
    }

    /// The number of dimensions.
    #[inline]
    pub fn num_dims(self) -> usize {
        self.0.num_dims
    }

    /// The number of symbols.
    #[inline]
    pub fn num_symbols(self) -> usize {
        self.0.num_symbols
    }

    /// The number of dimensions and symbols.
    #[inline]
    pub fn num_inputs(self) -> usize {
        self.num_dims() + self.num_symbols()
    }

    /// The number of results.
    #[inline]
    pub fn num_results(self) -> usize {
        self.results().len()
    }

    /// The results.
    #[inline]
    pub fn results(self) -> &'static [AffineExpr] {
        self.0.results
    }

    /// A map of the same inputs with other results.
    #[must_use]
    pub fn with_results(self, results: &[AffineExpr]) -> Self {
        Self::new(self.num_dims(), self.num_symbols(), results)
    }

    /// Replaces dimensions and symbols in every result, giving a map of the stated inputs.
    #[must_use]
    pub fn replace(
        self,
        dims: &[AffineExpr],
        symbols: &[AffineExpr],
        num_dims: usize,
        num_symbols: usize,
    ) -> Self {
        let results: Vec<_> =
            self.results().iter().map(|result| result.replace(dims, symbols)).collect();
        Self::new(num_dims, num_symbols, &results)
    }

    /// The map that applies `inner` and then this one. This map's symbols come first.
    #[must_use]
    pub fn compose(self, inner: AffineMap) -> Self {
        let dims: Vec<_> =
            inner.results().iter().map(|result| result.shift(0, self.num_symbols())).collect();
        self.replace(&dims, &[], inner.num_dims(), self.num_symbols() + inner.num_symbols())
    }

    /// Simplifies every result.
    #[must_use]
    pub fn simplify(self) -> Self {
        let simplify = |result: &AffineExpr| result.simplify(self.num_dims(), self.num_symbols());
        self.with_results(&self.results().iter().map(simplify).collect::<SmallVec<[_; 8]>>())
    }

    /// The results at a point, if each has a value.
    pub fn evaluate(self, dims: &[i64], symbols: &[i64]) -> Option<Vec<i64>> {
        self.results().iter().map(|result| result.evaluate(dims, symbols)).collect()
    }

    /// The value of a map whose only result is a constant.
    pub fn as_single_constant(self) -> Option<i64> {
        match self.results() {
            [only] => only.as_constant(),
            _ => None,
        }
    }

    /// Whether a result uses this dimension.
    pub fn uses_dim(self, position: usize) -> bool {
        self.results().iter().any(|result| result.uses_dim(position))
    }

    /// Whether a result uses this symbol.
    pub fn uses_symbol(self, position: usize) -> bool {
        self.results().iter().any(|result| result.uses_symbol(position))
    }

    /// Whether the results are all the dimensions, in order.
    pub fn is_identity(self) -> bool {
        self.num_dims() == self.num_results() && self.is_minor_identity()
    }

    /// Whether the results are the last dimensions, in order.
    pub fn is_minor_identity(self) -> bool {
        let Some(first) = self.num_dims().checked_sub(self.num_results()) else { return false };
        self.results().iter().zip(first..).all(|(result, dim)| result.as_dim() == Some(dim))
    }

    /// Whether the results are all the dimensions, in any order, and there are no symbols.
    pub fn is_permutation(self) -> bool {
        self.num_dims() == self.num_results() && self.is_projected_permutation()
    }

    /// Whether the results are different dimensions, and there are no symbols.
    pub fn is_projected_permutation(self) -> bool {
        let mut seen = vec![false; self.num_dims()];
        self.num_symbols() == 0
            && self.results().iter().all(|result| {
                let seen = result.as_dim().and_then(|dim| seen.get_mut(dim));
                seen.is_some_and(|seen| !std::mem::replace(seen, true))
            })
    }

    /// The map from the results back to the dimensions, if every dimension is a result.
    pub fn inverse_permutation(self) -> Option<Self> {
        let mut sources = vec![None; self.num_dims()];
        for (index, result) in self.results().iter().enumerate() {
            if let Some(dim) = result.as_dim() {
                sources.get_mut(dim)?.get_or_insert(index);
            }
        }
        let sources: Vec<usize> = sources.into_iter().collect::<Option<_>>()?;
        Some(Self::projection(self.num_results(), sources))
    }
}
