//! Reads one op, in generic or custom form.

use super::{CurrentOp, Located, OpParser, Operand};
use crate::panics::Site;
use crate::text::{ParseResult, Pos};
use crate::{Block, Diagnostic, Name, OpName, OpState, Value};

/// Roughly the memory that a value takes.
const BYTES_PER_RESULT: usize = 32;

/// `%name` or `%name:count` before the `=`.
#[derive(Clone, Copy)]
pub(super) struct ResultName {
    name: Operand,
    count: u32,
}

impl<'s> OpParser<'s> {
    pub(super) fn parse_operation(&mut self, block: Block) -> ParseResult {
        let (start, names_start) = (self.position(), self.result_names.len());
        let result_count = if self.at_operand() { self.parse_result_names()? } else { 0 };
        let position = self.position();
        let location = self.location_at(position);
        let is_generic = self.peek_byte() == b'"';
        let name =
            if is_generic { self.parse_quoted_op_name()? } else { self.parse_bare_op_name()? };
        let default_dialect =
            if is_generic { self.current.default_dialect } else { name.default_dialect() };
        let current =
            CurrentOp { name: Some(name), position, location, result_count, default_dialect };
        let outer = std::mem::replace(&mut self.current, current);
        let mut state = OpState::new(name, location);
        if is_generic {
            self.parse_generic_form(&mut state)?;
        } else {
            Site::new("the parser of", name.as_str(), location)
                .run(|| name.parse(self, &mut state))?;
        }
        self.current = outer;

        // An op that infers its result types can have far more of them than it has text.
        if state.result_types.len() > 1 {
            self.expand(position, state.result_types.len() * BYTES_PER_RESULT)?;
        }
        let op = self.rewriter.allocate(&state);
        self.rewriter.ir.link_op(op, block, None);
        if self.peek_byte() == b'l'
            && let Some(location) = self.parse_optional_location()?
        {
            self.locations.push((Located::Op(op), location));
        }
        if result_count == 0 {
            return Ok(());
        }
        let results = op.results(self.ir());
        let Some(first) = results.get(0).filter(|_| results.len() == result_count) else {
            return Err(self.wrong_result_count(start, results.len(), result_count));
        };
        let mut next = first.index();
        for index in names_start..self.result_names.len() {
            let ResultName { name, count } = self.result_names[index];
            self.define(name, Value::from_index(next), count)?;
            next += count as usize;
        }
        self.result_names.truncate(names_start);
        Ok(())
    }

    #[cold]
    fn wrong_result_count(&self, position: Pos, defined: usize, named: usize) -> Diagnostic {
        match defined {
            0 => self.error_at(position, "cannot name an operation with no results"),
            _ => self.error_at(
                position,
                format!("operation defines {defined} results but was provided {named} to bind"),
            ),
        }
    }

    /// Everything up to the `=`; returns how many results it names.
    fn parse_result_names(&mut self) -> ParseResult<usize> {
        let mut total = 0usize;
        loop {
            let name = self.parse_value_name()?;
            let count = if self.eat(":") { self.parse_result_count()? } else { 1 };
            total = total.saturating_add(count as usize);
            self.result_names.push(ResultName { name, count });
            if self.eat("=") {
                return Ok(total);
            }
            if !self.eat(",") {
                return Err(self.wrong_token("expected '=' after SSA name"));
            }
        }
    }

    fn parse_result_count(&mut self) -> ParseResult<u32> {
        let position = self.position();
        if !self.peek_byte().is_ascii_digit() {
            return Err(self.wrong_token("expected integer number of results"));
        }
        match u32::try_from(self.parse_i64()?) {
            Ok(0) => {
                Err(self.error_at(position, "expected named operation to have at least 1 result"))
            }
            Ok(count) => Ok(count),
            Err(_) => Err(self.error_at(position, "too many results")),
        }
    }

    fn parse_quoted_op_name(&mut self) -> ParseResult<OpName> {
        let position = self.position();
        let text = self.parse_string()?;
        if text.is_empty() || text.contains('\0') {
            return Err(self
                .error_at(position, "an operation name cannot be empty or hold a null character"));
        }
        Ok(OpName::get(&text))
    }

    #[inline]
    fn parse_bare_op_name(&mut self) -> ParseResult<OpName> {
        let position = self.position();
        let Ok(text) = self.parser.parse_keyword() else {
            return Err(self.wrong_token("expected operation name in quotes"));
        };
        let key =
            (self.current.default_dialect.filter(|_| !text.bytes().any(|byte| byte == b'.')), text);
        if let Some(&name) = self.op_names.get(&key) {
            return Ok(name);
        }
        let full_name =
            key.0.map_or_else(|| text.to_owned(), |dialect| format!("{dialect}.{text}"));
        match OpName::lookup(&full_name) {
            Some(name) if name.has_custom_syntax() => {
                self.op_names.insert(key, name);
                Ok(name)
            }
            Some(name) => {
                Err(self.error_at(position, format!("'{name}' has no custom assembly form")))
            }
            None => {
                Err(self
                    .error_at(position, crate::unknown_op::explain_custom_syntax(text, &full_name)))
            }
        }
    }

    /// Reads what follows an op's quoted name: `(operands) [successors] <properties> (regions) {attributes} : type`.
    pub(crate) fn parse_generic_form(&mut self, state: &mut OpState) -> ParseResult {
        let operands = self.parse_delimited_operands("(", ")")?;
        if self.eat("[") {
            state.successors.extend(self.parse_comma_separated(Self::parse_successor)?);
            self.expect("]")?;
        }
        let mut properties = Vec::new();
        if self.eat("<") {
            let position = self.position();
            let attribute = self.parse_attribute()?;
            self.expect(">")?;
            let dictionary = attribute.as_dictionary();
            let dictionary = dictionary
                .ok_or_else(|| self.error_at(position, "expected a dictionary of properties"))?;
            if state.name.is_registered() {
                properties.extend(
                    dictionary.entries().iter().filter(|(key, _)| is_property(state.name, key)),
                );
            } else {
                state.opaque_properties = Some(dictionary);
            }
        }
        if self.eat("(") {
            state.regions.extend(self.parse_comma_separated(|parser| parser.parse_region(&[]))?);
            self.expect(")")?;
        }
        self.parse_attr_dict(state)?;
        for (key, value) in properties {
            state.set_attr(key, value);
        }
        rename_old_segment_sizes(state);
        self.expect(":")?;
        let position = self.position();
        let Some((inputs, results)) = self.parse_type()?.as_function() else {
            return Err(self.error_at(position, "expected function type"));
        };
        if inputs.len() != operands.len() {
            let (count, plural) = (operands.len(), if operands.len() == 1 { "" } else { "s" });
            return Err(self.error_at(
                position,
                format!("expected {count} operand type{plural} but had {}", inputs.len()),
            ));
        }
        state.operands.extend(self.resolve_all(&operands, inputs)?);
        state.result_types.extend_from_slice(results);
        Ok(())
    }
}

/// Spellings from before MLIR 17 that MLIR 22 still reads.
const OLD_SEGMENT_SIZES: [(&str, &str); 2] = [
    ("operand_segment_sizes", "operandSegmentSizes"),
    ("result_segment_sizes", "resultSegmentSizes"),
];

/// Like MLIR, we drop a property that the op's definition does not have.
fn is_property(op: OpName, key: &Name) -> bool {
    op.is_inherent(key)
        || OLD_SEGMENT_SIZES.iter().any(|(old, new)| key == old && op.is_inherent(new))
}

fn rename_old_segment_sizes(state: &mut OpState) {
    for (old, new) in OLD_SEGMENT_SIZES {
        if state.get_attr(old).is_some()
            && state.name.is_inherent(new)
            && let Some(sizes) = state.remove_attr(old)
        {
            state.set_attr(new, sizes);
        }
    }
}
