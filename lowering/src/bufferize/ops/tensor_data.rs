//! The `tensor` ops that make a new tensor, or touch one element or size.

use transform_dialects::interfaces::{self, Quantity, Slice, flow};
use transform_dialects::{affine, arith, linalg, memref, shapes, tensor};
use transform_ir::prelude::*;

use crate::bufferize::{Bufferizable, Bufferizer, Context, Usage};

#[attach]
impl Bufferizable for tensor::Dim {
    fn usage(&self, _: &Context, _: Use) -> Usage {
        Usage::default()
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let buffer = b.buffer(self.source(b))?;
        let dim = self.index(b);
        let size = memref::Dim::create(b, buffer, dim).result(b);
        b.replace(&[size]);
        Ok(())
    }
}

#[attach]
impl Bufferizable for tensor::Rank {
    fn usage(&self, _: &Context, _: Use) -> Usage {
        Usage::default()
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let buffer = b.buffer(self.tensor(b))?;
        let rank = memref::Rank::create(b, buffer).result(b);
        b.replace(&[rank]);
        Ok(())
    }
}

#[attach]
impl Bufferizable for tensor::Extract {
    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let buffer = b.buffer(self.tensor(b))?;
        let indices = self.indices(b).to_vec();
        let element = memref::Load::create(b, buffer, &indices).result(b);
        b.replace(&[element]);
        Ok(())
    }
}

#[attach]
impl Bufferizable for tensor::Insert {
    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let buffer = b.buffer(self.dest(b))?;
        let element = self.scalar(b);
        let indices = self.indices(b).to_vec();
        memref::Store::create(b, element, buffer, &indices);
        b.replace(&[buffer]);
        Ok(())
    }
}

/// Allocates the buffer of `result`, whose op says how large it is, in the memory space of `source`.
fn allocate_for(
    b: &mut Bufferizer,
    result: Value,
    source: Option<Value>,
) -> Result<Value, Refusal> {
    let ty = result.ty(b);
    let memory_space = match source {
        Some(source) => source.ty(b).memory_space(),
        None => b.options.memory_space(ty)?,
    };
    let shape = ty.shape().ok_or("an unranked tensor cannot be allocated")?;
    let mut sizes = Vec::new();
    for dim in (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC) {
        let formula = interfaces::size_formula(b, result, dim);
        let mut formula = formula.ok_or("the op does not say how large its result is")?;
        for input in &mut formula.inputs {
            if let Quantity::Size(tensor, _) = input {
                *tensor = b.buffer(*tensor)?;
            }
        }
        let size = shapes::reify_formula(b, &formula);
        sizes.push(arith::index_value(b, size));
    }
    Ok(b.allocate(ty, &sizes, memory_space))
}

#[attach]
impl Bufferizable for tensor::Empty {
    fn has_contents(&self, _: &Ir) -> bool {
        false
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        if self.is_unused(b) {
            b.erase_op(**self);
            return Ok(());
        }
        let result = self.tensor(b);
        let buffer = allocate_for(b, result, None)?;
        b.replace(&[buffer]);
        Ok(())
    }
}

#[attach]
impl Bufferizable for tensor::FromElements {
    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let result = self.tensor(b);
        let buffer = allocate_for(b, result, None)?;
        let elements = self.elements(b).to_vec();
        let shape = result.ty(b).shape().unwrap_or(&[]);
        let longest = shape.iter().copied().max().filter(|_| !elements.is_empty()).unwrap_or(0);
        let numbers: Vec<Value> =
            (0..longest).map(|number| arith::constant_index(b, number)).collect();
        for (position, element) in elements.into_iter().enumerate() {
            let mut rest = position;
            let mut next_digit = |&size: &i64| {
                let digit = rest % size as usize;
                rest /= size as usize;
                numbers[digit]
            };
            let mut indices: Vec<Value> = shape.iter().rev().map(&mut next_digit).collect();
            indices.reverse();
            memref::Store::create(b, element, buffer, &indices);
        }
        b.replace(&[buffer]);
        Ok(())
    }
}

/// Writes to each element of `buffer` what `body` yields for its indices.
pub(in crate::bufferize) fn fill_from_body(rw: &mut Rewriter, body: Region, buffer: Value) {
    let block = body.entry(rw).expect("a verified region has a block");
    let rank = block.arguments(rw).len();
    linalg::Map::create(rw, &[], buffer, |rw, _| {
        let indices: Vec<Value> =
            (0..rank).map(|dim| linalg::Index::create(rw, dim as i64).counter(rw)).collect();
        let mut mapping = Mapping::new();
        mapping.map_all(block.arguments(rw), &indices);
        for op in flow::body_ops(block, rw) {
            rw.clone_op(op, &mut mapping);
        }
        flow::terminator(block, rw)
            .operands(rw)
            .iter()
            .map(|&element| mapping.get(element))
            .collect()
    });
}

#[attach]
impl Bufferizable for tensor::Generate {
    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let result = self.tensor(b);
        let buffer = allocate_for(b, result, None)?;
        let body = self.body(b);
        fill_from_body(b, body, buffer);
        b.replace(&[buffer]);
        Ok(())
    }
}

#[attach]
impl Bufferizable for tensor::Splat {
    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let result = self.aggregate(b);
        let buffer = allocate_for(b, result, None)?;
        let element = self.input(b);
        linalg::Map::create(b, &[], buffer, |_, _| vec![element]);
        b.replace(&[buffer]);
        Ok(())
    }
}

/// Copies `part` into `whole` at `offsets`, and returns its sizes.
fn copy_at(
    b: &mut Bufferizer,
    part: Value,
    whole: Value,
    offsets: Vec<OpFoldResult>,
) -> Result<Vec<OpFoldResult>, Refusal> {
    let sizes: Vec<OpFoldResult> =
        (0..offsets.len()).map(|dim| memref::dim(b, part, dim)).collect();
    let slice = Slice::contiguous(offsets, sizes);
    let place = memref::SubView::build(b, whole, &slice).result(b);
    b.copy(part, place)?;
    Ok(slice.sizes)
}

#[attach]
impl Bufferizable for tensor::Pad {
    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let source = b.buffer(self.source(b))?;
        let result = self.padded(b);
        let buffer = allocate_for(b, result, Some(source))?;
        let body = self.body(b);
        fill_from_body(b, body, buffer);
        let offsets = self.low_padding(b);
        copy_at(b, source, buffer, offsets)?;
        b.replace(&[buffer]);
        Ok(())
    }
}

#[attach]
impl Bufferizable for tensor::Concat {
    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let result = self.joined(b);
        let buffer = allocate_for(b, result, None)?;
        let along = self.dim(b) as usize;
        let mut offsets = vec![OpFoldResult::index(0); result.ty(b).rank().unwrap_or(0)];
        let sum = AffineMap::new(0, 2, &[AffineExpr::symbol(0) + AffineExpr::symbol(1)]);
        let mut sizes: Vec<OpFoldResult> =
            (0..offsets.len()).map(|dim| memref::dim(b, buffer, dim)).collect();
        for input in self.inputs(b).to_vec() {
            let part = b.buffer(input)?;
            // An input may know a size that the result does not, or the other way round.
            for (dim, size) in sizes.iter_mut().enumerate() {
                let is_dynamic = part.ty(b).shape().is_some_and(|shape| shape[dim] == DYNAMIC);
                if dim == along || !is_dynamic || size.constant_int(b).is_some() {
                    *size = memref::dim(b, part, dim);
                }
            }
            let place = memref::SubView::build(
                b,
                buffer,
                &Slice::contiguous(offsets.clone(), sizes.clone()),
            )
            .result(b);
            b.copy(part, place)?;
            offsets[along] = affine::apply_folded(b, sum, &[offsets[along], sizes[along]]);
        }
        b.replace(&[buffer]);
        Ok(())
    }
}
