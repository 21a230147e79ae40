//! Formats, as the macros lower them, and the parser and printer that follow one.

mod custom;
mod parse;
mod print;

pub use custom::{
    Argument, ArgumentKind, CustomDirective, Directive, ParseArguments, PrintArguments,
};
pub(super) use parse::parse;
pub(super) use print::print;
use smallvec::SmallVec;

use super::inference::{self, Inference};
use super::segments::Side;
use super::{OpDef, ParamsDef, Slot, ValueDef};
use crate::{Ir, Op, VerifyResult};

/// An element, and whether a space is printed before it.
#[derive(Debug)]
pub struct Step(pub bool, pub Element);

/// One piece of a format. Numbers are indices into the op's table.
#[derive(Debug)]
#[allow(missing_docs)]
pub enum Element {
    Keyword(&'static str),
    Punctuation(&'static str),
    /// Prints nothing but the step's space.
    Blank,
    Newline,
    Operands(Group),
    Attribute(usize),
    /// An attribute that is printed with its dialect and name.
    QualifiedAttribute(usize),
    /// An attribute that, if it is a unit attribute, is implied by the text around it.
    Marker(usize),
    Regions(Group),
    Successors(Group),
    AttrDict,
    AttrDictWithKeyword,
    PropDict,
    Types(Typed),
    /// The type of a single value of a declared type, without its dialect and name.
    StrippedType(Typed),
    FunctionalType(Typed, Typed),
    /// `(then)? : (otherwise)`. The anchor is present exactly when `then` is, unless `inverted`.
    Optional {
        anchor: &'static Element,
        inverted: bool,
        then: &'static [Step],
        otherwise: &'static [Step],
    },
    /// Clauses that each start with a keyword.
    Oilist(&'static [&'static [Step]]),
    Custom(Directive, &'static [Argument]),
}

impl Element {
    /// `type($field)`, where nothing asks for it to be qualified.
    pub const fn type_of(field: &ValueDef, typed: Typed) -> Element {
        match field.arity.is_single() && field.constraint.declared.is_some() {
            true => Element::StrippedType(typed),
            false => Element::Types(typed),
        }
    }
}

/// One field, or all of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Group {
    Field(usize),
    All,
}

/// What a type directive is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Typed {
    Operands(Group),
    Results(Group),
}

impl Typed {
    /// The table of the declared type that its field is constrained to.
    fn declared(self, def: &OpDef) -> Option<&'static ParamsDef> {
        let field = match self {
            Typed::Operands(Group::Field(index)) => &def.operands[index],
            Typed::Results(Group::Field(index)) => &def.results[index],
            _ => return None,
        };
        field.constraint.declared.map(|table| table())
    }
}

/// What the parser and printer need to know about a format as a whole.
#[derive(Default)]
pub(super) struct FormatPlan {
    /// The attributes that `attr-dict` leaves out.
    elided: Vec<&'static str>,
    typed: Vec<Typed>,
    directives: Vec<(Directive, &'static [Argument])>,
    has_all_operands: bool,
    has_prop_dict: bool,
    inferences: SmallVec<[Inference; 4]>,
    /// Whether the op's hook has to compute the result types.
    infers_results: bool,
}

/// Lets each custom directive in the format of `op` check its arguments.
pub(super) fn verify(def: &'static OpDef, ir: &Ir, op: Op) -> VerifyResult {
    def.resolved().format.directives.iter().try_for_each(|&(directive, arguments)| {
        (directive.verify)(&PrintArguments { arguments, op: print::OpInFormat { def, ir, op } })
    })
}

impl FormatPlan {
    pub fn new(def: &OpDef) -> Self {
        let mut plan = FormatPlan::default();
        let Some(steps) = def.format else { return plan };
        plan.scan(def, steps);
        let has_all_results = plan.typed.contains(&Typed::Results(Group::All));
        for (side, is_undivided) in
            [(Side::Operands, plan.has_all_operands), (Side::Results, has_all_results)]
        {
            if !is_undivided && side.needs_sizes(def) {
                plan.elided.push(side.sizes_name());
            }
        }
        plan.inferences = inference::plan(def, |slot| plan.writes_type_of(slot));
        plan.infers_results = def.hooks.infer_types.is_some()
            && (0..def.results.len()).any(|index| !plan.writes_type_of(Slot::Result(index)));
        plan
    }

    fn writes_type_of(&self, slot: Slot) -> bool {
        self.typed.iter().any(|&typed| match (typed, slot) {
            (Typed::Operands(group), Slot::Operand(index))
            | (Typed::Results(group), Slot::Result(index)) => {
                group == Group::All || group == Group::Field(index)
            }
            _ => false,
        })
    }

    fn scan(&mut self, def: &OpDef, steps: &[Step]) {
        steps.iter().for_each(|step| self.scan_element(def, &step.1));
    }

    fn scan_element(&mut self, def: &OpDef, element: &Element) {
        match *element {
            Element::Attribute(index)
            | Element::QualifiedAttribute(index)
            | Element::Marker(index) => {
                self.elided.push(def.attributes[index].name);
            }
            Element::Operands(Group::All) => self.has_all_operands = true,
            Element::Operands(Group::Field(index)) => {
                self.elided
                    .extend(def.operands[index].segments.map(|sizes| def.attributes[sizes].name));
            }
            Element::PropDict => self.has_prop_dict = true,
            Element::Types(typed) | Element::StrippedType(typed) => self.typed.push(typed),
            Element::FunctionalType(inputs, results) => self.typed.extend([inputs, results]),
            Element::Optional { then, otherwise, .. } => {
                self.scan(def, then);
                self.scan(def, otherwise);
            }
            Element::Oilist(clauses) => clauses.iter().for_each(|clause| self.scan(def, clause)),
            Element::Custom(directive, arguments) => {
                self.directives.push((directive, arguments));
                for argument in arguments {
                    if let Argument::Bound(element) = argument {
                        self.scan_element(def, element);
                    }
                }
            }
            _ => {}
        }
    }
}
