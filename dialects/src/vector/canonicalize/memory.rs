//! Turning masked and indexed accesses into simpler ones.

use transform_ir::prelude::*;

use super::masks::uniform_flag;
use super::{enclosing_mask, sizes};
use crate::memref;
use crate::vector::{
    Gather, Load, LoadUnderMask, MaskedLoad, MaskedStore, Scatter, Step, Store, StoreUnderMask,
};

/// Whether a `vector.load` or `vector.store` may access `base`.
fn has_contiguous_rows(ir: &Ir, base: Value) -> bool {
    base.ty(ir).strides_and_offset().is_some_and(|(strides, _)| strides.last() == Some(&1))
}

/// A load under a mask that is clear gives its passthru, and under one that is set is a plain load.
#[pattern(canonicalizes)]
fn load_under_uniform_mask(load: LoadUnderMask, rw: &mut Rewriter) -> Matched {
    let is_set = uniform_flag(rw, load.mask(rw)).ok_or("the flags may differ")?;
    let mut loaded = load.pass_thru(rw);
    if is_set {
        let base = load.base(rw);
        require!(has_contiguous_rows(rw, base), "the rows of the base have gaps");
        let indices = load.indices(rw).to_vec();
        loaded = Load::create(rw, base, &indices, loaded.ty(rw)).result(rw);
    }
    rw.replace_op(load, &[loaded]);
    Ok(())
}

/// A store under a mask that is clear does nothing, and under one that is set is a plain store.
#[pattern(canonicalizes)]
fn store_under_uniform_mask(store: StoreUnderMask, rw: &mut Rewriter) -> Matched {
    if uniform_flag(rw, store.mask(rw)).ok_or("the flags may differ")? {
        let base = store.base(rw);
        require!(has_contiguous_rows(rw, base), "the rows of the base have gaps");
        let indices = store.indices(rw).to_vec();
        Store::create(rw, store.value_to_store(rw), base, &indices);
    }
    rw.erase_op(store);
    Ok(())
}

#[for_ops(Load, Store, MaskedLoad, MaskedStore)]
impl Fold for Self {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        match self.base(rw).defined_by::<memref::Cast>(rw) {
            Some(cast) if has_contiguous_rows(rw, cast.source(rw)) => {
                memref::fold_casts(rw, [self.base_use(rw)])
            }
            _ => FoldResult::Unchanged,
        }
    }
}

/// Whether `indices` is `[0, 1, 2, ..]`, and so picks a run of elements of the memref `base`.
fn picks_run(ir: &Ir, base: Value, indices: Value) -> bool {
    let counts_up = |constant: Attr| {
        let (&[length], None) = (sizes(indices.ty(ir)), constant.as_splat()) else { return false };
        (0..length).all(|it| constant.dense_element(it as usize).and_then(Attr::as_i64) == Some(it))
    };
    has_contiguous_rows(ir, base)
        && !indices.ty(ir).is_scalable()
        && (indices.defined_by::<Step>(ir).is_some() || indices.constant(ir).is_some_and(counts_up))
}

/// A gather under a mask that is clear gives its passthru.
#[pattern(canonicalizes)]
fn gather_nothing(gather: Gather, rw: &mut Rewriter) -> Matched {
    require!(uniform_flag(rw, gather.mask(rw)) == Some(false), "some flags may be set");
    require!(enclosing_mask(rw, *gather).is_none(), "it is in a vector.mask");
    rw.replace_op(gather, &[gather.pass_thru(rw)]);
    Ok(())
}

/// A gather of consecutive elements is a masked load.
#[pattern(canonicalizes)]
fn gather_run(gather: Gather, rw: &mut Rewriter) -> Matched {
    let base = gather.base(rw);
    require!(
        picks_run(rw, base, gather.indices(rw)),
        "the elements may not be consecutive in a memref"
    );
    require!(enclosing_mask(rw, *gather).is_none(), "it is in a vector.mask");
    let offsets = gather.offsets(rw).to_vec();
    let load = MaskedLoad::create(rw, base, &offsets, gather.mask(rw), gather.pass_thru(rw));
    rw.replace_op_with(gather, load);
    Ok(())
}

/// A scatter under a mask that is clear does nothing.
#[pattern(canonicalizes)]
fn scatter_nothing(scatter: Scatter, rw: &mut Rewriter) -> Matched {
    require!(uniform_flag(rw, scatter.mask(rw)) == Some(false), "some flags may be set");
    let unchanged = vec![scatter.base(rw); scatter.results(rw).len()];
    rw.replace_op(scatter, &unchanged);
    Ok(())
}

/// A scatter to consecutive elements is a masked store.
#[pattern(canonicalizes)]
fn scatter_run(scatter: Scatter, rw: &mut Rewriter) -> Matched {
    let base = scatter.base(rw);
    require!(
        picks_run(rw, base, scatter.indices(rw)),
        "the elements may not be consecutive in a memref"
    );
    require!(scatter.result(rw).is_none(), "it has a result");
    let offsets = scatter.offsets(rw).to_vec();
    MaskedStore::create(rw, base, &offsets, scatter.mask(rw), scatter.value_to_store(rw));
    rw.erase_op(scatter);
    Ok(())
}
