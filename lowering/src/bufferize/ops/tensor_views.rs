//! The `tensor` ops that become views of a buffer, or write to a part of one.

use transform_dialects::interfaces::{Slice, SubsetInsertion};
use transform_dialects::{memref, tensor};
use transform_ir::prelude::*;

use crate::bufferize::copies::anchor;
use crate::bufferize::shared_outputs::is_all_of;
use crate::bufferize::{Bufferizable, Bufferizer, Context, Layout, Placement, Relation, Usage};

/// The `slice` of `buffer`, without the dimensions that `part` leaves out.
fn subview(rw: &mut Rewriter, buffer: Value, slice: &Slice, part: Type) -> Result<Value, Refusal> {
    let dropped =
        slice.dims_dropped_for(part).ok_or("the part does not have the sizes of the slice")?;
    let ty = memref::SubView::infer_type(buffer.ty(rw), slice, &dropped);
    let ty = ty.ok_or("the buffer's layout is not strided")?;
    Ok(memref::SubView::build_with_type(rw, buffer, slice, ty).result(rw))
}

#[attach]
impl Bufferizable for tensor::ExtractSlice {
    fn usage(&self, cx: &Context, _: Use) -> Usage {
        Usage::view(self.part(cx), Relation::Overlaps)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let whole = b.buffer(self.source(b))?;
        let slice = self.slice(b);
        let ty = self.part(b).ty(b);
        let part = subview(b, whole, &slice, ty)?;
        b.replace(&[part]);
        Ok(())
    }
}

/// Whether some of the container's contents are left after the insertion.
fn keeps_some(ir: &Ir, insertion: &dyn SubsetInsertion) -> bool {
    let ty = insertion.container(ir).value(ir).ty(ir);
    !(ty.has_static_shape() && insertion.subset(ir).is_whole(ir, ty.shape().unwrap_or(&[])))
}

/// Copies what is inserted to its place, and returns the container's buffer. Where that is in place
/// already, the copy is from a view to the same view, which canonicalization removes.
fn copy_into_slice(b: &mut Bufferizer, insertion: &dyn SubsetInsertion) -> Result<Value, Refusal> {
    let container = insertion.container(b).value(b);
    let inserted = insertion.inserted(b).value(b);
    let container = b.buffer(container)?;
    let slice = insertion.subset(b);
    let ty = inserted.ty(b);
    let place = subview(b, container, &slice, ty)?;
    let inserted = b.buffer(inserted)?;
    b.copy(inserted, place)?;
    Ok(container)
}

#[attach]
impl Bufferizable for tensor::InsertSlice {
    fn usage(&self, cx: &Context, operand: Use) -> Usage {
        if operand == self.source_use(cx) {
            return Usage::read();
        }
        Usage::update(self.updated(cx)).reading(keeps_some(cx, self))
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let buffer = copy_into_slice(b, self)?;
        b.replace(&[buffer]);
        Ok(())
    }
}

#[attach]
impl Bufferizable for tensor::ParallelInsertSlice {
    fn usage(&self, cx: &Context, operand: Use) -> Usage {
        let mut usage = Usage::read();
        if operand == self.dest_use(cx) {
            // What this thread does not write is the other threads', or stays as it was.
            let keeps_some = !is_all_of(cx, &self.subset(cx), operand.value(cx));
            usage = usage.reading(keeps_some).placed(Placement::InPlaceByRule);
            usage.writes = true;
        }
        usage
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let end_of_thread = anchor(b, **self);
        b.set_insertion_point(InsertPoint::Before(end_of_thread));
        copy_into_slice(b, self)?;
        b.replace(&[]);
        Ok(())
    }
}

#[attach]
impl Bufferizable for tensor::Cast {
    fn usage(&self, cx: &Context, _: Use) -> Usage {
        Usage::view(self.dest(cx), Relation::Same)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let source = b.buffer(self.source(b))?;
        let from = source.ty(b);
        let to = self.dest(b).ty(b);
        let ty = match to.shape().filter(|_| from.is_ranked_memref()) {
            Some(shape) => {
                Type::memref_with(shape, to.element_type(), from.layout(), from.memory_space())
            }
            None => Layout::FullyDynamic.memref(to, from.memory_space()),
        };
        let cast = memref::cast_to(b, source, ty);
        b.replace(&[cast]);
        Ok(())
    }
}

#[attach]
impl Bufferizable for tensor::ExpandShape {
    fn usage(&self, cx: &Context, _: Use) -> Usage {
        Usage::view(self.expanded(cx), Relation::Same)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let source = b.buffer(self.src(b))?;
        let groups = self.groups(b);
        let sizes = self.sizes(b);
        let shape = self.expanded(b).ty(b).shape().unwrap_or(&[]);
        let ty = memref::ExpandShape::infer_type(source.ty(b), &groups, shape);
        let ty = ty.ok_or("the buffer's layout is not strided")?;
        let reassociation = self.reassociation(b);
        let expanded = memref::ExpandShape::create(b, source, reassociation, &sizes, ty).result(b);
        b.replace(&[expanded]);
        Ok(())
    }
}

/// Whether the dimensions of each group are certain to follow each other in memory.
fn is_collapsible(ty: Type, groups: &[Vec<usize>]) -> bool {
    let Some(((strides, _), shape)) = ty.strides_and_offset().zip(ty.shape()) else { return false };
    let is_contiguous = |group: &Vec<usize>| {
        let dims: Vec<usize> = group.iter().copied().filter(|&dim| shape[dim] != 1).collect();
        dims.windows(2).all(|pair| {
            let factors = [strides[pair[1]], shape[pair[1]]];
            !factors.contains(&DYNAMIC)
                && factors[0].checked_mul(factors[1]) == Some(strides[pair[0]])
        })
    };
    memref::has_identity_layout(ty) || groups.iter().all(is_contiguous)
}

#[attach]
impl Bufferizable for tensor::CollapseShape {
    /// A buffer whose dimensions may lie apart has to be copied first.
    fn usage(&self, cx: &Context, _: Use) -> Usage {
        Usage::view(self.collapsed(cx), Relation::Same).reading(true)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let mut source = b.buffer(self.src(b))?;
        let groups = self.groups(b);
        if !is_collapsible(source.ty(b), &groups) {
            source = b.duplicate(source)?;
        }
        let collapsed = memref::CollapseShape::build(b, source, &groups);
        let collapsed = collapsed.ok_or("the buffer's dimensions cannot be merged")?.result(b);
        b.replace(&[collapsed]);
        Ok(())
    }
}

#[attach]
impl Bufferizable for tensor::Reshape {
    fn usage(&self, cx: &Context, operand: Use) -> Usage {
        if operand == self.shape_use(cx) {
            return Usage::read();
        }
        Usage::view(self.reshaped(cx), Relation::Same).reading(true)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let mut source = b.buffer(self.source(b))?;
        let shape = b.buffer(self.shape(b))?;
        // `memref.reshape` takes only contiguous buffers.
        let source_type = source.ty(b);
        if source_type.is_ranked_memref() && !memref::has_identity_layout(source_type) {
            source = b.duplicate(source)?;
        }
        let ty = Layout::Identity.memref(self.reshaped(b).ty(b), source_type.memory_space());
        let reshaped = memref::Reshape::create(b, source, shape, ty).result(b);
        b.replace(&[reshaped]);
        Ok(())
    }
}
