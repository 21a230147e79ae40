//! SSA names: their definitions, their scopes and uses that come first.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::OpParser;
use crate::storage::Definition;
use crate::text::{ParseResult, Parser, Pos};
use crate::{AffineExpr, Diagnostic, Type, Value};

/// A value's name as written, such as `%0#1`. [`OpParser::resolve`] finds the value once its type is known.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub(super) slot: u32,
    pub(super) number: u32,
    pub(super) position: Pos,
}

impl Operand {
    /// Where it is written.
    pub fn position(self) -> Pos {
        self.position
    }

    /// Whether both spell the same value.
    pub fn has_same_name(self, other: Operand) -> bool {
        (self.slot, self.number) == (other.slot, other.number)
    }
}

#[derive(Default)]
pub(super) struct ValueNames<'s> {
    /// A name is hashed once where it is written; from then on it is a slot number.
    slots: IndexMap<&'s str, Option<Binding>, FxBuildHasher>,
    /// The slots defined in the open regions, outermost first.
    defined: Vec<u32>,
    /// Stand-ins for the values that are used but not yet defined, by slot and result number.
    forward: BTreeMap<(u32, u32), (Value, Pos)>,
}

/// Consecutive values under one name.
#[derive(Clone, Copy)]
struct Binding {
    first: Value,
    count: u32,
    position: Pos,
}

impl<'s> ValueNames<'s> {
    #[inline]
    fn parse_name(&mut self, parser: &mut Parser<'s>) -> ParseResult<Operand> {
        let position = parser.position();
        if parser.peek_byte() != b'%' {
            return Err(parser.wrong_token("expected SSA operand"));
        }
        let name = parser.parse_suffix_id(b'%')?;
        let entry = self.slots.entry(name);
        let slot = entry.index() as u32;
        entry.or_default();
        Ok(Operand { slot, number: 0, position })
    }

    #[inline]
    fn parse_use(&mut self, parser: &mut Parser<'s>) -> ParseResult<Operand> {
        let mut operand = self.parse_name(parser)?;
        if parser.peek_byte() == b'#' {
            let position = parser.position();
            let digits = &parser.parse_suffix_id(b'#')?[1..];
            operand.number = digits
                .parse()
                .map_err(|_| parser.error_at(position, "invalid SSA value result number"))?;
        }
        Ok(operand)
    }

    /// Whether no name is in scope, and none is waiting for its definition.
    pub(super) fn is_empty(&self) -> bool {
        self.defined.is_empty() && self.forward.is_empty()
    }

    /// The stand-ins for the names that are used but not defined, each with its spelling.
    pub(super) fn take_undefined(&mut self) -> Vec<(Value, String)> {
        let spell = |((slot, number), (value, _))| {
            (value, format!("{}#{number}", self.slots.keys()[slot as usize]))
        };
        std::mem::take(&mut self.forward).into_iter().map(spell).collect()
    }

    pub(super) fn scope_start(&self) -> usize {
        self.defined.len()
    }

    pub(super) fn forget_from(&mut self, start: usize) {
        for slot in self.defined.drain(start..) {
            self.slots[slot as usize] = None;
        }
    }
}

impl OpParser<'_> {
    /// Whether a value's name follows.
    #[inline]
    pub fn at_operand(&self) -> bool {
        self.peek_byte() == b'%'
    }

    /// [`at_operand`](Self::at_operand), except at a line that starts the next op with `%a, %b =`.
    /// An op whose text may end before an optional operand has to ask this.
    pub(crate) fn at_own_operand(&mut self) -> bool {
        if !self.at_operand() {
            return false;
        }
        let start = self.position();
        let mut before = (0..start.offset()).rev().map(|offset| self.byte_at(offset));
        if before.find(|byte| !b" \t".contains(byte)) != Some(b'\n') {
            return true;
        }
        let mut is_definition = false;
        while self.parse_suffix_id(b'%').is_ok() && !(self.eat(":") && self.parse_i64().is_err()) {
            is_definition = self.at("=");
            if !self.eat(",") {
                break;
            }
        }
        self.reset(start);
        !is_definition
    }

    /// A name without a result number, as a definition has it.
    #[inline]
    pub fn parse_value_name(&mut self) -> ParseResult<Operand> {
        self.values.parse_name(&mut self.parser)
    }

    /// A use of a value: `%name` or `%name#2`.
    #[inline]
    pub fn parse_operand(&mut self) -> ParseResult<Operand> {
        self.values.parse_use(&mut self.parser)
    }

    /// An affine expression over values, such as `%i + symbol(%n)`. `input` is told each value and
    /// whether it is marked as a symbol, and returns the dimension or symbol that stands for it.
    pub fn parse_affine_expr_of_values(
        &mut self,
        mut input: impl FnMut(Operand, bool) -> AffineExpr,
    ) -> ParseResult<AffineExpr> {
        let names = &mut self.values;
        self.parser.parse_affine_expr_with(&mut |parser, is_symbol| {
            Ok(input(names.parse_use(parser)?, is_symbol))
        })
    }

    /// Any number of operands with commas between them.
    pub fn parse_operands(&mut self) -> ParseResult<Vec<Operand>> {
        if self.at_operand() {
            self.parse_comma_separated(Self::parse_operand)
        } else {
            Ok(Vec::new())
        }
    }

    /// Any number of operands inside `open` and `close`.
    pub fn parse_delimited_operands(
        &mut self,
        open: &str,
        close: &str,
    ) -> ParseResult<Vec<Operand>> {
        self.parse_list(open, close, Self::parse_operand)
    }

    /// The value that `operand` names, which has to have type `ty`.
    #[inline]
    pub fn resolve(&mut self, operand: Operand, ty: Type) -> ParseResult<Value> {
        let (value, position) = match self.values.slots[operand.slot as usize] {
            Some(Binding { first, count, position }) if operand.number < count => {
                (Value::from_index(first.index() + operand.number as usize), position)
            }
            Some(_) => {
                return Err(self.error_at(operand.position, "reference to invalid result number"));
            }
            None => self.forward_reference(operand, ty),
        };
        if value.ty(self.ir()) == ty {
            Ok(value)
        } else {
            Err(self.type_conflict(operand, ty, value, position))
        }
    }

    #[cold]
    fn forward_reference(&mut self, operand: Operand, ty: Type) -> (Value, Pos) {
        let stand_in =
            || (self.rewriter.ir.allocate_value(ty, Definition::Forward), operand.position);
        *self.values.forward.entry((operand.slot, operand.number)).or_insert_with(stand_in)
    }

    #[cold]
    fn type_conflict(
        &mut self,
        operand: Operand,
        ty: Type,
        value: Value,
        earlier: Pos,
    ) -> Diagnostic {
        let (name, other) = (self.name_of(operand.slot), value.ty(self.ir()));
        let message = format!(
            "use of value '{name}' expects different type than prior uses: '{ty}' vs '{other}'"
        );
        self.error_at(operand.position, message)
            .with_note(self.location_at(earlier), "prior use here")
    }

    /// The values that `operands` name, one type for each.
    pub fn resolve_all(&mut self, operands: &[Operand], types: &[Type]) -> ParseResult<Vec<Value>> {
        if operands.len() != types.len() {
            let (operands, types) = (operands.len(), types.len());
            return Err(self.op_error(format_args!(
                "number of operands and types do not match: got {operands} operands and {types} types"
            )));
        }
        operands.iter().zip(types).map(|(&operand, &ty)| self.resolve(operand, ty)).collect()
    }

    /// The values that `operands` name, all of one type.
    pub fn resolve_each(&mut self, operands: &[Operand], ty: Type) -> ParseResult<Vec<Value>> {
        operands.iter().map(|&operand| self.resolve(operand, ty)).collect()
    }

    /// Binds `name` to `count` consecutive values until the current region ends.
    #[inline]
    pub(super) fn define(&mut self, name: Operand, first: Value, count: u32) -> ParseResult {
        let binding = Binding { first, count, position: name.position };
        if let Some(earlier) = self.values.slots[name.slot as usize].replace(binding) {
            let message = format!("redefinition of SSA value '{}'", self.name_of(name.slot));
            let error = self.error_at(name.position, message);
            return Err(
                error.with_note(self.location_at(earlier.position), "previously defined here")
            );
        }
        self.values.defined.push(name.slot);
        if self.values.forward.is_empty() { Ok(()) } else { self.replace_stand_ins(name, binding) }
    }

    fn replace_stand_ins(&mut self, name: Operand, binding: Binding) -> ParseResult {
        let keys = (name.slot, 0)..(name.slot, binding.count);
        while let Some((&key, &(stand_in, used_at))) =
            self.values.forward.range(keys.clone()).next()
        {
            self.values.forward.remove(&key);
            let value = Value::from_index(binding.first.index() + key.1 as usize);
            let (defined, used) = (value.ty(self.ir()), stand_in.ty(self.ir()));
            if defined != used {
                let message = format!(
                    "definition of SSA value '{}#{}' has type '{defined}'",
                    self.name_of(key.0),
                    key.1
                );
                let note = format!("previously used here with type '{used}'");
                return Err(self
                    .error_at(name.position, message)
                    .with_note(self.location_at(used_at), note));
            }
            self.rewriter.replace_all_uses(stand_in, value);
        }
        Ok(())
    }

    pub(super) fn define_missing_values(&mut self, block: crate::Block) {
        for (stand_in, _) in std::mem::take(&mut self.values.forward).into_values() {
            let argument = self.rewriter.add_argument(block, stand_in.ty(self.rewriter));
            self.rewriter.replace_all_uses(stand_in, argument);
        }
    }

    pub(super) fn check_all_values_defined(&self) -> ParseResult {
        match self.values.forward.iter().min_by_key(|(_, (_, position))| *position) {
            Some((&(slot, _), &(_, position))) => Err(self.error_at(
                position,
                format_args!("use of undeclared SSA value name '{}'", self.name_of(slot)),
            )),
            None => Ok(()),
        }
    }

    fn name_of(&self, slot: u32) -> &str {
        self.values.slots.keys()[slot as usize]
    }
}
