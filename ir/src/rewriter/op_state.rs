//! The description of an op that is about to be created.

use std::borrow::Borrow;

use smallvec::SmallVec;

use crate::{Attr, Block, Ir, Location, Name, Op, OpName, Region, Type, Value};

/// Everything that [`Rewriter::create`](crate::Rewriter::create) needs to make an op.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpState {
    /// The op's name.
    pub name: OpName,
    /// Its location.
    pub location: Location,
    /// Its operands.
    pub operands: SmallVec<[Value; 4]>,
    /// The types of its results.
    pub result_types: SmallVec<[Type; 2]>,
    /// Its attributes, inherent and discardable alike.
    pub attributes: Vec<(Name, Attr)>,
    /// The blocks that it branches to.
    pub successors: SmallVec<[Block; 4]>,
    /// Its regions, which belong to no op yet.
    pub regions: SmallVec<[Region; 4]>,
    /// The properties of an unknown op, which has no definition to sort its attributes by.
    pub(crate) opaque_properties: Option<crate::Dictionary>,
}

impl OpState {
    /// An op with nothing but a name and a location.
    #[inline]
    pub fn new(name: impl Into<OpName>, location: Location) -> Self {
        OpState {
            name: name.into(),
            location,
            operands: SmallVec::new(),
            result_types: SmallVec::new(),
            attributes: Vec::new(),
            successors: SmallVec::new(),
            regions: SmallVec::new(),
            opaque_properties: None,
        }
    }

    /// All of `op` but its regions: the start of a changed copy.
    pub fn like(ir: &Ir, op: Op) -> Self {
        let mut state = OpState::new(op.name(ir), op.location(ir))
            .operands(op.operands(ir))
            .results(op.results(ir).map(|result| result.ty(ir)))
            .successors(op.successors(ir));
        if state.name.is_registered() {
            state.attributes.extend(op.attrs(ir));
        } else {
            state.attributes.extend(op.discardable_attrs(ir).entries());
            state.opaque_properties = Some(op.properties(ir));
        }
        state
    }

    /// Appends operands.
    pub fn operands(mut self, values: impl IntoIterator<Item = impl Borrow<Value>>) -> Self {
        self.operands.extend(values.into_iter().map(|value| *value.borrow()));
        self
    }

    /// Appends results.
    pub fn results(mut self, types: impl IntoIterator<Item = impl Borrow<Type>>) -> Self {
        self.result_types.extend(types.into_iter().map(|ty| *ty.borrow()));
        self
    }

    /// Appends successors.
    pub fn successors(mut self, blocks: impl IntoIterator<Item = impl Borrow<Block>>) -> Self {
        self.successors.extend(blocks.into_iter().map(|block| *block.borrow()));
        self
    }

    /// Appends a region from [`Rewriter::create_region`](crate::Rewriter::create_region).
    pub fn region(mut self, region: Region) -> Self {
        self.regions.push(region);
        self
    }

    /// Sets an attribute.
    pub fn attr(mut self, name: impl Into<Name>, value: impl Into<Attr>) -> Self {
        self.set_attr(name, value);
        self
    }

    /// Sets an attribute in place.
    pub fn set_attr(&mut self, name: impl Into<Name>, value: impl Into<Attr>) {
        let (name, value) = (name.into(), value.into());
        match self.attributes.iter_mut().find(|(key, _)| *key == name) {
            Some(entry) => entry.1 = value,
            None => self.attributes.push((name, value)),
        }
    }

    /// The attribute called `name`.
    pub fn get_attr(&self, name: &str) -> Option<Attr> {
        self.attributes.iter().find(|(key, _)| key.as_str() == name).map(|&(_, value)| value)
    }

    /// Takes out the attribute called `name`.
    pub fn remove_attr(&mut self, name: &str) -> Option<Attr> {
        let position = self.attributes.iter().position(|(key, _)| key.as_str() == name)?;
        Some(self.attributes.remove(position).1)
    }
}
