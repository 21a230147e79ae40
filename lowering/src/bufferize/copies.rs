//! Turning the decisions of the analysis into `bufferization.alloc_tensor` ops.

use transform_dialects::bufferization::AllocTensor;
use transform_dialects::{scf, tensor, vector};
use transform_ir::prelude::*;

use super::Analysis;
use super::bufferizer::Progress;

#[derive(Clone, Copy)]
enum Site {
    Operand(Use),
    /// The result of an op that only takes a view. It is smaller than the operand, or as large.
    View(Value),
}

/// A tensor that gets a buffer of its own.
#[derive(Clone, Copy)]
pub(super) struct PlannedCopy {
    site: Site,
    needs_contents: bool,
}

pub(super) fn plan(analysis: &Analysis) -> Result<Vec<PlannedCopy>, Refusal> {
    let mut copies = Vec::new();
    for (op, interface) in analysis.bufferizable_ops() {
        for operand in analysis.tensor_operands(op).filter(|&it| !analysis.is_in_place(it)) {
            let usage = analysis.usage(operand);
            let view = match &usage.aliases[..] {
                [only] if !usage.writes && analysis.sources(only.value).len() == 1 => {
                    Some(only.value)
                }
                _ => None,
            };
            let is_own = |it: &Value| {
                it.defining_op(analysis) == Some(op) && it.ty(analysis).is_ranked_tensor()
            };
            let site = view.filter(is_own).map_or(Site::Operand(operand), Site::View);
            copies.push(PlannedCopy { site, needs_contents: analysis.needs_contents(operand) });
        }
        let extra =
            interface.extra_copies(analysis).map_err(|it| it.or_at(op.location(analysis)))?;
        copies.extend(
            extra
                .into_iter()
                .map(|it| PlannedCopy { site: Site::Operand(it), needs_contents: true }),
        );
    }
    Ok(copies)
}

/// The op before which code for `op` can stand: `op`, unless its parent holds nothing else.
pub(super) fn anchor(ir: &Ir, op: Op) -> Op {
    let is_wrapper = |it: &Op| it.is::<vector::Mask>(ir) || it.is::<scf::InParallel>(ir);
    op.parent_op(ir).filter(is_wrapper).unwrap_or(op)
}

impl PlannedCopy {
    pub(super) fn insert(self, rw: &mut Rewriter, progress: &mut Progress) -> Result<(), Refusal> {
        let (original, point, uses) = match self.site {
            Site::Operand(operand) => (
                operand.value(rw),
                InsertPoint::Before(anchor(rw, operand.owner(rw))),
                vec![operand],
            ),
            Site::View(view) => {
                let op = view.defining_op(rw).expect("the view is a result");
                let uses = view.uses(rw).filter(|it| !it.owner(rw).is::<tensor::Dim>(rw));
                (view, InsertPoint::After(op), uses.collect())
            }
        };
        let (InsertPoint::Before(beside) | InsertPoint::After(beside)) = point else {
            return Ok(());
        };
        let location = beside.location(rw);
        let ty = original.ty(rw);
        if !ty.is_ranked_tensor() {
            return Err(refusal!("copying of unranked tensors is not implemented").at(location));
        }
        rw.set_location(location);
        let copy = rw.at(point, |rw| AllocTensor::create(rw, &[], Some(original), None, ty));
        if !self.needs_contents {
            progress.uninitialized.insert(*copy);
        }
        let copy = copy.result(rw);
        uses.into_iter().for_each(|operand| rw.set_use(operand, copy));
        Ok(())
    }
}
