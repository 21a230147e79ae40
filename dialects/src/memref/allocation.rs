//! Creating and releasing buffers.

use transform_ir::prelude::*;

use super::cast::replace_with_cast;
use super::types::{
    Flat, has_identity_layout, layout_symbols, shape_of, verify_alignment, verify_same_storage,
};
use super::{Store, fold_casts};
use crate::slice::{count_dynamic, fold_mixed_list, mixed_list, split_mixed_list};

macro_rules! allocations {
    ($($(#[$doc:meta])* $op:ident = $name:tt, $result_name:tt, $verify:expr;)*) => {$(
        $(#[$doc])*
        #[op(
            name = $name,
            format = "`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)",
            result_name = $result_name
        )]
        pub struct $op {
            /// One size for each dynamic dimension.
            #[operand] dynamic_sizes: Vec<Index>,
            /// One value for each symbol of the layout.
            #[operand] symbol_operands: Vec<Index>,
            /// The alignment of the buffer, in bytes.
            #[attr] alignment: Option<i64>,
            #[result(allocates)] memref: AnyMemRef,
        }

        impl Verify for $op {
            fn verify(&self, ir: &Ir) -> VerifyResult {
                verify_alignment(ir, **self, self.alignment(ir))?;
                verify_dynamic_sizes(ir, **self, self.dynamic_sizes(ir))?;
                let (wanted, found) = (layout_symbols(self.memref(ir).ty(ir)), self.symbol_operands(ir).len());
                ensure!(wanted == found, self, ir,
                    "symbol operand count does not equal memref symbol count: expected {wanted}, got {found}");
                let verify: fn(&Ir, Op) -> VerifyResult = $verify;
                verify(ir, **self)
            }
        }

        impl Canonicalize for $op {
            fn canonicalize(&self, rw: &mut Rewriter) -> bool {
                let Some((ty, sizes)) = fold_sizes(rw, self.memref(rw).ty(rw), self.dynamic_sizes(rw)) else {
                    return erase_if_never_read(rw, **self);
                };
                let (symbols, alignment) = (self.symbol_operands(rw).to_vec(), self.alignment(rw));
                let folded = Self::create(rw, &sizes, &symbols, ty);
                folded.set_alignment(rw, alignment);
                let memref = folded.memref(rw);
                replace_with_cast(rw, **self, memref)
            }
        }
    )*};
}

allocations! {
    /// Allocates a buffer on the heap.
    Alloc = "memref.alloc", "alloc", |_, _| Ok(());
    /// Allocates a buffer that lives until the enclosing allocation scope ends.
    Alloca = "memref.alloca", "alloca", verify_in_allocation_scope;
}

fn verify_in_allocation_scope(ir: &Ir, op: Op) -> VerifyResult {
    // Dialects that we do not know have scopes too, such as `gpu.func`.
    let is_of_unknown_dialect = |name: OpName| !name.is_registered() && name.as_str().contains('.');
    let may_be_scope = |op: Op| {
        op.has_trait(ir, Trait::AutomaticAllocationScope) || is_of_unknown_dialect(op.name(ir))
    };
    ensure!(
        op.ancestors(ir).any(may_be_scope),
        op,
        ir,
        "requires an ancestor op with AutomaticAllocationScope trait"
    );
    Ok(())
}

/// Checks that there is one of `sizes` for each dynamic dimension of the result of `op`.
pub(super) fn verify_dynamic_sizes(ir: &Ir, op: Op, sizes: &[Value]) -> VerifyResult {
    let (wanted, found) = (count_dynamic(shape_of(op.result(ir, 0).ty(ir))), sizes.len());
    ensure!(
        wanted == found,
        op,
        ir,
        "incorrect number of dynamic sizes, has {found}, expected {wanted}"
    );
    Ok(())
}

/// `ty` and its dynamic `sizes` with the constant sizes made static, if there are any.
pub(super) fn fold_sizes(ir: &Ir, ty: Type, sizes: &[Value]) -> Option<(Type, Vec<Value>)> {
    let mut sizes = mixed_list(shape_of(ty), sizes);
    fold_mixed_list(ir, &mut sizes, |size| size >= 0).then(|| {
        let (shape, sizes) = split_mixed_list(&sizes);
        (ty.with_shape(&shape), sizes)
    })
}

fn is_never_read(ir: &Ir, memref: Value) -> bool {
    memref.users(ir).all(|user| {
        user.is::<Dealloc>(ir)
            || user.cast::<Store>(ir).is_some_and(|store| store.value(ir) != memref)
    })
}

/// Erases an allocation that is only written and released, along with those uses.
fn erase_if_never_read(rw: &mut Rewriter, allocation: Op) -> bool {
    let memref = allocation.result(rw, 0);
    if !is_never_read(rw, memref) {
        return false;
    }
    let users: Vec<Op> = memref.users(rw).collect();
    for op in users.into_iter().chain([allocation]) {
        rw.erase_op(op);
    }
    true
}

/// Moves the contents of a buffer into one of another size, and releases the old one.
#[op(
    name = "memref.realloc",
    format = "$source (`(` $dynamicResultSize^ `)`)? attr-dict `:` type($source) `to` type($result)"
)]
pub struct Realloc {
    #[operand(frees)]
    source: Flat,
    /// The new size, if the result type does not give it.
    #[operand]
    dynamic_result_size: Option<Index>,
    /// The alignment of the new buffer, in bytes.
    #[attr]
    alignment: Option<i64>,
    #[result(allocates)]
    result: Flat,
}

impl Verify for Realloc {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, result) = (self.source(ir).ty(ir), self.result(ir).ty(ir));
        verify_alignment(ir, **self, self.alignment(ir))?;
        for ty in [source, result] {
            ensure!(has_identity_layout(ty), self, ir, "unsupported layout in '{ty}'");
        }
        verify_same_storage(ir, **self, source, result)?;
        verify_dynamic_sizes(ir, **self, self.dynamic_result_size(ir).as_slice())
    }
}

impl Canonicalize for Realloc {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        if !is_never_read(rw, self.result(rw)) {
            return false;
        }
        let source = self.source(rw);
        Dealloc::create(rw, source);
        erase_if_never_read(rw, **self)
    }
}

/// Releases a buffer that `memref.alloc` or `memref.realloc` returned.
#[op(name = "memref.dealloc", format = "$memref attr-dict `:` type($memref)")]
pub struct Dealloc {
    #[operand(frees)]
    memref: AnyRankedOrUnrankedMemRef,
}

impl Fold for Dealloc {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        fold_casts(rw, **self, [0])
    }
}

/// Runs its body, and then releases what `memref.alloca` allocated there.
#[op(
    name = "memref.alloca_scope",
    custom_syntax,
    terminator = "memref.alloca_scope.return",
    traits(AutomaticAllocationScope, RecursiveMemoryEffects, NoRegionArguments)
)]
pub struct AllocaScope {
    #[result]
    outputs: Vec<AnyType>,
    #[region]
    body: Region,
}

/// Ends a `memref.alloca_scope` and gives it its results.
#[op(
    name = "memref.alloca_scope.return",
    format = "attr-dict ($values^ `:` type($values))?",
    parent("memref.alloca_scope"),
    traits(Pure, Terminator, ReturnLike)
)]
pub struct AllocaScopeReturn {
    #[operand]
    values: Vec<AnyType>,
}

impl Syntax for AllocaScope {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        state.result_types.extend(p.parse_optional_arrow_types()?);
        let body = p.parse_region(&[])?;
        p.ensure_terminator(body, AllocaScopeReturn::NAME);
        state.regions.push(body);
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        let types = self.result_types(ir);
        p.write(" ");
        if !types.is_empty() {
            p.write(" -> (");
            p.print_types(&types);
            p.write(")");
        }
        p.write(" ");
        p.print_region(self.body(ir), false, !types.is_empty());
        p.print_attr_dict(**self, &[]);
    }
}

impl VerifyRegions for AllocaScope {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        let returned = self.body(ir).entry(ir).and_then(|block| block.last_op(ir));
        ensure!(
            returned.is_some_and(|returned| returned.operand_types(ir) == self.result_types(ir)),
            self,
            ir,
            "expects its body to return values of its result types"
        );
        Ok(())
    }
}

impl AllocaScope {
    /// Whether the scope's end is also the end of the scope around it.
    fn ends_with_parent(self, ir: &Ir) -> bool {
        self.parent_op(ir)
            .is_some_and(|parent| parent.has_trait(ir, Trait::AutomaticAllocationScope))
            && self.parent_region(ir).is_some_and(|region| region.blocks(ir).nth(1).is_none())
            && self.next(ir).is_some_and(|next| next.has_trait(ir, Trait::ReturnLike))
    }

    fn may_allocate(self, ir: &Ir) -> bool {
        self.walk(ir).any(|op| op.is::<Alloca>(ir) || !op.name(ir).is_registered())
    }
}

impl Canonicalize for AllocaScope {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let Some(body) = self.body(rw).entry(rw) else { return false };
        let Some(terminator) = body.last_op(rw) else { return false };
        if !self.ends_with_parent(rw) && self.may_allocate(rw) {
            return false;
        }
        let results = terminator.operands(rw).to_vec();
        rw.erase_op(terminator);
        rw.inline_block(body, InsertPoint::Before(**self), &[]);
        rw.replace_op(**self, &results);
        true
    }
}
