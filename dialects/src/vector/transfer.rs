//! Moving a vector to or from a permuted, possibly out-of-bounds window of a memref or tensor.

use std::ops::Range;

use transform_ir::prelude::*;

use super::Maskable;
use super::rearrange::row_bits;
use super::types::{
    Dim, MaskVector, Storage, Vector, dims, is_storage, parse_vector_type, vector_of,
    verify_indices, verify_type,
};
use crate::destination_style::{DestinationStyle, verify_destinations};

/// Reads a vector from a window that starts at `indices`.
#[op(name = "vector.transfer_read", traits(SpeculatableIfReached), custom_syntax)]
pub struct TransferRead {
    #[operand]
    base: Storage,
    #[operand]
    indices: Vec<Index>,
    /// For each vector dimension, the dimension of `base` that it runs along, or 0 to repeat.
    #[attr]
    permutation_map: AffineMap,
    /// The value of elements that are out of bounds or masked off.
    #[operand]
    padding: AnyType,
    #[operand]
    mask: Option<MaskVector>,
    /// For each vector dimension, whether it is known to stay within `base`.
    #[attr]
    in_bounds: Vec<Bool>,
    #[result]
    vector: Vector,
}

/// Writes a vector to a window that starts at `indices`, skipping what is out of bounds.
#[op(name = "vector.transfer_write", traits(SpeculatableIfReached), custom_syntax)]
pub struct TransferWrite {
    #[operand]
    value_to_store: Vector,
    #[operand]
    base: Storage,
    #[operand]
    indices: Vec<Index>,
    /// For each vector dimension, the dimension of `base` that it runs along.
    #[attr]
    permutation_map: AffineMap,
    #[operand]
    mask: Option<MaskVector>,
    /// For each vector dimension, whether it is known to stay within `base`.
    #[attr]
    in_bounds: Vec<Bool>,
    /// The updated tensor, if `base` is one.
    #[result(like = base)]
    result: Option<RankedTensor>,
}

/// How a vector lies in a memref or tensor.
#[derive(Clone, Copy)]
struct Window {
    base: Type,
    vector: Type,
    map: AffineMap,
}

/// The dimensions of `vector` that are not those of a vector element of `base`.
fn transfer_rank(base: Type, vector: Type) -> Option<usize> {
    vector.scalable_dims().len().checked_sub(base.element_type().scalable_dims().len())
}

/// The map that is taken when none is written.
pub(super) fn default_map(base: Type, vector: Type) -> Option<AffineMap> {
    let (num_dims, num_results) = (base.rank()?, transfer_rank(base, vector)?);
    (num_results <= num_dims).then(|| AffineMap::minor_identity(num_dims, num_results))
}

impl Window {
    /// A mask follows the order of the base's dimensions, and lacks the repeated ones.
    fn mask_type(self) -> Type {
        let along = self.map.results().iter().map(|result| result.as_dim());
        let mut read: Vec<(usize, Dim)> =
            along.zip(dims(self.vector)).filter_map(|(along, dim)| Some((along?, dim))).collect();
        read.sort_by_key(|&(along, _)| along);
        let dims: Vec<Dim> = read.into_iter().map(|(_, dim)| dim).collect();
        vector_of(if dims.is_empty() { &[Dim::ONE] } else { &dims }, Type::i1())
    }

    /// Fills in the attributes that were left out.
    fn complete(p: &OpParser, state: &mut OpState, base: Type, vector: Type) -> ParseResult<Self> {
        if !is_storage(base) {
            return Err(
                p.op_error(format!("requires memref or ranked tensor type, but found '{base}'"))
            );
        }
        // Both directions give their attributes the same names.
        let (map_key, in_bounds_key) =
            (TransferRead::PERMUTATION_MAP_ATTR, TransferRead::IN_BOUNDS_ATTR);
        let map = if state.has(map_key) { state.get(map_key) } else { default_map(base, vector) };
        let map = map.ok_or_else(|| {
            p.op_error(format!("expected a permutation_map from '{base}' to '{vector}'"))
        })?;
        state.set(map_key, map);
        if !state.has(in_bounds_key) {
            state.set(in_bounds_key, vec![Bool(false); map.num_results()]);
        }
        Ok(Self { base, vector, map })
    }

    /// Prints the attributes that do not have their default values.
    fn print_attributes(self, p: &mut OpPrinter, op: Op, in_bounds: &[Bool]) {
        let mut elided = vec![OpState::OPERAND_SEGMENTS];
        elided.extend(
            (default_map(self.base, self.vector) == Some(self.map)).then_some("permutation_map"),
        );
        elided.extend((!in_bounds.contains(&Bool(true))).then_some("in_bounds"));
        p.print_attr_dict(op, &elided);
    }

    fn verify(self, ir: &Ir, op: Op, mask: Option<Value>, in_bounds: usize) -> VerifyResult {
        let Self { base, vector, map } = self;
        let element = base.element_type();
        let is_whole = row_bits(vector).checked_rem(row_bits(element)).unwrap_or(0) == 0
            || element.is_complex();
        ensure!(
            is_whole,
            op,
            ir,
            "requires a row of '{vector}' to hold a whole number of rows of '{element}'"
        );
        let Some(rank) = transfer_rank(base, vector) else {
            return Err(op.error(
                ir,
                "requires a vector of at least the rank of the source's vector element",
            ));
        };
        let fits = Some(map.num_dims()) == base.rank()
            && map.num_symbols() == 0
            && map.num_results() == rank;
        ensure!(
            fits,
            op,
            ir,
            "requires a permutation_map from the dimensions of '{base}' to {rank} results"
        );
        let moving: Vec<_> = map
            .results()
            .iter()
            .copied()
            .filter(|result| result.as_constant() != Some(0))
            .collect();
        let is_projection = map.with_results(&moving).is_projected_permutation();
        ensure!(
            is_projection,
            op,
            ir,
            "requires a permutation_map whose results are 0 or different dimensions"
        );
        ensure!(
            in_bounds == rank,
            op,
            ir,
            "expects the in_bounds attr of same rank as permutation_map results"
        );
        let Some(mask) = mask else { return Ok(()) };
        ensure!(!element.is_vector(), op, ir, "does not support masks with vector element type");
        verify_type(ir, op, "mask", mask, self.mask_type())
    }
}

/// Reads `, %mask` if it is there, then the attributes and the colon.
fn parse_mask_and_attributes(p: &mut OpParser, state: &mut OpState) -> ParseResult<Vec<Operand>> {
    let mask = if p.eat(",") { vec![p.parse_operand()?] } else { Vec::new() };
    p.parse_attr_dict(state)?;
    p.expect(":").map(|()| mask)
}

fn print_access(
    p: &mut OpPrinter,
    base: Value,
    indices: &[Value],
    trailing: impl IntoIterator<Item = Value>,
) {
    p.print_value(base);
    p.write("[");
    p.print_values(indices);
    p.write("]");
    for value in trailing {
        p.write(", ");
        p.print_value(value);
    }
}

impl Syntax for TransferRead {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (base, indices) = (p.parse_operand()?, p.parse_delimited_operands("[", "]")?);
        p.expect(",")?;
        let (padding, mask) = (p.parse_operand()?, parse_mask_and_attributes(p, state)?);
        let base_type = p.parse_type()?;
        p.expect(",")?;
        let vector = parse_vector_type(p)?;
        let window = Window::complete(p, state, base_type, vector)?;
        let base = p.resolve(base, base_type)?;
        let indices = p.resolve_each(&indices, Type::index())?;
        let padding = p.resolve(padding, base_type.element_type())?;
        let mask = p.resolve_each(&mask, window.mask_type())?;
        state.set_operand_fields(&[&[base], &indices, &[padding], &mask]);
        state.result_types.push(vector);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        p.write(" ");
        print_access(
            p,
            self.base(ir),
            self.indices(ir),
            [self.padding(ir)].into_iter().chain(self.mask(ir)),
        );
        self.window(ir).print_attributes(p, **self, &self.in_bounds(ir));
        p.write(" : ");
        p.print_value_types([self.base(ir), self.vector(ir)]);
    }
}

impl Syntax for TransferWrite {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let value = p.parse_operand()?;
        p.expect(",")?;
        let (base, indices) = (p.parse_operand()?, p.parse_delimited_operands("[", "]")?);
        let (mask, vector) = (parse_mask_and_attributes(p, state)?, parse_vector_type(p)?);
        p.expect(",")?;
        let base_type = p.parse_type()?;
        let window = Window::complete(p, state, base_type, vector)?;
        let value = p.resolve(value, vector)?;
        let base = p.resolve(base, base_type)?;
        let indices = p.resolve_each(&indices, Type::index())?;
        let mask = p.resolve_each(&mask, window.mask_type())?;
        state.set_operand_fields(&[&[value], &[base], &indices, &mask]);
        state.result_types.extend(base_type.is_tensor().then_some(base_type));
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        p.write(" ");
        p.print_value(self.value_to_store(ir));
        p.write(", ");
        print_access(p, self.base(ir), self.indices(ir), self.mask(ir));
        self.window(ir).print_attributes(p, **self, &self.in_bounds(ir));
        p.write(" : ");
        p.print_value_types([self.value_to_store(ir), self.base(ir)]);
    }
}

impl TransferRead {
    /// The type of the vector that is read.
    pub fn vector_type(self, ir: &Ir) -> Type {
        self.vector(ir).ty(ir)
    }
}

impl TransferWrite {
    /// The type of the vector that is written.
    pub fn vector_type(self, ir: &Ir) -> Type {
        self.value_to_store(ir).ty(ir)
    }
}

#[for_ops(TransferRead, TransferWrite)]
impl Self {
    fn window(self, ir: &Ir) -> Window {
        Window {
            base: self.base(ir).ty(ir),
            vector: self.vector_type(ir),
            map: self.permutation_map(ir),
        }
    }

    fn verify_window(self, ir: &Ir) -> VerifyResult {
        verify_indices(ir, *self, self.base(ir), self.indices(ir))?;
        self.window(ir).verify(ir, *self, self.mask(ir), self.in_bounds(ir).len())
    }
}

#[attach]
impl Maskable for TransferRead {
    fn mask_type(&self, ir: &Ir) -> Type {
        self.window(ir).mask_type()
    }

    fn supports_passthru(&self) -> bool {
        true
    }
}

#[attach]
impl Maskable for TransferWrite {
    fn mask_type(&self, ir: &Ir) -> Type {
        self.window(ir).mask_type()
    }
}

impl MemoryEffects for TransferRead {
    fn effects(&self, ir: &Ir, add: &mut dyn FnMut(Effect, Option<Value>)) {
        if self.base(ir).ty(ir).is_memref() {
            add(Effect::Read, Some(self.base(ir)));
        }
    }
}

impl MemoryEffects for TransferWrite {
    fn effects(&self, ir: &Ir, add: &mut dyn FnMut(Effect, Option<Value>)) {
        if self.base(ir).ty(ir).is_memref() {
            add(Effect::Write, Some(self.base(ir)));
        }
    }
}

impl Verify for TransferRead {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        self.verify_window(ir)?;
        let element = self.base(ir).ty(ir).element_type();
        let is_readable = element.is_vector() || element.is_valid_vector_element();
        ensure!(is_readable, self, ir, "requires valid padding vector elemental type");
        verify_type(ir, **self, "padding", self.padding(ir), element)
    }
}

impl Verify for TransferWrite {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let repeats =
            self.permutation_map(ir).results().iter().any(|result| result.as_constant().is_some());
        ensure!(!repeats, self, ir, "should not have broadcast dimensions");
        self.verify_window(ir)?;
        verify_destinations(ir, **self, self.init_range(ir))
    }
}

#[attach]
impl DestinationStyle for TransferWrite {
    fn init_range(&self, _: &Ir) -> Range<usize> {
        1..2
    }
}
