//! Conversions between one flat index and the digits that it has in a mixed-radix basis.

use transform_ir::prelude::*;

use crate::interfaces::flow;
use crate::slice::split_mixed_list;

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
    state.set(LinearizeIndex::STATIC_BASIS_ATTR, statics);
    p.parse_attr_dict(state)?;
    p.expect(":")?;
    state.result_types.extend(p.parse_type_list()?);
    Ok(dynamics)
}

fn print_basis(p: &mut OpPrinter, op: Op, keyword: &str, basis: &[OpFoldResult]) {
    let ir = p.ir();
    flow::print_mixed_tuple(p, keyword, basis);
    p.print_attr_dict(op, &["static_basis", "disjoint", OpState::OPERAND_SEGMENTS]);
    p.write(" : ");
    p.print_value_types(op.results(ir));
}

fn verify_basis(op: Op, ir: &Ir, digits: usize, statics: &[i64]) -> VerifyResult {
    let fits = digits == statics.len() || digits == statics.len() + 1;
    ensure!(
        fits,
        op,
        ir,
        "needs a basis element for each of its {digits} indices, except possibly the first"
    );
    Ok(())
}

/// The basis with its positive constants as attributes.
pub(super) fn fold_basis(basis: &[OpFoldResult], ir: &Ir) -> Vec<OpFoldResult> {
    let fold = |&extent: &OpFoldResult| {
        extent.constant_int(ir).filter(|&extent| extent > 0).map_or(extent, OpFoldResult::index)
    };
    basis.iter().map(fold).collect()
}

/// The extents of all digits but the first.
pub(super) fn inner_extents(basis: &[OpFoldResult], digits: usize) -> &[OpFoldResult] {
    &basis[basis.len() - digits.saturating_sub(1)..]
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
        verify_basis(**self, ir, self.results(ir).len(), statics)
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
            state.set(Self::DISJOINT_ATTR, Disjoint(true));
        }
        let digits = p.parse_delimited_operands("[", "]")?;
        let digits = p.resolve_each(&digits, Type::index())?;
        p.expect_keyword("by")?;
        let dynamics = parse_basis(p, state)?;
        state.set_operand_fields(&[&digits, &dynamics]);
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
        verify_basis(**self, ir, self.multi_index(ir).len(), self.static_basis(ir))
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
