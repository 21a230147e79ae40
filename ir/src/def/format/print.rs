//! Prints an op by its format.

use smallvec::SmallVec;

use super::{Argument, Element, Group, PrintArguments, Step, Typed};
use crate::def::{OpDef, OpName};
use crate::{Attr, Block, Ir, Op, OpPrinter, Region, Type, Value};

pub(in crate::def) fn print(def: &'static OpDef, steps: &[Step], op: Op, p: &mut OpPrinter) {
    OpInFormat { def, ir: p.ir(), op }.print_steps(steps, p);
}

/// An op, with its parts looked up the way that a format names them.
#[derive(Clone, Copy)]
pub(super) struct OpInFormat<'ir> {
    pub def: &'static OpDef,
    pub ir: &'ir Ir,
    pub op: Op,
}

impl<'ir> OpInFormat<'ir> {
    fn name(self) -> OpName {
        OpName::of(self.def)
    }

    #[inline]
    pub fn operands(self, group: Group) -> &'ir [Value] {
        match group {
            Group::Field(index) => self.name().operand_group(self.ir, self.op, index),
            Group::All => self.op.operands(self.ir),
        }
    }

    fn nested_lengths(self, group: Group) -> Option<&'static [i32]> {
        let Group::Field(index) = group else { return None };
        self.attribute(self.def.operands[index].segments?)?.as_i32_array()
    }

    pub fn nested_operands(self, group: Group) -> Vec<&'ir [Value]> {
        let mut rest = self.operands(group);
        let lengths = self.nested_lengths(group).unwrap_or_default();
        lengths
            .iter()
            .map(|&length| rest.split_off(..length as usize).unwrap_or_default())
            .collect()
    }

    #[inline]
    pub fn types(self, typed: Typed) -> SmallVec<[Type; 4]> {
        let (ir, op) = (self.ir, self.op);
        let results = match typed {
            Typed::Operands(group) => {
                return self.operands(group).iter().map(|value| value.ty(ir)).collect();
            }
            Typed::Results(Group::Field(index)) => self.name().result_group(ir, op, index),
            Typed::Results(Group::All) => op.results(ir),
        };
        results.map(|value| value.ty(ir)).collect()
    }

    pub fn attribute(self, index: usize) -> Option<Attr> {
        self.name().attribute(self.ir, self.op, index)
    }

    pub fn regions(self, group: Group) -> impl Iterator<Item = Region> {
        let (skipped, taken) = match group {
            Group::Field(index) if self.def.regions[index].arity.is_variadic() => {
                (index, usize::MAX)
            }
            Group::Field(index) => (index, 1),
            Group::All => (0, usize::MAX),
        };
        self.op.regions(self.ir).skip(skipped).take(taken)
    }

    pub fn successors(self, group: Group) -> &'ir [Block] {
        match group {
            Group::Field(index) => self.name().successor_group(self.ir, self.op, index),
            Group::All => self.op.successors(self.ir),
        }
    }

    /// Whether the op has something for `element` to print, other than a default.
    fn is_present(self, element: &Element) -> bool {
        match *element {
            Element::Operands(group) => !self.operands(group).is_empty(),
            Element::Attribute(index)
            | Element::QualifiedAttribute(index)
            | Element::Marker(index) => {
                self.attribute(index) != self.def.resolved().attributes[index].1
            }
            Element::Regions(Group::Field(index))
                if !self.def.regions[index].arity.is_variadic() =>
            {
                self.regions(Group::Field(index)).any(|region| !region.is_empty(self.ir))
            }
            Element::Regions(group) => self.regions(group).next().is_some(),
            Element::Successors(group) => !self.successors(group).is_empty(),
            Element::Types(typed) => !self.types(typed).is_empty(),
            Element::FunctionalType(inputs, results) => {
                !self.types(inputs).is_empty() || !self.types(results).is_empty()
            }
            Element::Optional { then, otherwise, .. } => {
                then.iter().chain(otherwise).any(|step| self.is_present(&step.1))
            }
            Element::Custom(_, arguments) => arguments.iter().any(
                |argument| matches!(argument, Argument::Bound(element) if self.is_present(element)),
            ),
            _ => false,
        }
    }

    fn print_steps(self, steps: &[Step], p: &mut OpPrinter) {
        for Step(space, element) in steps {
            if *space && !self.prints_nothing(element) {
                p.write(" ");
            }
            self.print_element(element, p);
        }
    }

    #[inline]
    fn prints_nothing(self, element: &Element) -> bool {
        match *element {
            Element::Marker(index) => self.def.attributes[index].codec.is_unit,
            Element::Attribute(index) => {
                self.def.attributes[index].optional && self.attribute(index).is_none()
            }
            _ => false,
        }
    }

    fn print_element(self, element: &Element, p: &mut OpPrinter) {
        match *element {
            Element::Keyword(text) | Element::Punctuation(text) => p.write(text),
            Element::Blank => {}
            Element::Newline => p.newline(),
            Element::Operands(group) if self.nested_lengths(group).is_some() => {
                p.print_list(self.nested_operands(group), |p, values| {
                    p.write("(");
                    p.print_values(values);
                    p.write(")");
                });
            }
            Element::Operands(group) => p.print_values(self.operands(group)),
            Element::Marker(_) if self.prints_nothing(element) => {}
            Element::Attribute(index) | Element::Marker(index) => {
                if let Some(attr) = self.attribute(index) {
                    (self.def.attributes[index].codec.print)(p, attr);
                }
            }
            Element::QualifiedAttribute(index) => {
                if let Some(attr) = self.attribute(index) {
                    p.print_attribute(attr);
                }
            }
            Element::Regions(group) => {
                p.print_list(self.regions(group), |p, region| self.print_region(region, p))
            }
            Element::Successors(group) => {
                p.print_list(self.successors(group), |p, &block| p.print_successor(block))
            }
            Element::AttrDict => self.print_attr_dict(" ", p),
            Element::AttrDictWithKeyword => self.print_attr_dict(" attributes ", p),
            Element::PropDict => self.print_prop_dict(p),
            Element::Types(Typed::Operands(group)) if self.nested_lengths(group).is_some() => {
                p.print_list(self.nested_operands(group), |p, values| {
                    p.write("(");
                    p.print_value_types(values);
                    p.write(")");
                });
            }
            Element::Types(typed) => p.print_types(&self.types(typed)),
            Element::StrippedType(typed) => match (typed.declared(self.def), &*self.types(typed)) {
                (Some(table), &[ty]) => table.print_stripped(p, ty.into()),
                (_, types) => p.print_types(types),
            },
            Element::FunctionalType(inputs, results) => {
                p.print_function_type(&self.types(inputs), &self.types(results))
            }
            Element::Optional { anchor, inverted, then, otherwise } => {
                self.print_steps(
                    if self.is_present(anchor) != inverted { then } else { otherwise },
                    p,
                );
            }
            Element::Oilist(clauses) => {
                for clause in clauses
                    .iter()
                    .filter(|clause| clause.iter().any(|step| self.is_present(&step.1)))
                {
                    self.print_steps(clause, p);
                }
            }
            Element::Custom(directive, arguments) => {
                (directive.print)(p, &PrintArguments { arguments, op: self })
            }
        }
    }

    fn print_region(self, region: Region, p: &mut OpPrinter) {
        let ir = self.ir;
        let says_nothing = |last: Op| {
            last.operands(ir).is_empty()
                && last.results(ir).is_empty()
                && last.attrs(ir).next().is_none()
        };
        let is_implied = self.def.terminator.is_some()
            && region.entry(ir).and_then(|block| block.last_op(ir)).is_some_and(says_nothing);
        p.print_region(region, true, !is_implied);
    }

    /// The properties that the format prints nowhere else and that differ from their defaults.
    #[inline]
    fn remaining_properties(self) -> SmallVec<[(crate::Name, Attr); 4]> {
        let (resolved, properties) = (self.def.resolved(), self.op.properties(self.ir));
        if properties == resolved.default_properties {
            return SmallVec::new();
        }
        let is_remaining = |&(name, value): &(crate::Name, Attr)| {
            !resolved.format.elided.contains(&name.as_str())
                && !resolved.attributes.contains(&(name, Some(value)))
        };
        properties.entries().iter().copied().filter(is_remaining).collect()
    }

    fn print_attr_dict(self, prefix: &str, p: &mut OpPrinter) {
        let has_prop_dict = self.def.resolved().format.has_prop_dict;
        let mut entries = if has_prop_dict { SmallVec::new() } else { self.remaining_properties() };
        entries.extend_from_slice(self.op.discardable_attrs(self.ir).entries());
        if !entries.is_empty() {
            entries.sort_by_key(|entry| entry.0);
            p.write(prefix);
            p.print_dictionary_entries(entries.into_iter());
        }
    }

    fn print_prop_dict(self, p: &mut OpPrinter) {
        let entries = self.remaining_properties();
        if !entries.is_empty() {
            p.write(" <");
            p.print_dictionary_entries(entries.into_iter());
            p.write(">");
        }
    }
}
