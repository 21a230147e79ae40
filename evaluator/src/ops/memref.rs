//! The `memref` dialect.

use transform_dialects::memref;
use transform_ir::prelude::*;

use super::evaluate;
use super::scf::run_one_of;
use super::views::{SliceOperands, collapsed_sizes, dim, expect_expansion, rank, read_shape};
use crate::compile::evaluate_affine;
use crate::layout::{expect_natural, expect_same_count};
use crate::machine::tight_layout;
use crate::number::Combiner;
use crate::prelude::*;

evaluate! {
    memref::Global => |_, _| Code::nothing(),
    memref::Prefetch => |_, _| Code::nothing(),
    memref::AllocaScopeReturn => |_, _| Code::leave(),
    memref::AtomicYield => |_, _| Code::leave(),
    memref::Alloc => |op, c| allocate(c, op.dynamic_sizes(c), op.symbol_operands(c), Lifetime::Heap),
    memref::Alloca => |op, c| allocate(c, op.dynamic_sizes(c), op.symbol_operands(c), Lifetime::Stack),
    memref::Dim => |op, c| dim(c, op.source(c), op.index(c)),
    memref::Rank => |op, c| rank(c, op.memref(c)),
    memref::Cast => |op, c| view(c, op.source(c), same_layout),
    memref::MemorySpaceCast => |op, c| view(c, op.source(c), same_layout),
    memref::AssumeAlignment => |op, c| view(c, op.memref(c), same_layout),
}

fn allocate(
    c: &Compiler,
    sizes: &[Value],
    symbols: &[Value],
    lifetime: Lifetime,
) -> Fallible<Code> {
    let (sizes, symbols) = (c.result_sizes(sizes), c.indices(symbols));
    let (ty, location) = (c.result_type(), c.location());
    c.compute(move |m| {
        let layout = allocation_layout(ty, &m.indices(&sizes)?, &m.indices(&symbols)?)?;
        m.allocate(layout, ty.element_type(), lifetime, location)
    })
}

/// The layout of a new buffer, with `symbols` for what its type leaves open.
fn allocation_layout(ty: Type, sizes: &[i64], symbols: &[i64]) -> Fallible<Layout> {
    let mut layout = tight_layout(ty, sizes);
    let Some((strides, offset)) = ty.strides_and_offset().filter(|_| !symbols.is_empty()) else {
        return Ok(layout);
    };
    if let Some(map) = ty.layout().and_then(Attr::as_affine_map) {
        // The position of the element that is one step along `dim`, or else of the first.
        let position = |dim: Option<usize>| {
            let input = |input: usize| match input.checked_sub(sizes.len()) {
                Some(symbol) => symbols.get(symbol).copied(),
                None => Some((dim == Some(input)).into()),
            };
            let position = evaluate_affine(map.results()[0], sizes.len(), &input)?;
            position.ok_or_else(|| Fault::undefined("has a layout that overflows"))
        };
        if map.num_results() == 1 {
            layout.offset = position(None)?;
            for (dim, stride) in layout.strides.iter_mut().enumerate() {
                *stride = position(Some(dim))?.wrapping_sub(layout.offset);
            }
        }
        return Ok(layout);
    }
    let declared = std::iter::once(offset).chain(strides);
    let entries = std::iter::once(&mut layout.offset).chain(&mut layout.strides);
    let open = entries.zip(declared).filter(|&(_, declared)| declared == DYNAMIC);
    open.zip(symbols).for_each(|((entry, _), &symbol)| *entry = symbol);
    Ok(layout)
}

#[attach]
impl Evaluate for memref::Realloc {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let size = c.result_sizes(self.dynamic_result_size(c).as_slice());
        let (source, ty, location) = (c.slot(self.source(c)), c.result_type(), c.location());
        c.compute(move |m| {
            let (old, size) = (m.memref(source)?.clone(), m.indices(&size)?);
            let new =
                m.allocate(Layout::row_major(&size), ty.element_type(), Lifetime::Heap, location)?;
            for (from, to) in old.layout.positions().zip(new.layout.positions()) {
                m.heap.write(&new, to, m.heap.read(&old, from)?)?;
            }
            m.free(&old, location)?;
            Ok(new)
        })
    }
}

#[attach]
impl Evaluate for memref::Dealloc {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (memref, location) = (c.slot(self.memref(c)), c.location());
        Code::new(move |m| m.free(&m.memref(memref)?.clone(), location))
    }
}

#[attach]
impl Evaluate for memref::AllocaScope {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        run_one_of(c, &[self.body(c)], |_| Ok(0))
    }

    fn enters_one_region_once(&self) -> bool {
        true
    }
}

#[attach]
impl Evaluate for memref::GetGlobal {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let global = c.global(self.global(c).0)?;
        c.compute(move |m| m.global(global).map(Datum::MemRef))
    }
}

#[attach]
impl Evaluate for memref::Load {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (memref, indices) = (c.slot(self.memref(c)), c.indices(self.indices(c)));
        let result = c.slot(self.result(c));
        Code::new(move |m| m.load_into(memref, &indices, result))
    }
}

#[attach]
impl Evaluate for memref::Store {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (memref, indices) = (c.slot(self.memref(c)), c.indices(self.indices(c)));
        let value = c.slot(self.value(c));
        Code::new(move |m| m.store_from(memref, &indices, value))
    }
}

#[attach]
impl Evaluate for memref::CopyOp {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, target) = (c.slot(self.source(c)), c.slot(self.target(c)));
        Code::new(move |m| {
            let (source, target) = (m.memref(source)?, m.memref(target)?.clone());
            // The lowerings copy in an order of their choice.
            if source.may_overlap(&target)
                && (source.base, &source.layout) != (target.base, &target.layout)
            {
                m.note_stretched_rule();
            }
            let contents = m.read_all(source)?;
            m.write_all(&target, &contents)
        })
    }
}

#[attach]
impl Evaluate for memref::AtomicRmw {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (memref, indices) = (c.slot(self.memref(c)), c.indices(self.indices(c)));
        let (value, combiner) =
            (c.slot(self.value(c)), Combiner::atomic(self.kind(c), c.result_type())?);
        c.compute(move |m| {
            let indices = m.indices(&indices)?;
            let old = m.load(m.memref(memref)?, &indices)?;
            let new = match &combiner {
                Some(combiner) => combiner.apply(m, &old, m.get(value))?,
                None => m.get(value).clone(),
            };
            m.store(memref, &indices, new)?;
            Ok(old)
        })
    }
}

#[attach]
impl Evaluate for memref::GenericAtomicRmw {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (memref, indices) = (c.slot(self.memref(c)), c.indices(self.indices(c)));
        let body = c.body(self.body(c));
        c.compute(move |m| {
            let indices = m.indices(&indices)?;
            let old = m.load(m.memref(memref)?, &indices)?;
            m.set(body.arguments()[0], old.clone());
            let new = body.run(m)?[0];
            m.store(memref, &indices, m.get(new.slot).clone())?;
            Ok(old)
        })
    }
}

/// An op that gives another view of `source`, whose layout `layout` computes from that of `source`.
fn view(
    c: &Compiler,
    source: Value,
    layout: impl Fn(&Machine, &Layout) -> Fallible<Layout> + Send + Sync + 'static,
) -> Fallible<Code> {
    let (source, ty) = (c.slot(source), c.result_type());
    c.compute(move |m| {
        let source = m.memref(source)?;
        source.view(layout(m, &source.layout)?, ty)
    })
}

fn same_layout(_: &Machine, layout: &Layout) -> Fallible<Layout> {
    Ok(layout.clone())
}

#[attach]
impl Evaluate for memref::SubView {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let slice = SliceOperands::new(c, &self.slice(c), self.dropped_dims(c));
        view(c, self.source(c), move |m, whole| slice.within(m, whole))
    }
}

#[attach]
impl Evaluate for memref::ReinterpretCast {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let offset = c.mixed(self.static_offsets(c), self.offsets(c));
        let sizes = c.mixed(self.static_sizes(c), self.sizes(c));
        let strides = c.mixed(self.static_strides(c), self.strides(c));
        view(c, self.source(c), move |m, _| {
            let sizes = m.indices(&sizes)?;
            expect_natural(&sizes)?;
            Ok(Layout { offset: m.indices(&offset)?[0], sizes, strides: m.indices(&strides)? })
        })
    }
}

#[attach]
impl Evaluate for memref::Reshape {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (shape, int) = (c.slot(self.shape(c)), Int::of(self.shape(c).ty(c))?);
        view(c, self.source(c), move |m, old| {
            let shape = read_shape(m, shape, int)?;
            expect_same_count(&old.sizes, &shape)?;
            if !old.is_contiguous() {
                return Err(Fault::undefined("reshapes a buffer that has gaps"));
            }
            Ok(Layout { offset: old.offset, ..Layout::row_major(&shape) })
        })
    }
}

#[attach]
impl Evaluate for memref::Transpose {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let order = self.permutation(c).results();
        view(c, self.source(c), move |_, old| {
            Ok(old.select(order.iter().filter_map(|dim| dim.as_dim())))
        })
    }
}

#[attach]
impl Evaluate for memref::CollapseShape {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let groups = self.groups(c);
        view(c, self.src(c), move |_, old| {
            let strides =
                groups.iter().map(|group| joint_stride(old, group)).collect::<Fallible<_>>()?;
            Ok(Layout { offset: old.offset, sizes: collapsed_sizes(&old.sizes, &groups), strides })
        })
    }
}

/// The stride of the one dimension that `group` collapses to.
fn joint_stride(layout: &Layout, group: &[usize]) -> Fallible<i64> {
    let mut moving = group.iter().rev().filter(|&&dim| layout.sizes[dim] != 1);
    let Some(&innermost) = moving.next() else {
        return Ok(group.last().map_or(1, |&dim| layout.strides[dim]));
    };
    let mut next = layout.strides[innermost].wrapping_mul(layout.sizes[innermost]);
    for &dim in moving {
        if layout.strides[dim] != next && !layout.is_empty() {
            let fault = Fault::undefined("collapses dimensions that are not contiguous");
            return Err(fault.wanting(layout.sizes[innermost], layout.strides[dim]));
        }
        next = next.wrapping_mul(layout.sizes[dim]);
    }
    Ok(layout.strides[innermost])
}

#[attach]
impl Evaluate for memref::ExpandShape {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (groups, sizes) = (self.groups(c), c.folded(&self.sizes(c)));
        view(c, self.src(c), move |m, old| {
            let mut new = Layout { offset: old.offset, ..Layout::row_major(&m.indices(&sizes)?) };
            expect_expansion(&old.sizes, &new.sizes, &groups)?;
            for (group, mut stride) in groups.iter().zip(old.strides.iter().copied()) {
                for &dim in group.iter().rev() {
                    new.strides[dim] = stride;
                    stride = stride.wrapping_mul(new.sizes[dim]);
                }
            }
            Ok(new)
        })
    }
}

#[attach]
impl Evaluate for memref::View {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, shift) = (c.slot(self.source(c)), c.slot(self.byte_shift(c)));
        let (sizes, ty) = (c.result_sizes(self.sizes(c)), c.result_type());
        c.compute(move |m| {
            let (source, shift, sizes) = (m.memref(source)?, m.index(shift)?, m.indices(&sizes)?);
            expect_natural(&sizes)?;
            let element = m.element(ty.element_type());
            let bytes = element.scalar_width()?.div_ceil(8).next_power_of_two();
            let view = MemRef {
                buffer: source.buffer,
                base: source.base.wrapping_add(shift),
                layout: Layout::row_major(&sizes),
                bytes_per_scalar: Some(bytes).filter(|_| element.scalar.storage_width() != 8),
                element,
            };
            let length = sizes
                .iter()
                .fold(view.cells_per_element(), |length, &size| length.saturating_mul(size));
            m.slice(&source.layout, &[shift], &[length], &[1])?;
            Ok(view)
        })
    }
}

#[attach]
impl Evaluate for memref::ExtractStridedMetadata {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (source, results) = (c.slot(self.source(c)), c.results());
        Code::new(move |m| {
            let source = m.memref(source)?.clone();
            let base = MemRef { layout: Layout::default(), ..MemRef::clone(&source) };
            m.set(results[0], base.into());
            let Layout { offset, sizes, strides } = &source.layout;
            for (&slot, &number) in
                results[1..].iter().zip([offset].into_iter().chain(sizes).chain(strides))
            {
                m.set(slot, number.into());
            }
            Ok(())
        })
    }
}

#[attach]
impl Evaluate for memref::ExtractAlignedPointerAsIndex {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let source = c.slot(self.source(c));
        c.compute(move |m| {
            let source = m.memref(source)?;
            let cell_size = match source.bytes_per_scalar {
                Some(_) => 1,
                None => source.element.scalar_width().map_or(8, |width| width.div_ceil(8)),
            };
            Ok((source.buffer.address() as i64)
                .wrapping_add(source.base.wrapping_mul(cell_size.into())))
        })
    }
}

#[attach]
impl Evaluate for memref::DistinctObjects {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (memrefs, results) = (c.operands(self.memrefs(c)), c.results());
        Code::new(move |m| {
            for (index, later) in memrefs.iter().enumerate() {
                for earlier in &memrefs[..index] {
                    if overlap(m, m.memref(earlier.slot)?, m.memref(later.slot)?)? {
                        return Err(Fault::undefined("is given buffers that overlap"));
                    }
                }
            }
            m.pass(&memrefs, &results);
            Ok(())
        })
    }
}

/// Whether two views have a cell in common.
fn overlap(m: &Machine, one: &MemRef, other: &MemRef) -> Fallible<bool> {
    m.charge(1)?;
    if !one.may_overlap(other) {
        return Ok(false);
    }
    let cells = |memref: &MemRef| {
        m.reserve(&memref.layout.sizes)?;
        let each = |position: i64| memref.cell(position)..memref.cell(position.wrapping_add(1));
        Ok(memref.layout.positions().flat_map(each).collect::<rustc_hash::FxHashSet<i64>>())
    };
    Ok(!cells(one)?.is_disjoint(&cells(other)?))
}
