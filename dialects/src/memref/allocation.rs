//! Creating and releasing buffers.

use transform_ir::prelude::*;

use super::cast::replace_with_cast;
use super::types::{
    Flat, has_identity_layout, layout_symbols, shape_of, verify_alignment, verify_same_storage,
};
use super::{Store, fold_casts};
use crate::interfaces::flow;
use crate::slice::{count_dynamic, fold_mixed_list, mixed_list, split_mixed_list};

/// Makes a new buffer.
#[op(format = "`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)")]
#[members(
    /// Allocates a buffer on the heap.
    Alloc(name = "memref.alloc", result_name = "alloc"),
    /// Allocates a buffer that lives until the enclosing allocation scope ends.
    Alloca(name = "memref.alloca", result_name = "alloca"),
)]
pub struct Allocation {
    /// One size for each dynamic dimension.
    #[operand]
    dynamic_sizes: Vec<Index>,
    /// One value for each symbol of the layout.
    #[operand]
    symbol_operands: Vec<Index>,
    /// The alignment of the buffer, in bytes.
    #[attr]
    alignment: Option<i64>,
    #[result(allocates)]
    memref: AnyMemRef,
}

impl Verify for Allocation {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_alignment(ir, **self, self.alignment(ir))?;
        verify_dynamic_sizes(ir, **self, self.dynamic_sizes(ir))?;
        let wanted = layout_symbols(self.memref(ir).ty(ir));
        let found = self.symbol_operands(ir).len();
        ensure!(
            wanted == found,
            self,
            ir,
            "symbol operand count does not equal memref symbol count: expected {wanted}, got {found}"
        );
        if self.is::<Alloca>(ir) { verify_in_allocation_scope(ir, **self) } else { Ok(()) }
    }
}

/// Moves the constant sizes of an allocation into its type.
#[pattern(canonicalizes)]
fn make_allocation_static(allocation: Allocation, rw: &mut Rewriter) -> Matched {
    let (ty, sizes) = fold_sizes(rw, allocation.memref(rw).ty(rw), allocation.dynamic_sizes(rw))
        .ok_or("no size operand is a constant")?;
    let symbols = allocation.symbol_operands(rw).to_vec();
    let precise: Allocation = match allocation.is::<Alloc>(rw) {
        true => Alloc::create(rw, &sizes, &symbols, ty).into(),
        false => Alloca::create(rw, &sizes, &symbols, ty).into(),
    };
    precise.set_alignment(rw, allocation.alignment(rw));
    replace_with_cast(rw, allocation, precise.memref(rw))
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

/// The ops that use `memref`, if they only write to it and release it.
fn blind_users(ir: &Ir, memref: Value) -> Result<Vec<Op>, Refusal> {
    let is_blind = |user: Op| {
        user.is::<Dealloc>(ir) || user.cast::<Store>(ir).is_some_and(|it| it.value(ir) != memref)
    };
    require!(memref.users(ir).all(is_blind), "the buffer may be read");
    Ok(memref.users(ir).collect())
}

/// Erases a buffer that is only written and released, along with those uses.
#[pattern(canonicalizes)]
fn erase_unread_allocation(allocation: Allocation, rw: &mut Rewriter) -> Matched {
    for user in blind_users(rw, allocation.memref(rw))? {
        rw.erase_op(user);
    }
    rw.erase_op(allocation);
    Ok(())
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

/// Of a reallocation whose result is never read, only the release of the old buffer remains.
#[pattern(canonicalizes)]
fn erase_unread_reallocation(realloc: Realloc, rw: &mut Rewriter) -> Matched {
    for user in blind_users(rw, realloc.result(rw))? {
        rw.erase_op(user);
    }
    Dealloc::create(rw, realloc.source(rw));
    rw.erase_op(realloc);
    Ok(())
}

/// Releases a buffer that `memref.alloc` or `memref.realloc` returned.
#[op(name = "memref.dealloc", format = "$memref attr-dict `:` type($memref)")]
pub struct Dealloc {
    #[operand(frees)]
    memref: AnyRankedOrUnrankedMemRef,
}

impl Fold for Dealloc {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        fold_casts(rw, [self.memref_use(rw)])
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

fn is_scope(ir: &Ir, op: Op) -> bool {
    op.has_trait(ir, Trait::AutomaticAllocationScope)
}

/// Whether nothing but a return follows `op` in its region, so that its parent ends when it does.
fn ends_its_region(ir: &Ir, op: Op) -> bool {
    op.parent_region(ir).is_some_and(|region| region.blocks(ir).nth(1).is_none())
        && op.next(ir).is_some_and(|next| next.has_trait(ir, Trait::ReturnLike))
}

/// Whether `op` may allocate on the stack of the scope around it.
fn may_allocate_on_stack(ir: &Ir, op: Op) -> bool {
    let has_known_effects = op.name(ir).effects(ir, op, &mut |_, _| {});
    op.is::<Alloca>(ir) || !has_known_effects
}

/// A scope is needless if it releases nothing, or if the scope around it ends at the same time.
#[pattern(canonicalizes)]
fn inline_alloca_scope(scope: AllocaScope, rw: &mut Rewriter) -> Matched {
    let body = scope.body(rw).entry(rw).ok_or("it has no body")?;
    let ends_with_parent = scope.parent_op(rw).is_some_and(|parent| is_scope(rw, parent))
        && ends_its_region(rw, *scope);
    // A loop counts as a scope, but its lowering releases nothing.
    let is_released_here = |op: Op| op.parent_of_type::<AllocaScope>(rw) == Some(scope);
    let releases_something =
        || scope.walk(rw).skip(1).any(|op| may_allocate_on_stack(rw, op) && is_released_here(op));
    require!(ends_with_parent || !releases_something(), "its allocations would live longer");
    flow::replace_with_body(rw, *scope, body, &[]);
    Ok(())
}

/// Moves allocations out of a scope that ends with the scope around it, past the ops in between.
///
/// ```text
/// func { if %c { alloca_scope { %b = alloca; use(%b) } } }
///   becomes
/// func { %b = alloca; if %c { alloca_scope { use(%b) } } }
/// ```
#[pattern(canonicalizes)]
fn hoist_allocas(scope: AllocaScope, rw: &mut Rewriter) -> Matched {
    let mut outermost = *scope;
    loop {
        require!(ends_its_region(rw, outermost), "its allocations would live longer");
        let parent = outermost.parent_op(rw).ok_or("it stands in no other scope")?;
        if is_scope(rw, parent) {
            break;
        }
        // An unknown op may run its region in several threads, which would then share a buffer.
        let is_transparent =
            parent.name(rw).is_registered() && !parent.has_trait(rw, Trait::IsolatedFromAbove);
        require!(is_transparent, "a '{}' stands in between", parent.name(rw));
        outermost = parent;
    }
    require!(outermost != *scope, "it stands right in the other scope");
    // A size that is computed may be valid only where the scope is reached.
    let is_static = |op: &Op| op.is::<Alloca>(rw) && op.operands(rw).is_empty();
    let allocas: Vec<Op> = scope.body(rw).ops(rw).filter(is_static).collect();
    require!(!allocas.is_empty(), "it holds no allocation of a static size");
    for alloca in allocas {
        rw.move_op(alloca, InsertPoint::Before(outermost));
    }
    Ok(())
}
