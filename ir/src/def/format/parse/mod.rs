//! Parses an op by its format.

mod finish;

use smallvec::SmallVec;

use super::{Element, Group, ParseArguments, Step, Typed};
use crate::def::inference::FieldTypes;
use crate::def::segments;
use crate::def::{Arity, OpDef, Slot, Trait};
use crate::{Attr, Block, OpParser, OpState, Operand, ParseResult, Region, Type};

pub(in crate::def) fn parse(
    def: &'static OpDef,
    steps: &[Step],
    p: &mut OpParser,
    state: &mut OpState,
) -> ParseResult {
    let mut parsed = Parsed {
        def,
        operands: SmallVec::new(),
        operand_spans: SmallVec::from_elem((0, 0), def.operands.len()),
        types: FieldTypes::new(def),
        all_types: [None, None],
        regions: SmallVec::new(),
        successors: SmallVec::new(),
    };
    for (position, step) in steps.iter().enumerate() {
        // As in ODS, `(`,` $x^)?` takes a comma even if no `$x` follows, unless a later part could.
        if let Element::Optional { then: then @ [Step(_, Element::Punctuation(",")), ..], .. } =
            step.1
            && p.at(",")
            && !may_start_with_comma(&steps[position + 1..])
        {
            parsed.parse_steps(then, p, state)?;
            continue;
        }
        // Outside any group, an optional attribute has only itself to show whether it is there.
        let may_be_absent = match step.1 {
            Element::Attribute(index) | Element::QualifiedAttribute(index) => {
                def.attributes[index].optional
            }
            _ => false,
        };
        if !may_be_absent || parsed.is_next(std::slice::from_ref(step), p) {
            parsed.parse_element(&step.1, p, state)?;
        }
    }
    parsed.finish(p, state)
}

/// Whether the text of `steps` can begin with a comma.
fn may_start_with_comma(steps: &[Step]) -> bool {
    for Step(_, element) in steps {
        match *element {
            Element::Punctuation(text) => return text == ",",
            Element::Keyword(_) => return false,
            Element::Custom(..) => return true,
            Element::Optional { then, otherwise, .. }
                if may_start_with_comma(then) || may_start_with_comma(otherwise) =>
            {
                return true;
            }
            Element::Oilist(clauses) if clauses.iter().any(|it| may_start_with_comma(it)) => {
                return true;
            }
            // The others may have no text.
            _ => {}
        }
    }
    false
}

/// What has been read of an op, in the order of its format.
pub(super) struct Parsed {
    def: &'static OpDef,
    operands: SmallVec<[Operand; 4]>,
    /// Each operand field's start and end in `operands`.
    operand_spans: SmallVec<[(u32, u32); 8]>,
    types: FieldTypes,
    /// `type(operands)` and `type(results)`, which are divided among the fields at the end.
    all_types: [Option<SmallVec<[Type; 4]>>; 2],
    /// Each with the index of its field.
    regions: SmallVec<[(usize, Region); 2]>,
    successors: SmallVec<[(usize, Block); 2]>,
}

/// The field that an item belongs to, if `group` has been given `earlier` items before it.
fn field_index(group: Group, earlier: usize) -> usize {
    match group {
        Group::Field(index) => index,
        Group::All => earlier,
    }
}

/// Reads as many items as `arity` allows. A comma that no item follows is left for the rest of the format.
#[inline]
fn parse_items(
    p: &mut OpParser,
    arity: Arity,
    is_next: impl Fn(&mut OpParser) -> bool,
    mut item: impl FnMut(&mut OpParser) -> ParseResult,
) -> ParseResult {
    if !arity.is_single() && !is_next(p) {
        return Ok(());
    }
    loop {
        item(p)?;
        let before_comma = p.position();
        if !arity.is_variadic() || !p.eat(",") {
            return Ok(());
        }
        if !is_next(p) {
            p.reset(before_comma);
            return Ok(());
        }
    }
}

/// Reads `(a, b), (c)` and returns the length of each list.
fn parse_nested<T>(
    p: &mut OpParser,
    items: &mut impl Extend<T>,
    item: impl Fn(&mut OpParser) -> ParseResult<T>,
) -> ParseResult<Vec<usize>> {
    let mut lengths = Vec::new();
    parse_items(
        p,
        Arity::Variadic,
        |p| p.at("("),
        |p| {
            let list = p.parse_list("(", ")", |p| item(p))?;
            lengths.push(list.len());
            items.extend(list);
            Ok(())
        },
    )?;
    Ok(lengths)
}

impl Parsed {
    pub fn operands(&self, group: Group) -> &[Operand] {
        match group {
            Group::Field(index) => {
                let (start, end) = self.operand_spans[index];
                &self.operands[start as usize..end as usize]
            }
            Group::All => &self.operands,
        }
    }

    pub fn set_operands(&mut self, group: Group, operands: &[Operand]) {
        let start = self.operands.len();
        self.operands.extend_from_slice(operands);
        self.close_operands(group, start);
    }

    fn close_operands(&mut self, group: Group, start: usize) {
        if let Group::Field(index) = group {
            self.operand_spans[index] = (start as u32, self.operands.len() as u32);
        }
    }

    pub fn set_nested_lengths(&self, state: &mut OpState, field: usize, lengths: &[usize]) {
        if let Some(attribute) = self.def.operands[field].segments {
            self.set_attribute(state, attribute, segments::sizes_attr(lengths.iter().copied()));
        }
    }

    pub fn types(&self, typed: Typed) -> &[Type] {
        match typed {
            Typed::Operands(Group::Field(index)) => self.types.get(Slot::Operand(index)),
            Typed::Results(Group::Field(index)) => self.types.get(Slot::Result(index)),
            Typed::Operands(Group::All) => self.all_types[0].as_deref().unwrap_or_default(),
            Typed::Results(Group::All) => self.all_types[1].as_deref().unwrap_or_default(),
        }
    }

    #[inline]
    pub fn set_types(&mut self, typed: Typed, types: &[Type]) {
        match typed {
            Typed::Operands(Group::Field(index)) => {
                self.types.set(Slot::Operand(index), types.iter().copied())
            }
            Typed::Results(Group::Field(index)) => {
                self.types.set(Slot::Result(index), types.iter().copied())
            }
            Typed::Operands(Group::All) => self.all_types[0] = Some(types.into()),
            Typed::Results(Group::All) => self.all_types[1] = Some(types.into()),
        }
    }

    pub fn attribute(&self, state: &OpState, index: usize) -> Option<Attr> {
        let (name, default) = self.def.resolved().attributes[index];
        segments::find(&state.attributes, name).or(default)
    }

    pub fn set_attribute(&self, state: &mut OpState, index: usize, value: Attr) {
        state.set_attr(self.def.resolved().attributes[index].0, value);
    }

    pub fn add_region(&mut self, group: Group, region: Region) {
        self.regions.push((field_index(group, self.regions.len()), region));
    }

    pub fn add_successor(&mut self, group: Group, block: Block) {
        self.successors.push((field_index(group, self.successors.len()), block));
    }

    fn is_nested(&self, group: Group) -> bool {
        matches!(group, Group::Field(index) if self.def.operands[index].segments.is_some())
    }

    /// How many items the text of `element` has.
    #[inline]
    fn arity(&self, element: &Element) -> Arity {
        match *element {
            Element::Operands(Group::Field(index))
            | Element::Types(Typed::Operands(Group::Field(index))) => {
                self.def.operands[index].arity
            }
            Element::Types(Typed::Results(Group::Field(index))) => self.def.results[index].arity,
            Element::Regions(Group::Field(index)) => self.def.regions[index].arity,
            Element::Successors(Group::Field(index)) => self.def.successors[index].arity,
            _ => Arity::Variadic,
        }
    }

    /// Whether the text of the first of `steps` that has any starts here.
    fn is_next(&self, steps: &[Step], p: &mut OpParser) -> bool {
        let first = steps
            .iter()
            .map(|step| &step.1)
            .find(|element| !matches!(element, Element::Blank | Element::Newline));
        first.is_some_and(|element| match *element {
            Element::Keyword(text) => p.at_keyword(text),
            Element::Punctuation(text) => p.at(text),
            Element::Operands(group) | Element::Types(Typed::Operands(group))
                if self.is_nested(group) =>
            {
                p.at("(")
            }
            Element::Operands(_) => p.at_own_operand(),
            Element::Attribute(index) | Element::Marker(index) => {
                (self.def.attributes[index].codec.is_next)(p)
            }
            Element::QualifiedAttribute(_) => p.at_attribute(),
            Element::Regions(_) => p.at("{"),
            Element::Successors(_) => p.at("^"),
            Element::Types(_) => p.at_type(),
            Element::StrippedType(typed) => {
                typed.declared(self.def).is_some_and(|table| table.is_next(p))
            }
            Element::FunctionalType(..) => p.at("("),
            Element::Custom(directive, _) => (directive.is_next)(p),
            _ => false,
        })
    }

    /// Like `is_next`, but looks past a comma, with which several groups in a row may start.
    fn opens_group(&self, steps: &[Step], p: &mut OpParser) -> bool {
        let [Step(_, Element::Punctuation(",")), rest @ ..] = steps else {
            return self.is_next(steps, p);
        };
        let start = p.position();
        let is_there = p.eat(",")
            && (matches!(rest, [] | [Step(_, Element::Marker(_) | Element::Optional { .. }), ..])
                || self.is_next(rest, p));
        p.reset(start);
        is_there
    }

    fn parse_steps(
        &mut self,
        steps: &[Step],
        p: &mut OpParser,
        state: &mut OpState,
    ) -> ParseResult {
        steps.iter().try_for_each(|step| self.parse_element(&step.1, p, state))
    }

    fn parse_element(
        &mut self,
        element: &Element,
        p: &mut OpParser,
        state: &mut OpState,
    ) -> ParseResult {
        match *element {
            Element::Keyword(text) => p.expect_keyword(text)?,
            Element::Punctuation(text) => p.expect(text)?,
            Element::Blank | Element::Newline => {}
            Element::Operands(group) => {
                let start = self.operands.len();
                if self.is_nested(group) {
                    let lengths = parse_nested(p, &mut self.operands, |p| p.parse_operand())?;
                    self.set_nested_lengths(state, field_index(group, 0), &lengths);
                } else {
                    parse_items(
                        p,
                        self.arity(element),
                        |p| p.at_own_operand(),
                        |p| p.parse_operand().map(|operand| self.operands.push(operand)),
                    )?;
                }
                self.close_operands(group, start);
            }
            Element::Marker(index) if self.def.attributes[index].codec.is_unit => {
                self.set_attribute(state, index, Attr::unit());
            }
            Element::Attribute(index) | Element::Marker(index) => {
                self.parse_attribute(index, false, p, state)?
            }
            Element::QualifiedAttribute(index) => self.parse_attribute(index, true, p, state)?,
            Element::Regions(group) => parse_items(
                p,
                self.arity(element),
                |p| p.at("{"),
                |p| {
                    let region = p.parse_region(&[])?;
                    self.complete_region(region, p);
                    self.add_region(group, region);
                    Ok(())
                },
            )?,
            Element::Successors(group) => parse_items(
                p,
                self.arity(element),
                |p| p.at("^"),
                |p| p.parse_successor().map(|block| self.add_successor(group, block)),
            )?,
            Element::AttrDict if p.at("{") => self.parse_attr_dict(p, state)?,
            Element::AttrDict => {}
            Element::AttrDictWithKeyword => p.parse_attr_dict_with_keyword(state)?,
            Element::PropDict => {
                if p.eat("<") {
                    p.parse_attr_dict(state)?;
                    p.expect(">")?;
                }
            }
            Element::Types(typed) => {
                let mut types: SmallVec<[Type; 4]> = SmallVec::new();
                if matches!(typed, Typed::Operands(group) if self.is_nested(group)) {
                    parse_nested(p, &mut types, |p| p.parse_type())?;
                } else {
                    parse_items(
                        p,
                        self.arity(element),
                        |p| p.at_type(),
                        |p| p.parse_type().map(|ty| types.push(ty)),
                    )?;
                }
                self.set_types(typed, &types);
            }
            Element::StrippedType(typed) => {
                if let Some(table) = typed.declared(self.def) {
                    self.set_types(typed, table.parse_stripped(p)?.as_type().as_slice());
                }
            }
            Element::FunctionalType(inputs, results) => {
                let start = p.position();
                let ty = p.parse_type()?;
                let function = ty.as_function().ok_or_else(|| {
                    let found = format!("expected a function type, but found '{ty}'");
                    p.error_at(start, format!("invalid kind of type specified: {found}"))
                })?;
                self.set_types(inputs, function.0);
                self.set_types(results, function.1);
            }
            Element::Optional { then, otherwise, .. } => {
                self.parse_steps(
                    if self.opens_group(then, p) { then } else { otherwise },
                    p,
                    state,
                )?;
            }
            Element::Oilist(clauses) => self.parse_oilist(clauses, p, state)?,
            Element::Custom(directive, arguments) => {
                (directive.parse)(p, &mut ParseArguments { arguments, parsed: self, state })?;
            }
        }
        Ok(())
    }

    /// Reads the dictionary, and checks the op's own attributes there, since it may be lines away.
    fn parse_attr_dict(&self, p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (start, known) = (p.position(), state.attributes.len());
        p.parse_attr_dict(state)?;
        for &(name, value) in &state.attributes[known..] {
            let field = self.def.attributes.iter().find(|field| name == field.name);
            if let Some(field) =
                field.filter(|field| !field.accepts(value) && field.default_value() != Some(value))
            {
                let (op, constraint) = (state.name, field.describe());
                let message = format!(
                    "'{op}' op attribute '{name}' failed to satisfy constraint: {constraint}"
                );
                return Err(p.error_at(start, message));
            }
        }
        Ok(())
    }

    fn parse_attribute(
        &self,
        index: usize,
        qualified: bool,
        p: &mut OpParser,
        state: &mut OpState,
    ) -> ParseResult {
        let field = &self.def.attributes[index];
        let start = p.position();
        let value = if qualified { p.parse_attribute()? } else { (field.codec.parse)(p)? };
        // A list of the wrong elements is still a list: the verifier says what is wrong with it.
        if value.as_array().is_none() && !(field.codec.accepts)(value) && value.as_i64().is_none() {
            let expected = (field.codec.describe)();
            return Err(p.error_at(
                start,
                format!("invalid kind of attribute specified: expected {expected}"),
            ));
        }
        self.set_attribute(state, index, value);
        Ok(())
    }

    fn parse_oilist(
        &mut self,
        clauses: &[&[Step]],
        p: &mut OpParser,
        state: &mut OpState,
    ) -> ParseResult {
        let mut seen: SmallVec<[usize; 8]> = SmallVec::new();
        while let Some(index) = clauses.iter().position(|clause| self.is_next(clause, p)) {
            if let (true, Element::Keyword(text) | Element::Punctuation(text)) =
                (seen.contains(&index), &clauses[index][0].1)
            {
                let place = "in the expansion of the oilist directive";
                return Err(p.op_error(format!("`{text}` clause can appear at most once {place}")));
            }
            seen.push(index);
            self.parse_steps(clauses[index], p, state)?;
        }
        Ok(())
    }

    /// Adds the block and the terminator that the text may leave out.
    fn complete_region(&self, region: Region, p: &mut OpParser) {
        if let Some(terminator) = self.def.terminator {
            p.ensure_terminator(region, terminator);
        } else if self.def.traits.contains(Trait::SingleBlock) && region.is_empty(p.rewriter()) {
            p.rewriter().append_block(region, &[]);
        }
    }
}
