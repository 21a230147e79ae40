//! Chooses the printed names of values and blocks, as MLIR does.

use rustc_hash::FxHashMap;

use super::outline::Outliner;
use crate::text::Printer;
use crate::{Block, Ir, Op, Region, Value};

#[derive(Clone, Copy, Default, PartialEq)]
enum Spelling {
    #[default]
    Unnamed,
    Number,
    Argument,
    /// The id indexes `Names::texts`.
    Text,
}

#[derive(Clone, Copy, Default)]
struct ValueName {
    spelling: Spelling,
    id: u32,
    /// 0 for a value with a name of its own, else one more than its position among those that share it.
    member: u32,
}

const PAGE: usize = 1024;

pub(super) const UNKNOWN_VALUE: &str = "<<UNKNOWN SSA VALUE>>";

/// The names of all values and blocks under one op.
#[derive(Clone)]
pub(super) struct Names<'ir> {
    ir: &'ir Ir,
    /// By the values' slots. Paged, so that naming a small part of a large module costs little.
    pages: Vec<Option<Box<[ValueName; PAGE]>>>,
    texts: Vec<Box<str>>,
    /// First blocks are number 0 and are left out.
    blocks: FxHashMap<Block, u32>,
    /// Has the names instead, while an outline is printed.
    outliner: Option<&'ir Outliner>,
}

impl Names<'_> {
    #[inline]
    fn get(&self, value: Value) -> ValueName {
        let slot = value.slot(self.ir);
        match self.pages.get(slot / PAGE) {
            Some(Some(page)) => page[slot % PAGE],
            _ => ValueName::default(),
        }
    }

    #[inline]
    fn slot(&mut self, value: Value) -> &mut ValueName {
        let slot = value.slot(self.ir);
        let page = slot / PAGE;
        if page >= self.pages.len() {
            self.pages.resize(page + 1, None);
        }
        &mut self.pages[page].get_or_insert_with(|| Box::new([ValueName::default(); PAGE]))
            [slot % PAGE]
    }

    /// Whether `value` shares the name of the result before it.
    pub fn continues_group(&self, value: Value) -> bool {
        self.get(value).member > 1 || self.outliner.is_some_and(|it| it.continues_group(value))
    }

    pub fn block_number(&self, block: Block) -> u32 {
        let blocks = self.outliner.map_or(&self.blocks, |outliner| &outliner.blocks);
        blocks.get(&block).copied().unwrap_or(0)
    }

    #[inline]
    pub fn print(&self, value: Value, with_result_number: bool, printer: &mut Printer) {
        let name = self.get(value);
        match name.spelling {
            Spelling::Unnamed => {
                let lasting = self.outliner.and_then(|it| it.spelling(value, with_result_number));
                return printer.write(lasting.as_deref().unwrap_or(UNKNOWN_VALUE));
            }
            Spelling::Text => printer.write(&self.texts[name.id as usize]),
            Spelling::Number | Spelling::Argument => {
                printer.write(if name.spelling == Spelling::Number { "%" } else { "%arg" });
                printer.write_i64(name.id.into());
            }
        }
        if with_result_number && name.member > 0 {
            printer.write("#");
            printer.write_i64(i64::from(name.member) - 1);
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

/// Gives out names, from the outside in.
#[derive(Clone)]
pub(super) struct Namer<'ir> {
    ir: &'ir Ir,
    generic: bool,
    pub names: Names<'ir>,
    /// Whether what is nested in the top region's ops is still to be named, op by op.
    pub is_partial: bool,
    next: Counters,
    text_ids: FxHashMap<Box<str>, u32>,
    /// By text id: whether a value in scope has that name.
    taken: Vec<bool>,
    taken_order: Vec<u32>,
    scratch: String,
}

impl<'ir> Namer<'ir> {
    /// Names everything under `root`.
    pub fn for_all(ir: &'ir Ir, root: Op, generic: bool) -> Self {
        let mut namer = Namer::new(ir, generic);
        namer.name_results(root);
        if generic {
            namer.name_uniquely(root)
        } else {
            namer.name_regions_of(root)
        }
        namer
    }

    /// Names only what `region` defines itself, so that each of its ops can be named as it is printed.
    pub fn for_top_region(ir: &'ir Ir, region: Region) -> Self {
        let mut namer = Namer { is_partial: true, ..Namer::new(ir, false) };
        namer.name_region(region);
        namer
    }

    /// Prints the names that `outliner` has given.
    pub fn for_outline(ir: &'ir Ir, outliner: &'ir Outliner) -> Self {
        let mut namer = Namer::new(ir, false);
        namer.names.outliner = Some(outliner);
        namer
    }

    fn new(ir: &'ir Ir, generic: bool) -> Self {
        Namer {
            ir,
            generic,
            names: Names {
                ir,
                pages: Vec::new(),
                texts: Vec::new(),
                blocks: FxHashMap::default(),
                outliner: None,
            },
            is_partial: false,
            next: Counters::default(),
            text_ids: FxHashMap::default(),
            taken: Vec::new(),
            taken_order: Vec::new(),
            scratch: String::new(),
        }
    }

    /// Each region goes on from where its parent region ended, so sibling regions reuse names.
    pub fn name_regions_of(&mut self, op: Op) {
        let ir = self.ir;
        for &region in op.region_slice(ir) {
            let (counters, taken) = (self.next, self.taken_order.len());
            op.name(ir)
                .name_arguments(ir, op, region, &mut |value, text| self.name_by_text(value, text));
            if self.name_region(region) {
                crate::limits::with_stack(|| {
                    region.ops(ir).for_each(|child| self.name_regions_of(child))
                });
            }
            self.next = counters;
            for id in self.taken_order.drain(taken..) {
                self.taken[id as usize] = false;
            }
        }
    }

    /// The generic form reuses no name, and numbers later regions first.
    fn name_uniquely(&mut self, root: Op) {
        let ir = self.ir;
        let mut pending = root.region_slice(ir).to_vec();
        while let Some(region) = pending.pop() {
            if self.name_region(region) {
                pending.extend(region.ops(ir).flat_map(|op| op.region_slice(ir)));
            }
        }
    }

    /// Names what `region` defines itself, and says whether there are regions inside it.
    fn name_region(&mut self, region: Region) -> bool {
        let (ir, mut has_regions) = (self.ir, false);
        for (number, block) in region.blocks(ir).enumerate() {
            if number > 0 {
                self.names.blocks.insert(block, number as u32);
            }
            for &argument in block.arguments(ir) {
                if self.names.get(argument).spelling == Spelling::Unnamed {
                    self.name_by_number(
                        argument,
                        if number == 0 { Spelling::Argument } else { Spelling::Number },
                    );
                }
            }
            for op in block.ops(ir) {
                self.name_results(op);
                has_regions |= !op.region_slice(ir).is_empty();
            }
        }
        has_regions
    }

    #[inline]
    fn name_results(&mut self, op: Op) {
        let ir = self.ir;
        let results = op.results(ir);
        let Some(first) = results.get(0) else { return };
        if !self.generic {
            op.name(ir).name_results(ir, op, &mut |value, text| self.name_by_text(value, text));
        }
        if self.names.get(first).spelling == Spelling::Unnamed {
            self.name_by_number(first, Spelling::Number);
        }
        let mut previous = first;
        for result in results.skip(1) {
            if self.names.get(result).spelling == Spelling::Unnamed {
                let before = self.names.slot(previous);
                before.member = before.member.max(1);
                *self.names.slot(result) = ValueName { member: before.member + 1, ..*before };
            }
            previous = result;
        }
    }

    #[inline]
    fn name_by_number(&mut self, value: Value, spelling: Spelling) {
        let counter = if spelling == Spelling::Argument {
            &mut self.next.argument
        } else {
            &mut self.next.value
        };
        *self.names.slot(value) = ValueName { spelling, id: *counter, member: 0 };
        *counter += 1;
    }

    fn name_by_text(&mut self, value: Value, wanted: &str) {
        use std::fmt::Write;

        if wanted.is_empty() {
            return self.name_by_number(value, Spelling::Number);
        }
        let mut text = std::mem::take(&mut self.scratch);
        spell(wanted, &mut text);
        let stem = text.len();
        let is_argument_name =
            text.strip_prefix("%arg").is_some_and(|digits| digits.parse::<u32>().is_ok());
        let mut id = self.text_id(&text);
        while self.taken[id as usize] || (is_argument_name && text.len() == stem) {
            text.truncate(stem);
            let _ = write!(text, "_{}", self.next.conflict);
            self.next.conflict += 1;
            id = self.text_id(&text);
        }
        self.taken[id as usize] = true;
        self.taken_order.push(id);
        *self.names.slot(value) = ValueName { spelling: Spelling::Text, id, member: 0 };
        self.scratch = text;
    }

    fn text_id(&mut self, text: &str) -> u32 {
        if let Some(&id) = self.text_ids.get(text) {
            return id;
        }
        let id = self.names.texts.len() as u32;
        self.names.texts.push(text.into());
        self.text_ids.insert(text.into(), id);
        self.taken.push(false);
        id
    }
}

/// Writes `%wanted` with only the characters that a name may have.
pub(super) fn spell(wanted: &str, text: &mut String) {
    text.clear();
    text.push_str(if wanted.starts_with(|first: char| first.is_ascii_digit()) {
        "%_"
    } else {
        "%"
    });
    for byte in wanted.bytes() {
        match byte {
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'$' | b'.' | b'_' | b'-' => {
                text.push(byte.into())
            }
            b' ' => text.push('_'),
            _ => text.push_str(&format!("{byte:X}")),
        }
    }
}
