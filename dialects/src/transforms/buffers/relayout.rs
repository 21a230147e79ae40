//! Giving the users of a buffer a view with the same shape and another layout in its place.

use transform_ir::prelude::*;

use crate::memref::{Cast, CollapseShape, Dim, ExpandShape, SubView};
use crate::tensor::shape_of;

/// Whether `user` reaches `buffer` only by subscripts, which mean the same in any layout. An op of an
/// unknown dialect is taken at its word if it hands on no memref, since nothing can check its types.
fn ignores_layout(ir: &Ir, user: Op, buffer: Value) -> bool {
    if user.result_types(ir).iter().any(|ty| ty.is_memref()) {
        return false;
    }
    let mut is_accessed = false;
    let mut is_freed = false;
    user.name(ir).effects(ir, user, &mut |effect, value| {
        is_accessed |= value == Some(buffer);
        is_freed |= effect == Effect::Free;
    });
    let is_opaque = !user.name(ir).is_registered() && user.regions(ir).is_empty();
    is_accessed && !is_freed || user.is::<Dim>(ir) || is_opaque && user.next(ir).is_some()
}

/// The type that `view` has if its source is of type `source`.
fn type_on(ir: &Ir, view: Op, source: Type) -> Option<Type> {
    if let Some(subview) = view.cast::<SubView>(ir) {
        return SubView::infer_type(source, &subview.slice(ir), &subview.dropped_dims(ir));
    }
    if let Some(expand) = view.cast::<ExpandShape>(ir) {
        return ExpandShape::infer_type(
            source,
            &expand.groups(ir),
            shape_of(ir, expand.result(ir)),
        );
    }
    // Only static numbers show that the dimensions are still contiguous.
    let collapse = view.cast::<CollapseShape>(ir).filter(|_| source.has_static_shape())?;
    source.strides_and_offset().filter(|(strides, _)| !strides.contains(&DYNAMIC))?;
    CollapseShape::infer_type(source, &collapse.groups(ir))
}

/// Whether every memref of type `from` also has the layout that `to` states.
fn is_known_to_be(from: Type, to: Type) -> bool {
    let Some((strides, offset)) = to.strides_and_offset() else { return !to.is_ranked_memref() };
    let Some((own_strides, own_offset)) = from.strides_and_offset() else { return false };
    let agrees =
        |(&own, &stated): (&i64, &i64)| own == stated || stated == DYNAMIC && to.layout().is_some();
    Cast::are_compatible(from, to)
        && own_strides.iter().zip(&strides).chain([(&own_offset, &offset)]).all(agrees)
        && (to.layout().is_some() || !strides.contains(&DYNAMIC))
}

/// Makes the users of `buffer` for which `is_moved` holds use `view`, and updates the types of the
/// views that they take. On a refusal the IR is half changed, so the caller has to roll it back.
pub(crate) fn replace_with_view(
    rw: &mut Rewriter,
    buffer: Value,
    view: Value,
    is_moved: impl Fn(&Ir, Op) -> bool,
) -> Result<(), Refusal> {
    let mut pending = vec![(buffer, view)];
    let mut replaced = Vec::new();
    while let Some((old, new)) = pending.pop() {
        let [from, to] = [new, old].map(|it| it.ty(rw));
        let slots: Vec<Use> = old.uses(rw).filter(|slot| is_moved(rw, slot.owner(rw))).collect();
        for slot in slots {
            let user = slot.owner(rw);
            rw.position_before(user);
            let is_harmless_cast =
                user.is::<Cast>(rw) && is_known_to_be(from, user.result(rw, 0).ty(rw));
            if let Some(ty) = type_on(rw, user, from) {
                let copy = rw.clone_op(user, &mut Mapping::new());
                rw.set_operand(copy, 0, new);
                let moved = copy.result(rw, 0);
                rw.set_type(moved, ty);
                pending.push((user.result(rw, 0), moved));
                replaced.push(user);
            } else if is_harmless_cast
                || ignores_layout(rw, user, old)
                || ignores_layout(rw, user, new)
            {
                rw.set_use(slot, new);
            } else {
                let name = user.name(rw);
                require!(
                    is_known_to_be(from, to),
                    "'{name}' needs a '{to}', and would get a '{from}'"
                );
                let cast = Cast::create(rw, new, to).dest(rw);
                rw.set_use(slot, cast);
            }
        }
    }
    replaced.into_iter().rev().for_each(|op| rw.erase_op(op));
    Ok(())
}
