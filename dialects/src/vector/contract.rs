//! Sums of products.

use transform_ir::prelude::*;

use super::types::{
    Dim, RankedVector, dims, is_flat, mask_for, parse_vector_type, vector_of, vector_or_scalar,
    verify_same_element, verify_type,
};
use super::{CombiningKind, IteratorType, Maskable};

/// The attributes that a contraction writes before its operands, in sorted order.
const LEADING_ATTRIBUTES: [&str; 3] = ["indexing_maps", "iterator_types", "kind"];

/// Multiplies elements of `lhs` and `rhs`, and combines them with `acc` along the reduction dimensions.
#[op(name = "vector.contract", custom_syntax, same_type(acc, result), traits(Pure))]
pub struct Contract {
    #[operand]
    lhs: RankedVector,
    #[operand]
    rhs: RankedVector,
    #[operand]
    acc: AnyType,
    /// For each operand, the map from the iteration space to its dimensions.
    #[attr]
    indexing_maps: Vec<AffineMap>,
    #[attr]
    iterator_types: Vec<IteratorType>,
    #[attr(default)]
    kind: CombiningKind,
    #[result]
    result: AnyType,
}

impl Syntax for Contract {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let leading = p.parse_attribute()?.as_dictionary();
        state
            .attributes
            .extend(leading.ok_or_else(|| p.op_error("expected a dictionary attribute"))?);
        let operands = p.parse_operands()?;
        p.parse_attr_dict(state)?;
        p.expect(":")?;
        let mut types = p.parse_type_list()?;
        // Scripts in use also list the accumulator's type here, which MLIR passes over.
        types.truncate(2);
        p.expect_keyword("into")?;
        types.push(p.parse_type()?);
        state.operands.extend(p.resolve_all(&operands, &types)?);
        state.result_types.extend(types.pop());

        // They are written as strings, and stored as the enum's attributes.
        let written = state.get_attr(Self::ITERATOR_TYPES_ATTR.name()).and_then(Attr::as_array);
        let from_keyword = |attr: &Attr| IteratorType::from_keyword(attr.as_str()?);
        let iterators: Option<Vec<_>> =
            written.and_then(|written| written.iter().map(from_keyword).collect());
        let message = "expected 'iterator_types' to be an array of \"parallel\" and \"reduction\"";
        state.set(Self::ITERATOR_TYPES_ATTR, iterators.ok_or_else(|| p.op_error(message))?);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        let keywords: Vec<String> =
            self.iterator_types(ir).into_iter().map(AttrEnum::keyword).collect();
        let values =
            [self.indexing_maps(ir).to_attr(), keywords.to_attr(), self.kind(ir).to_attr()];
        p.print_entries(" ", LEADING_ATTRIBUTES.into_iter().map(Name::new).zip(values));
        p.write(" ");
        p.print_values(self.operands(ir));
        p.print_attr_dict(*self, &LEADING_ATTRIBUTES);
        p.write(" : ");
        p.print_value_types([self.lhs(ir), self.rhs(ir)]);
        p.write(" into ");
        p.print_value_types([self.result(ir)]);
    }
}

/// The dimensions of the iteration space that a projected permutation picks.
fn picked(map: AffineMap) -> impl Iterator<Item = usize> {
    map.results().iter().filter_map(|result| result.as_dim())
}

impl Contract {
    /// For each dimension of the iteration space, its extent in `lhs` and in `rhs`.
    fn extents(self, ir: &Ir) -> Vec<[Option<Dim>; 2]> {
        let mut extents = vec![[None; 2]; self.iterator_types(ir).len()];
        for (side, map) in self.indexing_maps(ir).into_iter().take(2).enumerate() {
            for (iterator, dim) in picked(map).zip(dims(self.operand(ir, side).ty(ir))) {
                extents[iterator][side] = Some(dim);
            }
        }
        extents
    }

    fn verify_maps(self, ir: &Ir) -> VerifyResult {
        let (maps, num_iterators) = (self.indexing_maps(ir), self.iterator_types(ir).len());
        ensure!(maps.len() == 3, self, ir, "expected an indexing map for each vector operand");
        for (index, map) in maps.into_iter().enumerate() {
            let rank = dims(self.operand(ir, index).ty(ir)).len();
            let fits = map.num_dims() == num_iterators && map.num_results() == rank;
            ensure!(
                fits,
                self,
                ir,
                "expected indexing map {index} to have {num_iterators} inputs and {rank} outputs"
            );
            let is_projection = map.is_projected_permutation();
            ensure!(
                is_projection,
                self,
                ir,
                "expected indexing map {index} to be a projected permutation of its inputs"
            );
        }
        Ok(())
    }
}

impl Verify for Contract {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_same_element(ir, **self, self.lhs(ir), self.rhs(ir))?;
        let input = self.lhs(ir).ty(ir).element_type();
        ensure!(
            !input.is_integer() || input.is_signless_integer(),
            self,
            ir,
            "only supports signless integer types"
        );
        self.verify_maps(ir)?;

        let (mut space, mut is_contracted) = (Vec::new(), Vec::new());
        for (index, (extents, iterator)) in
            self.extents(ir).into_iter().zip(self.iterator_types(ir)).enumerate()
        {
            let Some(extent) = extents[0].or(extents[1]) else {
                return Err(
                    self.error(ir, "expected all dimensions to be either a LHS or a RHS dimension")
                );
            };
            let other = extents[1].unwrap_or(extent);
            ensure!(
                extent.size == other.size,
                self,
                ir,
                "dimension {index} has size {extent} in lhs but {other} in rhs"
            );
            space.push(extent);
            is_contracted.push(iterator == IteratorType::Reduction && !extents.contains(&None));
        }
        ensure!(
            is_contracted.contains(&true),
            self,
            ir,
            "expected at least one contracting dimension pair"
        );

        let kept: Vec<Dim> =
            picked(self.indexing_maps(ir)[2]).map(|iterator| space[iterator]).collect();
        let is_reduced_to_scalar = !is_contracted.contains(&false);
        ensure!(
            kept.is_empty() == is_reduced_to_scalar,
            self,
            ir,
            "invalid accumulator/result vector shape"
        );
        let result = self.result(ir).ty(ir);
        let element = result.element_type();
        // As in MLIR, only the sizes count, and not whether they are scalable.
        let expected = vector_or_scalar(&kept, element);
        let fits = result.is_vector() == expected.is_vector() && result.shape() == expected.shape();
        ensure!(fits, self, ir, "invalid accumulator/result vector shape, expected: '{expected}'");
        self.kind(ir).verify_element(ir, **self, element)
    }
}

#[attach]
impl Maskable for Contract {
    fn mask_type(&self, ir: &Ir) -> Type {
        let space: Vec<Dim> =
            self.extents(ir).into_iter().filter_map(|[lhs, rhs]| rhs.or(lhs)).collect();
        vector_of(&space, Type::i1())
    }
}

/// Each element of `lhs` times each element of `rhs`, which may be a scalar, combined with `acc`.
#[op(name = "vector.outerproduct", custom_syntax, same_type(result, acc), traits(Pure))]
pub struct OuterProduct {
    #[operand]
    lhs: RankedVector,
    #[operand]
    rhs: AnyType,
    #[operand]
    acc: Option<RankedVector>,
    #[attr(default)]
    kind: CombiningKind,
    #[result]
    result: RankedVector,
}

impl OuterProduct {
    pub(super) fn result_type(lhs: Type, rhs: Type) -> Type {
        vector_of(&[dims(lhs), dims(rhs)].concat(), lhs.element_type())
    }
}

impl Syntax for OuterProduct {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let operands = p.parse_operands()?;
        p.parse_attr_dict(state)?;
        p.expect(":")?;
        let lhs = parse_vector_type(p)?;
        p.expect(",")?;
        let rhs = p.parse_type()?;
        let types = [lhs, rhs, Self::result_type(lhs, rhs)];
        state.operands.extend(p.resolve_all(&operands, &types[..operands.len().clamp(2, 3)])?);
        state.result_types.push(types[2]);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        p.write(" ");
        p.print_values(self.operands(ir));
        // With nothing to combine with, the kind means nothing.
        p.print_attr_dict(*self, if self.acc(ir).is_some() { &[] } else { &["kind"] });
        p.write(" : ");
        p.print_value_types([self.lhs(ir), self.rhs(ir)]);
    }
}

impl Verify for OuterProduct {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (lhs, rhs) = (self.lhs(ir).ty(ir), self.rhs(ir).ty(ir));
        verify_same_element(ir, **self, self.lhs(ir), self.rhs(ir))?;
        ensure!(is_flat(lhs), self, ir, "expected 1-d vector for operand #1");
        ensure!(
            is_flat(rhs) || !rhs.is_shaped(),
            self,
            ir,
            "expected 1-d vector or scalar for operand #2"
        );
        let is_supported = !lhs.is_scalable() || rhs.is_scalable() || !rhs.is_vector();
        ensure!(
            is_supported,
            self,
            ir,
            "expected either both or only #2 operand dim to be scalable"
        );
        verify_type(ir, **self, "result", self.result(ir), Self::result_type(lhs, rhs))?;
        self.kind(ir).verify_element(ir, **self, lhs.element_type())
    }
}

#[attach]
impl Maskable for OuterProduct {
    fn mask_type(&self, ir: &Ir) -> Type {
        mask_for(self.result(ir).ty(ir))
    }
}
