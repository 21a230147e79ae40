//! Conversions between one flat index and the digits that it has in a mixed-radix basis.

use transform_ir::prelude::*;

use crate::arith;
use crate::interfaces::flow;
use crate::slice::{same_index, same_indices, split_mixed_list};

/// Splits a flat index into digits, most significant first.
///
/// The basis has the extent of each digit. That of the first may be left out, as nothing depends on it.
#[op(
    name = "affine.delinearize_index",
    custom_syntax,
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct DelinearizeIndex {
    /// The flat index.
    #[operand]
    linear_index: Index,
    /// The extents.
    #[mixed(operands = "dynamic_basis", constants = "static_basis")]
    basis: Vec<OpFoldResult>,
    /// The digits.
    #[result]
    multi_index: Vec<Index>,
}

/// Joins digits, most significant first, into a flat index. The inverse of [`DelinearizeIndex`].
#[op(name = "affine.linearize_index", custom_syntax, traits(Pure))]
pub struct LinearizeIndex {
    /// The digits.
    #[operand]
    multi_index: Vec<Index>,
    /// The extents.
    #[mixed(operands = "dynamic_basis", constants = "static_basis")]
    basis: Vec<OpFoldResult>,
    /// Promises that each digit is below its extent and not negative.
    #[attr(default)]
    disjoint: Disjoint,
    /// The flat index.
    #[result]
    linear_index: Index,
}

/// The flag of a [`LinearizeIndex`]. MLIR's generic form has a unit attribute for true, and `false`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Disjoint(pub bool);

impl AttrValue for Disjoint {
    fn describe() -> String {
        "unit or bool attribute".to_owned()
    }

    fn from_attr(attr: Attr) -> Option<Self> {
        attr.as_bool().or(attr.is_unit().then_some(true)).map(Self)
    }

    fn to_attr(&self) -> Attr {
        if self.0 { Attr::unit() } else { Attr::bool(false) }
    }
}

fn parse_basis(p: &mut OpParser, state: &mut OpState) -> ParseResult<Vec<Value>> {
    let (statics, dynamics) = split_mixed_list(&flow::parse_mixed_tuple(p)?);
    state.set_attr("static_basis", Attr::i64_array(&statics));
    p.parse_attr_dict(state)?;
    p.expect(":")?;
    state.result_types.extend(p.parse_type_list()?);
    Ok(dynamics)
}

fn print_basis(p: &mut OpPrinter, op: Op, keyword: &str, basis: &[OpFoldResult]) {
    let ir = p.ir();
    flow::print_mixed_tuple(p, keyword, basis);
    p.print_attr_dict(op, &["static_basis", "disjoint", "operandSegmentSizes"]);
    p.write(" : ");
    p.print_value_types(op.results(ir));
}

fn verify_basis(
    op: Op,
    ir: &Ir,
    digits: usize,
    statics: &[i64],
    dynamics: &[Value],
) -> VerifyResult {
    let fits = digits == statics.len() || digits == statics.len() + 1;
    ensure!(
        fits,
        op,
        ir,
        "needs a basis element for each of its {digits} indices, except possibly the first"
    );
    let holes = statics.iter().filter(|&&extent| extent == DYNAMIC).count();
    ensure!(holes == dynamics.len(), op, ir, "needs {holes} dynamic basis elements");
    Ok(())
}

/// The basis with its positive constants as attributes.
fn fold_basis(basis: &[OpFoldResult], ir: &Ir) -> Vec<OpFoldResult> {
    let fold = |&extent: &OpFoldResult| {
        extent.constant_int(ir).filter(|&extent| extent > 0).map_or(extent, OpFoldResult::index)
    };
    basis.iter().map(fold).collect()
}

/// The extents of all digits but the first.
fn inner_extents(basis: &[OpFoldResult], digits: usize) -> &[OpFoldResult] {
    &basis[basis.len() - digits.saturating_sub(1)..]
}

/// More digits of two or more values each than this do not fit one index.
const MAX_MERGED_DIGITS: usize = 64;

/// The product of extents that are all positive constants.
fn product(extents: &[OpFoldResult], ir: &Ir) -> Option<i64> {
    let positive = |extent: &OpFoldResult| extent.constant_int(ir).filter(|&extent| extent > 0);
    extents.iter().try_fold(1, |product: i64, extent| product.checked_mul(positive(extent)?))
}

/// Whether each digit's extent is the constant 1.
fn unit_digits(basis: &[OpFoldResult], digits: usize, ir: &Ir) -> Vec<bool> {
    let unbounded = std::iter::repeat_n(false, digits - basis.len());
    unbounded.chain(basis.iter().map(|extent| extent.constant_int(ir) == Some(1))).collect()
}

/// The items whose flag is not set. The flags are aligned with the end of the items.
fn without<T: Copy>(items: &[T], dropped: &[bool]) -> Vec<T> {
    let flags = &dropped[dropped.len() - items.len()..];
    items.iter().zip(flags).filter(|(_, dropped)| !**dropped).map(|(&item, _)| item).collect()
}

impl DelinearizeIndex {
    /// Creates the op with `digits` results: as many as `basis` has elements, or one more.
    pub fn build(rw: &mut Rewriter, index: Value, basis: &[OpFoldResult], digits: usize) -> Self {
        let basis = fold_basis(basis, rw);
        Self::create(rw, index, &basis, &vec![Type::index(); digits])
    }
}

impl Syntax for DelinearizeIndex {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let index = p.parse_operand()?;
        state.operands.push(p.resolve(index, Type::index())?);
        p.expect_keyword("into")?;
        let dynamics = parse_basis(p, state)?;
        state.operands.extend(dynamics);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        p.write(" ");
        p.print_value(self.linear_index(p.ir()));
        print_basis(p, **self, "into", &self.basis(p.ir()));
    }
}

impl Verify for DelinearizeIndex {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let statics = self.static_basis(ir);
        let is_positive = statics.iter().all(|&extent| extent > 0 || extent == DYNAMIC);
        ensure!(is_positive, self, ir, "no basis element may be statically non-positive");
        verify_basis(**self, ir, self.results(ir).len(), statics, self.dynamic_basis(ir))
    }
}

impl Fold for DelinearizeIndex {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let (index, count) = (self.linear_index(rw), self.results(rw).len());
        let basis = self.basis(rw);
        let constant_digits = || {
            let (mut rest, mut digits) = (index.constant_int(rw)?, Vec::new());
            for extent in inner_extents(&basis, count).iter().rev() {
                let extent = extent.constant_int(rw).filter(|&extent| extent > 0)?;
                digits.push(rest.rem_euclid(extent));
                rest = rest.div_euclid(extent);
            }
            digits.push(rest);
            Some(FoldResult::Replaced(digits.into_iter().rev().map(OpFoldResult::index).collect()))
        };
        match count {
            0 => FoldResult::Unchanged,
            1 => index.into(),
            _ => constant_digits().unwrap_or(FoldResult::Unchanged),
        }
    }
}

impl DelinearizeIndex {
    /// The digits, if the last ones together are the last digit that the index was made from.
    fn cancel_last_digit(self, rw: &mut Rewriter) -> Option<Vec<Value>> {
        let source = self
            .linear_index(rw)
            .defined_by::<LinearizeIndex>(rw)
            .filter(|it| it.disjoint(rw).0)?;
        let (mut digits, mut joined_basis) = (source.multi_index(rw).to_vec(), source.basis(rw));
        let (count, mut basis) = (self.results(rw).len(), self.basis(rw));
        let (digit, extent) = (digits.pop().filter(|_| !digits.is_empty())?, joined_basis.pop()?);
        let extents = inner_extents(&basis, count);
        let spans_digit = |&length: &usize| match &extents[extents.len() - length..] {
            &[only] => same_index(rw, only, extent),
            several => product(several, rw).is_some_and(|it| extent.constant_int(rw) == Some(it)),
        };
        let length = (1..=extents.len().min(MAX_MERGED_DIGITS)).find(spans_digit)?;
        let last_basis = basis.split_off(basis.len() - length);
        let rest = LinearizeIndex::build(rw, &digits, &joined_basis, true).linear_index(rw);
        let first = Self::build(rw, rest, &basis, count - length);
        let last = Self::build(rw, digit, &last_basis, length);
        Some(first.results(rw).chain(last.results(rw)).collect())
    }
}

impl Canonicalize for DelinearizeIndex {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (index, count, basis) = (self.linear_index(rw), self.results(rw).len(), self.basis(rw));
        if let Some(source) =
            index.defined_by::<LinearizeIndex>(rw).filter(|source| source.disjoint(rw).0)
            && source.multi_index(rw).len() == count
            && inner_extents(&source.basis(rw), count) == inner_extents(&basis, count)
        {
            let digits = source.multi_index(rw).to_vec();
            rw.replace_op(*self, &digits);
            return true;
        }
        if let Some(digits) = self.cancel_last_digit(rw) {
            rw.replace_op(*self, &digits);
            return true;
        }
        let is_unit = unit_digits(&basis, count, rw);
        let kept = fold_basis(&without(&basis, &is_unit), rw);
        if kept == basis {
            return false;
        }
        let remaining = count - (basis.len() - kept.len());
        let mut digits = match remaining {
            0 => Vec::new(),
            _ => Self::build(rw, index, &kept, remaining).results(rw).to_vec(),
        };
        let zero = arith::constant_index(rw, 0);
        for position in (0..count).filter(|&position| is_unit[position]) {
            digits.insert(position, zero);
        }
        rw.replace_op(*self, &digits);
        true
    }
}

impl LinearizeIndex {
    /// Creates the op. `basis` has as many elements as `digits`, or one fewer.
    pub fn build(
        rw: &mut Rewriter,
        digits: &[Value],
        basis: &[OpFoldResult],
        disjoint: bool,
    ) -> Self {
        let basis = fold_basis(basis, rw);
        let op = Self::create(rw, digits, &basis);
        op.set_disjoint(rw, Disjoint(disjoint));
        op
    }
}

impl Syntax for LinearizeIndex {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        if p.eat_keyword("disjoint") {
            state.set_attr("disjoint", Attr::unit());
        }
        let digits = p.parse_delimited_operands("[", "]")?;
        let digits = p.resolve_each(&digits, Type::index())?;
        p.expect_keyword("by")?;
        let dynamics = parse_basis(p, state)?;
        flow::add_operand_groups(state, &[&digits, &dynamics]);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        p.write(if self.disjoint(ir).0 { " disjoint [" } else { " [" });
        p.print_values(self.multi_index(ir));
        p.write("]");
        print_basis(p, **self, "by", &self.basis(ir));
    }
}

impl Verify for LinearizeIndex {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_basis(
            **self,
            ir,
            self.multi_index(ir).len(),
            self.static_basis(ir),
            self.dynamic_basis(ir),
        )
    }
}

impl Fold for LinearizeIndex {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let (digits, basis) = (self.multi_index(rw), self.basis(rw));
        let extents = inner_extents(&basis, digits.len());
        let (first, rest) = match digits {
            [] => return Attr::index(0).into(),
            &[only] => return only.into(),
            [first, rest @ ..] => (first, rest),
        };
        if let Some(source) = first.defined_by::<DelinearizeIndex>(rw)
            && source.results(rw).eq(digits.iter().copied())
            && inner_extents(&source.basis(rw), digits.len()) == extents
        {
            return source.linear_index(rw).into();
        }
        let append = |index: Option<i64>, (digit, extent): (&Value, &OpFoldResult)| {
            index?.checked_mul(extent.constant_int(rw)?)?.checked_add(digit.constant_int(rw)?)
        };
        rest.iter().zip(extents).fold(first.constant_int(rw), append).map(Attr::index).into()
    }
}

impl LinearizeIndex {
    /// If the digit at `second` and the one before it were split from each other, never splits them.
    fn rejoin_digits(self, rw: &mut Rewriter, second: usize) -> Option<()> {
        let pair = [second - 1, second].map(|digit| self.multi_index(rw)[digit]);
        let source = pair[0].defined_by::<DelinearizeIndex>(rw)?;
        let mut parts = source.results(rw).to_vec();
        let at = parts.windows(2).position(|it| it == pair)?;
        let (mut digits, mut basis, mut split_basis) =
            (self.multi_index(rw).to_vec(), self.basis(rw), source.basis(rw));
        let start = (second - 1).checked_sub(digits.len() - basis.len())?;
        let split_start = at.checked_sub(parts.len() - split_basis.len())?;
        let extents = basis[start..start + 2].to_vec();
        let merged = [OpFoldResult::index(product(&extents, rw)?)];
        if !same_indices(rw, &extents, &split_basis[split_start..split_start + 2]) {
            return None;
        }
        basis.splice(start..start + 2, merged);
        split_basis.splice(split_start..split_start + 2, merged);
        let joined = rw.at(InsertPoint::Before(*source), |rw| {
            let index = source.linear_index(rw);
            parts = DelinearizeIndex::build(rw, index, &split_basis, parts.len() - 1)
                .results(rw)
                .to_vec();
            let joined = parts[at];
            parts.splice(at..=at, DelinearizeIndex::build(rw, joined, &extents, 2).results(rw));
            joined
        });
        digits.splice(second - 1..=second, [joined]);
        let disjoint = self.disjoint(rw).0;
        let simpler = Self::build(rw, &digits, &basis, disjoint);
        rw.replace_op_with(*self, simpler);
        rw.replace_op(*source, &parts);
        Some(())
    }
}

impl Canonicalize for LinearizeIndex {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (digits, basis, disjoint) =
            (self.multi_index(rw).to_vec(), self.basis(rw), self.disjoint(rw).0);
        let mut is_dropped = unit_digits(&basis, digits.len(), rw);
        for (is_dropped, digit) in is_dropped.iter_mut().zip(&digits) {
            *is_dropped &= disjoint || digit.constant_int(rw) == Some(0);
        }
        if digits.len() > 1 && digits[0].constant_int(rw) == Some(0) {
            is_dropped[0] = true;
        }
        let kept = fold_basis(&without(&basis, &is_dropped), rw);
        if kept == basis && !is_dropped.contains(&true) {
            return (1..digits.len()).any(|second| self.rejoin_digits(rw, second).is_some());
        }
        let simpler = Self::build(rw, &without(&digits, &is_dropped), &kept, disjoint);
        rw.replace_op_with(*self, simpler);
        true
    }
}
