//! A list of sizes, each of which the script gives as a constant, a param or a handle.

use std::ops::Deref;

use transform_ir::{Attr, DYNAMIC, Ir, Op, OpFoldResult, Value};

use crate::{Item, Outcome, Payload, TransformState, definite, require, silenceable};

/// The type of a `#[mixed]` field. It dereferences to the sizes for the current target.
///
/// Constants and params arrive as `index` attributes, and handles as payload values. A param or
/// handle holds one item for all targets, or one for each item of the op's first operand.
///
/// ```
/// use transform_runtime::prelude::*;
///
/// /// Records the static sizes on each target.
/// #[transform_op(
///     name = "doc.record_sizes",
///     payload = modifies,
///     format = "$target custom<DynamicIndexList>($dynamic_sizes, $static_sizes) attr-dict
///               `:` functional-type(operands, results)"
/// )]
/// struct RecordSizes {
///     #[reads]
///     target: OpHandle,
///     #[mixed(operands = "dynamic_sizes", constants = "static_sizes")]
///     sizes: Sizes,
/// }
///
/// impl ApplyToEach for RecordSizes {
///     fn apply_to_one(&self, op: Op, rw: &mut Rewriter) -> Outcome {
///         let sizes: Option<Vec<i64>> = self.sizes.iter().map(|size| size.constant_int(rw)).collect();
///         rw.set_attr(op, "doc.sizes", Attr::i64_array(&sizes.ok_or("a size is dynamic")?));
///         Ok(())
///     }
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Sizes {
    op: Op,
    constants: &'static [i64],
    scalable: &'static [bool],
    operands: Vec<Value>,
    packed: Option<Value>,
    /// For each size, its one value or its value for each target.
    resolved: Vec<Vec<OpFoldResult>>,
    current: Vec<OpFoldResult>,
}

/// The indices, in the op's table, of the operands and attributes behind a [`Sizes`] field.
#[derive(Clone, Copy, Debug)]
pub struct SizeFields {
    /// The name of the field.
    pub name: &'static str,
    /// The operands that hold the sizes which are params or handles.
    pub operands: usize,
    /// The attribute that holds the others.
    pub constants: usize,
    /// The attribute that says which are scalable, if any may be.
    pub scalable: Option<usize>,
    /// The operand that may hold the whole list instead.
    pub packed: Option<usize>,
}

impl Deref for Sizes {
    type Target = [OpFoldResult];

    fn deref(&self) -> &[OpFoldResult] {
        &self.current
    }
}

impl Sizes {
    /// The sizes for the target at `index` of the op's first operand.
    pub fn for_target(&self, index: usize) -> Vec<OpFoldResult> {
        self.resolved.iter().filter_map(|size| size.get(index).or(size.first()).copied()).collect()
    }

    /// The list as the script writes it, with [`DYNAMIC`] in the place of each operand.
    pub fn constants(&self) -> &'static [i64] {
        self.constants
    }

    /// Which entries are scalable. Empty unless the field's marker says `scalable = ".."`.
    pub fn scalable(&self) -> &'static [bool] {
        self.scalable
    }

    /// The params and handles in the list.
    pub fn operands(&self) -> &[Value] {
        &self.operands
    }

    /// The one param or handle that holds the whole list, if the script gives it that way.
    pub fn packed(&self) -> Option<Value> {
        self.packed
    }

    #[doc(hidden)]
    pub fn declared(ir: &Ir, op: Op, fields: SizeFields) -> Self {
        let name = op.name(ir);
        let attribute = |index| name.attribute(ir, op, index);
        Self {
            op,
            constants: attribute(fields.constants)
                .and_then(|list| list.as_i64_array())
                .unwrap_or_default(),
            scalable: fields
                .scalable
                .and_then(|index| attribute(index)?.as_bool_array())
                .unwrap_or_default(),
            operands: name.operand_group(ir, op, fields.operands).to_vec(),
            packed: fields
                .packed
                .and_then(|index| name.operand_group(ir, op, index).first().copied()),
            resolved: Vec::new(),
            current: Vec::new(),
        }
    }

    pub(super) fn select(&mut self, target: usize) {
        self.current = self.for_target(target);
    }

    pub(super) fn load(&mut self, state: &TransformState) -> Outcome {
        let payload = |value| {
            let table = state.table();
            table.find(value).map_or(Payload::Ops(Vec::new()), |id| table.payload(state, id))
        };
        let targets = self.op.operands(state).first().map_or(1, |&target| payload(target).len());
        let mut operands = self.operands.iter();
        let mut resolve = |&constant| {
            if constant != DYNAMIC {
                return Ok(vec![Attr::index(constant).into()]);
            }
            let &operand =
                operands.next().ok_or_else(|| definite!("a dynamic size has no operand"))?;
            let items = payload(operand);
            if items.len() == 1 || items.len() == targets {
                return resolve_all(state, &items, operand);
            }
            let count = items.len();
            require!(
                targets != 1 || count == 0 || items.as_params().is_none(),
                "requires exactly one parameter associated with each size, got {count}"
            );
            let (what, note) = match items {
                Payload::Params(_) => ("parameter values", "for this parameter"),
                _ => ("dynamic size-producing operations", "for this handle"),
            };
            Err(silenceable!("expected as many {what} ({}) as target ops ({targets})", items.len())
                .with_note(operand.location(state), note))
        };
        self.resolved = match self.packed {
            Some(packed) => resolve_all(state, &payload(packed), packed)?
                .into_iter()
                .map(|size| vec![size])
                .collect(),
            None => self.constants.iter().map(&mut resolve).collect::<Outcome<_>>()?,
        };
        self.select(0);
        Ok(())
    }
}

fn resolve_all(ir: &Ir, items: &Payload, handle: Value) -> Outcome<Vec<OpFoldResult>> {
    let resolve = |item| match item {
        Item::Param(attr) => match attr.as_i64() {
            Some(size) => Ok(Attr::index(size).into()),
            None => Err(silenceable!(
                "expected the parameter to be associated with an integer attribute, got {attr}"
            )),
        },
        Item::Value(value) => {
            require!(
                value.ty(ir).is_index(),
                "expected a size of index type, got {}",
                value.ty(ir)
            );
            Ok(value.into())
        }
        Item::Op(op) => match op.results(ir).to_vec()[..] {
            [size] if size.ty(ir).is_index() => Ok(size.into()),
            _ => Err(silenceable!(
                "expected sizes to be produced by ops with a single index-type result"
            )
            .with_note(op.location(ir), "size producer op")
            .with_note(handle.location(ir), "for this handle")),
        },
    };
    items.items().map(resolve).collect()
}
