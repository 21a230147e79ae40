//! What handles hold.

use transform_ir::{Attr, Ir, Op, Value};

/// The three kinds of script value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HandleKind {
    /// Holds payload ops.
    Op,
    /// Holds payload values.
    Value,
    /// Holds attributes.
    Param,
}

/// The list that one script value holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Payload {
    /// The contents of an op handle.
    Ops(Vec<Op>),
    /// The contents of a value handle.
    Values(Vec<Value>),
    /// The contents of a param.
    Params(Vec<Attr>),
}

/// One element of a [`Payload`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// A payload op.
    Op(Op),
    /// A payload value.
    Value(Value),
    /// The value of a param.
    Param(Attr),
}

impl Item {
    /// The op, if the item is one.
    pub fn as_op(self) -> Option<Op> {
        if let Item::Op(op) = self { Some(op) } else { None }
    }

    /// The value, if the item is one.
    pub fn as_value(self) -> Option<Value> {
        if let Item::Value(value) = self { Some(value) } else { None }
    }

    /// The attribute, if the item is one.
    pub fn as_param(self) -> Option<Attr> {
        if let Item::Param(attr) = self { Some(attr) } else { None }
    }

    pub(crate) fn is_erased(self, ir: &Ir) -> bool {
        match self {
            Item::Op(op) => op.is_erased(ir),
            Item::Value(value) => value.is_erased(ir),
            Item::Param(_) => false,
        }
    }
}

impl Payload {
    /// An empty list.
    pub fn empty(kind: HandleKind) -> Self {
        Self::collect(kind, [])
    }

    /// The list of those `items` that are of `kind`.
    pub fn collect(kind: HandleKind, items: impl IntoIterator<Item = Item>) -> Self {
        let items = items.into_iter();
        match kind {
            HandleKind::Op => Self::Ops(items.filter_map(Item::as_op).collect()),
            HandleKind::Value => Self::Values(items.filter_map(Item::as_value).collect()),
            HandleKind::Param => Self::Params(items.filter_map(Item::as_param).collect()),
        }
    }

    /// The kind of handle that can hold the list.
    pub fn kind(&self) -> HandleKind {
        match self {
            Self::Ops(_) => HandleKind::Op,
            Self::Values(_) => HandleKind::Value,
            Self::Params(_) => HandleKind::Param,
        }
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        match self {
            Self::Ops(ops) => ops.len(),
            Self::Values(values) => values.len(),
            Self::Params(params) => params.len(),
        }
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fails definitely if a handle may not hold `length` items. A few steps that each double a
    /// length would exhaust memory, so an op that repeats items asks before it collects them.
    pub fn check_length(ir: &Ir, length: usize) -> crate::Outcome {
        let limit = ir.limits().handle_items;
        if length <= limit {
            return Ok(());
        }
        Err(crate::definite!(
            "the result would hold more than {limit} items; --max-handle-items raises the limit"
        ))
    }

    /// The items in order, for code that treats all kinds alike.
    pub fn items(&self) -> impl ExactSizeIterator<Item = Item> + Clone {
        (0..self.len()).map(move |index| match self {
            Self::Ops(ops) => Item::Op(ops[index]),
            Self::Values(values) => Item::Value(values[index]),
            Self::Params(params) => Item::Param(params[index]),
        })
    }

    /// The ops, if this is a list of ops.
    pub fn as_ops(&self) -> Option<&[Op]> {
        if let Self::Ops(ops) = self { Some(ops) } else { None }
    }

    /// The values, if this is a list of values.
    pub fn as_values(&self) -> Option<&[Value]> {
        if let Self::Values(values) = self { Some(values) } else { None }
    }

    /// The attributes, if this is a list of params.
    pub fn as_params(&self) -> Option<&[Attr]> {
        if let Self::Params(params) = self { Some(params) } else { None }
    }
}

impl From<Item> for Payload {
    fn from(item: Item) -> Self {
        match item {
            Item::Op(op) => Self::Ops(vec![op]),
            Item::Value(value) => Self::Values(vec![value]),
            Item::Param(attr) => Self::Params(vec![attr]),
        }
    }
}

impl From<Vec<Op>> for Payload {
    fn from(ops: Vec<Op>) -> Self {
        Self::Ops(ops)
    }
}

impl From<Vec<Value>> for Payload {
    fn from(values: Vec<Value>) -> Self {
        Self::Values(values)
    }
}

impl From<Vec<Attr>> for Payload {
    fn from(params: Vec<Attr>) -> Self {
        Self::Params(params)
    }
}
