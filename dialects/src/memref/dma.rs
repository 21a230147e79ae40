//! Asynchronous transfers between memrefs.

use transform_ir::prelude::*;

use super::access::{parse_element, print_element, resolve_element, verify_indices};
use super::fold_casts;

/// Starts a transfer, whose progress a tag element tracks.
#[op(name = "memref.dma_start", custom_syntax)]
pub struct DmaStart {
    /// The source and its indices, the destination and its indices, the number of elements, the
    /// tag and its indices, and optionally a stride and the number of elements per stride.
    #[operand]
    arguments: Vec<AnyType>,
}

/// A memref and the indices of one of its elements.
type Element<'ir> = (Value, &'ir [Value]);

/// The operands of a `memref.dma_start`, which only the ranks of the memrefs tell apart.
struct Transfer<'ir> {
    source: Element<'ir>,
    destination: Element<'ir>,
    count: Value,
    tag: Element<'ir>,
    stride: &'ir [Value],
}

fn take_indices<'ir>(
    ir: &Ir,
    rest: &mut &'ir [Value],
    count: usize,
    what: &str,
) -> Result<&'ir [Value], String> {
    let indices =
        rest.split_off(..count).ok_or_else(|| format!("has too few operands for the {what}"))?;
    let all_indices = indices.iter().all(|index| index.ty(ir).is_index());
    all_indices.then_some(indices).ok_or_else(|| format!("expected the {what} to be of index type"))
}

fn take_element<'ir>(ir: &Ir, rest: &mut &'ir [Value], what: &str) -> Result<Element<'ir>, String> {
    let memref = rest.split_off_first().filter(|memref| memref.ty(ir).is_ranked_memref());
    let &memref = memref.ok_or_else(|| format!("expected a {what} of memref type"))?;
    let rank = memref.ty(ir).rank().unwrap_or(0);
    Ok((memref, take_indices(ir, rest, rank, &format!("{what} indices"))?))
}

impl DmaStart {
    fn transfer(self, ir: &Ir) -> Result<Transfer<'_>, String> {
        let rest = &mut self.arguments(ir);
        let source = take_element(ir, rest, "source")?;
        let destination = take_element(ir, rest, "destination")?;
        let count = take_indices(ir, rest, 1, "number of elements")?[0];
        let tag = take_element(ir, rest, "tag")?;
        if !matches!(rest.len(), 0 | 2) {
            return Err("expected either no operands after the tag, or a stride and a count".into());
        }
        let stride = take_indices(ir, rest, rest.len(), "stride and elements per stride")?;
        Ok(Transfer { source, destination, count, tag, stride })
    }
}

impl Syntax for DmaStart {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let source = parse_element(p)?;
        p.expect(",")?;
        let destination = parse_element(p)?;
        p.expect(",")?;
        let count = p.parse_operand()?;
        p.expect(",")?;
        let tag = parse_element(p)?;
        let stride = if p.eat(",") { p.parse_operands()? } else { Default::default() };
        p.parse_attr_dict(state)?;
        p.expect(":")?;
        let [source_type, destination_type, tag_type] = p.parse_type_list()?[..] else {
            return Err(p.op_error("expected the types of the source, the destination and the tag"));
        };
        resolve_element(p, state, &source, source_type)?;
        resolve_element(p, state, &destination, destination_type)?;
        state.operands.push(p.resolve(count, Type::index())?);
        resolve_element(p, state, &tag, tag_type)?;
        state.operands.extend(p.resolve_each(&stride, Type::index())?);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let Ok(Transfer { source, destination, count, tag, stride }) = self.transfer(p.ir()) else {
            return;
        };
        print_element(p, source.0, source.1);
        p.write(",");
        print_element(p, destination.0, destination.1);
        p.write(", ");
        p.print_value(count);
        p.write(",");
        print_element(p, tag.0, tag.1);
        if !stride.is_empty() {
            p.write(", ");
            p.print_values(stride);
        }
        p.print_attr_dict(**self, &[]);
        p.write(" : ");
        p.print_value_types([source.0, destination.0, tag.0]);
    }
}

impl Verify for DmaStart {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        self.transfer(ir).map(drop).map_err(|message| self.error(ir, message))
    }
}

impl Fold for DmaStart {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let slots: Vec<Use> =
            (0..constants.len()).map(|index| self.operand_use(rw, index)).collect();
        fold_casts(rw, slots)
    }
}

/// Waits for the transfer that a tag element tracks.
#[op(
    name = "memref.dma_wait",
    format = "$tag `[` $tagIndices `]` `,` $numElements attr-dict `:` type($tag)"
)]
pub struct DmaWait {
    #[operand]
    tag: AnyMemRef,
    #[operand]
    tag_indices: Vec<Index>,
    #[operand]
    num_elements: Index,
}

impl Verify for DmaWait {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_indices(ir, **self, self.tag(ir), self.tag_indices(ir))
    }
}

impl Fold for DmaWait {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        fold_casts(rw, [self.tag_use(rw)])
    }
}
