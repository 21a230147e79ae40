//! Running one version of a function on one input, and recording all that its caller can see.

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use transform_ir::evaluation::EvaluationOptions;
use transform_ir::{DYNAMIC, Location, Type};

use super::contents::{Contents, Style};
use super::input::{Argument, Input};
use super::signature::{self, Kind, Parameter, element_type};
use crate::machine::{Lifetime, Output, Transcript, layout_of};
use crate::program::{Function, Global, Initial};
use crate::{Datum, Fallible, Fault, FaultKind, Int, Layout, Machine, MemRef, Program};

/// One version of a function.
#[derive(Clone, Copy)]
pub(super) struct Version<'a> {
    pub program: &'a Program,
    pub number: usize,
}

impl<'a> Version<'a> {
    pub fn function(self) -> &'a Function {
        &self.program.functions[self.number]
    }

    /// The fault of an op that cannot be evaluated, in the function or in any that it calls.
    pub fn unsupported(self) -> Option<&'a Fault> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([self.number]), vec![self.number]);
        while let Some(number) = pending.pop() {
            let function = &self.program.functions[number];
            if function.unsupported.is_some() {
                return function.unsupported.as_ref();
            }
            pending.extend(function.callees.iter().filter(|&&callee| seen.insert(callee)));
        }
        None
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Before,
    After,
}

/// The two versions of a function.
pub(super) struct Pair<'a> {
    pub before: Version<'a>,
    pub after: Version<'a>,
    pub parameters: Vec<Parameter>,
    pub options: &'a EvaluationOptions,
    /// The sizes and integer constants that the versions mention.
    pub landmarks: Vec<i64>,
    /// The globals that both programs have and may change, by their number in each.
    pub globals: Vec<[usize; 2]>,
    /// The steps of all runs so far.
    pub spent: Cell<u64>,
    /// What the last run had to say of a size that does not fit a mask.
    pub outgrown_mask: Cell<Option<Fault>>,
}

/// Something that the caller of a function can look at afterwards.
pub(super) struct Sight {
    /// Such as "result 0".
    pub name: String,
    pub element: Type,
    /// An array in place of a memref. A buffer that has been freed has a fault.
    pub value: Fallible<Datum>,
    /// Whether a transform is free to change it.
    pub is_free: bool,
}

/// What came of a run that ended.
pub(super) struct Outcome {
    pub sights: Vec<Sight>,
    pub transcript: Transcript,
    pub steps: u64,
    pub visited: Vec<bool>,
    pub has_close_call: bool,
    pub has_stretched_rules: bool,
}

/// A buffer that a run is given as an argument.
struct Given {
    position: usize,
    view: MemRef,
    /// All of the buffer, if this is the first argument in it and there is more to it.
    whole: Option<MemRef>,
}

impl<'a> Pair<'a> {
    pub fn new(
        before: Version<'a>,
        after: Version<'a>,
        options: &'a EvaluationOptions,
    ) -> Result<Self, String> {
        let parameters = signature::parameters(before.function(), after.function())?;
        let mut landmarks =
            [&before.function().landmarks[..], &after.function().landmarks].concat();
        landmarks.sort_unstable();
        landmarks.dedup();
        let mut globals = Vec::new();
        for (number, old) in
            before.program.globals.iter().enumerate().filter(|(_, old)| !old.is_constant)
        {
            let is_same = |new: &Global| new.name == old.name && new.ty.shape() == old.ty.shape();
            globals.extend(
                after.program.globals.iter().position(is_same).map(|other| [number, other]),
            );
        }
        Ok(Self {
            before,
            after,
            parameters,
            options,
            landmarks,
            globals,
            spent: Cell::new(0),
            outgrown_mask: Cell::new(None),
        })
    }

    /// Whether the argument is a memref whose type leaves its offset or a stride open.
    pub fn has_open_layout(&self, position: usize) -> bool {
        let Parameter { before, after, .. } = self.parameters[position];
        has_open_layout(before) || has_open_layout(after)
    }

    /// Runs one version. It takes its parallel loops backwards if `runs_backwards`.
    pub fn run(
        &self,
        side: Side,
        input: &Input,
        runs_backwards: bool,
        max_steps: u64,
    ) -> Fallible<Outcome> {
        let version = if side == Side::Before { self.before } else { self.after };
        let output = Output::Recorded(Transcript::default());
        let mut m = Machine::new(version.program, self.options, input.vscale, max_steps, output);
        m.runs_backwards = runs_backwards;
        let sights = self.observe(&mut m, side, version, input);
        self.spent.set(self.spent.get().saturating_add(m.steps()));
        self.outgrown_mask.set(m.outgrown_mask.take());
        let (steps, has_close_call, has_stretched_rules) =
            (m.steps(), m.has_close_call(), m.has_stretched_rules());
        let Output::Recorded(transcript) = m.output else { unreachable!("it was made so above") };
        Ok(Outcome {
            sights: sights?,
            transcript,
            steps,
            visited: m.visited,
            has_close_call,
            has_stretched_rules,
        })
    }

    fn observe(
        &self,
        m: &mut Machine,
        side: Side,
        version: Version,
        input: &Input,
    ) -> Fallible<Vec<Sight>> {
        let function = version.function();
        let (arguments, buffers) =
            self.arguments(m, side, input).map_err(|fault| function.blame_return(fault))?;
        let used = self.globals.iter().filter(|_| input.has_used_globals);
        let used: FxHashSet<usize> = used.map(|numbers| numbers[side as usize]).collect();
        fill_globals(m, self.options.seed, &used).map_err(|fault| function.blame_return(fault))?;
        let results =
            m.enter(version.number, arguments, self.options.check_leaks && side == Side::After)?;

        let mut sights = Vec::new();
        let mut see = |m: &Machine, name: String, ty: Type, value: Fallible<Datum>| {
            let buffer =
                value.iter().find_map(|value| m.heap.get(value.memref().ok()?.buffer).ok());
            let is_free = buffer.is_some_and(|buffer| buffer.is_lent);
            match value.and_then(|value| m.export(&value)) {
                Err(fault) if fault.kind() != FaultKind::Undefined => {
                    return Err(function.blame_return(fault));
                }
                value => sights.push(Sight { name, element: element_type(ty), value, is_free }),
            }
            Ok(())
        };
        for (position, (result, &ty)) in results.into_iter().zip(function.results).enumerate() {
            see(m, format!("result {position}"), ty, Ok(result))?;
        }
        for Given { position, view, whole } in buffers {
            let ty = self.parameters[position].before;
            see(m, format!("argument {position}"), ty, Ok(view.into()))?;
            if let Some(whole) = whole {
                see(m, format!("the whole buffer of argument {position}"), ty, Ok(whole.into()))?;
            }
        }
        for numbers in &self.globals {
            let number = numbers[side as usize];
            let Global { name, ty, .. } = &version.program.globals[number];
            if has_numbers(*ty) {
                let memref = m.global(number).map(Datum::MemRef);
                see(m, format!("@{name}"), *ty, memref)?;
            }
        }
        Ok(sights)
    }

    /// The value of an argument, or the contents of its buffer.
    pub fn value(&self, m: &Machine, position: usize, argument: &Argument) -> Fallible<Datum> {
        let parameter = &self.parameters[position];
        if let Kind::Count { width } = parameter.kind {
            return Ok(Int::new(width).wrap(argument.numbers[0]));
        }
        let array = argument.contents.array(
            m,
            &argument.shape(parameter),
            element_type(parameter.before),
        )?;
        Ok(if matches!(parameter.kind, Kind::Value) {
            array.elements()[0].clone()
        } else {
            array.into()
        })
    }

    /// The arguments of a run, and the buffers among them whose contents count afterwards.
    fn arguments(
        &self,
        m: &mut Machine,
        side: Side,
        input: &Input,
    ) -> Fallible<(Vec<Datum>, Vec<Given>)> {
        let mut layouts = Vec::new();
        for (parameter, argument) in self.parameters.iter().zip(&input.arguments) {
            let [before, after] =
                [parameter.before, parameter.after].map(|ty| layout(ty, parameter, argument));
            let (before, after) = (before?, after?);
            layouts.push(if side == Side::Before { before } else { after });
        }
        let (mut values, mut buffers) = (Vec::new(), Vec::new());
        // For each argument, the start of its buffer.
        let mut origins: Vec<Option<MemRef>> = vec![None; layouts.len()];
        for (position, (parameter, argument)) in
            self.parameters.iter().zip(&input.arguments).enumerate()
        {
            let value = self.value(m, position, argument)?;
            let Some(layout) = &layouts[position] else {
                values.push(value);
                continue;
            };
            let (host, shift) = argument.shares.unwrap_or((position, 0));
            let mut whole = None;
            if host == position {
                let room = room_for(position, input, &layouts);
                let buffer = m.allocate(
                    room.clone(),
                    parameter.before.element_type(),
                    Lifetime::Borrowed,
                    Location::UNKNOWN,
                )?;
                if room.sizes[0] != value.lanes().len() as i64 {
                    let filler = Contents { seed: !argument.contents.seed, ..argument.contents };
                    let filler = filler.array(m, &room.sizes, parameter.before.element_type())?;
                    m.write_all(&buffer, &filler)?;
                    whole = Some(buffer.clone()).filter(|_| parameter.before == parameter.after);
                }
                origins[position] = Some(buffer);
            }
            let origin = origins[host].as_ref().expect("a host comes first, and is a memref");
            let view =
                MemRef { base: origin.cell(shift), layout: layout.clone(), ..origin.clone() };
            m.write_all(&view, value.array()?)?;
            m.heap.get_mut(view.buffer)?.is_read_only = parameter.is_read_only;
            values.push(view.clone().into());
            if parameter.before.is_memref() && parameter.after.is_memref() {
                buffers.push(Given { position, view, whole });
            }
        }
        Ok((values, buffers))
    }
}

fn has_numbers(ty: Type) -> bool {
    crate::Element::new(ty.element_type(), 1).scalar.is_scalar_number()
}

fn has_open_layout(ty: Type) -> bool {
    let declared = ty.layout().and_then(|_| ty.strides_and_offset());
    declared.is_some_and(|(strides, offset)| offset == DYNAMIC || strides.contains(&DYNAMIC))
}

/// The layout of an argument of type `ty`, if that is a memref.
fn layout(ty: Type, parameter: &Parameter, argument: &Argument) -> Fallible<Option<Layout>> {
    if !ty.is_memref() {
        return Ok(None);
    }
    let choose = &mut |stride: Option<i64>| stride.unwrap_or(0).saturating_add(argument.gap);
    let layout = layout_of(ty, &argument.shape(parameter), choose);
    if layout.is_empty() || (ty.has_static_shape() && argument.gap == 0) {
        return Ok(Some(layout));
    }
    // A size that outgrows a static stride would make elements coincide, which nobody means.
    let mut dims: Vec<usize> =
        (0..layout.sizes.len()).filter(|&dim| layout.sizes[dim] > 1).collect();
    dims.retain(|&dim| layout.strides[dim] != 0);
    dims.sort_by_key(|&dim| layout.strides[dim].unsigned_abs());
    for pair in dims.windows(2) {
        let (size, room) =
            (layout.sizes[pair[0]], (layout.strides[pair[1]] / layout.strides[pair[0]]).abs());
        if size > room {
            return Err(Fault::undefined("has a size that its strides leave no room for")
                .wanting(size, room));
        }
    }
    Ok(Some(layout))
}

/// The positions that the argument `host` and those that share its buffer reach.
fn room_for(host: usize, input: &Input, layouts: &[Option<Layout>]) -> Layout {
    let (mut lowest, mut highest) = (0, -1);
    for (position, (argument, layout)) in input.arguments.iter().zip(layouts).enumerate() {
        let (owner, shift) = argument.shares.unwrap_or((position, 0));
        if let Some((first, last)) =
            layout.as_ref().filter(|_| owner == host).and_then(Layout::span)
        {
            lowest = first.saturating_add(shift).min(lowest);
            highest = last.saturating_add(shift).max(highest);
        }
    }
    Layout {
        offset: lowest,
        ..Layout::row_major(&[highest.saturating_sub(lowest).saturating_add(1)])
    }
}

/// A global that is defined elsewhere, or is among the `used`, is one more input.
fn fill_globals(m: &mut Machine, seed: u64, used: &FxHashSet<usize>) -> Fallible {
    for (number, global) in m.program.globals.iter().enumerate() {
        let is_input = matches!(global.initial, Initial::External) || used.contains(&number);
        if !is_input || !has_numbers(global.ty) {
            continue;
        }
        let seed =
            global.name.bytes().fold(seed, |seed, byte| seed.wrapping_mul(31) ^ u64::from(byte));
        let contents = Contents { style: Style::Positive, seed, zeroed: 0 };
        let contents = contents.array(m, &m.shape_of(global.ty), global.ty.element_type())?;
        let memref = m.allocate_copy(&contents, global.ty, Lifetime::Global, global.location)?;
        m.heap.get_mut(memref.buffer)?.is_read_only = global.is_constant;
        m.globals[number] = Some(Arc::new(memref));
    }
    Ok(())
}
